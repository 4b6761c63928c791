"""The axes of a grid: a method's parameter, the feature set, or a setting of the recipe or of a feature set."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

from mammoview.core.catalog import Entry, OpenParameter, Parameter, Value
from mammoview.core.errors import InputError
from mammoview.core.estimators import EstimatorEntry
from mammoview.features.catalog import FEATURE_SETS
from mammoview.imaging.recipe import MAX_PATCH_SIZE, Recipe

Swept = tuple[tuple[str, Value], ...]
"""A place on the grid: the name and value of each axis that matters there."""

SET = Parameter("set", "Feature set", "A set's name, several joined by +, or a pattern such as glcm_*.", "")
RECIPE_AXES = {
    "margin": Parameter("margin", "Margin", "Added round the ROI, as a share of its longer side.", Recipe.margin, 0, 4),
    "size": Parameter("size", "Patch size", "The patch's side in pixels.", Recipe.size, 16, MAX_PATCH_SIZE),
    "normalise": Parameter("normalise", "Normalising", "Removes each patch's gain and offset.", Recipe.normalise),
}
MAX_COMBINATIONS = 20_000
SAMPLE = Parameter(
    "sample", "Random sample", "Run only this many of the swept combinations; 0 runs all.", 0, 0, MAX_COMBINATIONS
)


@dataclass(frozen=True)
class Sweep:
    """One axis. `parameter` is a plain name, for everything that has it, or `knn.neighbors` for one method."""

    parameter: str
    values: tuple[Value, ...]

    def parsed(self, methods: Sequence[Entry]) -> "Sweep":
        """With each value in its parameter's type and range: numbers in rising order, then words as given."""
        if not self.values:
            raise InputError(f"A sweep of {self.parameter} needs at least one value.")
        if self.parameter == SET.name:
            return Sweep(self.parameter, tuple(dict.fromkeys(str(value).strip() for value in self.values)))
        parameter = axis_parameter(self.parameter, methods)
        for entry in methods:
            if own := parameter_of(entry, self.parameter):
                list(map(own.parse, self.values))
        values = dict.fromkeys(map(parameter.parse, self.values))
        words = [value for value in values if isinstance(value, str)]
        return Sweep(self.parameter, (*sorted(value for value in values if not isinstance(value, str)), *words))


def parameter_of(entry: Entry, axis: str) -> Parameter | None:
    """The entry's parameter that the axis varies, if any."""
    return None if axis == SET.name or axis in RECIPE_AXES else entry.parameter(axis)


def offered_axes(methods: Iterable[Entry]) -> dict[str, Parameter]:
    """Everything that can be swept with these methods, by its plain name."""
    axes = {SET.name: SET, **RECIPE_AXES}
    for entry in (*methods, *FEATURE_SETS):
        for parameter in entry.parameters:
            axes.setdefault(parameter.name, parameter)
    return axes


def axis_parameter(axis: str, methods: Sequence[Entry]) -> Parameter:
    offered = offered_axes(methods)
    own = (parameter_of(one, axis) for one in (*methods, *FEATURE_SETS))
    found = offered.get(axis) or next(filter(None, own), None)
    if found is None and any(isinstance(one, EstimatorEntry) and not one.is_available for one in methods):
        return OpenParameter(axis, axis, "", "")  # a stored run still opens without its estimator object
    if found is None:
        raise InputError(
            f"None of the chosen methods has the parameter {axis} to sweep. Choose from: {', '.join(offered)}."
        )
    return found


def combinations_of(sweeps: Sequence[Sweep], sample: int, seed: int) -> list[Swept]:
    """The whole grid, or `sample` of its places. A larger sample with the same seed holds the smaller one."""
    sizes = [len(sweep.values) for sweep in sweeps]
    count = min(sample or prod(sizes), prod(sizes))
    if count > MAX_COMBINATIONS:
        raise InputError(
            f"The sweeps make {count:,} combinations; the limit is {MAX_COMBINATIONS:,}. Take a random sample of them."
        )
    places: Iterable[tuple[int, ...]] = product(*map(range, sizes))
    if count < prod(sizes):
        import numpy as np

        generator, drawn = np.random.default_rng(seed), set[tuple[int, ...]]()
        while len(drawn) < count:
            drawn.add(tuple(generator.integers(sizes).tolist()))
        places = sorted(drawn)
    return [
        tuple((sweep.parameter, sweep.values[index]) for sweep, index in zip(sweeps, place, strict=True))
        for place in places
    ]


def named_sets(value: Value) -> tuple[str, ...]:
    """The feature sets that a value of the axis `set` names; none if it is a pattern of columns."""
    names = tuple(name.strip() for name in str(value).split("+"))
    return names if all(name in FEATURE_SETS for name in names) else ()


def value_text(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def swept_text(swept: Swept) -> str:
    return ", ".join(f"{name} = {value_text(value)}" for name, value in swept)
