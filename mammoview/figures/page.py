"""The size and format of an exported figure."""

import re
from dataclasses import dataclass
from pathlib import Path

from mammoview.core.errors import InputError
from mammoview.core.outputs import OutputKind

MAKER = "MammoView figure"
SMALLEST_MM, LARGEST_MM = 40, 600
_LARGEST_FILE = 2**27
FIGURE_FILE = OutputKind(
    "a figure", lambda path: path.stat().st_size < _LARGEST_FILE and MAKER.encode() in path.read_bytes()
)
FIGURE_SUFFIXES = (".pdf", ".png", ".svg")


@dataclass(frozen=True)
class Page:
    """The size of an exported figure, with a height of 0 for automatic, and the legend's entries to leave out."""

    width_mm: float = 170
    height_mm: float = 0
    titled: bool = True
    hidden: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if not all(SMALLEST_MM <= side <= LARGEST_MM for side in (self.width_mm, self.height_mm or self.width_mm)):
            raise InputError(f"A figure's sides must be from {SMALLEST_MM} to {LARGEST_MM} mm.")


def parse_size(text: str) -> tuple[float, float]:
    """Reads `85` or `85x60`, in millimetres."""
    if not (found := re.fullmatch(r"\s*(\d+\.?\d*)\s*(?:[x×]\s*(\d+\.?\d*)\s*)?(?:mm)?", text)):
        raise InputError(f"A figure's size is a width in millimetres, or both sides as in 85x60, not '{text}'.")
    return float(found[1]), float(found[2] or 0)


def figure_kind(path: Path) -> OutputKind:
    if path.suffix.lower() not in FIGURE_SUFFIXES:
        raise InputError(f"{path}: a figure's name must end in {', '.join(FIGURE_SUFFIXES)}.")
    return FIGURE_FILE
