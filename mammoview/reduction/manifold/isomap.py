"""Isomap (Tenenbaum et al. 2000): classical scaling of the distances along the graph of nearest neighbours."""

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.sparse.csgraph import dijkstra

from mammoview.core.progress import Progress
from mammoview.reduction.errors import require_dimension
from mammoview.reduction.manifold.eigen import leading_eigenvectors
from mammoview.reduction.manifold.embedding import GraphEmbedding
from mammoview.reduction.manifold.graph import blocks, connected, directed, nearest, require_quadratic_size, undirected

_LEAST_EIGENVALUE = 1e-6  # as a share of the largest; the distances are held in single precision
_TINY = np.finfo(float).tiny  # an edge of length 0 would be no edge


class Isomap(GraphEmbedding):
    """Gives scikit-learn's codes. On 4,500 rows its class takes 7 times the memory, and blocks Stop for 5 s."""

    def _embed(self, progress: Progress) -> np.ndarray:
        size = len(self.points_)
        require_quadratic_size("isomap", size)
        neighbours, distances = nearest(self.points_, self.neighbors_, progress)
        graph = connected(undirected(neighbours, np.maximum(distances, _TINY)), self.points_, progress)
        self.edge_starts_, self.edge_ends_ = graph.indptr.astype(np.int64), graph.indices.astype(np.int64)
        self.edge_lengths_ = graph.data

        squared = np.empty((size, size), np.float32)
        for block in blocks(size, graph.nnz, progress):
            squared[block] = dijkstra(graph, indices=np.arange(block.start, block.stop)) ** 2
            progress.report(0.7 * block.stop / size)
        self.mean_squared_ = squared.mean(axis=0, dtype=np.float64)

        def multiply(columns: np.ndarray) -> np.ndarray:
            return np.asarray(-0.5 * (squared @ columns.astype(np.float32)), np.float64)

        values, vectors = leading_eigenvectors(multiply, np.ones(size), self.n_components, progress)
        found = int((values > _LEAST_EIGENVALUE * values[0]).sum())
        require_dimension(self.n_components, found, f"the distances along the graph span {found} dimensions")
        self.eigenvalues_ = values
        return np.asarray(vectors * np.sqrt(values))

    def _place(self, values: np.ndarray) -> np.ndarray:
        size, graph = len(self.points_), csr_array((self.edge_lengths_, self.edge_ends_, self.edge_starts_))
        graph.check_format()  # it may come from a file
        if graph.shape != (size, size) or graph.data.min() < 0:
            raise ValueError("the graph of neighbours is damaged")
        # New rows join the graph by edges that lead away from them only, so no path passes through one.
        neighbours, distances = nearest(self.points_, self.neighbors_, Progress(), values)
        joined = vstack([graph, directed(neighbours, np.maximum(distances, _TINY), size)], format="csr")
        joined.resize(len(values) + size, len(values) + size)
        codes = np.empty((len(values), self.embedding_.shape[1]))
        for block in blocks(len(values), joined.nnz, Progress()):
            geodesics = dijkstra(joined, indices=np.arange(block.start, block.stop) + size)[:, :size]
            offsets = geodesics**2 - self.mean_squared_
            offsets -= offsets.mean(axis=1, keepdims=True)
            codes[block] = -0.5 * (offsets @ self.embedding_) / self.eigenvalues_
        return codes
