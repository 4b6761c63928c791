"""What a model says about itself."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from mammoview import __version__


@dataclass(frozen=True)
class Score:
    """A figure measured on patients whom the model had not seen, with its 95% interval where it has one."""

    group: str
    name: str
    value: float
    low: float | None
    high: float | None
    cases: int
    is_share: bool = False

    @property
    def text(self) -> str:
        style = ".1%" if self.is_share else ".3f"
        interval = "" if self.low is None or self.high is None else f" ({self.low:{style}} to {self.high:{style}})"
        return f"{self.value:{style}}{interval}"


@dataclass(frozen=True)
class Card:
    """`data` has a line for each thing trained on, and `validation` says how the scores were measured.

    `blind_spot` is shown with every call of normal.
    """

    name: str
    data: tuple[str, ...] = ()
    credit: str = ""
    validation: str = ""
    scores: tuple[Score, ...] = ()
    limits: tuple[str, ...] = ()
    blind_spot: str = ""
    made_by: str = f"MammoView {__version__}"

    def to_document(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_document(cls, document: Mapping[str, Any]) -> "Card":
        return cls(
            **{key: str(document[key]) for key in ("name", "credit", "validation", "blind_spot", "made_by")},
            data=tuple(map(str, document["data"])),
            limits=tuple(map(str, document["limits"])),
            scores=tuple(map(_score_from_document, document["scores"])),
        )


def _score_from_document(document: Mapping[str, Any]) -> Score:
    low, high = (None if document[end] is None else float(document[end]) for end in ("low", "high"))
    group, name, value = str(document["group"]), str(document["name"]), float(document["value"])
    return Score(group, name, value, low, high, int(document["cases"]), bool(document["is_share"]))
