"""Fits methods on the training rows of a fold and predicts the rest. Runs and model cards both come from here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from mammoview.classifiers.catalog import CLASSIFIERS
from mammoview.core.errors import InputError
from mammoview.core.progress import Progress
from mammoview.models.method import Method, settings_of
from mammoview.models.nested_neighbors import vote_shares
from mammoview.models.pipeline import FittedPipeline, Scaling, class_probabilities, fit_classifier, fit_reducer
from mammoview.models.rows import Rows
from mammoview.reduction.catalog import NO_REDUCTION, REDUCERS
from mammoview.reduction.errors import DimensionUnavailable

_ROWS_MAPPED_AT_ONCE = 128
_MOST_SHARED_NEIGHBORS = 64
_ROWS_CLASSIFIED_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class FoldFit:
    """One method in one fold: the `codes` of every row, and the `probabilities` of the held-out rows.

    The pipeline's `classes` are the class numbers as text, since no name reaches a fit.
    """

    make_pipeline: Callable[[], FittedPipeline]
    codes: np.ndarray
    probabilities: np.ndarray

    @property
    def pipeline(self) -> FittedPipeline:
        return self.make_pipeline()


def cross_validate(rows: Rows, fold_of: np.ndarray, method: Method, progress: Progress, jobs: int = 1) -> np.ndarray:
    """(rows, classes): each row's probabilities from a fit without its fold. Rows of fold -1 always train."""
    probabilities = np.zeros((len(fold_of), rows.class_count))
    folds = int(fold_of.max()) + 1
    for fold in range(folds):
        progress.report(fold / folds, f"Scoring fold {fold + 1} of {folds}")
        held_out = fold_of == fold
        probabilities[held_out] = fit_without(rows, held_out, method, progress.silent(), jobs).probabilities
    return probabilities


def cross_validate_classifier(codes: Rows, fold_of: np.ndarray, method: Method, progress: Progress) -> np.ndarray:
    """As `cross_validate`, for rows that are reduced already."""
    probabilities = np.zeros((len(fold_of), codes.class_count))
    for fold in range(int(fold_of.max()) + 1):
        progress.check()
        held_out = fold_of == fold
        classifier = fit_classifier(codes.values[~held_out], codes.truth[~held_out], method, codes.patients[~held_out])
        probabilities[held_out] = class_probabilities(classifier, codes.values[held_out], codes.class_count)
    return probabilities


def fit_without(rows: Rows, held_out: np.ndarray, method: Method, progress: Progress, jobs: int = 1) -> FoldFit:
    """One method, fitted on the rows outside the mask. Raises InputError if they cannot give its d."""
    (fit,) = fit_fold(rows, held_out, [method], progress, jobs)
    if isinstance(fit, str):
        raise InputError(f"{method.title} cannot be fitted: {fit}.")
    return fit


def fit_fold(
    rows: Rows, held_out: np.ndarray, methods: Sequence[Method], progress: Progress, jobs: int = 1
) -> Iterator[FoldFit | str]:
    """Each method's fit, or the reason why its d is not available. The methods share one fit of their reducer.

    A reducer with a front publishes each `Generation`, and then its `FittedPipeline`, even when it is stopped.
    """
    training = ~held_out & (rows.truth >= 0)
    reduced = reduce_rows(rows, training, methods, progress, jobs)
    training_codes, truth, classes = reduced.codes[training], rows.truth[training], range(rows.class_count)

    def pipeline_of(method: Method, dim: int | None) -> FittedPipeline:
        classifier = fit_classifier(training_codes[:, :dim], truth, method, rows.patients[training])
        return FittedPipeline(method, tuple(map(str, classes)), reduced.scaling, reduced.reducer, classifier)

    voted = {}
    if (searches := _shared_searches(methods, reduced)) and np.isfinite(reduced.codes).all():
        queries, wanted = reduced.codes[held_out], list(searches.values())
        voted = dict(
            zip(searches, vote_shares(training_codes, truth, queries, len(classes), wanted, progress), strict=True)
        )
    for number, method in enumerate(methods):
        if method.dim in reduced.unavailable:
            yield reduced.unavailable[method.dim]
            continue
        dim = None if method.reducer == NO_REDUCTION else method.dim
        codes, pipeline = reduced.codes[:, :dim], cache(partial(pipeline_of, method, dim))
        if REDUCERS[method.reducer].has_front:
            progress.publish(pipeline())
        if number not in voted:
            classify = partial(class_probabilities, pipeline().classifier, classes=rows.class_count)
            voted[number] = _in_parts(classify, codes[held_out], _ROWS_CLASSIFIED_AT_ONCE, progress)
        yield FoldFit(pipeline, codes, voted.pop(number))


@dataclass(frozen=True, eq=False)
class Reduced:
    """`codes` has every row at the largest d that the reducer could give; `unavailable` says why not the rest."""

    scaling: Scaling
    reducer: Any
    codes: np.ndarray
    unavailable: dict[int | None, str]


def reduce_rows(rows: Rows, training: np.ndarray, methods: Sequence[Method], progress: Progress, jobs: int) -> Reduced:
    """Fits the scaling and the methods' reducer on the rows of the mask, and maps all rows."""
    scaling = Scaling.fit(rows.values[training])
    scaled = scaling.apply(rows.values)
    learned, others = (scaled[training], rows.truth[training], rows.patients[training]), scaled[~training]
    unavailable: dict[int | None, str] = {}
    while dims := [method.dim for method in methods if method.dim not in unavailable]:
        method = replace(methods[0], dim=max(dims, key=lambda dim: dim or 0))
        try:
            reducer, training_codes = fit_reducer(*learned, method, progress, jobs)
        except DimensionUnavailable as limit:
            unavailable |= {dim: limit.reason for dim in dims if (dim or 0) > limit.available or dim == method.dim}
            continue
        codes = np.empty((len(training), training_codes.shape[1]))
        codes[training] = training_codes
        if len(others) and REDUCERS[method.reducer].quadratic:
            codes[~training] = _in_parts(reducer.transform, others, _ROWS_MAPPED_AT_ONCE, progress)
        elif len(others):
            codes[~training] = reducer.transform(others)
        return Reduced(scaling, reducer, codes, unavailable)
    return Reduced(scaling, None, np.zeros((len(training), 1)), unavailable)


def _shared_searches(methods: Sequence[Method], reduced: Reduced) -> dict[int, tuple[int, int]]:
    """The d and k of each plain k-NN among the methods, by its number, if one search for them all is quicker."""
    searches = {}
    for number, method in enumerate(methods):
        if method.classifier == "knn" and method.reducer != NO_REDUCTION and method.dim not in reduced.unavailable:
            settings = settings_of(CLASSIFIERS["knn"], method.parameters)
            if (
                method.dim
                and settings["class_weight"] == "none"
                and int(settings["neighbors"]) <= _MOST_SHARED_NEIGHBORS
            ):
                searches[number] = method.dim, int(settings["neighbors"])
    return searches if len(searches) > 4 + max((dim for dim, _ in searches.values()), default=0) / 4 else {}


def _in_parts(
    function: Callable[[np.ndarray], np.ndarray], rows: np.ndarray, size: int, progress: Progress
) -> np.ndarray:
    """Applies the function to a few rows at a time, so that a stop never waits for all of them."""
    parts = []
    for start in range(0, len(rows), size):
        progress.check()
        parts.append(function(rows[start : start + size]))
    return np.concatenate(parts)
