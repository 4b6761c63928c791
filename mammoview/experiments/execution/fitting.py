"""One fit of an experiment. The same function runs in a thread and on a cluster."""

import time
from dataclasses import replace

import numpy as np

from mammoview.core.errors import InputError
from mammoview.core.progress import Progress
from mammoview.experiments.design.plan import Fit, Flaw, method_at
from mammoview.experiments.design.settings import Experiment
from mammoview.experiments.design.splitting import Split, flawed_split
from mammoview.experiments.results import FitResult
from mammoview.models.fold_fitting import cross_validate, cross_validate_classifier, fit_fold, reduce_rows
from mammoview.models.method import Method
from mammoview.models.rows import Rows
from mammoview.reduction.autoencoder.front import Generation
from mammoview.reduction.manifold.eigen import principal_axes
from mammoview.validation.folds import patient_folds
from mammoview.validation.metrics import youden_cutoff
from mammoview.validation.validity import Distances, Validity, validity_indices

REPLAYED_GENERATIONS = 51
MAX_VALIDITY_ROWS = 2000
INNER_FOLDS = 3
_ROWS_FOR_VIEW_AXES = 500


def run_fit(split: Split, experiment: Experiment, fit: Fit, progress: Progress, jobs: int = 1) -> FitResult:
    """A reducer with a front publishes each `Generation`, and then its `FittedPipeline`, even when it is stopped."""
    progress.check()
    started = time.perf_counter()
    result = (_audit if fit.flaw else _honest)(split, experiment, fit, progress, jobs)
    return replace(result, seconds=time.perf_counter() - started)


def plane_view(codes: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Every row on the two principal axes of the training rows' codes. With d = 1, the second is zero."""
    sample = codes[training][_evenly(training.sum(), _ROWS_FOR_VIEW_AXES)]
    centre = sample.mean(axis=0)
    axes = principal_axes(sample - centre)[1][:, :2]
    view = np.zeros((len(codes), 2), np.float32)
    view[:, : axes.shape[1]] = (codes - centre) @ axes
    return view


def _honest(split: Split, experiment: Experiment, fit: Fit, progress: Progress, jobs: int) -> FitResult:
    tested, count = split.held_out(fit.repeat, fit.fold), len(fit.points)
    generations: list[Generation] = []

    def record(published: object) -> None:
        if isinstance(published, Generation) and fit.is_first:
            generations.append(published)
        progress.publish(published)

    unavailable = [""] * count
    probabilities = np.zeros((count, tested.sum(), split.class_count))
    validity, cutoffs = np.full((count, len(Validity._fields)), np.nan), np.full(count, np.nan)
    views = {}
    sample = _evenly(tested.sum(), MAX_VALIDITY_ROWS)
    sampled, distances = np.flatnonzero(tested)[sample], Distances(len(sample))
    methods = [method_at(experiment, point) for point in fit.points]
    for position, own in enumerate(fit_fold(split, tested, methods, replace(progress, on_publish=record), jobs)):
        if isinstance(own, str):
            unavailable[position] = own
            continue
        probabilities[position] = own.probabilities
        validity[position] = validity_indices(own.codes[sampled], own.probabilities[sample].argmax(axis=1), distances)
        if fit.thresholds:
            training = Rows(own.codes[~tested], split.truth[~tested], 2, split.patients[~tested])
            cutoffs[position] = _cutoff(training, methods[position], progress)
        if fit.is_first and fit.points[position].dim not in views:
            views[fit.points[position].dim] = plane_view(own.codes, ~tested)
    nowhere = np.zeros((len(tested), 2), np.float32)
    return FitResult(
        fit,
        tuple(unavailable),
        probabilities,
        validity,
        np.array([views.get(dim, nowhere) for dim in fit.dims]) if fit.is_first else None,
        tuple(generations[number] for number in _evenly(len(generations), REPLAYED_GENERATIONS)),
        cutoffs=cutoffs if fit.thresholds else None,
    )


def _cutoff(training: Rows, method: Method, progress: Progress) -> float:
    """The second class's probability at which it is called, from the classifier's inner folds on the training codes."""
    try:
        folds = patient_folds(training.truth, training.patients, INNER_FOLDS, method.seed)
        inner = cross_validate_classifier(training, folds, method, progress)
    except InputError:  # too few patients for inner folds
        return 0.5
    return youden_cutoff(training.truth == 1, inner[:, 1])


def _audit(split: Split, experiment: Experiment, fit: Fit, progress: Progress, jobs: int) -> FitResult:
    assert fit.flaw
    split, method = flawed_split(split, fit.flaw, experiment.seed), method_at(experiment, fit.points[0])
    unavailable = ""
    try:
        if fit.flaw is Flaw.FITTED_BEFORE_SPLIT:
            codes = reduce_rows(split, np.ones(len(split.truth), bool), [method], progress.silent(), jobs).codes
            probabilities = cross_validate_classifier(replace(split, values=codes), split.folds[0], method, progress)
        else:
            probabilities = cross_validate(split, split.folds[0], method, progress, jobs)
    except InputError as error:
        probabilities, unavailable = np.zeros((len(split.truth), split.class_count)), str(error)
    return FitResult(fit, (unavailable,), probabilities[np.newaxis, split.scored_rows], np.zeros((1, 0)))


def _evenly(count: int, most: int) -> np.ndarray:
    """At most `most` positions out of `count`, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
