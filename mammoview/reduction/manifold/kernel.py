"""Supervised spectral regression with a Gaussian kernel (Cai, He and Han, 2007): a curved border between classes."""

from dataclasses import dataclass

import numpy as np

from mammoview.core.progress import Progress
from mammoview.reduction.base import Reducer
from mammoview.reduction.errors import require_dimension
from mammoview.reduction.manifold.cholesky import PANEL_ROWS, solver
from mammoview.reduction.manifold.eigen import NEGLIGIBLE, dense_eigenvectors, principal_axes
from mammoview.reduction.manifold.graph import require_quadratic_size

MAX_AXES = 160


@dataclass(eq=False, repr=False)
class KernelSpectralRegression(Reducer):
    """Kernel ridge regression on the classes, the best predicted contrast first. The responses have unit variance.

    Two rows are as alike as exp(-`locality` × their squared distance / the training rows' total variance).
    The training rows are kept, so only their first MAX_AXES principal components count.
    """

    supervised = True

    n_components: int = 1
    locality: float = 0.5
    kernel_ridge: float = 0.5

    def _fit(self, values: np.ndarray, labels: np.ndarray, patients: np.ndarray, progress: Progress) -> None:
        require_quadratic_size("sr-kernel", len(values))
        sizes = np.bincount(labels)
        require_dimension(self.n_components, len(sizes) - 1, f"the training rows have {len(sizes)} classes")
        variance = float(values.var(axis=0).sum())
        require_dimension(self.n_components, len(sizes) if variance > 0 else 0, "the features do not vary")
        self.mean_ = values.mean(axis=0)
        axes = principal_axes(values - self.mean_)[1][:, :MAX_AXES]
        self.axes_ = (axes * (self.locality / variance) ** 0.5).astype(np.float32)
        self.points_ = ((values - self.mean_) @ self.axes_).astype(np.float32)
        responses = np.eye(len(sizes))[labels] / np.sqrt(sizes / len(values))
        responses -= responses.mean(axis=0)
        weights = self._solve(responses, progress)
        explained, basis = dense_eigenvectors(responses.T @ (responses - self.kernel_ridge * weights) / len(values))
        require_dimension(self.n_components, int((explained > NEGLIGIBLE).sum()), "the classes do not differ")
        self.weights_ = weights @ basis[:, : self.n_components]

    def _solve(self, responses: np.ndarray, progress: Progress) -> np.ndarray:
        points = self.points_.astype(np.float64)

        def panel_of(rows: slice) -> np.ndarray:
            progress.check()
            panel = _likeness(points[rows], points[: rows.stop])
            panel[:, rows] += self.kernel_ridge * np.eye(len(panel))
            return panel

        return solver(panel_of, len(points), progress)(responses)

    def _transform(self, values: np.ndarray) -> np.ndarray:
        rows, points = (values - self.mean_) @ self.axes_, self.points_.astype(np.float64)
        panels = np.split(rows, range(PANEL_ROWS, len(rows), PANEL_ROWS))
        return np.concatenate([_likeness(panel, points) @ self.weights_ for panel in panels])


def _likeness(rows: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The Gaussian kernel. For the one row of an ROI, scikit-learn's `rbf_kernel` takes 4 times as long."""
    own, theirs = (np.einsum("ij,ij->i", part, part) for part in (rows, points))
    return np.asarray(np.exp(np.minimum(2 * (rows @ points.T) - own[:, np.newaxis] - theirs, 0)))
