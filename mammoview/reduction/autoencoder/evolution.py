"""The paper's two auto-encoders that evolve on a single error."""

import numpy as np

from mammoview.classifiers.base import ErrorRate
from mammoview.core.progress import Progress
from mammoview.reduction.autoencoder.base import AutoEncoder
from mammoview.reduction.autoencoder.population import Evolution, Individual
from mammoview.reduction.autoencoder.problem import Problem
from mammoview.reduction.autoencoder.variation import mutate_gaussian


class AEEA1c(AutoEncoder):
    """Evolved on MRE alone."""

    def __init__(
        self,
        n_components: int = 2,
        *,
        population: int = 200,
        generations: int = 500,
        bound: float = 1.0,
        n_jobs: int = 1,
        random_state: int = 0,
    ) -> None:
        self.n_components = n_components
        self.population = population
        self.generations = generations
        self.bound = bound
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _train(self, problem: Problem, progress: Progress) -> np.ndarray:
        return self._evolve(problem, lambda _codes: 0.0, 1.0, progress)

    def _evolve(self, problem: Problem, error_rate: ErrorRate, alpha: float, progress: Progress) -> np.ndarray:
        def fittest(candidates: list[Individual], count: int) -> list[Individual]:
            return sorted(candidates, key=lambda one: alpha * one.errors[0] + (1 - alpha) * one.errors[1])[:count]

        evolution = Evolution(problem.scorer(error_rate), mutate_gaussian, fittest, float(self.bound), self.n_jobs)
        founders = problem.random_genomes(self.population, self.bound)
        for number, population in enumerate(evolution.run(founders, self.generations, problem.rng, progress)):
            best = population[0]
            progress.report((number + 1) / (self.generations + 1), f"Generation {number} of {self.generations}")
        progress.check()
        return best.genome


class AEEA2c(AEEA1c):
    """Evolved on `alpha` MRE + (1 - `alpha`) MCE, the paper's equation 3."""

    supervised = True

    def __init__(
        self,
        n_components: int = 2,
        *,
        population: int = 200,
        generations: int = 500,
        bound: float = 1.0,
        alpha: float = 0.5,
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
            bound=bound,
            n_jobs=n_jobs,
            random_state=random_state,
        )
        self.alpha = alpha
        self.classifier = classifier
        self.neighbors = neighbors
        self.penalty = penalty

    def _train(self, problem: Problem, progress: Progress) -> np.ndarray:
        error_rate = self._named_classifier().inner_error(
            problem.labels, problem.patients, problem.held_out, only=False
        )
        return self._evolve(problem, error_rate, self.alpha, progress)
