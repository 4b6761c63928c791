"""Looking up tags wherever a vendor put them, and listing them for people."""

import math
from collections.abc import Iterator
from typing import Any

from pydicom import Dataset
from pydicom.datadict import dictionary_VR, keyword_dict
from pydicom.dataelem import RawDataElement
from pydicom.multival import MultiValue
from pydicom.sequence import Sequence

_ASCII_KINDS = ("CS", "DA", "DS", "IS", "TM", "UI")
_TEXT_KINDS = ("LO", "PN", "SH")  # in the file's character set
_ESCAPE = b"\x1b"  # switches to another
_LONGEST_LISTED_TEXT = 200


class Tags:
    """One frame's view of a data set: its own functional groups, then the shared ones, then the top level."""

    def __init__(self, dataset: Dataset, frame: int = 0) -> None:
        self._owners = dict.fromkeys(map(int, dataset.keys()), dataset)
        shared, own = self.values("SharedFunctionalGroupsSequence"), self.values("PerFrameFunctionalGroupsSequence")
        for group in (*shared, *own[frame : frame + 1]):
            for item in (element.value[0] for element in group if element.VR == "SQ" and element.value):
                self._owners.update((int(element.tag), item) for element in item if not element.is_empty)

    def values(self, keyword: str) -> list[Any]:
        """A tag's values; empty where it is absent, empty or unreadable. Numbers may come as text."""
        tag = keyword_dict[keyword]
        if tag not in self._owners:
            return []
        try:
            element = self._owners[tag].get_item(tag)
            if isinstance(element, RawDataElement) and (plain := _plain_values(element)) is not None:
                return plain
            element = self._owners[tag][tag]
        except (ValueError, AttributeError):
            return []
        if element.value is None or element.value == "":
            return []
        return list(element.value) if isinstance(element.value, MultiValue | list | Sequence) else [element.value]

    def text(self, *keywords: str) -> str:
        """The first value of the first of these tags that has one."""
        return next((str(values[0]).strip() for keyword in keywords if (values := self.values(keyword))), "")

    def numbers(self, keyword: str) -> list[float]:
        """A tag's values, or none unless all are numbers. Some units write their locale's decimal comma."""
        try:
            numbers = [float(str(value).replace(",", ".")) for value in self.values(keyword)]
        except (TypeError, ValueError):
            return []
        return numbers if all(map(math.isfinite, numbers)) else []

    def number(self, keyword: str, default: float) -> float:
        return next(iter(self.numbers(keyword)), default)


def _plain_values(element: RawDataElement) -> list[Any] | None:
    """The values of the commonest elements. pydicom's conversion would double the time that a worklist takes."""
    kind, data = dictionary_VR(element.tag) if element.VR in (None, "UN") else element.VR, element.value or b""
    if kind == "US" and len(data) == 2:
        return [int.from_bytes(data, "little" if element.is_little_endian else "big")]
    if kind in _ASCII_KINDS or (kind in _TEXT_KINDS and data.isascii() and _ESCAPE not in data):
        text = data.decode("latin-1").strip(" \0")
        return [part.strip() for part in text.split("\\")] if text else []
    return None


def list_tags(dataset: Dataset, depth: int = 0) -> Iterator[tuple[str, str, str]]:
    """The tag, name and value of each element. Names inside a sequence are indented."""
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
