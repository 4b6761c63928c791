"""What a reader draws, as geometry in the stored image's unflipped pixels."""

import math
from dataclasses import dataclass
from itertools import pairwise

from mammoview.imaging.geometry import Box, Point

BOX, ELLIPSE, FREEHAND, LINE = KINDS = ("box", "ellipse", "freehand", "line")
MAX_POINTS = 10_000
_ELLIPSE_STEPS = 72


@dataclass(frozen=True)
class Shape:
    """`points` are (x, y): opposite corners of a box or ellipse, a line's ends, or a freehand polygon's vertices.

    A shape that a click or the machine placed is not `measured`: it marks a place, until the reader resizes it.
    """

    kind: str
    points: tuple[Point, ...]
    measured: bool = True

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise ValueError(f"'{self.kind}' is no kind of shape")
        if not (3 <= len(self.points) <= MAX_POINTS if self.kind == FREEHAND else len(self.points) == 2):
            raise ValueError(f"a {self.kind} cannot have {len(self.points)} points")
        if not all(math.isfinite(x) and math.isfinite(y) for x, y in self.points):
            raise ValueError("a shape has a point that is not finite")

    @classmethod
    def filling(cls, box: Box, kind: str = BOX, *, measured: bool = True) -> "Shape":
        return cls(kind, ((box.x, box.y), (box.right, box.bottom)), measured)

    @property
    def box(self) -> Box:
        """The bounding box, which is what a model sees."""
        return Box.around(self.points)

    def outline(self) -> tuple[Point, ...]:
        """The vertices of a polygon that follows the shape; the first is not repeated at the end."""
        if self.kind in (FREEHAND, LINE):
            return self.points
        box = self.box
        if self.kind == BOX:
            return (box.x, box.y), (box.right, box.y), (box.right, box.bottom), (box.x, box.bottom)
        x, y = box.centre
        angles = (math.tau * step / _ELLIPSE_STEPS for step in range(_ELLIPSE_STEPS))
        return tuple((x + math.cos(angle) * box.width / 2, y + math.sin(angle) * box.height / 2) for angle in angles)

    def area(self) -> float:
        """In square pixels."""
        if self.kind == ELLIPSE:
            return math.pi * self.box.width * self.box.height / 4
        outline = self.outline()
        return abs(sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in pairwise((*outline, outline[0])))) / 2

    def moved(self, dx: float, dy: float) -> "Shape":
        return Shape(self.kind, tuple((x + dx, y + dy) for x, y in self.points), self.measured)

    def fitted(self, box: Box) -> "Shape":
        """Stretched so that `box` is its bounding box."""
        old = self.box
        x_scale, y_scale = box.width / (old.width or 1), box.height / (old.height or 1)
        return Shape(
            self.kind, tuple((box.x + (x - old.x) * x_scale, box.y + (y - old.y) * y_scale) for x, y in self.points)
        )

    def sides(self, spacing_mm: tuple[float, float] | None) -> tuple[float, float]:
        """The width and height of its box in millimetres, or in pixels where the spacing is unknown."""
        down, across = spacing_mm or (1.0, 1.0)
        return self.box.width * across, self.box.height * down

    def size_text(self, spacing_mm: tuple[float, float] | None) -> str:
        """A line's length, or another shape's width and height; in pixels where the spacing is unknown."""
        if not self.measured:
            return ""
        sides = self.sides(spacing_mm)
        sizes = [math.hypot(*sides)] if self.kind == LINE else sides
        digits, unit = (1, "mm") if spacing_mm else (0, "px")
        return " × ".join(f"{size:.{digits}f}" for size in sizes) + f" {unit}"
