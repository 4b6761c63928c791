"""The one reader of tables, CSV or Excel. It finds the header, and notes every row that it does not hand out."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import filterfalse, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mammoview.core.errors import InputError
from mammoview.core.progress import UNWATCHED, Progress
from mammoview.core.spreadsheets import unguard_text
from mammoview.datasets.cases import BadCell
from mammoview.datasets.options import Question
from mammoview.datasets.tables.numerals import decimal_marks, is_number, parse_number, without_point
from mammoview.datasets.tables.pages import MAX_COLUMNS, SheetPage, check_size, pages_of
from mammoview.datasets.tables.totals import totals_among
from mammoview.datasets.tables.vocabulary import is_missing
from mammoview.datasets.wording import examples, name_key

_BLOCK_ROWS = 500
_CELLS_SHOWING_THE_MARK = 20_000
_JOINT = "\0"
_ORANGE_TYPES = {"continuous", "c", "discrete", "d", "string", "s", "text", "time", "t"}
_ORANGE_FLAGS = {"", "class", "c", "meta", "m", "ignore", "i", "weight", "w"}


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: Sequence[str]

    def cell(self, column: int | None) -> str:
        """The cell as a name or label. Empty for a column that the sheet does not have."""
        return "" if column is None else without_point(self.cells[column])


class Numbers(NamedTuple):
    """A column's values, with NaN for each gap and each fault; and by position, what is wrong with each fault."""

    values: np.ndarray
    faults: dict[int, str]


