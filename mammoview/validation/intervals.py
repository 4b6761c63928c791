"""95% intervals from resampling patients, since the rows of one patient are not independent."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from mammoview.validation.folds import numbered
from mammoview.validation.metrics import as_columns, roc_curve, weighted_scores

RESAMPLES = 1000
Z_95 = NormalDist().inv_cdf(0.975)
_ROC_RESAMPLES = 400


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

    @classmethod
    def of(cls, values: np.ndarray) -> "Estimate":
        """From a value for each column of `Bootstrap.weights`."""
        return cls.from_resamples(values[0], values[1:])


class Bootstrap:
    """RESAMPLES draws of the patients, with replacement. Equal patients and seeds give equal draws, so they pair.

    `weights` is (rows, 1 + RESAMPLES): how often each row counts. Its first column is the sample itself.
    """

    def __init__(self, patients: ArrayLike, seed: int = 0) -> None:
        owners = numbered(patients)
        count, generator = int(owners.max()) + 1, np.random.default_rng(seed)
        drawn = np.ones((1 + RESAMPLES, count), np.uint8)
        for resample in drawn[1:]:
            resample[:] = np.bincount(generator.integers(count, size=count), minlength=count)
        self.weights = np.ascontiguousarray(drawn.T)[owners]

    def metric(self, name: str, truth: np.ndarray, probabilities: np.ndarray) -> Estimate:
        """One of METRICS. For AUROC and AUPRC, one score a row will do, with `truth` marking the positive rows."""
        return Estimate.of(weighted_scores(name, truth, as_columns(probabilities), self.weights))

    def share(self, hits: np.ndarray) -> Estimate:
        """The mean of `hits`. Resampling gives no width to a share of 0 or 1, so Wilson's interval is the least."""
        totals = np.einsum("r,rs->s", hits.astype(float), self.weights)
        estimate = Estimate.of(totals / self.weights.sum(axis=0))
        least = wilson(estimate.value, len(hits))
        return Estimate(estimate.value, min(least.low, estimate.low), max(least.high, estimate.high))

    def roc(self, truth: np.ndarray, probabilities: np.ndarray, of_two: int = 1) -> np.ndarray:
        """False positive rates, and at each the true positive rate with the two ends of its interval.

        With two classes it is the curve of the class `of_two`; with more, the mean of each against the rest.
        """
        grid, weights, curves = np.linspace(0, 1, 201), self.weights[:, : 1 + _ROC_RESAMPLES], []
        for label in [of_two] if probabilities.shape[1] == 2 else np.unique(truth):
            rates = roc_curve(truth == label, probabilities[:, label], weights)
            curves.append([np.interp(grid, *resample) for resample in zip(*rates, strict=True)])
        mean = np.mean(curves, axis=0)
        return np.pad(np.array([grid, mean[0], *np.quantile(mean[1:], (0.025, 0.975), axis=0)]), ((0, 0), (1, 0)))

    def statistic(self, of_rows: Callable[[np.ndarray], float]) -> Estimate:
        """Any other figure. `of_rows` takes row numbers, some repeated, and gives NaN where it is not defined."""
        rows = np.arange(len(self.weights))
        return Estimate.of(np.array([of_rows(np.repeat(rows, counts)) for counts in self.weights.T]))


def wilson(share: float, size: float) -> Estimate:
    """Wilson's interval for a share of `size` cases. Unlike SciPy's, it takes a size that is no whole number."""
    pull = Z_95**2 / size
    centre, half = share + pull / 2, (pull * share * (1 - share) + pull**2 / 4) ** 0.5
    return Estimate(share, max((centre - half) / (1 + pull), 0.0), min((centre + half) / (1 + pull), 1.0))


def holm(p_values: np.ndarray) -> np.ndarray:
    """P-values corrected for their number (Holm 1979)."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1.0)
