"""Looking up tags wherever a vendor put them, and listing them for people."""

import math
from collections.abc import Iterator
from typing import Any

from pydicom import Dataset
from pydicom.datadict import keyword_dict
from pydicom.multival import MultiValue
from pydicom.tag import BaseTag

_LONGEST_LISTED_TEXT = 200


class Tags:
    """One frame's view of a data set: its own functional groups, then the shared ones, then the top level."""

    def __init__(self, dataset: Dataset, frame: int = 0) -> None:
        self._places = [dataset]
        groups = self.values("PerFrameFunctionalGroupsSequence")[frame : frame + 1]
        groups += self.values("SharedFunctionalGroupsSequence")
        self._places[:0] = [
            element.value[0] for group in groups for element in group if element.VR == "SQ" and element.value
        ]

    def values(self, keyword: str) -> list[Any]:
        """Empty where the tag is absent, empty or unreadable."""
        tag = BaseTag(keyword_dict[keyword])
        for place in self._places:
            try:
                value = place[tag].value if tag in place.keys() else None  # noqa: SIM118 (several times faster)
            except (ValueError, AttributeError):
                continue
            if value is not None and value != "":
                return list(value) if isinstance(value, MultiValue | list) or place[tag].VR == "SQ" else [value]
        return []

    def text(self, *keywords: str) -> str:
        """Of the first of these tags that has a value."""
        return next((str(values[0]).strip() for keyword in keywords if (values := self.values(keyword))), "")

    def numbers(self, keyword: str) -> list[float]:
        try:
            numbers = [float(value) for value in self.values(keyword)]
        except (TypeError, ValueError):
            return []
        return numbers if all(map(math.isfinite, numbers)) else []

    def number(self, keyword: str, default: float) -> float:
        return next(iter(self.numbers(keyword)), default)


def list_tags(dataset: Dataset, depth: int = 0) -> Iterator[tuple[str, str, str]]:
    """Tag, name and value. Names inside a sequence are indented."""
    for tag in sorted(dataset.keys()):
        try:
            element = dataset[tag]
        except (ValueError, AttributeError):
            yield str(tag), "", "unreadable"
            continue
        name = "    " * depth + element.name
        if element.VR == "SQ":
            yield str(tag), name, f"{len(element.value)} item{'s' * (len(element.value) != 1)}"
            for item in element.value:
                yield from list_tags(item, depth + 1)
        else:
            yield str(tag), name, "" if element.is_empty else element.repval.strip("'\"")[:_LONGEST_LISTED_TEXT]
