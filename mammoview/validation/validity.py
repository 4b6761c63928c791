"""How compact and how well separated the clusters of a partition are."""

from typing import NamedTuple

import numpy as np

from mammoview.core.kernels import kernel


class Validity(NamedTuple):
    """High is better for the two Dunn indices, low for Xie-Beni. NaN where an index would divide by zero."""

    dunn: float
    alternative_dunn: float
    xie_beni: float


def validity_indices(points: np.ndarray, clusters: np.ndarray) -> Validity:
    """`clusters` holds a number from 0 for each point. A cluster's centre is its mean."""
    sizes = np.bincount(clusters)
    used = sizes > 0
    if used.sum() < 2:
        return Validity(np.nan, np.nan, np.nan)
    compact = (np.cumsum(used) - 1)[clusters]
    return Validity(*_indices(np.array(points, np.float64, order="C"), compact, sizes[used]))


@kernel(fastmath={"reassoc", "contract"})
def _squared_distance(first: np.ndarray, i: int, second: np.ndarray, j: int) -> float:
    total = 0.0
    for column in range(first.shape[1]):
        total += (first[i, column] - second[j, column]) ** 2
    return total


@kernel
def _indices(points: np.ndarray, clusters: np.ndarray, sizes: np.ndarray) -> tuple[float, float, float]:
    rows, columns = points.shape
    centres = np.zeros((len(sizes), columns))
    for i in range(rows):
        for column in range(columns):
            centres[clusters[i], column] += points[i, column] / sizes[clusters[i]]
    to_centre = np.zeros((rows, len(sizes)))
    scatter, nearest_centres = 0.0, np.inf
    for k in range(len(sizes)):
        for i in range(rows):
            to_centre[i, k] = np.sqrt(_squared_distance(points, i, centres, k))
        for other in range(k):
            nearest_centres = min(nearest_centres, _squared_distance(centres, k, centres, other))

    widest, nearest, nearest_by_centre = 0.0, np.inf, np.inf
    for i in range(rows):
        own = clusters[i]
        scatter += to_centre[i, own] ** 2
        for j in range(i):
            distance, other = _squared_distance(points, i, points, j), clusters[j]
            if own == other:
                widest = max(widest, distance)
            else:
                nearest = min(nearest, distance)
                nearest_by_centre = min(nearest_by_centre, abs(to_centre[i, own] - to_centre[j, own]))
                nearest_by_centre = min(nearest_by_centre, abs(to_centre[i, other] - to_centre[j, other]))
    diameter = np.sqrt(widest) if widest > 0 else np.nan
    xie_beni = scatter / (rows * nearest_centres) if nearest_centres > 0 else np.nan
    return np.sqrt(nearest) / diameter, nearest_by_centre / diameter, xie_beni
