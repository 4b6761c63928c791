"""What all our reducers share as scikit-learn transformers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from mammoview.core.progress import Progress
from mammoview.reduction.errors import require_dimension
from mammoview.validation.folds import numbered


@dataclass(eq=False, repr=False)
class Reducer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator, ABC):
    """Gives `n_components` columns, named like `pca0`. A `supervised` one needs the classes.

    A subclass adds its settings as fields, and gives `_fit` and `_transform`, which see checked float64 arrays.
    """

    supervised: ClassVar[bool] = False

    n_components: int = 2

    def fit(self, X: Any, y: Any = None, groups: Any = None, progress: Progress | None = None) -> Self:
        """`groups` names each row's patient, for a reducer that makes inner folds; without it each row is its own."""
        if self.supervised:
            values, y = validate_data(self, X, y, dtype=np.float64, order="C", ensure_min_samples=2)
            labels = np.unique(y, return_inverse=True)[1]
        else:
            values = validate_data(self, X, dtype=np.float64, order="C", ensure_min_samples=2)
            labels = np.zeros(len(values), np.int64)
        check_consistent_length(values, groups)
        patients = np.arange(len(values)) if groups is None else numbered(groups)
        self._fit(values, labels, patients, progress or Progress())
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._transform(validate_data(self, X, dtype=np.float64, order="C", reset=False))

    @abstractmethod
    def _fit(self, values: np.ndarray, labels: np.ndarray, patients: np.ndarray, progress: Progress) -> None:
        """`labels` and `patients` count from 0."""

    @abstractmethod
    def _transform(self, values: np.ndarray) -> np.ndarray: ...

    def _require_room(self, values: np.ndarray) -> None:
        rows, features = values.shape
        if features < rows:
            require_dimension(self.n_components, features, f"the data has {features} feature(s)")
        else:
            require_dimension(self.n_components, rows - 1, f"there are only {rows} distinct training rows")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.supervised
        return tags

    @property
    def _n_features_out(self) -> int:
        return self.n_components if self.n_features_in_ else 0  # the attribute is missing until fitted, as it must be
