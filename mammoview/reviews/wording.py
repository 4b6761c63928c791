"""Counts and lists as a sentence has them."""

from collections.abc import Sequence


def counted(count: int, thing: str, things: str = "") -> str:
    """A number with its noun. `things` is the plural, where that is more than an added s.

    >>> counted(1, "view"), counted(1200, "view"), counted(2, "study", "studies")
    ('1 view', '1,200 views', '2 studies')
    """
    return f"{count:,} {thing if count == 1 else things or thing + 's'}"


def listed(items: Sequence[str]) -> str:
    """Joins one or more items, as in "a, b and c"."""
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))
