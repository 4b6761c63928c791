"""Opens a text file or a workbook as rows of text, within the limits on size."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mammoview.core.errors import InputError
from mammoview.core.formats import check_bytes, unpacked_bytes
from mammoview.datasets.options import WORKBOOK_SUFFIXES

MAX_ROWS = 500_000
MAX_COLUMNS = 10_000
MAX_CELLS = 50_000_000
MAX_TEXT_BYTES = 2**30
MAX_WORKBOOK_BYTES = 2**28
HEADER_SEARCH_ROWS = 40
_CHUNK = 2**20
_split = partial(csv.reader, skipinitialspace=True)


class SheetPage(NamedTuple):
    """One way to read the file: a worksheet with its name, or the text split at one delimiter."""

    start: list[list[str]]
    rows: Callable[[], Iterable[list[str]]]
    length: int
    delimiter: str = ""
    name: str = ""


def pages_of(path: Path) -> Iterator[SheetPage]:
    return _workbook_pages(path) if path.suffix.lower() in WORKBOOK_SUFFIXES else _text_pages(path)


def check_size(path: Path, rows: int, columns: int) -> None:
    for count, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"{path}: has more than the limit of {limit:,} {unit}.")


def _text_pages(path: Path) -> Iterator[SheetPage]:
    check_bytes(path, path.stat().st_size, MAX_TEXT_BYTES, "text table")
    try:
        with path.open(encoding="utf-8-sig") as stream:
            start = stream.read(_CHUNK)
            length = start.count("\n")
            while length <= MAX_ROWS + HEADER_SEARCH_ROWS and (chunk := stream.read(_CHUNK)):
                length += chunk.count("\n")
    except UnicodeDecodeError:
        raise InputError(f'{path}: is not UTF-8 text. Save the table as "CSV UTF-8" or as an Excel workbook.') from None
    for delimiter in ",;\t|":
        with suppress(csv.Error):  # a wide table, split at the wrong delimiter, overruns the limit of a cell
            rows = list(islice(_split(io.StringIO(start), delimiter=delimiter), HEADER_SEARCH_ROWS))
            yield SheetPage(rows, partial(_text_rows, path, delimiter), max(length, 1), delimiter=delimiter)


def _text_rows(path: Path, delimiter: str) -> Iterator[list[str]]:
    with path.open(encoding="utf-8-sig") as stream:
        number = 0
        try:
            for number, cells in enumerate(_split(stream, delimiter=delimiter), 1):
                if any(cell.count("\n") > 1 and cell.count(delimiter) >= len(cells) for cell in cells[-1:]):
                    raise InputError(f"{path}, row {number}: a quote is never closed.")
                yield cells
        except csv.Error as error:
            raise InputError(f"{path}, row {number + 1}: cannot be read ({error}). Is a quote left open?") from None


def _workbook_pages(path: Path) -> Iterator[SheetPage]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    check_bytes(path, path.stat().st_size, MAX_WORKBOOK_BYTES, "workbook")
    try:
        if zipfile.is_zipfile(path):
            _check_archive(path)
        with CalamineWorkbook.from_path(path) as workbook:
            for about in workbook.sheets_metadata:
                if about.visible == SheetVisibleEnum.Visible:
                    worksheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                    values = worksheet.to_python(skip_empty_area=False)
                    rows = partial(_workbook_rows, values)
                    yield SheetPage(list(islice(rows(), HEADER_SEARCH_ROWS)), rows, len(values), name=about.name)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: damaged, or not a workbook ({error}).") from error


def _check_archive(path: Path) -> None:
    """A worksheet is read as a full grid, so one far cell costs as much as a full sheet."""
    with zipfile.ZipFile(path) as archive:
        check_bytes(path, unpacked_bytes(archive), MAX_WORKBOOK_BYTES, "workbook")
        for name in archive.namelist():
            with archive.open(name) as member:
                extent = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096))
            if extent:
                columns = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(extent[1])))
                check_size(path, int(extent[2]) - 1, columns)


def _workbook_rows(values: Sequence[Sequence[object]]) -> Iterator[list[str]]:
    for row in values:
        yield [str(value).removesuffix(".0") if isinstance(value, float) else str(value) for value in row]
