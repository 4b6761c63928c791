"""Comparing arms of a study in which several readers rate the same cases.

The method is Obuchowski and Rockette's (1995) with Hillis's degrees of freedom (2007). Covariances come from a
jackknife that leaves out one patient at a time, so her two breasts are never taken for independent cases.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import special

from mammoview.validation.intervals import Z_95, Estimate, wilson

_ROUNDING = 1e-20  # a variance below this is what rounding leaves of none


@dataclass(frozen=True)
class Jackknife:
    """One reader's figure in one arm, and the same figure without each patient in turn.

    `share_of` is 0 for a mean such as a time. For a share or an area it counts the patients behind it.
    """

    value: float
    left_out: np.ndarray
    share_of: int = 0

    @property
    def defined(self) -> bool:
        return bool(np.isfinite(self.left_out).all())

    @property
    def deviations(self) -> np.ndarray:
        """Scaled so that the dot product of two figures' deviations is their covariance."""
        return np.asarray((self.left_out - self.left_out.mean()) * np.sqrt(1 - 1 / len(self.left_out)))

    @property
    def estimate(self) -> Estimate:
        """With an interval for this reader on new cases.

        A share gets Wilson's, on the sample size that its variance implies: it keeps a width even at 100%.
        """
        if not self.defined:
            return Estimate(self.value, np.nan, np.nan)
        value, variance = self.value, float(self.deviations @ self.deviations)
        if not self.share_of:
            return Estimate(value, max(value - Z_95 * variance**0.5, 0.0), value + Z_95 * variance**0.5)
        return wilson(value, value * (1 - value) / variance if variance > _ROUNDING else self.share_of)


@dataclass(frozen=True)
class Difference:
    """The first of two arms minus the second. One reader gives infinite degrees of freedom."""

    arms: tuple[int, int]
    estimate: Estimate
    freedom: float
    p: float


@dataclass(frozen=True)
class ArmComparison:
    """Each arm's mean over its readers, and the differences between arms. `p` tests that all arms are equal."""

    arms: tuple[Estimate, ...]
    differences: tuple[Difference, ...] = ()
    p: float = np.nan


def jackknife_area(truth: np.ndarray, ratings: np.ndarray, patients: np.ndarray, patient_count: int) -> Jackknife:
    """The empirical area under the ROC curve. `patients` are numbers below `patient_count`."""
    ranks = np.unique(ratings, return_inverse=True)[1]
    wins = _wins(truth, ranks, np.zeros_like(patients))
    own_wins = _wins(truth, ranks, patients)

    def by_patient(values: np.ndarray) -> np.ndarray:
        return np.bincount(patients, values, patient_count)

    positives, negatives, total = by_patient(truth), by_patient(~truth), wins[truth].sum()
    # A pair within one patient is in both its rows' wins, but leaves the total only once.
    remaining = total - by_patient(wins) + by_patient(own_wins * truth)
    left_out = _ratio(remaining, (positives.sum() - positives) * (negatives.sum() - negatives))
    fewest = min(np.count_nonzero(positives), np.count_nonzero(negatives))
    return Jackknife(float(_ratio(total, positives.sum() * negatives.sum())), left_out, int(fewest))


def jackknife_mean(values: np.ndarray, patients: np.ndarray, patient_count: int) -> Jackknife:
    """The mean of numbers, or the share of booleans that are true."""
    sums, counts = np.bincount(patients, values, patient_count), np.bincount(patients, minlength=patient_count)
    share_of = int(np.count_nonzero(counts)) if values.dtype == bool else 0
    return Jackknife(
        float(_ratio(sums.sum(), counts.sum())), _ratio(sums.sum() - sums, counts.sum() - counts), share_of
    )


