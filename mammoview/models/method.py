"""A choice of reducer, d, classifier and parameters, as plain data."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from mammoview.classifiers.catalog import CLASSIFIERS
from mammoview.core.catalog import Entry, OpenParameter, Parameter, Value
from mammoview.core.errors import InputError
from mammoview.core.estimators import EstimatorEntry
from mammoview.reduction.catalog import DEFAULT_REDUCER, NO_REDUCTION, REDUCERS

SEED = Parameter("seed", "Seed", "Fixes the folds and every random choice.", 0, 0, 2**31 - 1)


@dataclass(frozen=True)
class Method:
    """A reducer, its d and a classifier, by their names in the catalogs. The reducer `none` ignores `dim`.

    `parameters` holds what differs from the defaults: `population` for either method that has one, or
    `moae.population` for that method alone. Those of other methods are ignored.
    """

    reducer: str = DEFAULT_REDUCER
    dim: int | None = 21
    classifier: str = "knn"
    parameters: Mapping[str, Value] = field(default_factory=dict)
    seed: int = 0

    def __post_init__(self) -> None:
        entries = REDUCERS[self.reducer], CLASSIFIERS[self.classifier]
        SEED.parse(self.seed)
        if self.reducer != NO_REDUCTION and (self.dim is None or self.dim < 1):
            raise InputError(f"The reducer {self.reducer} needs a d of at least 1.")
        own = {name: value for name, value in self.parameters.items() if _named(name, entries)}
        object.__setattr__(self, "parameters", {**self.parameters, **parse_parameters(own, entries)})

    @property
    def title(self) -> str:
        size = "" if self.reducer == NO_REDUCTION else f", d = {self.dim}"
        return f"{REDUCERS[self.reducer].title}{size}, {CLASSIFIERS[self.classifier].title}"


def settings_of(entry: Entry, parameters: Mapping[str, Value]) -> dict[str, Value]:
    """The value of each parameter of one reducer or classifier."""
    settings = {}
    for one in entry.parameters:
        given = [parameters[name] for name in (f"{entry.name}.{one.name}", one.name) if name in parameters]
        settings[one.name] = one.parse(given[0]) if given else one.default
    return settings


def parse_parameters(parameters: Mapping[str, Value], entries: Sequence[Entry] = ()) -> dict[str, Value]:
    """Each value in its parameter's type, checked by each of the chosen methods, `entries`, that has that parameter.

    A parameter that only other methods have is kept, and has no effect. One that no method has is refused.
    """
    return {name: _parse(name, value, entries) for name, value in parameters.items()}


def _parse(name: str, value: Value, entries: Sequence[Entry]) -> Value:
    if own := _named(name, entries):
        parsed, *_ = (parameter.parse(value) for parameter in own)
        return parsed
    *others, last = _elsewhere(name, entries)
    for parameter in others:
        with suppress(InputError):
            return parameter.parse(value)
    return last.parse(value)


def _named(name: str, entries: Iterable[Entry]) -> list[Parameter]:
    return [own for entry in entries if (own := entry.parameter(name))]


def _elsewhere(name: str, entries: Sequence[Entry]) -> list[Parameter]:
    if found := _named(name, (*REDUCERS, *CLASSIFIERS)):
        return found
    if any(isinstance(entry, EstimatorEntry) and not entry.is_available for entry in entries):
        return [OpenParameter(name, name, "", "")]  # a stored run still opens without its estimator object
    known = ", ".join(sorted({one.name for entry in entries or (*REDUCERS, *CLASSIFIERS) for one in entry.parameters}))
    raise InputError(f"Unknown parameter '{name}'." + (f" Choose from: {known}." if known else ""))
