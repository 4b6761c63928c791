"""What the five classifiers share: scikit-learn's interface, and the same arithmetic without its checks for MOAE."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

State = list[np.ndarray]
ErrorRate = Callable[[np.ndarray], float]


class Classifier(ClassifierMixin, BaseEstimator, ABC):
    """Inside, data lies as `columns`, one row for each feature, and `labels` count from 0."""

    def fit(self, X: Any, y: Any) -> Self:
        values, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        return self.fit_checked(values, y)

    def fit_checked(self, values: np.ndarray, y: np.ndarray) -> Self:
        """For a finite 2-D array and its labels: scikit-learn's checks can cost more than the fit."""
        self.n_features_in_ = values.shape[1]
        classes, labels = np.unique(y, return_inverse=True)
        self.classes_ = np.array(classes.tolist())  # text as text, not as objects, so that a model's file can hold it
        self.state_ = self._learn(_as_columns(values), labels, len(classes))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.proba_checked(validate_data(self, X, dtype=np.float64, reset=False))

    def proba_checked(self, values: np.ndarray) -> np.ndarray:
        return self._probabilities(self.state_, _as_columns(values))

    def predict(self, X: Any) -> np.ndarray:
        winners = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[winners])

    def inner_error(self, labels: np.ndarray, patients: np.ndarray, held_out: np.ndarray, *, only: bool) -> ErrorRate:
        """A function, safe to call from several threads, from columns `in_lanes` to the share of misclassified rows.

        No row is judged with the help of its own patient: the classifier learns without the patients of the mask
        `held_out` and is tested on them. One that can test every row does so, unless told to test `only` those.
        """
        training, testing = np.flatnonzero(~held_out), np.flatnonzero(held_out)
        known, truth, classes = labels[training], labels[testing], int(labels.max()) + 1

        def error_rate(columns: np.ndarray) -> float:
            state = self._learn(columns.take(training, axis=1).astype(np.float64), known, classes)
            probabilities = self._probabilities(state, columns.take(testing, axis=1).astype(np.float64))
            return share_wrong(probabilities.argmax(axis=1), truth)

        return error_rate

    @abstractmethod
    def _learn(self, columns: np.ndarray, labels: np.ndarray, classes: int) -> State:
        """Some of the classes may have no rows."""

    @abstractmethod
    def _probabilities(self, state: State, columns: np.ndarray) -> np.ndarray:
        """One row for each case, one column for each class."""


def share_wrong(predicted: np.ndarray, truth: np.ndarray) -> float:
    return int(np.count_nonzero(predicted != truth)) / len(truth)


def from_logarithms(scores: np.ndarray) -> np.ndarray:
    """Probabilities (cases, classes) from their logarithms (classes, cases), known up to a constant for each case."""
    shares = np.exp(scores - scores.max(axis=0))
    return np.asarray((shares / shares.sum(axis=0)).T)


def _as_columns(values: np.ndarray) -> np.ndarray:
    return np.array(values.T, np.float64, order="C")  # always a copy: a read-only array would compile each kernel again
