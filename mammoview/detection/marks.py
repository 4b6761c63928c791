"""What a search of one image finds."""

from dataclasses import dataclass
from typing import Literal

from mammoview.imaging.geometry import Box
from mammoview.imaging.tones import Floats

Kind = Literal["mass", "calcifications"]
MASS: Kind = "mass"
CALCIFICATIONS: Kind = "calcifications"
SHOWN_FROM = 0.5


@dataclass(frozen=True)
class Mark:
    kind: Kind
    box: Box
    score: float  # 0..1, comparable between images and kinds. It ranks marks, and is no risk of cancer
    size_mm: float = 0.0  # like the next, in assumed millimetres where the file gives no spacing
    from_nipple_mm: float | None = None  # as `Landmarks.reach` measures it
    pair: int | None = None  # shared with the matching mark in the breast's other view
    malignancy: float = 1.0  # 0..1, if it is a lesion. Calcifications are not assessed, and so count in full

    @property
    def suspicion(self) -> float:
        """The score, less what looks benign. It ranks breasts, and is no risk of cancer either."""
        return self.score * self.malignancy

    @property
    def shown(self) -> bool:
        """Whether a reader sees it by default."""
        return self.score >= SHOWN_FROM


@dataclass(frozen=True, eq=False)
class HeatMap:
    area: Box  # in stored pixels; outside it the heat is 0
    values: Floats  # how likely a mass is, in 0..1. Stretch it smoothly over `area`


@dataclass(frozen=True)
class Search:
    """A finished search. An image that cannot be searched gets none, but an error that says why."""

    marks: tuple[Mark, ...]  # by score, with some that are not shown
    heat: HeatMap
    laterality: str | None = None
    view: str | None = None
    calcifications_searched: bool = True  # false where the pixels are too coarse to show any

    @property
    def shown(self) -> tuple[Mark, ...]:
        return tuple(mark for mark in self.marks if mark.shown)
