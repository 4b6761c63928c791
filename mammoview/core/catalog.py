"""Tables of named methods, from which the command line and the forms are built without importing the methods."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

from mammoview.core.errors import InputError

Value = int | float | str | bool


@dataclass(frozen=True)
class Parameter:
    """One setting of a method. `name` is its constructor's keyword, and `default` also gives its type.

    A number may have `choices` too: words, such as `auto`, that can stand in its place. `for_none` is the word that
    reaches the constructor as None.
    """

    name: str
    title: str
    help: str
    default: Value
    minimum: float | None = None
    maximum: float | None = None
    choices: tuple[str, ...] = ()
    for_none: str | None = None

    @property
    def kind(self) -> type:
        """bool, int, float, or str for a parameter that takes nothing but its `choices`."""
        return float if isinstance(self.default, str) and self.minimum is not None else type(self.default)

    def parse(self, value: Value) -> Value:
        """The value, which may be text from a command line, in this parameter's type and range."""
        text = str(value).strip().lower()
        if self.kind is bool:
            if text not in ("true", "false"):
                raise InputError(f"{self.name} must be true or false, not {value}.")
            return text == "true"
        for choice in self.choices:
            if text == choice.lower():
                return choice
        if self.kind is str:
            raise InputError(f"{self.name} must be one of {', '.join(self.choices)}, not {value}.")
        return self._parse_number(text)

    def _parse_number(self, text: str) -> int | float:
        whole = self.kind is int
        low = -float("inf") if self.minimum is None else self.minimum
        high = float("inf") if self.maximum is None else self.maximum
        try:
            number = float(text)
        except ValueError:
            number = float("nan")
        if not low <= number <= high or (whole and not number.is_integer()):
            kind = " or ".join((*self.choices, "a whole number" if whole else "a number"))
            raise InputError(f"{self.name} must be {kind} from {low:,} to {high:,}, not {text}.")
        return int(number) if whole else number


class OpenParameter(Parameter):
    """A setting of an estimator that the user made. The estimator itself checks the value when it is fitted."""

    def parse(self, value: Value) -> Value:
        return value


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One row of a catalog. `implementation` reads `package.module:name` and is imported on first use."""

    name: str
    title: str
    summary: str
    implementation: str
    parameters: tuple[Parameter, ...] = ()
    source: str = ""  # a literature reference

    def parameter(self, name: str) -> Parameter | None:
        """The parameter with this plain name, or with this row's name before it as in `knn.neighbors`."""
        return next((own for own in self.parameters if name in (own.name, f"{self.name}.{own.name}")), None)

    def load(self) -> Any:
        return resolve_name(self.implementation)


E = TypeVar("E", bound=Entry)


class Catalog(Generic[E]):
    """The rows given here, followed by those that installed packages name under the entry point `group`.

    `unlisted` may give a row for a name that is none of those.
    """

    def __init__(
        self, kind: str, entries: Iterable[E], unlisted: Callable[[str], E | None] = lambda _name: None
    ) -> None:
        self.kind, self.group = kind, f"mammoview.{kind.replace(' ', '_')}s"
        self._own, self._unlisted = {entry.name: entry for entry in entries}, unlisted

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._entries)

    def __str__(self) -> str:
        return ", ".join(self.names)

    def __iter__(self) -> Iterator[E]:
        return iter(self._entries.values())

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._find(name) is not None

    def __getitem__(self, name: str) -> E:
        if entry := self._find(name):
            return entry
        raise InputError(f"Unknown {self.kind} '{name}'. Choose from: {self}.")

    def _find(self, name: str) -> E | None:
        return self._own.get(name) or self._unlisted(name) or self._entries.get(name)

    @cached_property
    def _entries(self) -> dict[str, E]:
        from importlib.metadata import entry_points

        entries, row_type = dict(self._own), type(next(iter(self._own.values())))
        for point in sorted(entry_points(group=self.group), key=lambda point: point.name):
            try:
                entry = point.load()
                if not isinstance(entry, row_type):
                    raise TypeError(f"it is no {row_type.__name__}")
                if entries.setdefault(entry.name, entry) is not entry:
                    raise ValueError(f"the name {entry.name} is taken")
            except Exception as error:  # another package's fault must not keep the application from starting
                logging.getLogger(__name__).warning("The %s %s was left out: %s", self.kind, point.value, error)
        return entries
