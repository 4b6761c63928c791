"""What our classifiers share: scikit-learn's interface, and the same arithmetic without its checks for MOAE."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

State = list[np.ndarray]
Predictor = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Classifier(ClassifierMixin, BaseEstimator, ABC):
    """A scikit-learn classifier with two quick extras: `fit_checked` and `proba_checked`, and `predictor`.

    `class_weight` multiplies the probabilities: with "balanced", they hold for classes that are equally common.
    Inside, data lies as `columns`, one row for each feature, and `labels` count from 0.
    """

    def __init__(self, class_weight: str | None = None) -> None:
        self.class_weight = class_weight

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` names each row's patient, for a classifier that tunes itself; without it each row is its own."""
        values, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        check_consistent_length(values, groups)
        return self.fit_checked(values, y, groups)

    def fit_checked(self, values: np.ndarray, y: np.ndarray, groups: Any = None) -> Self:
        """`fit` for a finite 2-D array and its labels: scikit-learn's checks can cost more than the fit."""
        self.n_features_in_ = values.shape[1]
        classes, labels = np.unique(y, return_inverse=True)
        self.classes_ = np.array(classes.tolist())  # text as text, not as objects, so that a model's file can hold it
        if self.class_weight:
            self.class_weights_ = compute_class_weight(self.class_weight, classes=classes, y=y)
        self.state_ = self._fit(_as_columns(values), labels, np.arange(len(y)) if groups is None else groups)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.proba_checked(validate_data(self, X, dtype=np.float64, reset=False))

    def proba_checked(self, values: np.ndarray) -> np.ndarray:
        probabilities = self._probabilities(self.state_, _as_columns(values))
        return _weighted(probabilities, self.class_weights_) if self.class_weight else probabilities

    def predict(self, X: Any) -> np.ndarray:
        winners = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[winners])

    def predictor(self, labels: np.ndarray) -> Predictor:
        """The quick way to `inner_error.predictor`."""
        classes, numbers = np.unique(labels, return_inverse=True)
        weights = compute_class_weight(self.class_weight, classes=classes, y=labels) if self.class_weight else None

        def predict(known: np.ndarray, unknown: np.ndarray) -> np.ndarray:
            state = self._learn(known.astype(np.float64, order="C"), numbers, len(classes))
            probabilities = self._probabilities(state, unknown.astype(np.float64, order="C"))
            return probabilities if weights is None else _weighted(probabilities, weights)

        return predict

    def _fit(self, columns: np.ndarray, labels: np.ndarray, patients: Any) -> State:
        """`_learn`, after any tuning that would be too slow inside an auto-encoder's search."""
        return self._learn(columns, labels, len(self.classes_))

    @abstractmethod
    def _learn(self, columns: np.ndarray, labels: np.ndarray, classes: int) -> State:
        """The arrays that `_probabilities` needs."""

    @abstractmethod
    def _probabilities(self, state: State, columns: np.ndarray) -> np.ndarray:
        """One row for each case, one column for each class."""


def probabilities_of(classifier: Any, values: np.ndarray) -> np.ndarray:
    """Any fitted classifier's probabilities for finite rows, with a column for each of its `classes_`.

    One that has none gives the softmax of its decision function or, failing that, ones and zeros.
    """
    if hasattr(classifier, "predict_proba"):
        return np.asarray(getattr(classifier, "proba_checked", classifier.predict_proba)(values))
    if hasattr(classifier, "decision_function"):
        scores = classifier.decision_function(values)
        return from_logarithms(np.vstack([np.zeros(len(values)), scores]) if scores.ndim == 1 else scores.T)
    return np.asarray(classifier.predict(values)[:, np.newaxis] == classifier.classes_, float)


def from_logarithms(scores: np.ndarray) -> np.ndarray:
    """Probabilities (cases, classes) from their logarithms (classes, cases), known up to a constant for each case."""
    return np.asarray(softmax(scores, axis=0).T)


def _weighted(probabilities: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.asarray(probabilities * weights / (probabilities @ weights)[:, np.newaxis])


def _as_columns(values: np.ndarray) -> np.ndarray:
    return np.array(values.T, np.float64, order="C")  # always a copy: a read-only array would compile each kernel again
