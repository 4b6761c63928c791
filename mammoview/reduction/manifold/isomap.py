"""Isomap (Tenenbaum et al. 2000): classical scaling of the distances along the graph of nearest neighbours."""

import numpy as np

from mammoview.core.kernels import kernel
from mammoview.core.progress import Progress
from mammoview.reduction.errors import require_dimension
from mammoview.reduction.manifold.base import GraphEmbedding
from mammoview.reduction.manifold.eigen import leading_eigenvectors
from mammoview.reduction.manifold.graph import blocks, connected, nearest, require_quadratic_size, undirected

_LEAST_EIGENVALUE = 1e-6  # as a share of the largest; the distances are held in single precision
_GRAPH_TYPES = [(np.int64, 1), (np.int64, 1), (np.float64, 1)]


class Isomap(GraphEmbedding):
    """It keeps the graph and not the distances of all pairs, so a saved model grows only in step with its rows."""

    def _embed(self, progress: Progress) -> np.ndarray:
        size = len(self.points_)
        require_quadratic_size("isomap", size)
        neighbours, distances = nearest(self.points_, self.neighbors_, progress)
        graph = connected(undirected(neighbours, np.maximum(distances, np.finfo(float).tiny)), self.points_, progress)
        self.edge_starts_, self.edge_ends_ = graph.indptr.astype(np.int64), graph.indices.astype(np.int64)
        self.edge_lengths_ = graph.data

        squared = np.empty((size, size), np.float32)
        sources, no_distance = np.arange(size).reshape(-1, 1), np.zeros((size, 1))
        for block in blocks(size, size + len(self.edge_ends_) // 8, progress):
            squared[block] = self._squared_geodesics(sources[block], no_distance[block])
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
        self._check_graph()
        neighbours, distances = nearest(self.points_, self.neighbors_, Progress(), values)
        codes = np.empty((len(values), self.embedding_.shape[1]))
        for block in blocks(len(values), len(self.points_), Progress()):
            offsets = self._squared_geodesics(neighbours[block], distances[block]) - self.mean_squared_
            offsets -= offsets.mean(axis=1, keepdims=True)
            codes[block] = -0.5 * (offsets @ self.embedding_) / self.eigenvalues_
        return codes

    def _squared_geodesics(self, entries: np.ndarray, entry_distances: np.ndarray) -> np.ndarray:
        graph = self.edge_starts_, self.edge_ends_, self.edge_lengths_
        return np.asarray(_shortest_paths(*graph, entries, entry_distances) ** 2)

    def _check_graph(self) -> None:
        starts, ends, size = self.edge_starts_, self.edge_ends_, len(self.points_)
        whole = len(starts) == size + 1 and 0 <= starts.min() <= starts.max() <= len(ends) == len(self.edge_lengths_)
        plain = [(part.dtype, part.ndim) for part in (starts, ends, self.edge_lengths_)] == _GRAPH_TYPES
        if not (plain and whole and 0 <= ends.min() <= ends.max() < size and self.edge_lengths_.min() >= 0):
            raise ValueError("the graph of neighbours is damaged")


@kernel
def _shortest_paths(
    starts: np.ndarray, ends: np.ndarray, lengths: np.ndarray, entries: np.ndarray, entry_distances: np.ndarray
) -> np.ndarray:
    """Dijkstra's method for each source, which enters the graph at `entries` after `entry_distances`."""
    size = len(starts) - 1
    distances = np.full((len(entries), size), np.inf)
    heap, keys, place = np.empty(size, np.int64), np.empty(size), np.empty(size, np.int64)
    for source in range(len(entries)):
        best, count = distances[source], 0
        for entry in range(entries.shape[1]):
            node = entries[source, entry]
            if entry_distances[source, entry] < best[node]:
                count = _lower(heap, keys, place, best, count, node, entry_distances[source, entry])
        while count > 0:
            node, distance = heap[0], keys[0]
            count -= 1
            _sink(heap, keys, place, count)
            for edge in range(starts[node], starts[node + 1]):
                if distance + lengths[edge] < best[ends[edge]]:
                    count = _lower(heap, keys, place, best, count, ends[edge], distance + lengths[edge])
    return distances


@kernel(inline="always")
def _lower(
    heap: np.ndarray, keys: np.ndarray, place: np.ndarray, best: np.ndarray, count: int, node: int, distance: float
) -> int:
    """Gives the node a shorter distance, adding it to the heap if it had none, and returns the heap's new count."""
    is_new = best[node] == np.inf
    slot = count if is_new else place[node]
    best[node] = distance
    while slot > 0 and keys[(slot - 1) >> 1] > distance:
        parent = (slot - 1) >> 1
        heap[slot], keys[slot], place[heap[parent]] = heap[parent], keys[parent], slot
        slot = parent
    heap[slot], keys[slot], place[node] = node, distance, slot
    return count + 1 if is_new else count


@kernel(inline="always")
def _sink(heap: np.ndarray, keys: np.ndarray, place: np.ndarray, count: int) -> None:
    """Replaces the heap's root with the element just past its end."""
    node, key, slot = heap[count], keys[count], 0
    while 2 * slot + 1 < count:
        child = 2 * slot + 1
        child += keys[child + 1] < keys[child]
        if keys[child] >= key:
            break
        heap[slot], keys[slot], place[heap[child]] = heap[child], keys[child], slot
        slot = child
    heap[slot], keys[slot], place[node] = node, key, slot
