"""Joins a table of pathology results to the breasts and findings of a review."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PureWindowsPath

from mammoview.core.errors import InputError
from mammoview.datasets.tables.sheets import Row, Sheet, read_sheet
from mammoview.datasets.tables.vocabulary import is_missing, translate_assessments
from mammoview.datasets.wording import examples
from mammoview.reviews.document import LEFT, RIGHT, Exam, Review, worst_pathology
from mammoview.reviews.editing import label_breast, label_finding
from mammoview.reviews.wording import counted

_COLUMNS = {
    "pathology": ("pathology", "truth", "assessment", "diagnosis", "result"),
    "patient": ("patient", "patient id"),
    "image": ("image", "file", "file name"),
    "side": ("side", "laterality", "left or right breast", "breast"),
    "date": ("date", "study date", "exam date"),
    "finding": ("finding", "finding number"),
}
_SIDES = {"l": LEFT, "left": LEFT, "r": RIGHT, "right": RIGHT}
_DATE_SPELLINGS = "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"
_TIME = re.compile(r"[ T]\d+:\d\d.*")

Target = tuple[str, str, int | None]  # an exam, a side, and a finding's number or None for the whole breast


@dataclass(frozen=True)
class JoinedPathology:
    """`unmatched` holds the numbers of the rows about patients, images or findings that the review does not have."""

    pathology: dict[Target, str]
    unmatched: list[int]
    notes: list[str]

    @property
    def text(self) -> str:
        rows = examples([str(number) for number in self.unmatched])
        unmatched = [f"Nothing in this review matches row {rows}."] if rows else []
        return " ".join((f"Added {counted(len(self.pathology), 'pathology result')}.", *unmatched, *self.notes))

    def sole_findings(self, review: Review) -> dict[Target, str]:
        """The results for whole breasts, passed on to findings that stand alone there and have none."""
        passed = {}
        for (key, side, number), pathology in self.pathology.items():
            findings = review.exams[key].findings_in(side) if key in review.exams and number is None else []
            if len(findings) == 1 and not findings[0].pathology:
                passed[key, side, findings[0].number] = pathology
        return {target: pathology for target, pathology in passed.items() if target not in self.pathology}


def read_results(path: Path, review: Review) -> JoinedPathology:
    """Several rows for one breast give it the worst of their results."""
    sheet = read_sheet(path, [name for names in _COLUMNS.values() for name in names])
    matcher, column = _Matcher(sheet, review), sheet.require(*_COLUMNS["pathology"])
    words = translate_assessments((row.cells[column] for row in sheet), {})
    results: dict[Target, str] = {}
    unmatched = []
    for row in sheet:
        if (cell := row.cells[column]) not in words:
            raise InputError(f"{sheet.where(row, column)}: '{cell}' is not normal, benign or malignant.")
        if not words[cell]:
            continue
        if target := matcher.target_of(row):
            results[target] = worst_pathology((words[cell], results.get(target, "")))
        else:
            unmatched.append(row.number)
    return JoinedPathology(results, unmatched, sheet.notes)


def with_results(review: Review, results: dict[Target, str]) -> dict[str, Exam]:
    """The exams that change."""
    exams: dict[str, Exam] = {}
    for (key, side, number), pathology in results.items():
        if exam := exams.get(key) or review.exams.get(key):
            if number is None:
                exams[key] = label_breast(exam, side, pathology=pathology)
            elif finding := exam.reading.finding(number):
                exams[key] = label_finding(exam, finding, pathology=pathology)
    return exams


def _name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


class _Matcher:
    def __init__(self, sheet: Sheet, review: Review) -> None:
        self._sheet, self._review = sheet, review
        self._columns = {role: sheet.find(*names) for role, names in _COLUMNS.items()}
        if self._columns["patient"] is None and self._columns["image"] is None:
            raise InputError(f"{sheet.path}: needs a column 'patient' or 'image' to say whose each result is.")
        self._image_rows = Counter(map(self._image, sheet))
        self._breasts: dict[tuple[str, str], set[tuple[str, str]]] = defaultdict(set)
        for exam in review.exams.values():
            for image in exam.images:
                for name in ("patient", exam.patient), ("image", image.path.name), ("image", image.path.stem):
                    self._breasts[name[0], _name_key(name[1])].add((exam.key, image.side))

    def target_of(self, row: Row) -> Target | None:
        targets = list(self._candidates(row))
        if len({key for key, _, _ in targets}) > 1:
            raise InputError(f"{self._sheet.where(row)}: fits several exams. Give each row its 'patient' and 'date'.")
        if len(targets) > 1:
            raise InputError(f"{self._sheet.where(row)}: does not say which breast. Give each row its 'side', L or R.")
        return targets[0] if targets else None

    def _candidates(self, row: Row) -> Iterator[Target]:
        side, number = self._side(row), self._number(row)
        for key, its_side in self._named_breasts(row):
            exam = self._review.exams[key]
            has_finding = number is None or any(finding.number == number for finding in exam.findings_in(its_side))
            if side in ("", its_side) and has_finding and (not exam.date or self._date(row) in ("", exam.date)):
                yield key, its_side, number

    def _named_breasts(self, row: Row) -> set[tuple[str, str]]:
        """Those that fit the row's patient and image. Refuses a row whose image is of another woman or breast."""
        patient, image = _name_key(self._cell(row, "patient")), self._image(row)
        hers = self._breasts.get(("patient", patient), set()) if patient else set()
        shown = self._breasts.get(("image", image), set()) if image else set()
        if not shown:  # an image's name may have changed since the table was made
            return hers
        if patient and not hers and self._image_rows[image] > 1:  # a name such as IM0001, of a woman who is not here
            return set()
        if patient:
            shown = shown & (hers or {breast for breast in shown if not self._review.exams[breast[0]].patient})
        if not shown:
            raise self._refusal(row, "image", f"is not an image of patient '{self._cell(row, 'patient')}'")
        if self._side(row) and all(side not in ("", self._side(row)) for _, side in shown):
            raise self._refusal(row, "image", "shows the other breast")
        return shown

    def _image(self, row: Row) -> str:
        return _name_key(PureWindowsPath(self._cell(row, "image")).name)

    def _cell(self, row: Row, role: str) -> str:
        cell = row.cell(self._columns[role])
        return "" if is_missing(cell) else cell

    def _side(self, row: Row) -> str:
        if (cell := self._cell(row, "side")) and cell.casefold() not in _SIDES:
            raise self._refusal(row, "side", "is not left or right")
        return _SIDES.get(cell.casefold(), "")

    def _number(self, row: Row) -> int | None:
        column = self._columns["finding"]
        if column is None or not self._cell(row, "finding"):
            return None
        if not (number := self._sheet.number(row, column)).is_integer():
            raise self._refusal(row, "finding", "is not a finding's number")
        return int(number)

    def _date(self, row: Row) -> str:
        """As YYYY-MM-DD, from any spelling that can be read in only one way."""
        if not (cell := _TIME.sub("", self._cell(row, "date"))):
            return ""
        days = set()
        for spelling in _DATE_SPELLINGS:
            with suppress(ValueError):
                days.add(datetime.strptime(cell, spelling).date().isoformat())
        if len(days) != 1:
            raise self._refusal(row, "date", f"is {'ambiguous' if days else 'not a date'}. Write it as 2024-12-31")
        return days.pop()

    def _refusal(self, row: Row, role: str, reason: str) -> InputError:
        return InputError(f"{self._sheet.where(row, self._columns[role])}: '{self._cell(row, role)}' {reason}.")
