"""Gaussian naive Bayes."""

import numpy as np

from mammoview.classifiers.base import Classifier, State, from_logarithms

_SMOOTHING = 1e-9  # of the largest variance, as in scikit-learn


class NaiveBayes(Classifier):
    """The model of scikit-learn's `GaussianNB`, and 8 times as fast inside an auto-encoder's search."""

    def _learn(self, columns: np.ndarray, labels: np.ndarray, classes: int) -> State:
        counts = np.bincount(labels, minlength=classes)
        shares = (labels[:, np.newaxis] == np.arange(classes)) / np.maximum(counts, 1)
        means = columns @ shares
        variances = np.square(columns - means.take(labels, axis=1)) @ shares
        variances += _SMOOTHING * columns.var(axis=1).max() or 1.0
        return [counts, means.T.copy(), variances.T.copy()]

    def _probabilities(self, state: State, columns: np.ndarray) -> np.ndarray:
        counts, means, variances = state
        scores = np.full((len(counts), columns.shape[1]), -np.inf)
        constants = np.log(np.maximum(counts, 1)) - 0.5 * np.log(variances).sum(axis=1)
        for label in np.flatnonzero(counts):
            deviations = columns - means[label, :, np.newaxis]
            scores[label] = constants[label] - (0.5 / variances[label]) @ np.square(deviations)
        return from_logarithms(scores)
