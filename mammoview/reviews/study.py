"""The rules of a reader study, as one reader's review holds them. Exams are named by their keys."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Literal

from msgspec import Meta

Aid = Literal["never", "after the first call", "from the start"]  # when a case shows the model's marks and answers


@dataclass(frozen=True)
class Study:
    """`cases` are those of the present sitting, in reading order. An exam that is in no sitting is a prior."""

    cases: tuple[str, ...]
    blinded: bool = True
    ended: bool = False
    design_id: str = ""  # shared by the organiser's file and all its readers' files
    aids: Mapping[str, Aid] = field(default_factory=dict)
    practice: tuple[str, ...] = ()
    earlier_cases: tuple[str, ...] = ()
    later_cases: tuple[str, ...] = ()
    washout_days: Annotated[int, Meta(ge=0, le=3650)] = 0
    sitting_finished: date | None = None  # the day on which this sitting's last case was read
    scored: tuple[str, ...] = ()  # cases whose pathology, or a score against it, the reader has been shown

    def aid(self, key: str) -> Aid:
        return self.aids.get(key, "after the first call" if self.blinded else "from the start")

    def hides_exam(self, key: str) -> bool:
        """Whether this exam belongs to the other sitting, and so may not be shown even as a prior."""
        return not self.ended and (key in self.earlier_cases or key in self.later_cases)

    def title_of(self, key: str) -> str:
        """What stands for the patient on a blinded screen."""
        if key not in self.cases:
            return "Prior"
        alike = [case for case in self.cases if (case in self.practice) == (key in self.practice)]
        return f"{'Practice' if key in self.practice else 'Case'} {alike.index(key) + 1}"
