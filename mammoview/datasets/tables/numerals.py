"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Sequence

_PLAIN = re.compile(r"[+-]?(\d+([.,])?\d*|([.,])\d+)(e[+-]?\d+)?|[+-]?(nan|inf|infinity)", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<group>[.,\s'’])\d{3}(?:(?P=group)\d{3})*(?:(?!(?P=group))[.,]\d+)?")
_NEGATIVE = re.compile(r"\((\d[\d.,]*)\)|(\d[\d.,]*)-")
_WHOLE = re.compile(r"\d+[.,]0|\d([.,]\d+)?[eE]\+0[0-5]")
_USUAL_SIGNS = str.maketrans("−０１２３４５６７８９．，－＋", "-0123456789.,-+")  # noqa: RUF001
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_QUANTITY = re.compile(r"#[A-Z/0]+[!?]|[<>≤≥~$€£]=?\s*-?[\d.,]+|[-+]?[\d.,]+(\s*(%|[€$£°]|[cmµ]m.?|px)|\s[^\W\d]{1,6})")


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    cell = _usual_signs(cell)
    return bool(_PLAIN.fullmatch(cell) or _GROUPED.fullmatch(cell))


def is_quantity(cell: str) -> bool:
    """Whether a cell is a number, or stands for one as `<0.1`, `12 mm` and `#DIV/0!` do."""
    return is_number(cell) or bool(_QUANTITY.fullmatch(cell))


def without_point(cell: str) -> str:
    """The id or label 7, which pandas writes as 7.0 once its column has a gap, and NumPy as 7.000e+00."""
    if not _WHOLE.fullmatch(cell):
        return cell
    if "+" not in cell:
        return cell[:-2]
    return f"{value:.0f}" if (value := float(cell.replace(",", "."))).is_integer() else cell


def decimal_marks(cells: Sequence[str]) -> list[str]:
    """The marks that some cell uses in a way that cannot be a separator of thousands."""

    def proves(mark: str, cell: str) -> bool:
        return mark in cell and not _EITHER.fullmatch(cell) and is_number(cell) and mark in _ungrouped(cell)

    return [mark for mark in ".," if any(proves(mark, cell) for cell in cells)]


def parse_number(cell: str, decimal_mark: str | None) -> float:
    """The cell's value, or ValueError with what is wrong. The mark is needed only for cells such as 1,234."""
    if not is_number(cell):
        raise ValueError(f"'{cell[:40]}' is not a number" if cell else "the cell is empty")
    cell = _usual_signs(cell)
    either = _EITHER.fullmatch(cell)
    if either and decimal_mark is None:
        raise ValueError(f"'{cell}' may hold decimals or thousands. Say which is the decimal mark (--decimal)")
    return float((cell if either and either[1] == decimal_mark else _ungrouped(cell)).replace(",", "."))


def _usual_signs(cell: str) -> str:
    """The cell without full-width digits, and with a plain minus first where accountants write (0.5) or 0.5-."""
    if not cell.isascii():
        cell = cell.translate(_USUAL_SIGNS)
    if cell.endswith((")", "-")) and (negative := _NEGATIVE.fullmatch(cell)):
        return f"-{negative[1] or negative[2]}"
    return cell


def _ungrouped(cell: str) -> str:
    cell = _usual_signs(cell)
    grouped = _GROUPED.fullmatch(cell)
    return cell.replace(grouped["group"], "") if grouped else cell
