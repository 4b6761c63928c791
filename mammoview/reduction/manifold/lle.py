"""Locally linear embedding (Roweis and Saul 2000), with codes of unit variance as in that paper."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, eye_array

from mammoview.core.progress import Progress
from mammoview.reduction.manifold.base import GraphEmbedding
from mammoview.reduction.manifold.eigen import DENSE_ROWS, dense_eigenvectors, leading_eigenvectors
from mammoview.reduction.manifold.graph import blocks, nearest, require_quadratic_size

_REGULARISER = 1e-3
_SHIFT = 1e-9  # makes the cost matrix invertible without changing its eigenvectors
_PANEL_ROWS = 256


class LLE(GraphEmbedding):
    def _embed(self, progress: Progress) -> np.ndarray:
        size = len(self.points_)
        require_quadratic_size("lle", size)
        residual = eye_array(size) - self._blends(None, progress)
        cost = (residual.T @ residual).tocsr()
        if size <= DENSE_ROWS:
            # The constant costs nothing but says nothing either, so it is made the dearest of all.
            _, vectors = dense_eigenvectors(-cost.toarray() - cost.trace() / size, self.n_components)
        else:
            solve = _inverse_of(cost + _SHIFT * eye_array(size), progress.part(0, 0.6))
            _, vectors = leading_eigenvectors(solve, np.ones(size), self.n_components, progress)
        return np.asarray(vectors * np.sqrt(size))

    def _transform(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(self._blends(values, Progress()) @ self.embedding_)

    def _blends(self, queries: np.ndarray | None, progress: Progress) -> csr_array:
        """The weights, summing to 1, with which each row's neighbours best rebuild it. By default, the points' own."""
        rows, count = self.points_ if queries is None else queries, self.neighbors_
        neighbours, distances = nearest(self.points_, count, progress, queries)
        weights = np.empty(neighbours.shape)
        for block in blocks(len(rows), count * max(count, rows.shape[1]), progress):
            offsets = self.points_[neighbours[block]] - rows[block, np.newaxis]
            gram = offsets @ offsets.transpose(0, 2, 1)
            trace = np.trace(gram, axis1=1, axis2=2)[:, np.newaxis, np.newaxis]
            gram = gram / np.where(trace > 0, trace, 1) + _REGULARISER * np.eye(count)
            weights[block] = np.linalg.solve(gram, np.ones(count))
        weights[distances[:, 0] == 0] = np.arange(count) == 0  # a copy of a training row gets that row's code
        weights /= weights.sum(axis=1, keepdims=True)
        starts = np.arange(len(rows) + 1) * count
        return csr_array((weights.ravel(), neighbours.ravel(), starts), (len(rows), len(self.points_)))


def _inverse_of(matrix: csr_array, progress: Progress) -> Callable[[np.ndarray], np.ndarray]:
    """Solves with a positive definite matrix by Cholesky's method, in panels of rows.

    A sparse factor of such a graph fills in almost wholly, and a library call could be neither stopped nor kept to
    the lower triangle's memory. Each panel's diagonal block is held inverted, so that solving is all matrix products.
    """
    size = matrix.shape[0]
    panels: list[tuple[slice, np.ndarray, np.ndarray]] = []
    for start in range(0, size, _PANEL_ROWS):
        rows = slice(start, min(start + _PANEL_ROWS, size))
        panel = matrix[rows, : rows.stop].toarray()
        for above, left, inverse in panels:
            progress.check()
            panel[:, above] = (panel[:, above] - panel[:, : above.start] @ left.T) @ inverse.T
        left = panel[:, :start]
        panels.append((rows, left, np.linalg.inv(np.linalg.cholesky(panel[:, rows] - left @ left.T))))
        progress.report((rows.stop / size) ** 3)

    def solve(right_side: np.ndarray) -> np.ndarray:
        solution = right_side.copy()
        for rows, left, inverse in panels:
            solution[rows] = inverse @ (solution[rows] - left @ solution[: rows.start])
        for rows, left, inverse in reversed(panels):
            solution[rows] = inverse.T @ solution[rows]
            solution[: rows.start] -= left.T @ solution[rows]
        return solution

    return solve
