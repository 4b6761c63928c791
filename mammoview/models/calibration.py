"""Turning a classifier's probabilities into ones that come true as often as they say."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from mammoview.classifiers.softmax import Softmax

_LEAST_FLOOR = 1e-3  # a vote or a tree's leaf can give exactly zero
_FLOORS = (_LEAST_FLOOR, 0.1, 1.0)
_SHARPNESS_RANGE = (0.05, 20.0)


@dataclass(frozen=True, eq=False)
class Calibration:
    """A linear map of log(probability + `floor`). It is fitted on rows that the classifier has not seen.

    A high floor flattens the ends of the scale, as is right where some cancers look plainly benign.
    """

    weights: np.ndarray
    bias: np.ndarray
    floor: float = _LEAST_FLOOR

    @classmethod
    def fit(cls, probabilities: np.ndarray, truth: np.ndarray) -> "Calibration":
        """Dirichlet calibration (Kull et al., 2019), which also learns that densities lie in an order."""

        def with_floor(floor: float) -> "Calibration":
            logarithms = _logarithms(probabilities, floor)
            unit = logarithms.std() or 1.0  # or the penalty would weigh most on a timid classifier
            regression = Softmax().fit(logarithms / unit, truth)
            return cls(regression.coef_ / unit, regression.intercept_, floor)

        def likelihood(calibration: Calibration) -> float:
            return float(np.log(calibration.apply(probabilities)[np.arange(len(truth)), truth]).sum())

        return max(map(with_floor, _FLOORS), key=likelihood)

    @classmethod
    def fit_temperature(cls, probabilities: np.ndarray, truth: np.ndarray) -> "Calibration":
        """Temperature scaling (Guo et al., 2017), which needs few rows and changes no row's class."""
        rows, classes = probabilities.shape
        # One imagined row of each class keeps a few lucky cases from making the model certain.
        wanted = (np.eye(classes)[truth] * rows + 1) / (rows + classes)

        def scaled(sharpness: float) -> "Calibration":
            return cls(sharpness * np.eye(classes), np.zeros(classes))

        def loss(sharpness: float) -> float:
            return float(-(wanted * np.log(scaled(sharpness).apply(probabilities))).sum())

        return scaled(minimize_scalar(loss, bounds=_SHARPNESS_RANGE).x)

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        return np.asarray(softmax(_logarithms(probabilities, self.floor) @ self.weights.T + self.bias, axis=-1))


def pooled(views: np.ndarray) -> np.ndarray:
    """One row of probabilities from those of several views of a lesion: their geometric mean."""
    return np.asarray(views[0] if len(views) == 1 else softmax(_logarithms(views).mean(axis=0)))


def _logarithms(probabilities: np.ndarray, floor: float = _LEAST_FLOOR) -> np.ndarray:
    """Centred, so that a calibration of two classes is a straight line through their log odds."""
    logarithms = np.log(probabilities + floor)
    return np.asarray(logarithms - logarithms.mean(axis=-1, keepdims=True))
