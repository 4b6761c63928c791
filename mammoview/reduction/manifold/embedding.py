"""What LLE and Isomap share: they lay out a graph of the training rows, and place new rows on it."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from mammoview.core.progress import Progress
from mammoview.reduction.base import Reducer


@dataclass(eq=False, repr=False)
class GraphEmbedding(Reducer):
    """Places the distinct training rows, `points_`, at `embedding_`, and new rows by their nearest of those.

    Copies of a row would fill each other's neighbourhoods and cut the graph to pieces, so only one takes part.
    """

    graph_neighbors: int = 12

    def fit_transform(self, X: Any, y: Any = None, **fit_arguments: Any) -> np.ndarray:
        return np.asarray(self.fit(X, y, **fit_arguments).embedding_[self.point_of_row_])

    def _fit(self, values: np.ndarray, labels: np.ndarray, patients: np.ndarray, progress: Progress) -> None:
        numbers: dict[bytes, int] = {}
        self.point_of_row_ = np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in values])
        self.points_ = values[np.unique(self.point_of_row_, return_index=True)[1]]
        self._require_room(self.points_)
        self.neighbors_ = min(self.graph_neighbors, len(self.points_) - 1)
        self.embedding_ = self._embed(progress)

    def _transform(self, values: np.ndarray) -> np.ndarray:
        """Kernels trust the fitted arrays, which may come from a file."""
        size = len(self.embedding_)
        if self.points_.shape != (size, values.shape[1]) or not 0 < self.neighbors_ < size:
            raise ValueError("the embedding does not fit its training rows")
        return self._place(values)

    @abstractmethod
    def _embed(self, progress: Progress) -> np.ndarray: ...

    @abstractmethod
    def _place(self, values: np.ndarray) -> np.ndarray: ...
