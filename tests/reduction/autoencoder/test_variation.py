import random

import numpy as np
import pytest
from deap import tools
from hypothesis import given
from hypothesis import strategies as st

from mammoview.reduction.autoencoder.variation import crossover, mutate_gaussian, mutate_polynomial, polynomial_step


class Draws:
    """A generator that always crosses, with given draws for the genes."""

    def __init__(self, draws):
        self.draws = draws

    def random(self, *size_and_type):
        return self.draws if size_and_type else 0.0


@given(genes=st.integers(16, 300), bound=st.sampled_from([0.5, 1.0, 6.0]), seed=st.integers(0, 999))
def test_crossover_equals_deaps_on_the_same_draws(genes, bound, seed):
    rng = np.random.default_rng(seed)
    mother, father = rng.uniform(-1.1 * bound, 1.1 * bound, (2, genes)).clip(-bound, bound).astype(np.float32)
    father[::7] = mother[::7]
    draws = rng.random(genes, np.float32)
    script = []
    for draw, differs in zip(draws.tolist(), mother != father, strict=True):
        script += [draw, 4 * draw % 1, 2 * draw] if draw < 0.5 and differs else [draw]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(random, "random", iter(script).__next__)
        expected = tools.cxSimulatedBinaryBounded(mother.tolist(), father.tolist(), 20, -bound, bound)
    np.testing.assert_allclose(crossover(mother, father, bound, Draws(draws)), expected, atol=5e-5 * bound)


@given(value=st.floats(-2, 2), draw=st.floats(0, 1, exclude_max=True))
def test_mutation_equals_deaps_on_the_same_draw(value, draw):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(random, "random", iter([0.0, draw]).__next__)
        ((expected,),) = tools.mutPolynomialBounded([value], 20, -2, 2, 1.0)
    assert polynomial_step(value, max(draw, 0), 2) == pytest.approx(expected, abs=1e-9)


def test_the_operators_act_as_often_as_the_paper_says():
    rng = np.random.default_rng(0)
    mother, father = parents = rng.uniform(-1, 1, (2, 500)).astype(np.float32)
    before, rounds = parents.copy(), range(2000)
    crossed = np.array([crossover(mother, father, 1.0, rng)[0] != mother for _ in rounds])
    assert crossed.any(axis=1).mean() == pytest.approx(0.9, abs=0.02)
    assert crossed.mean() == pytest.approx(0.9 * 0.5, abs=0.015)
    assert np.mean([(mutate_polynomial(mother, 1.0, rng) != mother).sum() for _ in rounds]) == pytest.approx(
        1, abs=0.07
    )
    steps = np.array([(mutate_gaussian(mother, 100.0, rng) - mother).sum() for _ in rounds])
    assert np.mean(steps != 0) == pytest.approx(0.4, abs=0.03)
    assert steps[steps != 0].var() == pytest.approx(1, abs=0.15)
    assert np.array_equal(parents, before)
