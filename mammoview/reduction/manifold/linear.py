"""The reducers that are one matrix product. LPP and spectral regression follow Deng Cai's definitions."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from sklearn import decomposition
from sklearn.base import OneToOneFeatureMixin
from sklearn.linear_model import ridge_regression

from mammoview.core.progress import Progress
from mammoview.reduction.base import Reducer
from mammoview.reduction.errors import require_dimension
from mammoview.reduction.manifold.eigen import (
    NEGLIGIBLE,
    dense_eigenvectors,
    leading_eigenvectors,
    principal_axes,
    with_fixed_signs,
)
from mammoview.reduction.manifold.graph import heat_graph

_LEAST_LOCALITY = 0.001
DENSE_GRAPH_ROWS = 1200  # a graph in pieces has equal eigenvalues, of which iterating may miss some


class Identity(OneToOneFeatureMixin, Reducer):
    def __init__(self) -> None:
        """It has no `n_components` to set."""

    def _fit(self, values: np.ndarray, labels: np.ndarray, patients: np.ndarray, progress: Progress) -> None:
        pass

    def _transform(self, values: np.ndarray) -> np.ndarray:
        return values


class LinearProjection(Reducer):
    """Projects centred rows on `directions_`, which has a column of unit length for each dimension."""

    def _fit(self, values: np.ndarray, labels: np.ndarray, patients: np.ndarray, progress: Progress) -> None:
        self.mean_ = values.mean(axis=0)
        directions = self._directions(values - self.mean_, labels, progress)[:, : self.n_components]
        self.directions_ = with_fixed_signs(directions / np.linalg.norm(directions, axis=0))

    def _transform(self, values: np.ndarray) -> np.ndarray:
        return np.asarray((values - self.mean_) @ self.directions_)

    @abstractmethod
    def _directions(self, centred: np.ndarray, labels: np.ndarray, progress: Progress) -> np.ndarray: ...


class PCA(LinearProjection):
    """scikit-learn's principal axes, with signs that do not depend on its solver."""

    def _directions(self, centred: np.ndarray, labels: np.ndarray, progress: Progress) -> np.ndarray:
        self._require_room(centred)
        solver = "covariance_eigh" if len(centred) > centred.shape[1] else "full"  # exact, at any d
        with np.errstate(invalid="ignore"):  # it divides by the total variance, which may be 0
            return np.asarray(decomposition.PCA(self.n_components, svd_solver=solver).fit(centred).components_.T)


@dataclass(eq=False, repr=False)
class LPP(LinearProjection):
    """`locality_` holds the eigenvalues: near 1, neighbours have nearly the same code."""

    graph_neighbors: int = 5

    def _directions(self, centred: np.ndarray, labels: np.ndarray, progress: Progress) -> np.ndarray:
        self._require_room(centred)
        graph = heat_graph(centred, self.graph_neighbors, progress)
        spread, axes = spanning_axes(centred * np.sqrt(graph.sum(axis=1))[:, np.newaxis])
        require_dimension(self.n_components, len(spread), f"the features span {len(spread)} dimensions")
        whitening = axes / np.sqrt(spread)
        white = centred @ whitening
        locality, vectors = dense_eigenvectors(white.T @ (graph @ white))
        self.locality_ = locality[locality >= _LEAST_LOCALITY]
        found = len(self.locality_)
        require_dimension(self.n_components, found, f"{found} directions keep neighbours together")
        return np.asarray(whitening @ vectors)


@dataclass(eq=False, repr=False)
class SpectralRegression(LinearProjection):
    graph_neighbors: int = 5
    ridge: float = 0.1

    def _directions(self, centred: np.ndarray, labels: np.ndarray, progress: Progress) -> np.ndarray:
        self._require_room(centred)
        graph = heat_graph(centred, self.graph_neighbors, progress)
        roots = np.sqrt(graph.sum(axis=1))
        normalised = (graph / roots / roots[:, np.newaxis]).tocsr()
        # The shift by 2 lifts every eigenvalue above the zero that the excluded constant gets.
        _, vectors = leading_eigenvectors(
            lambda x: normalised @ x + 2 * x, roots, self.n_components, progress, dense_rows=DENSE_GRAPH_ROWS
        )
        directions = _ridge(centred, vectors / roots[:, np.newaxis], self.ridge)
        found = int(np.cumprod(directions.any(axis=0)).sum())
        require_dimension(self.n_components, found, "the features do not vary")
        return directions


@dataclass(eq=False, repr=False)
class SupervisedSpectralRegression(LinearProjection):
    """Any orthonormal basis of the responses gives the same subspace; this one starts with the best predicted."""

    supervised = True

    n_components: int = 1
    ridge: float = 0.1

    def _directions(self, centred: np.ndarray, labels: np.ndarray, progress: Progress) -> np.ndarray:
        sizes = np.bincount(labels)
        require_dimension(self.n_components, len(sizes) - 1, f"the training rows have {len(sizes)} classes")
        responses = np.eye(len(sizes))[labels] / np.sqrt(sizes)
        directions = _ridge(centred, responses, self.ridge)
        explained, basis = dense_eigenvectors(responses.T @ (centred @ directions))
        found = int((explained > NEGLIGIBLE).sum())
        require_dimension(self.n_components, found, f"the class means span {found} dimensions")
        return np.asarray(directions @ basis)


def spanning_axes(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    spread, axes = principal_axes(centred)
    kept = spread > NEGLIGIBLE * spread[0]
    return spread[kept], axes[:, kept]


def _ridge(centred: np.ndarray, responses: np.ndarray, penalty: float) -> np.ndarray:
    return np.atleast_2d(ridge_regression(centred, responses, penalty)).T