def compare_arms(figures: Sequence[Sequence[Jackknife]]) -> ArmComparison:
    """`figures` goes by arm, then by reader. Readers and cases are both random; with one reader, only cases are."""
    values = np.array([[figure.value for figure in arm] for arm in figures])
    (arms, readers), means = values.shape, values.mean(axis=1)
    pairs = list(combinations(range(arms), 2))
    if not all(figure.defined for arm in figures for figure in arm):
        return ArmComparison(
            tuple(Estimate(float(mean), np.nan, np.nan) for mean in means),
            tuple(_difference(pair, means, np.nan, np.nan) for pair in pairs),
        )
    estimates = tuple(map(_arm_estimate, figures))
    if arms == 1:
        return ArmComparison(estimates)

    deviations = np.array([[figure.deviations for figure in arm] for arm in figures])
    deviations -= deviations.mean(axis=0)  # what the arms share cancels in their differences
    if readers == 1:
        variance, freedom = float((deviations**2).sum()) / (arms - 1), np.inf
    else:
        interaction = values - means[:, None] - values.mean(axis=0) + values.mean()
        reader_freedom = (arms - 1) * (readers - 1)
        cov2_less_cov3 = sum(map(_between_readers, deviations)) / (arms - 1)
        variance, freedom = _hillis((interaction**2).sum() / reader_freedom, reader_freedom, cov2_less_cov3, readers)
    differences = tuple(_difference(pair, means, 2 * variance, freedom) for pair in pairs)
    return ArmComparison(estimates, differences, _f_test(float(means.var(ddof=1)), variance, arms - 1, freedom))


def _arm_estimate(readers: Sequence[Jackknife]) -> Estimate:
    """From this arm's ratings alone."""
    if len(readers) == 1:
        return readers[0].estimate
    values = np.array([figure.value for figure in readers])
    cov2 = _between_readers(np.array([figure.deviations for figure in readers]))
    variance, freedom = _hillis(values.var(ddof=1), len(readers) - 1, cov2, len(readers))
    if variance <= _ROUNDING:  # as when every reader found every cancer: no surer than one such reader
        return readers[0].estimate
    estimate = _interval(float(values.mean()), variance, freedom)
    return Estimate(estimate.value, max(estimate.low, 0.0), min(estimate.high, 1.0 if readers[0].share_of else np.inf))


def _between_readers(deviations: np.ndarray) -> float:
    """The mean covariance of two different readers' figures."""
    readers = len(deviations)
    return float((deviations.sum(axis=0) ** 2).sum() - (deviations**2).sum()) / (readers * (readers - 1))


def _hillis(mean_square: float, freedom: int, covariance: float, readers: int) -> tuple[float, float]:
    """The variance of a mean over readers, and its degrees of freedom."""
    total = float(mean_square + readers * max(covariance, 0.0))
    return total / readers, freedom * (total / mean_square) ** 2 if mean_square > _ROUNDING else np.inf


def _difference(pair: tuple[int, int], means: np.ndarray, variance: float, freedom: float) -> Difference:
    value = float(means[pair[0]] - means[pair[1]])
    estimate = _interval(value, variance if variance > _ROUNDING else np.nan, freedom)
    return Difference(pair, estimate, float(freedom), _f_test(value**2, variance, 1, freedom))


def _interval(value: float, variance: float, freedom: float) -> Estimate:
    half = float(special.stdtrit(freedom, 0.975) * variance**0.5)
    return Estimate(value, value - half, value + half)


def _f_test(effect: float, variance: float, effect_freedom: int, freedom: float) -> float:
    if variance <= _ROUNDING:
        return 1.0 if effect <= _ROUNDING else np.nan
    if np.isinf(freedom):
        return float(special.chdtrc(effect_freedom, effect_freedom * effect / variance))
    return float(special.fdtrc(effect_freedom, freedom, effect / variance))


def _wins(truth: np.ndarray, ranks: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each row's pairs with the other class in its group in which the positive is rated higher. A tie is half."""
    span = int(ranks.max(initial=0)) + 1
    keys, wins = groups * span + ranks, np.empty(len(ranks))
    for positive in (True, False):
        rows, others = truth == positive, np.sort(keys[truth != positive])
        middle = (others.searchsorted(keys[rows]) + others.searchsorted(keys[rows], "right")) / 2
        group_edge = others.searchsorted((groups[rows] + (not positive)) * span)
        wins[rows] = np.abs(middle - group_edge)
    return wins


def _ratio(numerator: np.ndarray | float, denominator: np.ndarray | float) -> np.ndarray:
    return np.asarray(numerator / np.where(np.asarray(denominator) > 0, denominator, np.nan))
