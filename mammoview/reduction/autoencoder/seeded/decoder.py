"""The decoder: a straight map of the code, plus one layer of Gaussian units on it, solved by least squares."""

from dataclasses import dataclass

import numpy as np


def gaussian_units(rows: np.ndarray, centres: np.ndarray, sharpness: float) -> np.ndarray:
    """exp(-`sharpness` × the squared distance), for each row and centre; 3 times as fast as `rbf_kernel`."""
    exponents = rows @ (2 * sharpness * centres.T)
    exponents -= sharpness * np.square(centres).sum(axis=1)
    exponents -= sharpness * np.square(rows).sum(axis=1, keepdims=True)
    return np.asarray(np.exp(exponents.clip(-30, 0, out=exponents)))  # smaller numbers are slow to multiply


@dataclass(frozen=True)
class Decoder:
    """Takes codes whose axes have about unit variance. `weights` has rows for the units, the axes and a constant."""

    centres: np.ndarray
    sharpness: float
    weights: np.ndarray

    @classmethod
    def fit(
        cls, codes: np.ndarray, targets: np.ndarray, units: int, sharpness: float, decay: float
    ) -> tuple["Decoder", np.ndarray]:
        """The decoder, with the first rows' codes as centres; and the slope of its squared error by each code."""
        centres = codes[:units]
        units, layer = len(centres), _layer(codes, centres, sharpness)
        gram = (layer.T @ layer).astype(np.float64)
        diagonal = np.einsum("ii->i", gram)
        diagonal += 2e-6 * diagonal + np.where(np.arange(len(gram)) < units, decay, 1e-6)  # above float32's rounding
        weights = np.linalg.solve(gram, layer.T @ targets).astype(np.float32)
        blame = (layer @ weights - targets) @ weights.T
        pulls = blame[:, :units] * layer[:, :units]
        slope = blame[:, units:-1] + 2 * sharpness * (pulls @ centres - pulls.sum(axis=1, keepdims=True) * codes)
        return cls(centres, sharpness, weights), slope

    def decode(self, codes: np.ndarray) -> np.ndarray:
        return np.asarray(_layer(codes, self.centres, self.sharpness) @ self.weights)


def _layer(codes: np.ndarray, centres: np.ndarray, sharpness: float) -> np.ndarray:
    return np.hstack([gaussian_units(codes, centres, sharpness), codes, np.ones((len(codes), 1), codes.dtype)])
