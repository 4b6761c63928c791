"""A table of results, and the files that it can become: CSV, LaTeX, and RTF for Word."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from math import isnan
from pathlib import Path
from typing import Any

from mammoview.core.errors import InputError
from mammoview.core.files import write_text
from mammoview.core.outputs import OutputKind, opening_of, opening_with
from mammoview.core.spreadsheets import write_csv
from mammoview.validation.intervals import Estimate

Cell = str | int | float | Estimate | None

_LATEX_OPENING = "% A table by MammoView. It needs \\usepackage{booktabs} and \\usepackage{graphicx}.\n"
_RTF_OPENING = r"{\rtf1\ansi{\info{\author MammoView}}"
_LATEX_SIGNS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "–": "--",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}
_LATEX_UPRIGHT_LETTERS, _LATEX_UPRIGHT_ROWS, _LATEX_TURNED_ROWS = 110, 38, 24  # what a page of `article` holds
_RTF_PAGE_TWIPS = 14_500  # A4 across, less the margins
# How the header of each of our tables of results starts.
_CSV_OPENING = re.compile(
    rb"(Method,(Best d|Against|Honest|d|Sensitivity)|Axis,(Share|Value)|Classifier,Method,AUROC|(Feature|Family),Fall"
    rb"|Case,(Patient,)?Truth,Predicted|[^\n]*,Rows,(Patients,)?Accuracy,Accuracy low"
    rb"|reducer,classifier,dim,[^\n]*repeat,fold)"
)
RESULTS_CSV = OutputKind("a table of results", lambda path: bool(_CSV_OPENING.match(opening_of(path))))
TABLE_KINDS = {
    ".csv": RESULTS_CSV,
    ".tex": opening_with("a LaTeX table", _LATEX_OPENING.encode()),
    ".rtf": opening_with("a table for Word", _RTF_OPENING.encode()),
}


@dataclass(frozen=True)
class Table:
    """Rows of results under a header. `keys` is empty, or says what each row is about."""

    title: str
    caption: str
    header: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    keys: tuple[Any, ...] = ()

    def records(self) -> list[dict[str, object]]:
        """A dictionary for each row, at full precision. An interval's ends get keys of their own."""
        header, rows = self._flat()
        return [dict(zip(header, row, strict=True)) for row in rows]

    def save(self, path: Path) -> None:
        """Writes the table in the format that the name ends in."""
        kind = table_kind(path)
        if kind is RESULTS_CSV:
            write_csv(path, *self._flat())
        else:
            write_text(path, self.as_latex() if kind is TABLE_KINDS[".tex"] else self.as_rtf())

    def as_text(self) -> str:
        """The table with tabs between the cells, for the clipboard."""
        return "\n".join("\t".join(row) for row in self._texts())

    def as_html(self) -> str:
        header, *rows = self._texts()
        lines = ["".join(f"<th>{escape(name)}</th>" for name in header)]
        lines += ["".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows]
        return "<table>" + "\n".join(f"<tr>{line}</tr>" for line in lines) + "</table>"

    def as_latex(self) -> str:
        """The table in LaTeX. A long one becomes several floats under one number; a wide one is turned sideways."""
        texts = self._texts()
        header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in texts)
        turned = sum(max(map(len, column)) for column in zip(*texts, strict=True)) > _LATEX_UPRIGHT_LETTERS
        length, floats = _LATEX_TURNED_ROWS if turned else _LATEX_UPRIGHT_ROWS, []
        for start in range(0, len(rows) or 1, length):
            caption = f"{self.title}, continued." if start else f"{self.title}. {self.caption}"
            lines = [
                rf"\caption{{{_latex(caption)}}}",
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                rf"\begin{{tabular}}{{{'l' * len(self.header)}}}",
                *(r"\toprule", header, r"\midrule", *rows[start : start + length], r"\bottomrule"),
                r"\end{tabular}}",
            ]
            if turned:
                lines = [r"\rotatebox{90}{\begin{minipage}{0.98\textheight}\centering", *lines, r"\end{minipage}}"]
            floats.append("\n".join([r"\begin{table}\centering", *lines, r"\end{table}"]) + "\n")
        return _LATEX_OPENING + "\\clearpage\\addtocounter{table}{-1}\n".join(floats)

    def as_rtf(self) -> str:
        texts = self._texts()
        widths = [
            max(*(len(cell) for cell in cells), *map(len, name.split())) + 3
            for name, *cells in zip(*texts, strict=True)
        ]
        scale = min(100, _RTF_PAGE_TWIPS / sum(widths))
        edges = [round(scale * sum(widths[: column + 1])) for column in range(len(widths))]

        def line(number: int, row: Sequence[str]) -> str:
            rules = r"\clbrdrt\brdrs" * (number == 0) + r"\clbrdrb\brdrs" * (number in (0, len(texts) - 1))
            bold = r"\b" * (number == 0)
            cells = "".join(rf"\pard\intbl{{\fs17{bold} {_rtf(cell)}}}\cell" for cell in row)
            return r"\trowd\trgaph60" + "".join(rf"{rules}\cellx{edge}" for edge in edges) + cells + r"\row"

        page = r"{\fonttbl{\f0 Arial;}}\paperw16838\paperh11906\margl1134\margr1134\landscape\f0\fs20"
        caption = rf"{{\b {_rtf(self.title)}.}} {_rtf(self.caption)}\par"
        return "\n".join([_RTF_OPENING + page, caption, *map(line, range(len(texts)), texts), r"\pard\par}"])

    def _texts(self) -> list[Sequence[str]]:
        return [self.header, *([cell_text(cell) for cell in row] for row in self.rows)]

    def _flat(self) -> tuple[list[str], list[list[object]]]:
        wide = [any(isinstance(row[column], Estimate) for row in self.rows) for column in range(len(self.header))]
        suffixes = [("", " low", " high") if is_wide else ("",) for is_wide in wide]

        def spread(row: Sequence[Cell]) -> Iterable[object]:
            for cell, own in zip(row, suffixes, strict=True):
                parts = (cell.value, cell.low, cell.high) if isinstance(cell, Estimate) else (cell, None, None)
                yield from (None if _is_missing(part) else part for part in parts[: len(own)])

        header = [name + suffix for name, own in zip(self.header, suffixes, strict=True) for suffix in own]
        return header, [list(spread(row)) for row in self.rows]


