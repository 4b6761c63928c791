"""UMAP, for those who have installed umap-learn."""

from dataclasses import dataclass
from importlib import import_module
from threading import Lock

import numpy as np

from mammoview.core.progress import Progress
from mammoview.reduction.base import Reducer
from mammoview.reduction.errors import require_dimension

_ONE_AT_A_TIME = Lock()  # numba ends the process if two threads are in its parallel kernels at once


@dataclass(eq=False, repr=False)
class UMAP(Reducer):
    """umap-learn's `UMAP`. It is never shown the classes, which would make it lay out the training rows by them."""

    graph_neighbors: int = 15
    min_dist: float = 0.1
    random_state: int = 0

    def _fit(self, values: np.ndarray, labels: np.ndarray, patients: np.ndarray, progress: Progress) -> None:
        self._require_room(values)
        require_dimension(self.n_components, len(values) - 2, f"there are only {len(values)} training rows")
        with _ONE_AT_A_TIME:
            progress.check()
            self.layout_ = import_module("umap").UMAP(
                n_components=self.n_components,
                n_neighbors=min(self.graph_neighbors, len(values) - 1),
                min_dist=self.min_dist,
                random_state=self.random_state,
                n_jobs=1,
            )
            self.layout_.fit(values)

    def _transform(self, values: np.ndarray) -> np.ndarray:
        with _ONE_AT_A_TIME:
            return np.asarray(self.layout_.transform(values), np.float64)
