"""Comparing and listing the names that users give."""

import re
import unicodedata
from collections.abc import Sequence

_SHOWN = 3


def name_key(name: str) -> str:
    """Equal for `Patient ID`, `patient_id` and `PatientId`."""
    return re.sub(r"[\s_.\-]+", "", unicodedata.normalize("NFKC", name)).casefold()


def examples(names: Sequence[str]) -> str:
    rest = len(names) - _SHOWN
    return ", ".join(names[:_SHOWN]) + (f" and {rest:,} more" if rest > 0 else "")
