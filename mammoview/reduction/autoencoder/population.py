"""The elitist loop that every evolved auto-encoder runs, and NSGA-II's rule for who survives it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from typing import Self

import numpy as np
from deap import base
from deap.tools import emo

from mammoview.core.parallel import map_in_order
from mammoview.core.progress import Progress
from mammoview.reduction.autoencoder.variation import crossover

Errors = tuple[float, float]


class _Fitness(base.Fitness):
    weights = (-1.0, -1.0)


class Individual:
    """A genome, which never changes, with its MRE and MCE."""

    def __init__(self, genome: np.ndarray, errors: Errors) -> None:
        self.genome, self.errors, self.fitness = genome, errors, _Fitness(errors)

    def __deepcopy__(self, _memo: object) -> Self:
        return self  # DEAP's archive copies what it keeps


def by_rank_and_crowding(candidates: list[Individual], count: int) -> list[Individual]:
    """NSGA-II's survivors, in the order of its crowded comparison."""
    survivors: list[Individual] = []
    for front in emo.sortLogNondominated(candidates, count):
        emo.assignCrowdingDist(front)
        survivors += sorted(front, key=lambda individual: -individual.fitness.crowding_dist)
    return survivors[:count]


@dataclass(frozen=True)
class Evolution:
    """`survive` returns the given number of its candidates, best first."""

    score: Callable[[np.ndarray], Errors]
    mutate: Callable[[np.ndarray, float, np.random.Generator], np.ndarray]
    survive: Callable[[list[Individual], int], list[Individual]]
    bound: float
    jobs: int

    def run(
        self, founders: Iterable[np.ndarray], generations: int, rng: np.random.Generator, progress: Progress
    ) -> Iterator[list[Individual]]:
        """Generation 0 and those after it. A stop drops the generation under way; of the first it keeps what it has."""
        genomes = iter(founders)
        wanted = chain(islice(genomes, 1), takewhile(lambda _: not progress.cancelled, genomes))
        population = list(map_in_order(lambda genome: Individual(genome, self.score(genome)), wanted, self.jobs))
        population = self.survive(population, len(population))
        yield population
        for _ in range(generations):
            offspring = self._offspring(population, rng, progress)
            if progress.cancelled:
                return
            population = self.survive(population + offspring, len(population))
            yield population

    def _offspring(
        self, population: list[Individual], rng: np.random.Generator, progress: Progress
    ) -> list[Individual]:
        couples = (len(population) + 1) // 2
        # Binary tournaments: the population is in order of merit, so the lower of two places wins.
        winners = rng.integers(len(population), size=(couples, 2, 2)).min(axis=2).tolist()
        seeds = rng.integers(2**63, size=couples).tolist()  # a stream for each couple, whichever thread serves it

        def breed(couple: int) -> list[Individual]:
            mother, father = parents = [population[place] for place in winners[couple]]
            own_rng, children = np.random.default_rng(seeds[couple]), []
            for parent, crossed in zip(
                parents, crossover(mother.genome, father.genome, self.bound, own_rng), strict=True
            ):
                if progress.cancelled:
                    break
                genome = self.mutate(crossed, self.bound, own_rng)
                children.append(Individual(genome, parent.errors if genome is parent.genome else self.score(genome)))
            return children

        wanted = takewhile(lambda _: not progress.cancelled, range(couples))
        return list(chain.from_iterable(map_in_order(breed, wanted, self.jobs)))[: len(population)]
