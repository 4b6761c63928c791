"""What a plot shows, as plain data: the same figure is drawn in the window, in an exported file and in a report."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

INK = "ink"
"""As a colour: that of the text, which is light in the window and dark on paper."""

SOLID: tuple[float, ...] = ()
BAND_OPACITY = 0.16
POSITIVE_SHADE, NEGATIVE_SHADE = "#2b8fd0", "#d55e00"
_LONGEST_TICK = 48


@dataclass(frozen=True)
class Style:
    """How a series looks. `dashes` is None for no line, `symbol` one of pyqtgraph's or empty for no points."""

    colour: str
    symbol: str = ""
    dashes: tuple[float, ...] | None = SOLID
    size: float = 7
    width: float = 1.5
    opacity: float = 1
    hollow: bool = False


REFERENCE = Style(INK, dashes=(5.0, 4.0), width=1, opacity=0.6)
RING = Style(INK, "o", None, size=17, hollow=True)  # round what is selected


@dataclass(frozen=True, eq=False)
class Series:
    """A line or a cloud of points. Point i shows `tip(i)` on hover, and a click picks `keys[i]`.

    Its `name` stands in the legend, and hiding that or one of its `tags` hides it. `band` is shaded from low to high.
    """

    x: np.ndarray
    y: np.ndarray
    style: Style
    name: str = ""
    errors: np.ndarray | None = None
    tip: Callable[[int], str] | None = None
    keys: Sequence[object] = ()
    band: tuple[np.ndarray, np.ndarray] | None = None
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class LevelLine:
    """A line of reference across the whole plot. The axis reaches out to it only if it is `near`."""

    value: float
    style: Style
    name: str
    vertical: bool = False
    near: bool = True


@dataclass(frozen=True, eq=False)
class Cells:
    """A matrix shaded from -1 to 1, and blank where NaN. Row 0 is at the top; a click picks (row, column)."""

    shades: np.ndarray
    text: Callable[[int, int], str]
    tip: Callable[[int, int], str]
    selected: tuple[int, int] | None = None


@dataclass(frozen=True)
class Axis:
    """One axis of a plot. Without `limits` it follows the data; `ticks` replaces the automatic ones."""

    label: str
    limits: tuple[float, float] | None = None
    ticks: tuple[tuple[float, str], ...] = ()
    percent: bool = False
    whole_numbers: bool = False
    logarithmic: bool = False

    @classmethod
    def of_names(cls, label: str, names: Sequence[str], *, downwards: bool = False, most: int = 40) -> "Axis":
        """An axis on which name i takes the room from i to i + 1, or the reverse if it runs downwards."""
        ticks = tuple(
            (len(names) - place - 0.5 if downwards else place + 0.5, _shortened(names[place]))
            for place in range(0, len(names), -(-len(names) // most))
        )
        return cls(label, (0, len(names)), ticks)

    def position(self, values: np.ndarray | float) -> np.ndarray:
        return np.log10(np.maximum(values, 1e-12)) if self.logarithmic else np.asarray(values, dtype=float)


@dataclass(frozen=True, eq=False)
class Figure:
    """One plot, of the `subject`. A view keeps the user's zoom until that or the title changes.

    `key`, if given, stands in the legend in place of the series' own names.
    """

    title: str
    subject: str
    x: Axis
    y: Axis
    series: Sequence[Series] = ()
    levels: Sequence[LevelLine] = ()
    cells: Cells | None = None
    key: Mapping[str, Style] | None = None
    picture: np.ndarray | None = None  # grey levels from 0 to 1, in exported figures only

    def legend(self) -> list[tuple[str, Style]]:
        key = self.key or {series.name: series.style for series in self.series if series.name}
        return [*key.items(), *((level.name, level.style) for level in self.levels)]

    def without(self, hidden: Collection[str]) -> "Figure":
        """The figure without these entries of its legend, and without what they stand for."""
        return replace(
            self,
            series=[one for one in self.series if not any(name in hidden for name in (one.name, *one.tags))],
            levels=[level for level in self.levels if level.name not in hidden],
            key=self.key and {name: style for name, style in self.key.items() if name not in hidden},
        )

    def spans(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """The ranges of x and y that show everything, as positions on their axes."""
        levels = [level for level in self.levels if level.near]
        x = [one.x for one in self.series] + [np.array([level.value]) for level in levels if level.vertical]
        y = [one.y for one in self.series] + [np.array([level.value]) for level in levels if not level.vertical]
        for one in self.series:
            if one.errors is not None:
                y += [
                    one.y + one.errors,
                    np.where(self.y.logarithmic & (one.y <= one.errors), one.y, one.y - one.errors),
                ]
        return _span(self.x, x), _span(self.y, y)


@dataclass(frozen=True, eq=False)
class FigureSheet:
    """Several figures as the panels of one, under the first one's legend."""

    title: str
    subject: str
    panels: Sequence[Figure]
    columns: int


def _span(axis: Axis, columns: list[np.ndarray]) -> tuple[float, float]:
    if axis.limits:
        return axis.limits
    values = axis.position(np.concatenate([np.empty(0), *columns]))
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    padding = 0.05 * (high - low) or (1 if axis.whole_numbers else 0.05 * (abs(high) or 1))
    return low - padding, high + padding


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_TICK else f"{name[: _LONGEST_TICK // 2]}…{name[1 - _LONGEST_TICK // 2 :]}"
