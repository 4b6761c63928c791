"""Scaling, a reducer and a classifier, fitted on the same training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mammoview.classifiers.catalog import CLASSIFIERS
from mammoview.core.errors import InputError
from mammoview.core.labels import in_reading_order
from mammoview.core.progress import Progress
from mammoview.models.method import Method, settings_of
from mammoview.reduction.catalog import NO_REDUCTION, REDUCERS
from mammoview.reduction.errors import require_dimension
from mammoview.validation.folds import numbered

Names = Sequence[str] | np.ndarray


@dataclass(frozen=True, eq=False)
class Scaling:
    """To zero mean and unit variance on the training rows."""

    mean: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray) -> "Scaling":
        unit = np.ldexp(0.5, np.frexp(np.abs(values).max(axis=0))[1])  # keeps squares in range, and changes no digit
        within_range = values / unit
        mean, deviation = within_range.mean(axis=0) * unit, within_range.std(axis=0) * unit
        varies = deviation > 1e-12 * np.abs(mean)  # or rounding in a constant column would be blown up
        return cls(mean, np.where(varies, deviation, 1.0))

    def apply(self, values: np.ndarray) -> np.ndarray:
        return np.asarray((values - self.mean) / self.scale)


@dataclass(frozen=True, eq=False)
class FittedPipeline:
    """The two estimators know the classes as numbers, which index `classes`."""

    method: Method
    classes: tuple[str, ...]
    scaling: Scaling
    reducer: Any
    classifier: Any

    def embed(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(self.reducer.transform(self.scaling.apply(values)))

    def probabilities(self, values: np.ndarray) -> np.ndarray:
        """A column for each of `classes`."""
        return class_probabilities(self.classifier, self.embed(values), len(self.classes))

    def choose(self, front_index: int, values: np.ndarray, labels: Names) -> "FittedPipeline":
        """The same with another network of the front. `values` and `labels` are the training rows."""
        chosen = replace(self, reducer=self.reducer.choose(front_index))
        truth = class_numbers(labels, self.classes)
        return replace(chosen, classifier=fit_classifier(chosen.embed(values), truth, self.method))


def fit_pipeline(
    values: np.ndarray, labels: Names, patients: Names, method: Method, progress: Progress, jobs: int = 1
) -> FittedPipeline:
    """A reducer with a front gives a usable pipeline even when stopped; see its `stopped_early_`."""
    classes = classes_of(labels)
    truth = class_numbers(labels, classes)
    scaling = Scaling.fit(values)
    scaled = scaling.apply(values)
    reducer, codes = fit_reducer(scaled, truth, numbered(patients), method, progress, jobs)
    return FittedPipeline(method, classes, scaling, reducer, fit_classifier(codes, truth, method))


def classes_of(labels: Names) -> tuple[str, ...]:
    classes = tuple(in_reading_order(map(str, labels)))
    if len(classes) < 2:
        found = f"only the class '{classes[0]}'" if classes else "no labelled rows"
        raise InputError(f"The data has {found}, and at least two classes are needed.")
    return classes


def class_numbers(labels: Names, classes: Sequence[str]) -> np.ndarray:
    numbers = {label: number for number, label in enumerate(classes)}
    return np.array([numbers[str(label)] for label in labels], np.int64)


def new_reducer(method: Method, jobs: int = 1) -> Any:
    entry = REDUCERS[method.reducer]
    offered = {
        **settings_of(CLASSIFIERS[method.classifier], method.parameters),
        "classifier": method.classifier,
        "n_components": method.dim,
        "random_state": method.seed,
        "n_jobs": jobs,
    }
    reducer = entry.load()(**settings_of(entry, method.parameters))
    wanted = reducer.get_params(deep=False).keys() - {parameter.name for parameter in entry.parameters}
    return reducer.set_params(**{name: value for name, value in offered.items() if name in wanted})


def new_classifier(method: Method) -> Any:
    entry = CLASSIFIERS[method.classifier]
    return entry.load()(**settings_of(entry, method.parameters))


def fit_reducer(
    scaled: np.ndarray, truth: np.ndarray, patients: np.ndarray, method: Method, progress: Progress, jobs: int = 1
) -> tuple[Any, np.ndarray]:
    """The fitted reducer, and its codes for the training rows."""
    if method.reducer != NO_REDUCTION and method.dim is not None:
        require_dimension(method.dim, scaled.shape[1], f"the data has {scaled.shape[1]} features")
    reducer = new_reducer(method, jobs)
    return reducer, reducer.fit_transform(scaled, truth, groups=patients, progress=progress)


def fit_classifier(codes: np.ndarray, truth: np.ndarray, method: Method) -> Any:
    return new_classifier(method).fit_checked(_checked(codes), truth)


def class_probabilities(classifier: Any, codes: np.ndarray, classes: int) -> np.ndarray:
    """A class that the training rows lacked gets a column of zeros."""
    if codes.shape[1] != classifier.n_features_in_:
        raise ValueError("the reducer's codes do not fit the classifier")
    probabilities = np.zeros((len(codes), classes))
    probabilities[:, classifier.classes_] = classifier.proba_checked(_checked(codes))
    return probabilities


def _checked(codes: np.ndarray) -> np.ndarray:
    """In place of scikit-learn's checks, which would take most of a sweep's time."""
    if not np.isfinite(codes).all():
        raise InputError("The features are too large or too unlike the training rows' to be reduced.")
    return np.asarray(codes, np.float64)
