"""Nearest neighbours and the graphs that join them. Work goes in blocks of rows, so memory stays flat."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from mammoview.core.errors import InputError
from mammoview.core.kernels import kernel
from mammoview.core.progress import Progress

MAX_QUADRATIC_ROWS = 15_000
_BLOCK_PAIRS = 2**20
_WIDTH_SAMPLE_ROWS = 3000


def require_quadratic_size(method: str, rows: int) -> None:
    if rows > MAX_QUADRATIC_ROWS:
        raise InputError(
            f"{method} keeps a number for each pair of rows, so it takes at most {MAX_QUADRATIC_ROWS:,} training rows, "
            f"not {rows:,}. pca, lpp and sr have no such limit."
        )


def blocks(rows: int, width: int, progress: Progress) -> Iterator[slice]:
    """Slices of the rows, each small enough to be quick when a row takes `width` numbers."""
    step = max(_BLOCK_PAIRS // width, 1)
    for start in range(0, rows, step):
        progress.check()
        yield slice(start, min(start + step, rows))


def nearest(
    points: np.ndarray, count: int, progress: Progress, queries: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Row numbers and distances of each query's nearest points, nearest first. By default, among themselves."""
    rows = points if queries is None else queries
    neighbours, distances = np.empty((len(rows), count), np.int64), np.empty((len(rows), count))
    for block, squared in _squared_distances(rows, points, progress):
        if queries is None:
            np.fill_diagonal(squared[:, block], np.inf)
        _keep_nearest(squared, rows[block], points, neighbours[block], distances[block])
    return neighbours, distances


def directed(neighbours: np.ndarray, weights: np.ndarray, points: int) -> csr_array:
    """A row for each query, with these weights at its neighbours among the points."""
    rows, count = neighbours.shape
    return csr_array((weights.ravel(), neighbours.ravel(), np.arange(rows + 1) * count), (rows, points), copy=True)


def undirected(neighbours: np.ndarray, weights: np.ndarray) -> csr_array:
    """Two points are joined if either picks the other. Weights must be positive."""
    picks = directed(neighbours, weights, len(neighbours))
    return picks.maximum(picks.T)


def heat_graph(points: np.ndarray, count: int, progress: Progress) -> csr_array:
    """The graph of Cai's constructW: Gaussian weights whose width is the mean distance between any two rows."""
    sample = points[np.sort(np.random.default_rng(0).permutation(len(points))[:_WIDTH_SAMPLE_ROWS])]
    total = sum(np.sqrt(np.maximum(squared, 0)).sum() for _, squared in _squared_distances(sample, sample, progress))
    width = total / len(sample) ** 2 or 1.0
    neighbours, distances = nearest(points, min(count, len(points) - 1), progress)
    return undirected(neighbours, np.maximum(np.exp(-0.5 * (distances / width) ** 2), 1e-12))  # an outlier stays joined


def connected(graph: csr_array, points: np.ndarray, progress: Progress) -> csr_array:
    """A graph of distances, with each separate piece joined to its nearest other by the shortest possible edge."""
    while True:
        pieces, piece_of = connected_components(graph, directed=False)
        if pieces == 1:
            return graph
        partners = np.empty(len(points), np.int64)
        for block, squared in _squared_distances(points, points, progress):
            partners[block] = np.where(piece_of[block, np.newaxis] == piece_of, np.inf, squared).argmin(axis=1)
        gaps = np.maximum(np.linalg.norm(points - points[partners], axis=1), np.finfo(float).tiny)
        by_gap = np.argsort(gaps, kind="stable")
        ends = by_gap[np.unique(piece_of[by_gap], return_index=True)[1]]
        bridges = coo_array((gaps[ends], (ends, partners[ends])), graph.shape).tocsr()
        graph = graph.maximum(bridges).maximum(bridges.T)


def _squared_distances(
    queries: np.ndarray, points: np.ndarray, progress: Progress
) -> Iterator[tuple[slice, np.ndarray]]:
    centre = points.mean(axis=0)  # far from the origin, the expansion below would lose its digits
    centred = points - centre
    norms = np.einsum("ij,ij->i", centred, centred)
    for block in blocks(len(queries), len(points), progress):
        own = queries[block] - centre
        squared = (-2 * own) @ centred.T
        squared += norms
        squared += np.einsum("ij,ij->i", own, own)[:, np.newaxis]
        yield block, squared


@kernel
def _keep_nearest(
    squared: np.ndarray, queries: np.ndarray, points: np.ndarray, neighbours: np.ndarray, distances: np.ndarray
) -> None:
    """Fills in each query's nearest points, with distances measured afresh so that a copy lies at exactly zero.

    Ties go to the lower row, as stored models expect: on graded features, scikit-learn gives 47% of rows other ones.
    """
    last = neighbours.shape[1] - 1
    for query in range(len(squared)):
        for slot in range(last + 1):
            neighbours[query, slot], distances[query, slot] = 0, np.inf
        for point in range(squared.shape[1]):
            if squared[query, point] < distances[query, last]:
                slot = last
                while slot > 0 and distances[query, slot - 1] > squared[query, point]:
                    neighbours[query, slot] = neighbours[query, slot - 1]
                    distances[query, slot] = distances[query, slot - 1]
                    slot -= 1
                neighbours[query, slot], distances[query, slot] = point, squared[query, point]
        for slot in range(last + 1):
            total = 0.0
            for column in range(points.shape[1]):
                total += (queries[query, column] - points[neighbours[query, slot], column]) ** 2
            distances[query, slot] = np.sqrt(total)
