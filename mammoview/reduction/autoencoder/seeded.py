"""MOAE started from short gradient runs instead of random weights."""

from collections.abc import Iterable
from itertools import cycle, islice

import numpy as np
from scipy.special import expit

from mammoview.core.progress import Progress
from mammoview.reduction.autoencoder.gradient import Descent, Loss, mean_logits
from mammoview.reduction.autoencoder.moae import MOAE
from mammoview.reduction.autoencoder.network import Network
from mammoview.reduction.autoencoder.problem import Problem, principal_axes
from mammoview.reduction.autoencoder.variation import mutate_polynomial

CLASS_WEIGHTS = (0.0, 0.03, 0.1, 0.3, 1.0, 3.0)
RATE = 0.01


class SeededMOAE(MOAE):
    """MCE is measured only on the inner split's test patients, whom the gradient runs never see."""

    _tests_held_out_only = True

    def __init__(
        self,
        n_components: int = 2,
        *,
        population: int = 40,
        generations: int = 30,
        steps: int = 150,
        classifier: str = "knn",
        neighbors: int = 15,
        penalty: float = 1.0,
        n_jobs: int = 1,
        random_state: int = 0,
    ) -> None:
        super().__init__(
            n_components,
            population=population,
            generations=generations,
            classifier=classifier,
            neighbors=neighbors,
            penalty=penalty,
            n_jobs=n_jobs,
            random_state=random_state,
        )
        self.steps = steps

    def _founders(self, problem: Problem, progress: Progress) -> tuple[Iterable[np.ndarray], float]:
        network, rng = problem.network, problem.rng
        columns, labels = problem.columns.compress(~problem.held_out, axis=1), problem.labels[~problem.held_out]
        genome, seeds = principal_start(network, columns, rng), []
        for weight in CLASS_WEIGHTS:
            loss = Loss(network, problem.classes, 1.0, weight * problem.mean_mre)
            genome = Descent(loss, columns, labels, rng, RATE).run(genome, self.steps, progress.silent())
            seeds.append(genome)
        bound = float(np.abs(seeds).max())
        mutants = (mutate_polynomial(seed, bound, rng) for seed in cycle(seeds))
        return [*seeds, *islice(mutants, self.population)][: self.population], bound


def principal_start(network: Network, columns: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Weights with which the network, as far as its sigmoids are straight, is already a PCA."""
    genome = np.zeros(network.genes, np.float32)
    for down, up in zip(network.encoder, reversed(network.decoder), strict=True):
        units, kept = down.shape[0], min(down.shape)
        centred, _, axes = principal_axes(columns)
        # A sigmoid's slope is 1/4. A random rotation shares the variance among the units, so that none saturates.
        mixing = 2 * np.eye(units, kept) if down.linear else 4 * np.linalg.qr(rng.normal(size=(units, kept)))[0]
        weights = down.weights(genome)[:] = mixing @ axes[:kept]
        outputs = weights @ centred if down.linear else expit(weights @ centred)
        genome[down.bias_genes] = -weights @ columns.mean(axis=1)
        genome[up.bias_genes] = mean_logits(columns) - weights.T @ outputs.mean(axis=1)
        columns = outputs
    return genome
