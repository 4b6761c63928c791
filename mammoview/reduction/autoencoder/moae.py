"""The multi-objective auto-encoder of Taghanaki et al. (2017)."""

import copy
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from deap import tools

from mammoview.core.progress import Progress
from mammoview.reduction.autoencoder.evolving import EvolvingWithClassifier
from mammoview.reduction.autoencoder.front import Generation
from mammoview.reduction.autoencoder.population import Evolution, Individual, by_rank_and_crowding
from mammoview.reduction.autoencoder.problem import Problem
from mammoview.reduction.autoencoder.variation import mutate_polynomial

HISTORY_COLUMNS = ("hypervolume", "mre", "mce")


class MultiObjective(EvolvingWithClassifier):
    """NSGA-II on MRE and MCE. It publishes each `Generation`; a stop leaves it fitted.

    `front_` holds the MRE and MCE of every network that no other one scored has beaten, by rising MRE. `transform`
    uses number `chosen_`, at first the one with the least MCE. `history_` has `HISTORY_COLUMNS` for each generation.
    """

    _tests_held_out_only: ClassVar[bool] = False

    def choose(self, index: int) -> Self:
        """A copy that uses this point of the front."""
        chosen = copy.copy(self)
        chosen.chosen_ = range(len(self.front_))[index]
        chosen.genome_ = self.front_genomes_[index]
        return chosen

    @abstractmethod
    def _founders(self, problem: Problem, progress: Progress) -> tuple[Iterable[np.ndarray], float]:
        """Generation 0, and the bound on every gene."""

    def _train(self, problem: Problem, progress: Progress) -> np.ndarray:
        progress.report(0, "Making the first generation")
        error_rate = self._error_rate(problem, only_held_out=self._tests_held_out_only)
        self.mean_mre_, self.pca_point_ = problem.mean_mre, list(problem.pca_point(error_rate))
        founders, bound = self._founders(problem, progress)
        evolution = Evolution(problem.scorer(error_rate), mutate_polynomial, by_rank_and_crowding, bound, self.n_jobs)
        archive, logbook = tools.ParetoFront(similar=lambda *_: True), tools.Logbook()
        for number, population in enumerate(evolution.run(founders, self.generations, problem.rng, progress)):
            archive.update(population)
            points, front = _points(population), _points(archive)
            if number == 0:  # random networks reconstruct worse than the mean, and would all score 0 against it
                worst_mre = max(self.mean_mre_, float(points[:, 0].max()))
            volume = hypervolume(front, worst_mre)
            logbook.record(hypervolume=volume, mre=front[0, 0], mce=front[-1, 1])
            pca_point = (self.pca_point_[0], self.pca_point_[1])
            progress.publish(Generation(number, self.generations, points, front, volume, self.mean_mre_, pca_point))
            progress.report((number + 1) / (self.generations + 1), f"Generation {number} of {self.generations}")
        self.stopped_early_ = progress.cancelled and (number < self.generations or number == 0)
        self.history_ = np.column_stack(logbook.select(*HISTORY_COLUMNS))
        self.front_, self.front_genomes_ = _points(archive), np.array([member.genome for member in archive])
        self.chosen_ = len(archive) - 1
        return np.array(self.front_genomes_[self.chosen_])


@dataclass(kw_only=True, eq=False, repr=False)
class MOAE(MultiObjective):
    """The paper's method, which starts from random weights."""

    bound: float = 1.0

    def _founders(self, problem: Problem, progress: Progress) -> tuple[Iterable[np.ndarray], float]:
        return problem.random_genomes(self.population, self.bound), float(self.bound)


def hypervolume(points: np.ndarray, worst_mre: float) -> float:
    """The share of the box from (0, 0) to (`worst_mre`, 1) that these points of MRE and MCE dominate."""
    mre, mce = points[np.argsort(points[:, 0])].T
    widths = np.diff(np.minimum(mre, worst_mre), append=worst_mre)
    return float(widths @ (1 - np.minimum.accumulate(mce)) / worst_mre) if worst_mre > 0 else 0.0


def _points(individuals: Iterable[Individual]) -> np.ndarray:
    return np.array([individual.errors for individual in individuals])
