"""Labelled places on images, as every importer delivers them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mammoview.core.errors import InputError, explain
from mammoview.core.labels import MARGINS, SHAPES
from mammoview.imaging.geometry import Box

TRAIN, TEST = "train", "test"
RANDOM, LESION_LIKE = "random", "lesion-like"
ABSENT = "the image is not there"
# Stands before the name of the row, image or lesion that takes the place of a patient who is not known.
NO_PATIENT = "no patient: "
OWN_PATIENTS = "Rows that name no patient ({:,}) are taken as independent of each other."


@dataclass(frozen=True)
class Case:
    """An ROI on an image with its labels, or without a box a ready patch. Text that is unknown is empty."""

    id: str
    image: Path
    box: Box | None = None
    patient: str = ""
    density: str = ""
    assessment: str = ""
    aspect: float | None = None
    lesion: str = ""
    split: str = ""
    source: str = ""
    carried: Mapping[str, str] = field(default_factory=dict)
    placement: str = ""  # RANDOM or LESION_LIKE, where the product chose the box
    frame: int = 0
    spacing_mm: float | None = None  # across a pixel, for a file that does not say
    rescaled: bool = False  # the box was drawn on a picture of another size

    @property
    def margin(self) -> str:
        """The reader's word for the lesion's margin, if it is one of MARGINS."""
        return self._described("margin", MARGINS)

    @property
    def shape(self) -> str:
        """The reader's word for the lesion's shape, if it is one of SHAPES."""
        return self._described("shape", SHAPES)

    def _described(self, column: str, words: Sequence[str]) -> str:
        word = self.carried.get(column, "").casefold()
        return word if word in words else ""

    @property
    def columns(self) -> dict[str, str]:
        """All that is known of the case beside its patient. None of it is ever a feature."""
        own = ("density", "assessment", "lesion", "split", "source", "placement")
        return {**self.carried, **{name: getattr(self, name) for name in own if getattr(self, name)}}


@dataclass(frozen=True)
class Skipped:
    """A row, case or file that was left out."""

    where: str
    reason: str

    @classmethod
    def after(cls, error: InputError | OSError, where: str) -> "Skipped":
        return error.skipped if isinstance(error, BadCell) else cls(where, explain(error).removesuffix("."))


class BadCell(InputError):
    """A fault that spoils one row of a table only."""

    def __init__(self, where: str, reason: str) -> None:
        super().__init__(f"{where}: {reason}.")
        self.skipped = Skipped(where, reason)


@dataclass(frozen=True)
class Collection:
    """Cases whose features are still to be extracted."""

    name: str
    cases: tuple[Case, ...]
    skipped: tuple[Skipped, ...] = ()
    credit: str = ""
    notes: tuple[str, ...] = ()
    patches_confirmed: bool = False  # its images without a box are ready patches, whatever they look like


def nothing_usable(name: object, skipped: Sequence[Skipped]) -> InputError:
    why = f" {len(skipped):,} were skipped, the first at {skipped[0].where}: {skipped[0].reason}." if skipped else ""
    return InputError(f"{name}: holds no usable case.{why}")


def distinct_ids(ids: Iterable[str]) -> list[str]:
    """The ids, with #2, #3 and so on after each repeat."""
    uses: Counter[str] = Counter()
    distinct = []
    for given in ids:
        name = given
        while name in uses:
            uses[given] += 1
            name = f"{given}#{uses[given]}"
        uses[name] = 1
        distinct.append(name)
    return distinct
