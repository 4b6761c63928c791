"""The machine's marks as a review stores them. They are no findings until the reader accepts one."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from mammoview.imaging.geometry import Box


@dataclass(frozen=True)
class MachineMark:
    """A place that the search suspects. `score` runs from 0 to 1; `shown` says that it passes the default threshold.

    Marks in two views of a breast that are taken for one lesion have the same `pair`.
    """

    kind: Literal["mass", "calcifications"]
    box: Box
    score: Annotated[float, Meta(ge=0, le=1)]
    shown: bool = True
    pair: int | None = None
    malignancy: Annotated[float, Meta(ge=0, le=1)] = 1.0

    @property
    def suspicion(self) -> float:
        """The score, less what looks benign."""
        return self.score * self.malignancy


@dataclass(frozen=True)
class SearchRecord:
    """What `model` found on one frame of an image. `problem` says why it could not be searched."""

    model: str
    marks: tuple[MachineMark, ...] = ()
    frame: int = 0
    problem: str = ""
    masses_only: bool = False  # the image is too coarse for calcifications
