"""Scaling, a reducer and a classifier, fitted on the same training rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mammoview.classifiers.base import probabilities_of
from mammoview.classifiers.catalog import CLASSIFIERS
from mammoview.core.errors import InputError
from mammoview.core.estimators import extras_for, seeded
from mammoview.core.progress import Progress
from mammoview.models.method import Method, settings_of
from mammoview.models.rows import Names, class_numbers, classes_of
from mammoview.reduction.catalog import NO_REDUCTION, REDUCERS
from mammoview.reduction.errors import require_dimension
from mammoview.validation.folds import numbered


@dataclass(frozen=True, eq=False)
class Scaling:
    """Scales each feature to zero mean and unit variance on the training rows. A gap (NaN) becomes that mean.

    scikit-learn's `StandardScaler` gives NaN for a column of gaps, and overflows on values above 1e154.
    """

    mean: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray) -> "Scaling":
        gaps = np.isnan(values)
        values, known = (np.where(gaps, 0.0, values), ~gaps | gaps.all(axis=0)) if gaps.any() else (values, np.True_)
        unit = np.ldexp(0.5, np.frexp(np.abs(values).max(axis=0))[1])  # keeps squares in range, and changes no digit
        within_range = values / unit
        mean, deviation = within_range.mean(axis=0, where=known) * unit, within_range.std(axis=0, where=known) * unit
        varies = deviation > 1e-12 * np.abs(mean)  # or rounding in a constant column would be blown up
        return cls(mean, np.where(varies, deviation, 1.0))

    def apply(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(values), 0.0, (values - self.mean) / self.scale)


@dataclass(frozen=True, eq=False)
class FittedPipeline:
    """Takes features to class probabilities. Its two estimators know the classes as numbers, which index `classes`."""

    method: Method
    classes: tuple[str, ...]
    scaling: Scaling
    reducer: Any
    classifier: Any

    def embed(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(self.reducer.transform(self.scaling.apply(values)), np.float64)

    def probabilities(self, values: np.ndarray) -> np.ndarray:
        """A column for each of `classes`."""
        return class_probabilities(self.classifier, self.embed(values), len(self.classes))

    def reconstruct(self, values: np.ndarray) -> np.ndarray:
        """The features as an auto-encoder rebuilds them from their codes, in their own units."""
        return np.asarray(self.reducer.inverse_transform(self.embed(values)) * self.scaling.scale + self.scaling.mean)

    def choose(self, front_index: int, values: np.ndarray, labels: Names, patients: Names) -> "FittedPipeline":
        """The same with another network of the front. `values`, `labels` and `patients` are the training rows'."""
        chosen = replace(self, reducer=self.reducer.choose(front_index))
        truth = class_numbers(labels, self.classes)
        return replace(chosen, classifier=fit_classifier(chosen.embed(values), truth, self.method, patients))


def fit_pipeline(
    values: np.ndarray, labels: Names, patients: Names, method: Method, progress: Progress, jobs: int = 1
) -> FittedPipeline:
    """A reducer with a front gives a usable pipeline even when stopped; see its `stopped_early_`."""
    classes = classes_of(labels)
    truth = class_numbers(labels, classes)
    scaling = Scaling.fit(values)
    scaled = scaling.apply(values)
    reducer, codes = fit_reducer(scaled, truth, numbered(patients), method, progress, jobs)
    return FittedPipeline(method, classes, scaling, reducer, fit_classifier(codes, truth, method, patients))


def new_reducer(method: Method, jobs: int = 1) -> Any:
    entry = REDUCERS[method.reducer]
    reducer = entry.build(**settings_of(entry, method.parameters))
    takes = reducer.get_params()
    sizes = [name for name in takes if name.split("__")[-1] == "n_components"] or ["k"]
    offered: dict[str, Any] = dict.fromkeys(sizes[-1:], method.dim)
    if entry.uses_classifier:
        offered |= {"classifier": new_classifier(method), "n_jobs": jobs}
    if entry.prototype is None:
        offered["random_state"] = method.seed
    return seeded(reducer.set_params(**{name: offered[name] for name in offered if name in takes}), method.seed)


def new_classifier(method: Method) -> Any:
    entry = CLASSIFIERS[method.classifier]
    return seeded(entry.build(**settings_of(entry, method.parameters)), method.seed)


def fit_reducer(
    scaled: np.ndarray, truth: np.ndarray, patients: np.ndarray, method: Method, progress: Progress, jobs: int = 1
) -> tuple[Any, np.ndarray]:
    """The fitted reducer, and its codes for the training rows. It gets `groups` and `progress` if it takes them."""
    dim = None if method.reducer == NO_REDUCTION else method.dim
    if dim is not None:
        require_dimension(dim, scaled.shape[1], f"the data has {scaled.shape[1]} features")
    reducer, title = new_reducer(method, jobs), REDUCERS[method.reducer].title
    with _explaining_refusals(title):
        codes = reducer.fit_transform(scaled, truth, **extras_for(reducer.fit, groups=patients, progress=progress))
    codes = np.asarray(codes[0] if isinstance(codes, tuple) else codes, np.float64)  # PLSRegression adds y's scores
    if dim is not None:
        require_dimension(dim, codes.shape[1], f"{title} gives {codes.shape[1]} dimensions here")
        if codes.shape[1] > dim:
            raise InputError(f"{title} gives {codes.shape[1]} dimensions, not {dim}, and has no n_components to set.")
    return reducer, codes


def fit_classifier(codes: np.ndarray, truth: np.ndarray, method: Method, patients: Names) -> Any:
    """The fitted classifier. One that tunes itself on inner folds needs `patients`, which it takes as `groups`."""
    classifier = new_classifier(method)
    fit = getattr(classifier, "fit_checked", classifier.fit)
    with _explaining_refusals(CLASSIFIERS[method.classifier].title):
        fit(_checked(codes), truth, **extras_for(fit, groups=patients))
    return classifier


def class_probabilities(classifier: Any, codes: np.ndarray, classes: int) -> np.ndarray:
    """The classifier's probabilities, with zeros for a class that its training rows lacked."""
    if codes.shape[1] != getattr(classifier, "n_features_in_", codes.shape[1]):
        raise ValueError("the reducer's codes do not fit the classifier")
    probabilities = np.zeros((len(codes), classes))
    probabilities[:, classifier.classes_] = probabilities_of(classifier, _checked(codes))
    return probabilities


@contextmanager
def _explaining_refusals(title: str) -> Iterator[None]:
    """scikit-learn's estimators refuse data and settings with a ValueError, which is for the user to read."""
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{title} cannot be fitted: {error}") from error


def _checked(codes: np.ndarray) -> np.ndarray:
    """In place of scikit-learn's checks, which would take most of a sweep's time."""
    if not np.isfinite(codes).all():
        raise InputError("The features are too large or too unlike the training rows' to be reduced.")
    return np.asarray(codes, np.float64)
