"""Tables of named methods, from which the command line and the forms are built without importing the methods."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

from mammoview.core.errors import InputError

Value = int | float | str | bool


@dataclass(frozen=True)
class Parameter:
    """One setting of a method. `name` is its constructor's keyword, and `default` also gives its type."""

    name: str
    title: str
    help: str
    default: Value
    minimum: float | None = None
    maximum: float | None = None
    choices: tuple[str, ...] = ()

    def parse(self, value: Value) -> Value:
        """The value, which may be text from a command line, in this parameter's type and range."""
        text = str(value).strip().lower()
        if isinstance(self.default, bool):
            if text not in ("true", "false"):
                raise InputError(f"{self.name} must be true or false, not {value}.")
            return text == "true"
        if isinstance(self.default, str):
            if text not in self.choices:
                raise InputError(f"{self.name} must be one of {', '.join(self.choices)}, not {value}.")
            return text
        return self._parse_number(text)

    def _parse_number(self, text: str) -> int | float:
        whole = isinstance(self.default, int)
        low = -float("inf") if self.minimum is None else self.minimum
        high = float("inf") if self.maximum is None else self.maximum
        try:
            number = float(text)
        except ValueError:
            number = float("nan")
        if not low <= number <= high or (whole and not number.is_integer()):
            kind = "whole number" if whole else "number"
            raise InputError(f"{self.name} must be a {kind} from {low:,} to {high:,}, not {text}.")
        return int(number) if whole else number


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One row of a catalog. `implementation` reads `package.module:name` and is imported on first use."""

    name: str
    title: str
    summary: str
    implementation: str
    parameters: tuple[Parameter, ...] = ()

    def load(self) -> Any:
        return resolve_name(self.implementation)


E = TypeVar("E", bound=Entry)


class Catalog(Generic[E]):
    def __init__(self, kind: str, entries: Iterable[E]) -> None:
        self.kind = kind
        self._entries = {entry.name: entry for entry in entries}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._entries)

    def __iter__(self) -> Iterator[E]:
        return iter(self._entries.values())

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __getitem__(self, name: str) -> E:
        if name not in self._entries:
            raise InputError(f"Unknown {self.kind} '{name}'. Choose from: {', '.join(self.names)}.")
        return self._entries[name]
