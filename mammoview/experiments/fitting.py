"""One fit of an experiment. The same function runs in a thread and on a cluster."""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from mammoview.core.progress import Progress
from mammoview.experiments.plan import Fit, Flaw, method_at
from mammoview.experiments.results import FitResult
from mammoview.experiments.settings import Experiment
from mammoview.experiments.splitting import Split
from mammoview.models.pipeline import FittedPipeline, Scaling, class_probabilities, fit_classifier, fit_reducer
from mammoview.reduction.autoencoder.front import Generation
from mammoview.reduction.catalog import REDUCERS
from mammoview.reduction.errors import DimensionUnavailable
from mammoview.reduction.manifold.eigen import principal_axes
from mammoview.validation.validity import Validity, validity_indices

REPLAYED_GENERATIONS = 50


def run_fit(split: Split, experiment: Experiment, fit: Fit, progress: Progress, jobs: int = 1) -> FitResult:
    """A reducer with a front publishes each `Generation`, and then its `FittedPipeline`, even when it is stopped."""
    progress.check()
    started = time.perf_counter()
    result = (_audit if fit.flaw else _honest)(split, experiment, fit, progress, jobs)
    return replace(result, seconds=time.perf_counter() - started)


def plane_view(codes: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Every row on the two principal axes of the training rows' codes. With d = 1, the second is zero."""
    centred = codes - codes[training].mean(axis=0)
    view = np.zeros((len(codes), 2), np.float32)
    axes = principal_axes(centred[training])[1][:, :2]
    view[:, : axes.shape[1]] = centred @ axes
    return view


def _honest(split: Split, experiment: Experiment, fit: Fit, progress: Progress, jobs: int) -> FitResult:
    tested = split.held_out(fit.repeat, fit.fold)
    generations: list[Generation] = []

    def record(published: object) -> None:
        if isinstance(published, Generation) and fit.is_first:
            generations.append(published)
        progress.publish(published)

    reduced = _Reduced(split, experiment, fit, ~tested, replace(progress, on_publish=record), jobs)
    probabilities = np.zeros((len(fit.points), tested.sum(), split.class_count))
    validity = np.full((len(fit.points), len(Validity._fields)), np.nan)
    training_codes, tested_codes, truth = reduced.codes[~tested], reduced.codes[tested], split.truth[~tested]
    for position, point in enumerate(fit.points):
        if point.dim not in reduced.unavailable:
            method = method_at(experiment, point)
            classifier = fit_classifier(np.ascontiguousarray(training_codes[:, : point.dim]), truth, method)
            if REDUCERS[fit.reducer].has_front:
                # Class numbers stand in for names, which never reach a fit.
                progress.publish(FittedPipeline(method, (), reduced.scaling, reduced.reducer, classifier))
            codes = np.ascontiguousarray(tested_codes[:, : point.dim])
            probabilities[position] = class_probabilities(classifier, codes, split.class_count)
            validity[position] = validity_indices(codes, probabilities[position].argmax(axis=1))
        progress.check()
    views = np.array([plane_view(reduced.codes[:, :dim], ~tested) for dim in fit.dims]) if fit.is_first else None
    kept = np.unique(np.linspace(0, len(generations) - 1, min(len(generations), REPLAYED_GENERATIONS + 1)).round())
    return FitResult(
        fit,
        tuple(reduced.unavailable.get(point.dim, "") for point in fit.points),
        probabilities,
        validity,
        views,
        tuple(generations[int(number)] for number in kept),
    )


def flawed_split(split: Split, flaw: Flaw, seed: int) -> Split:
    """The first repeat, with the labels or the folds that the flaw calls for."""
    generator = np.random.default_rng(seed)
    truth, folds, patients = split.truth, split.folds[0].copy(), split.patients
    if flaw is Flaw.SHUFFLED_LABELS:
        truth = generator.permutation(truth)
    elif flaw is Flaw.SPLIT_BY_ROW:
        patients = np.arange(len(truth))
        for label in range(split.class_count):
            folds[truth == label] = generator.permutation(folds[truth == label])
    return replace(split, truth=truth, patients=patients, folds=folds[np.newaxis])


def _audit(split: Split, experiment: Experiment, fit: Fit, progress: Progress, jobs: int) -> FitResult:
    assert fit.flaw
    split = flawed_split(split, fit.flaw, experiment.seed)
    method = method_at(experiment, fit.points[0])
    everyone = np.ones(len(split.truth), bool)
    probabilities = np.zeros((len(everyone), split.class_count))
    before_split = fit.flaw is Flaw.FITTED_BEFORE_SPLIT
    reduced = None
    for fold in range(split.fold_count):
        tested = split.held_out(0, fold)
        if reduced is None or not before_split:
            reduced = _Reduced(split, experiment, fit, everyone if before_split else ~tested, progress.silent(), jobs)
        progress.check()
        if reduced.unavailable:
            break
        classifier = fit_classifier(reduced.codes[~tested], split.truth[~tested], method)
        probabilities[tested] = class_probabilities(classifier, reduced.codes[tested], split.class_count)
        progress.report((fold + 1) / split.fold_count)
    assert reduced
    unavailable = reduced.unavailable.get(fit.dims[0], "")
    return FitResult(fit, (unavailable,), probabilities[np.newaxis, split.scored_rows], np.zeros((1, 0)))


class _Reduced:
    """Every row's codes, from a reducer fitted on `training` at the largest of the fit's d that it can give."""

    def __init__(
        self, split: Split, experiment: Experiment, fit: Fit, training: np.ndarray, progress: Progress, jobs: int
    ) -> None:
        self.scaling = Scaling.fit(split.values[training])
        self.unavailable: dict[int, str] = {}
        self.reducer: Any = None
        self.codes = np.zeros((len(training), 1))
        scaled = self.scaling.apply(split.values)
        rows = scaled[training], split.truth[training], split.patients[training]
        while dims := [dim for dim in fit.dims if dim not in self.unavailable]:
            method = method_at(experiment, fit.points[0]._replace(dim=dims[-1]))
            try:
                self.reducer, codes = fit_reducer(*rows, method, progress, jobs)
            except DimensionUnavailable as limit:
                self.unavailable |= {dim: limit.reason for dim in dims if dim > limit.available or dim == dims[-1]}
                continue
            self.codes = np.empty((len(training), codes.shape[1]))
            self.codes[training] = codes
            if not training.all():
                self.codes[~training] = self.reducer.transform(scaled[~training])
            break
