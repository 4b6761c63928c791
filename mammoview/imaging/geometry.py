"""Places in an image. Coordinates are continuous: pixel (row, column) covers column..column+1 and row..row+1."""

from collections.abc import Iterable
from dataclasses import dataclass

Point = tuple[float, float]


@dataclass(frozen=True)
class Box:
    """A rectangle in the stored image's unflipped pixels, from the top left."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def centred(cls, x: float, y: float, width: float, height: float) -> "Box":
        return cls(x - width / 2, y - height / 2, width, height)

    @classmethod
    def around(cls, points: Iterable[Point]) -> "Box":
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    def contains(self, x: float, y: float) -> bool:
        return self.x <= x <= self.right and self.y <= y <= self.bottom

    def overlaps(self, other: "Box") -> bool:
        return self.x < other.right and other.x < self.right and self.y < other.bottom and other.y < self.bottom

    def scaled(self, across: float, down: float) -> "Box":
        """The same place in a copy of the image that is so many times as wide and as high."""
        return Box(self.x * across, self.y * down, self.width * across, self.height * down)


@dataclass(frozen=True)
class Flips:
    """How an image is mirrored for display. Each converter is its own inverse: stored to shown, or shown to stored."""

    horizontal: bool = False
    vertical: bool = False

    def point(self, x: float, y: float, columns: int, rows: int) -> Point:
        return columns - x if self.horizontal else x, rows - y if self.vertical else y

    def box(self, box: Box, columns: int, rows: int) -> Box:
        return Box.centred(*self.point(*box.centre, columns, rows), box.width, box.height)