def table_kind(path: Path) -> OutputKind:
    if path.suffix.lower() not in TABLE_KINDS:
        raise InputError(f"{path}: a table's name must end in {', '.join(TABLE_KINDS)}.")
    return TABLE_KINDS[path.suffix.lower()]


def cell_text(cell: Cell) -> str:
    if _is_missing(cell):
        return "–"
    if isinstance(cell, Estimate):
        return f"{cell.value:.3f}" + ("" if isnan(cell.low) else f" [{cell.low:.3f}, {cell.high:.3f}]")
    if isinstance(cell, float):
        return f"{cell:.3f}" if cell == 0 or 0.001 <= abs(cell) < 1e5 else f"{cell:.1e}"
    return str(cell)


def _is_missing(cell: Cell) -> bool:
    value = cell.value if isinstance(cell, Estimate) else cell
    return value is None or (isinstance(value, float) and isnan(value))


def _latex(text: str) -> str:
    return "".join(_LATEX_SIGNS.get(sign, sign) for sign in " ".join(text.split()))


def _rtf(text: str) -> str:
    """Escapes text for RTF, which spells anything but plain ASCII as signed UTF-16 units."""
    units = memoryview(text.encode("utf-16", "replace")).cast("h")[1:]
    return "".join(chr(unit) if 32 <= unit < 127 and chr(unit) not in "\\{}" else rf"\u{unit}?" for unit in units)
