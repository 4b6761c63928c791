"""`moae-seeded` as a scikit-learn transformer."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils.validation import check_array, check_is_fitted

from mammoview.classifiers.inner_error import smoothed_error
from mammoview.core.progress import Progress
from mammoview.reduction.autoencoder.base import feature_spans
from mammoview.reduction.autoencoder.moae import MultiObjective
from mammoview.reduction.autoencoder.population import Evolution, Individual, by_rank_and_crowding
from mammoview.reduction.autoencoder.problem import inner_folds
from mammoview.reduction.autoencoder.seeded.class_scores import curved_discriminant, straight_discriminant
from mammoview.reduction.autoencoder.seeded.decoder import Decoder, gaussian_units
from mammoview.reduction.autoencoder.seeded.search import Genome, SeededSearch
from mammoview.reduction.errors import require_dimension
from mammoview.reduction.manifold.eigen import principal_axes

_FOLDS = 4
_REBUILT_COMPONENTS = 70
_SCORED_COMPONENTS = 300
_SEARCHED_ROWS = 4000  # enough to judge networks by; the components and class scores learn from all rows
_FURTHEST = 1e6  # in standard deviations; keeps squared distances finite


@dataclass(kw_only=True, eq=False, repr=False)
class SeededMOAE(MultiObjective):
    """NSGA-II on a few genes, from straight networks that range from PCA to a shrunk discriminant.

    Along a line of descent, the encoder takes `steps` gradient steps, spread over the generations. Both errors are
    measured on inner folds by patient, and MRE is that of the standardised features.
    """

    population: int = 24
    generations: int = 15
    steps: int = 30
    crossover_rate: float = 0.5
    mutated_genes: float = 2.5
    decoder_units: int = 0

    def inverse_transform(self, X: Any) -> np.ndarray:
        """The features, as the decoder rebuilds them from these codes."""
        check_is_fitted(self, "networks_")
        _, scales, centres, sharpness, weights = self.networks_[self.chosen_]
        components = Decoder(centres, sharpness, weights).decode(check_array(X) / scales)
        deviations = np.where(np.isfinite(self.deviations_), self.deviations_, 0)
        return np.asarray(components @ self.axes_.T * deviations + self.mean_)

    def _transform(self, values: np.ndarray) -> np.ndarray:
        standardised = ((values - self.mean_) / self.deviations_).clip(-_FURTHEST, _FURTHEST)
        components = standardised @ self.axes_
        curved = gaussian_units(components, self.centres_, self.sharpness_) @ self.curved_ - self.curved_mean_
        inputs = np.hstack([components, standardised @ self.straight_, curved])
        return np.asarray(inputs @ self.networks_[self.chosen_][0])

    def _fit(self, values: np.ndarray, labels: np.ndarray, patients: np.ndarray, progress: Progress) -> None:
        rows, features = values.shape
        require_dimension(self.n_components, features, f"the data has {features} feature(s)")
        require_dimension(self.n_components, rows, f"there are only {rows} training rows")
        progress.report(0, "Making the first generation")
        rng = np.random.default_rng(self.random_state)
        order = rng.permutation(rows)
        values, labels, folds = values[order], labels[order], inner_folds(labels, patients, _FOLDS, rng)[order]
        standardised = self._standardise(values)
        components, scores = self._fit_inputs(standardised, labels, folds, progress)
        few = slice(_SEARCHED_ROWS)
        search = SeededSearch(components[few], scores[:, few], folds[few], self.n_components, self.decoder_units)
        seeds = search.seeds(self.population, rng)
        error = smoothed_error(self._new_classifier(), labels[few], folds[few], search.fold_codes(seeds[0]))
        total, within = (
            np.square(part[few][folds[few] == 0]).sum(axis=1).mean() for part in (standardised, components)
        )
        beyond, steps = max(total - within, 0), math.ceil(self.steps / max(self.generations, 1))

        def scored(genome: Genome) -> Individual:
            mre = float(search.squared_error(genome) + beyond) * features  # no network rebuilds the later components
            return Individual(genome, (mre, error(search.fold_codes(genome))))

        def child(parent: Genome, mate: Genome, rng: np.random.Generator) -> Individual:
            genes = parent.genes.varied(mate.genes, self.crossover_rate, self.mutated_genes, rng)
            return scored(search.trained(Genome(genes, parent.drift), steps))

        def breed(mother: Individual, father: Individual, rng: np.random.Generator) -> list[Individual]:
            return [child(mother.genome, father.genome, rng), child(father.genome, mother.genome, rng)]

        self.mean_mre_, self.pca_point_ = float(total * features), list(scored(seeds[0]).errors)
        # From the discriminant's end, so that a stop at the very start leaves a network that classifies.
        front = self._evolve(Evolution(scored, breed, by_rank_and_crowding, self.n_jobs), seeds[::-1], rng, progress)
        self.networks_: list[list[Any]] = [
            [encoder, scales, decoder.centres, decoder.sharpness, decoder.weights]
            for encoder, scales, decoder in map(search.network, front)
        ]

    def _standardise(self, values: np.ndarray) -> np.ndarray:
        """Gives each feature that varies the same variance, 1 / features. A constant one reads 0, in new rows too."""
        self.mean_, spans = values.mean(axis=0), feature_spans(values)
        shares = ((values - self.mean_) / spans).std(axis=0)  # whose squares stay in range, whatever the units
        self.deviations_ = np.where(shares > 0, shares, 1) * spans * math.sqrt(values.shape[1])
        return np.asarray((values - self.mean_) / self.deviations_)

    def _fit_inputs(
        self, standardised: np.ndarray, labels: np.ndarray, folds: np.ndarray, progress: Progress
    ) -> tuple[np.ndarray, np.ndarray]:
        """What every network's encoder reads: the principal components, and each version of the class scores."""
        axes = principal_axes(standardised)[1]
        self.axes_ = axes[:, : max(_REBUILT_COMPONENTS, self.n_components)].astype(np.float32)
        components, scored_axes = standardised @ self.axes_, axes[:, :_SCORED_COMPONENTS]
        straight = straight_discriminant(standardised @ scored_axes, labels, folds)
        curved, self.centres_, self.sharpness_ = curved_discriminant(components, labels, folds, progress)
        self.straight_, self.curved_ = scored_axes @ straight.weights[-1], curved.weights[-1]
        self.curved_mean_ = gaussian_units(components, self.centres_, self.sharpness_).mean(axis=0) @ self.curved_
        return components, np.concatenate([straight.scores, curved.scores], axis=2)
