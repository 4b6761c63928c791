"""The check of the legend entries that a user asks to hide."""

from collections.abc import Iterable, Sequence

from mammoview.core.errors import InputError
from mammoview.figures.figure import Figure, FigureSheet


def require_entries(figures: Sequence[Figure | FigureSheet], names: Iterable[str]) -> None:
    """Raises InputError for a name that would hide nothing in any of the figures."""
    panels = [panel for one in figures for panel in (one.panels if isinstance(one, FigureSheet) else [one])]
    entries = [name for panel in panels for name, _ in panel.legend()]
    tags = [tag for panel in panels for series in panel.series for tag in series.tags]
    known = [name for name in dict.fromkeys([*entries, *tags]) if name]
    if unknown := [name for name in names if name not in known]:
        choices = f"Choose from: {', '.join(map(repr, known))}." if known else "There is no legend."
        raise InputError(f"There is no entry '{unknown[0]}' to hide. {choices}")
