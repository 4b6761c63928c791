"""95% intervals from resampling patients, since the rows of one patient are not independent."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mammoview.validation.folds import numbered

RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. Each is NaN where it is not defined."""

    value: float
    low: float
    high: float

    @classmethod
    def from_resamples(cls, value: float, resampled: np.ndarray) -> "Estimate":
        defined = resampled[~np.isnan(resampled)]
        low, high = np.quantile(defined, (0.025, 0.975)) if len(defined) else (np.nan, np.nan)
        return cls(float(value), float(low), float(high))


def resample_patients(patients: ArrayLike, resamples: int = RESAMPLES, seed: int = 0) -> np.ndarray:
    """(resamples, rows): how often each row's patient is drawn when patients are drawn with replacement."""
    owners = numbered(patients)
    count = int(owners.max()) + 1
    generator = np.random.default_rng(seed)
    weights = np.empty((resamples, len(owners)), np.float32)
    for resample in weights:
        resample[:] = np.bincount(generator.integers(count, size=count), minlength=count)[owners]
    return weights


def bootstrap(
    statistic: Callable[[np.ndarray], float], patients: ArrayLike, resamples: int = RESAMPLES, seed: int = 0
) -> Estimate:
    """`statistic` takes row numbers, some of them repeated, and may give NaN for a resample that it cannot score."""
    weights = resample_patients(patients, resamples, seed)
    rows = np.arange(weights.shape[1])
    resampled = [statistic(np.repeat(rows, counts.astype(int))) for counts in weights]
    return Estimate.from_resamples(statistic(rows), np.array(resampled))


def holm(p_values: np.ndarray) -> np.ndarray:
    """P-values corrected for their number (Holm 1979)."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1.0)
