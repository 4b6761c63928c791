"""scikit-learn's supervised linear reducers, with the best dimension first so that one fit serves every d."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import f_classif

from mammoview.core.progress import Progress
from mammoview.reduction.base import Reducer
from mammoview.reduction.errors import DimensionUnavailable, require_dimension
from mammoview.reduction.manifold.linear import LinearProjection, spanning_axes


class PLS(LinearProjection):
    """Partial least squares on the classes as columns of ones and zeros (PLS-DA)."""

    supervised = True

    def _directions(self, centred: np.ndarray, labels: np.ndarray, progress: Progress) -> np.ndarray:
        self._require_room(centred)
        span = len(spanning_axes(centred)[0])
        require_dimension(self.n_components, span, f"the features span {span} dimensions")
        members = np.eye(labels.max() + 1)[labels]
        rotations = PLSRegression(self.n_components, scale=False).fit(centred, members).x_rotations_
        found = int(np.cumprod(rotations.any(axis=0)).sum())
        require_dimension(self.n_components, found, f"{found} directions already explain the classes")
        return np.asarray(rotations)


@dataclass(eq=False, repr=False)
class LDA(LinearProjection):
    """Linear discriminants, with the covariance shrunk by `shrinkage` or, with "auto", by Ledoit and Wolf's rule."""

    supervised = True

    n_components: int = 1
    shrinkage: float | str = "auto"

    def _directions(self, centred: np.ndarray, labels: np.ndarray, progress: Progress) -> np.ndarray:
        classes = int(labels.max()) + 1
        require_dimension(self.n_components, len(labels) - classes, "too few classes have a second row")
        require_dimension(self.n_components, classes - 1, f"the training rows have {classes} classes")
        require_dimension(self.n_components, int(centred.any(axis=0).sum()), "too few features vary")
        analysis = LinearDiscriminantAnalysis(solver="eigen", shrinkage=self.shrinkage)
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # of a class with one row
                return np.asarray(analysis.fit(centred, labels).scalings_)
        except np.linalg.LinAlgError as error:
            raise DimensionUnavailable(self.n_components, 0, "the rows vary too little within the classes") from error


class BestFeatures(Reducer):
    """Keeps the features with the highest F statistic. `features_` holds their column numbers, best first."""

    supervised = True

    def _fit(self, values: np.ndarray, labels: np.ndarray, patients: np.ndarray, progress: Progress) -> None:
        varying = np.flatnonzero(np.ptp(values, axis=0))
        require_dimension(self.n_components, len(varying), f"{len(varying)} feature(s) vary")
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore", category=UserWarning):
            scores = f_classif(values[:, varying], labels)[0]  # infinite for a feature that parts the classes wholly
        self.features_ = varying[np.argsort(-scores, kind="stable")[: self.n_components]]

    def _transform(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(values[:, self.features_])
