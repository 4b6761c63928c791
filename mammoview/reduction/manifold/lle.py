"""Locally linear embedding (Roweis and Saul 2000), with codes of unit variance as in that paper."""

import numpy as np
from scipy.sparse import csr_array, eye_array

from mammoview.core.progress import Progress
from mammoview.reduction.manifold.cholesky import solver
from mammoview.reduction.manifold.eigen import leading_eigenvectors
from mammoview.reduction.manifold.embedding import GraphEmbedding
from mammoview.reduction.manifold.graph import blocks, directed, nearest, require_quadratic_size

_REGULARISER = 1e-3
_SHIFT = 1e-9  # makes the cost matrix invertible without changing its eigenvectors


class LLE(GraphEmbedding):
    """Gives scikit-learn's codes, scaled. On 4,500 rows its class takes 5 times as long, and cannot be stopped."""

    def _embed(self, progress: Progress) -> np.ndarray:
        size = len(self.points_)
        require_quadratic_size("lle", size)
        residual = eye_array(size) - self._blends(None, progress)
        cost = (residual.T @ residual + _SHIFT * eye_array(size)).tocsr()  # whose sparse factor would fill in wholly
        solve = solver(lambda rows: cost[rows, : rows.stop].toarray(), size, progress.part(0, 0.6))
        _, vectors = leading_eigenvectors(solve, np.ones(size), self.n_components, progress)
        return np.asarray(vectors * np.sqrt(size))

    def _place(self, values: np.ndarray) -> np.ndarray:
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
        return directed(neighbours, weights, len(self.points_))