class Sheet:
    """The rows under a header, stripped and none of them empty. Iterate over them, or take a `column` at a time.

    `notes` say what else the file holds. `flags` are the roles that an Orange file gives its columns.
    """

    def __init__(self, path: Path, page: SheetPage, header_index: int, decimal: str, progress: Progress) -> None:
        self.path, self._page, self._decimal = path, page, decimal
        titles = _cleaned(page.start[header_index])
        self.header = tuple(" ".join(title.split()) or f"unnamed {column}" for column, title in enumerate(titles, 1))
        self._by_key: dict[str, list[int]] = {}
        for column, title in enumerate(self.header):
            self._by_key.setdefault(name_key(title), []).append(column)
        self.flags = _orange_flags(page.start[header_index + 1 : header_index + 3])
        self.notes: list[str] = []
        self.row_numbers: list[int] = []
        # A block holds each column's cells as one string: as a string each, they would take ten times the memory.
        self._blocks: list[list[str]] = []
        self._numbers: dict[int, Numbers] = {}
        self._leave_out([n for n, row in enumerate(page.start[:header_index], 1) if any(row)], "above the header")
        self._store(self._rows_from(header_index + (3 if self.flags else 1), titles, progress))
        if totals := {self.row_numbers[position] for position in totals_among(self)}:
            self._leave_out(sorted(totals), "totals")
            self._store(row for row in self if row.number not in totals)

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __iter__(self) -> Iterator[Row]:
        numbers = iter(self.row_numbers)
        for block in self._blocks:
            for cells in zip(*(text.split(_JOINT) for text in block), strict=True):
                yield Row(next(numbers), cells)

    def column(self, column: int) -> list[str]:
        return [cell for block in self._blocks for cell in block[column].split(_JOINT)]

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that there is, whatever its case and spacing."""
        for columns in filter(None, map(self._by_key.get, map(name_key, names))):
            if len(columns) > 1:
                raise InputError(f"{self.path}: two columns are called '{self.header[columns[0]]}'. Rename one.")
            return columns[0]
        return None

    def require(self, *names: str) -> int:
        if (column := self.find(*names)) is None:
            raise InputError(f"{self.path}: has no column '{names[0]}'.")
        return column

    def where(self, row: Row | int, column: int | None = None) -> str:
        """Names a row or a cell for a message. A row may be given by its position."""
        number = row.number if isinstance(row, Row) else self.row_numbers[row]
        return f"{self.path}, row {number}" + ("" if column is None else f", column '{self.header[column]}'")

    def number(self, row: Row, column: int) -> float:
        try:
            return self._parse(row.cells[column])
        except ValueError as error:
            raise BadCell(self.where(row, column), str(error)) from None

    def numbers(self, column: int) -> Numbers:
        if column not in self._numbers:
            self._numbers[column] = self._parse_all(self.column(column))
        return self._numbers[column]

    def _parse(self, cell: str) -> float:
        if not math.isfinite(value := parse_number(cell, self._decimal_mark)):
            raise ValueError(f"'{cell}' is not a finite number")
        return value

    def _parse_all(self, cells: list[str]) -> Numbers:
        text = _JOINT.join(cells)
        if not any(sign in text for sign in "_.," if sign != self._decimal_mark):  # Python then reads them as we do
            with suppress(ValueError):
                plain = text.replace(",", ".").split(_JOINT) if "," in text else cells
                values = np.array(["nan" if is_missing(cell) else cell for cell in plain], float)
                if not np.isinf(values).any():
                    return Numbers(values, {})
        known, reasons = {}, {}
        for cell in filterfalse(is_missing, set(cells)):
            try:
                known[cell] = self._parse(cell)
            except ValueError as error:
                reasons[cell] = str(error)
        faults = {position: reasons[cell] for position, cell in enumerate(cells) if cell in reasons}
        return Numbers(np.array([known.get(cell, math.nan) for cell in cells]), faults)

    @cached_property
    def _decimal_mark(self) -> str | None:
        if self._decimal != "auto":
            return "." if self._decimal == "point" else ","
        cells = [cell for row in islice(self, 20 + _CELLS_SHOWING_THE_MARK // len(self.header)) for cell in row.cells]
        marks = decimal_marks(cells)
        if not marks and self._page.delimiter != ";" and not any("," in cell and is_number(cell) for cell in cells):
            return "."
        return marks.pop() if len(marks) == 1 else None

    def _rows_from(self, index: int, titles: list[str], progress: Progress) -> Iterator[Row]:
        width, repeats = len(titles), []
        for number, raw in islice(enumerate(self._page.rows(), 1), index, None):
            if number % _BLOCK_ROWS == 0:
                progress.check()
                progress.report(number / self._page.length, "Reading the table")
            cells = _cleaned(raw)
            if any(cells[width:]):
                raise InputError(
                    f"{self.path}, row {number}: has more cells than the header's {width}. "
                    "A cell that holds the separator needs quotes."
                )
            cells = cells[:width] + [""] * (width - len(cells))
            if cells == titles:
                repeats.append(number)
            elif any(cells):
                yield Row(number, cells)
        self._leave_out(repeats, "the header again")

    def _store(self, rows: Iterator[Row]) -> None:
        numbers, blocks = [], []
        while block := list(islice(rows, _BLOCK_ROWS)):
            numbers += [row.number for row in block]
            blocks.append([_JOINT.join(cells) for cells in zip(*(row.cells for row in block), strict=True)])
        self.row_numbers, self._blocks, self._numbers = numbers, blocks, {}

    def _leave_out(self, numbers: Sequence[int], what: str) -> None:
        if numbers:
            self.notes.append(f"{self.path.name}: left out as {what}: {examples([f'row {n}' for n in numbers])}.")


def read_sheet(
    path: Path,
    expected: Iterable[str] = (),
    decimal: str = "auto",
    worksheet: str = "",
    progress: Progress = UNWATCHED,
) -> Sheet:
    """`expected` are column names that help to tell the header from a title, and the table from a cover sheet."""
    keys = set(map(name_key, expected))
    found = [(*best, page) for page in pages_of(path) if (best := _find_header(page.start, keys))]
    if not found:
        raise InputError(f"{path}: the table is empty.")
    names = [page.name for *_, page in found if page.name]
    if worksheet and names and not (found := [one for one in found if name_key(one[2].name) == name_key(worksheet)]):
        raise InputError(f"{path}: has no worksheet '{worksheet}'. Choose from: {', '.join(names)}.")
    score, index, page = max(found, key=lambda candidate: candidate[0])
    rivals = [other.name for its, _, other in found if other.name and its[0] == score[0] and 2 * its[1] > score[1]]
    if len(rivals) > 1:
        question = f"{path}: several worksheets hold a table: {examples(rivals, 10)}. Which is to be read?"
        raise Question(question, "Name it with --worksheet.", {name: {"worksheet": name} for name in rivals})
    titles = _cleaned(page.start[index])
    check_size(path, page.length - index - 1, len(titles))
    if any(is_number(title) and not title.isdigit() for title in titles):
        raise InputError(f"{path}, row {index + 1}: holds numbers, but the table must start with its columns' names.")
    sheet = Sheet(path, page, index, decimal, progress)
    if others := [name for name in names if name != page.name]:
        sheet.notes.append(f"{path.name}: the worksheet {page.name} is read, and not {examples(others)}.")
    return sheet


def _find_header(start: list[list[str]], keys: set[str]) -> tuple[tuple[int, ...], int] | None:
    """How well the best row serves as a header, and its index. It is a wide row above the first one with numbers."""
    if flags := _orange_flags(start[1:3]):
        return (len(flags), len(flags), 0), 0
    rows = {index: [cell for cell in _cleaned(row[: MAX_COLUMNS + 1]) if cell] for index, row in enumerate(start)}
    widths = Counter(len(cells) for cells in rows.values() if cells)
    if not widths:
        return None
    usual = max(widths, key=lambda width: width * widths[width])
    candidates: list[tuple[tuple[int, ...], int]] = []
    for index, cells in rows.items():
        known = len(keys.intersection(map(name_key, cells)))
        if 2 * len(cells) > usual or (known and 2 * len(cells) == usual):
            if candidates and any(map(is_number, cells)) and len(rows[candidates[-1][1]]) >= usual - 1:
                break
            candidates.append(((known, min(len(cells), usual), -index), index))
            if known and len(cells) >= usual:  # the rows below may hold more such words, as `left` and `malignant`
                break
    return max(candidates, key=lambda candidate: candidate[0])


def _orange_flags(rows: list[list[str]]) -> list[str]:
    """The first letter of each column's flag, if these are the row of types and the row of flags of Orange's header."""
    if len(rows) < 2 or len(types := _cleaned(rows[0])) < 2 or not _ORANGE_TYPES.intersection(types):
        return []
    flags = [cell.partition(" ")[0] for cell in _cleaned(rows[1])] + [""] * len(types)
    plain = not any(map(is_number, types)) and all(flag in _ORANGE_FLAGS or "=" in flag for flag in flags)
    return ["" if "=" in flag else flag[:1] for flag in flags[: len(types)]] if plain else []


def _cleaned(cells: list[str]) -> list[str]:
    stripped = list(map(str.strip, cells))
    if (text := "".join(stripped)).isascii() and "'" not in text and _JOINT not in text:
        return stripped
    # macOS splits accents off.
    return [unguard_text(unicodedata.normalize("NFC", cell.replace(_JOINT, ""))) for cell in stripped]
