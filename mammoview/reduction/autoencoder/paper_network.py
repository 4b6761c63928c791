"""What the paper's auto-encoders share: its network, and the scaling of the inputs to 0..1."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.utils.validation import check_array, check_is_fitted

from mammoview.core.progress import Progress
from mammoview.core.simd import in_lanes
from mammoview.reduction.autoencoder.base import AutoEncoder, feature_spans
from mammoview.reduction.autoencoder.network import Architecture
from mammoview.reduction.autoencoder.problem import Problem
from mammoview.reduction.errors import require_dimension

MAX_INPUTS = 128
COMPRESSED_INPUTS = 70
_FURTHEST = 1e6  # in units of the training range; keeps new rows finite in float32


@dataclass(kw_only=True, eq=False, repr=False)
class PaperAutoEncoder(AutoEncoder):
    """A subclass says how to find the network's genome. A layer of 0 units gets the paper's size."""

    layer_1: int = 0
    layer_2: int = 0
    layer_3: int = 0

    def inverse_transform(self, X: Any) -> np.ndarray:
        """The features, as the decoder rebuilds them from these codes."""
        check_is_fitted(self, "genome_")
        columns = check_array(X).T
        for layer in self._network().decoder:
            columns = expit(layer.weights(self.genome_) @ columns + self.genome_[layer.bias_genes, np.newaxis])
        inputs = columns.T * np.where(np.isfinite(self.span_), self.span_, 0) + self.lowest_
        if self.projection_ is None:
            return np.asarray(inputs)
        return np.asarray((inputs - self.mean_ @ self.projection_) @ self.back_projection_ + self.mean_)

    @abstractmethod
    def _train(self, problem: Problem, progress: Progress) -> np.ndarray: ...

    def _fit(self, values: np.ndarray, labels: np.ndarray, patients: np.ndarray, progress: Progress) -> None:
        self._fit_scaling(values)
        rng = np.random.default_rng(self.random_state)
        self.genome_ = self._train(Problem(self._network(), self._columns(values), labels, patients, rng), progress)

    def _transform(self, values: np.ndarray) -> np.ndarray:
        codes, _ = self._network().run(np.array(self.genome_, np.float32), in_lanes(self._columns(values)), len(values))
        return np.array(codes[:, : len(values)].T, np.float64, order="C")

    def _network(self) -> Architecture:
        inputs, *usual, dim = Architecture.sizes_of_paper(len(self.span_), self.n_components)
        chosen = self.layer_1, self.layer_2, self.layer_3
        return Architecture((inputs, *(units or size for units, size in zip(chosen, usual, strict=True)), dim))

    def _fit_scaling(self, values: np.ndarray) -> None:
        rows, features = values.shape
        if features <= MAX_INPUTS:
            require_dimension(self.n_components, features, f"the data has {features} feature(s)")
            self.projection_ = None
            self.lowest_, self.span_ = values.min(axis=0), feature_spans(values)
            return
        inputs = min(COMPRESSED_INPUTS, rows)
        reason = f"above {MAX_INPUTS} features an auto-encoder works on {inputs} principal components"
        require_dimension(self.n_components, inputs, reason)
        spans = feature_spans(values)
        self.mean_ = values.mean(axis=0)
        standardised = (values - self.mean_) / spans
        deviations = standardised.std(axis=0)
        deviations[deviations < 1e-9] = np.inf
        standardised /= deviations
        pca = PCA(inputs, copy=False, svd_solver="randomized", random_state=self.random_state)
        with np.errstate(invalid="ignore"):  # it divides by the total variance, which may be 0
            self.projection_ = pca.fit(standardised).components_.T / (spans * deviations)[:, np.newaxis]
        self.back_projection_ = pca.components_ * np.nan_to_num(spans * deviations, posinf=0)
        scores = values @ self.projection_
        # One span for all, or the last components, mostly noise, would count as much as the first.
        self.span_ = np.full(inputs, np.ptp(scores, axis=0).max() or np.inf)
        self.lowest_ = (scores.min(axis=0) + scores.max(axis=0) - np.ptp(scores, axis=0).max()) / 2

    def _columns(self, values: np.ndarray) -> np.ndarray:
        inputs = values if self.projection_ is None else values @ self.projection_
        return np.array(((inputs - self.lowest_) / self.span_).clip(-_FURTHEST, _FURTHEST).T, np.float32, order="C")
