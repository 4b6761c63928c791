"""A choice of reducer, d, classifier and parameters, as plain data."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from mammoview.classifiers.catalog import CLASSIFIERS
from mammoview.core.catalog import Entry, Parameter, Value
from mammoview.core.errors import InputError
from mammoview.reduction.catalog import DEFAULT_REDUCER, NO_REDUCTION, REDUCERS

SEED = Parameter("seed", "Seed", "Fixes the folds and every random choice.", 0, 0, 2**31 - 1)


@dataclass(frozen=True)
class Method:
    """`parameters` holds what differs from the defaults: `population` for every method that has one, or
    `moae.population` for that method alone. `dim` is ignored by the reducer `none`.
    """

    reducer: str = DEFAULT_REDUCER
    dim: int | None = 21
    classifier: str = "knn"
    parameters: Mapping[str, Value] = field(default_factory=dict)
    seed: int = 0

    def __post_init__(self) -> None:
        _ = REDUCERS[self.reducer], CLASSIFIERS[self.classifier], SEED.parse(self.seed)
        if self.reducer != NO_REDUCTION and (self.dim is None or self.dim < 1):
            raise InputError(f"The reducer {self.reducer} needs a d of at least 1.")
        object.__setattr__(self, "parameters", parse_parameters(self.parameters))

    @property
    def title(self) -> str:
        size = "" if self.reducer == NO_REDUCTION else f", d = {self.dim}"
        return f"{REDUCERS[self.reducer].title}{size}, {CLASSIFIERS[self.classifier].title}"

    def to_document(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_document(cls, document: Mapping[str, Any]) -> "Method":
        return cls(**document)


def settings_of(entry: Entry, parameters: Mapping[str, Value]) -> dict[str, Value]:
    """The value of each parameter of one reducer or classifier."""
    return {
        parameter.name: parameter.parse(
            parameters.get(f"{entry.name}.{parameter.name}", parameters.get(parameter.name, parameter.default))
        )
        for parameter in entry.parameters
    }


def parse_parameters(parameters: Mapping[str, Value]) -> dict[str, Value]:
    """Each value in its parameter's type. Refuses a name that no method has, and a value out of range."""
    return {name: find_parameter(name).parse(value) for name, value in parameters.items()}


def find_parameter(name: str) -> Parameter:
    for entry, parameter in _all_parameters():
        if name in (parameter.name, f"{entry.name}.{parameter.name}"):
            return parameter
    known = ", ".join(sorted({parameter.name for _, parameter in _all_parameters()}))
    raise InputError(f"Unknown parameter '{name}'. Choose from: {known}.")


def _all_parameters() -> Iterator[tuple[Entry, Parameter]]:
    return ((entry, parameter) for entry in (*REDUCERS, *CLASSIFIERS) for parameter in entry.parameters)
