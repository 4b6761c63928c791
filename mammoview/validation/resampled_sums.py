"""The compiled sums behind the metrics, for all resamples at once."""

import numpy as np

from mammoview.core.kernels import kernel


@kernel
def sum_by_cell(cells: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    sums = np.zeros((size, weights.shape[1]), np.int32)
    for row in range(len(cells)):
        own, weight = sums[cells[row]], weights[row]
        for resample in range(len(weight)):
            own[resample] += weight[resample]
    return sums


@kernel
def curve_areas(
    truth: np.ndarray, by_class: np.ndarray, ranking: np.ndarray, weights: np.ndarray, precision: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each class's weight, and its unscaled area under the ROC or the precision-recall curve, for each resample."""
    classes, rows = by_class.shape
    resamples = weights.shape[1]
    totals, areas = np.zeros((classes, resamples)), np.zeros((classes, resamples))
    for label in range(classes):
        hits, area = totals[label], areas[label]
        alarms, tied_hits, tied_alarms = np.zeros(resamples), np.zeros(resamples), np.zeros(resamples)
        for rank in range(rows):
            row = ranking[label, rank]
            tied, weight = tied_hits if truth[row] == label else tied_alarms, weights[row]
            for resample in range(resamples):
                tied[resample] += weight[resample]
            if rank + 1 < rows and by_class[label, ranking[label, rank + 1]] == by_class[label, row]:
                continue
            if precision:
                for resample in range(resamples):
                    hits[resample] += tied_hits[resample]
                    alarms[resample] += tied_alarms[resample]
                    area[resample] += tied_hits[resample] * hits[resample] / max(hits[resample] + alarms[resample], 1)
            else:
                for resample in range(resamples):
                    area[resample] += tied_alarms[resample] * (hits[resample] + tied_hits[resample] / 2)
                    hits[resample] += tied_hits[resample]
            for resample in range(resamples):
                tied_hits[resample] = tied_alarms[resample] = 0
    return totals, areas
