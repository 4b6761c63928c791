"""Turning a classifier's probabilities into ones that come true as often as they say."""

from dataclasses import dataclass

import numpy as np

_FLOOR = 1e-3  # a vote or a tree's leaf can give exactly zero
_SHARPNESS_RANGE = (0.05, 20.0)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Temperature scaling (Guo et al., 2017): `sharpness` multiplies the log probabilities, and `bias` is added."""

    sharpness: float
    bias: np.ndarray

    @classmethod
    def fit(cls, probabilities: np.ndarray, truth: np.ndarray, *, with_bias: bool = True) -> "Calibration":
        """The probabilities are of rows that the classifier has not seen. Without a bias no class changes."""
        from scipy.optimize import minimize

        rows, classes = probabilities.shape
        logs = np.log(probabilities + _FLOOR)
        # One imagined row of each class keeps a few lucky cases from making the model certain.
        wanted = (np.eye(classes)[truth] * rows + 1) / (rows + classes)

        def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            given = cls(parameters[0], parameters[1:]).apply(probabilities)
            errors = (given - wanted) / rows
            return -(wanted * np.log(given)).sum() / rows, np.append((errors * logs).sum(), errors.sum(axis=0))

        bounds = [_SHARPNESS_RANGE, *[(-20, 20) if with_bias else (0, 0)] * classes]
        best = minimize(loss, np.append(1.0, np.zeros(classes)), jac=True, bounds=bounds).x
        return cls(float(best[0]), best[1:])

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        return _softmax(self.sharpness * np.log(probabilities + _FLOOR) + self.bias)


def pooled(views: np.ndarray) -> np.ndarray:
    """One row of probabilities from those of several views of a lesion: their geometric mean."""
    if len(views) == 1:
        return np.asarray(views[0])
    return _softmax(np.log(views + _FLOOR).mean(axis=0))


def _softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
