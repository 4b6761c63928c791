"""What a sheet's rows say about patients, labels and all else that is text."""

from collections.abc import Sequence

from mammoview.datasets.cases import Skipped
from mammoview.datasets.options import CARRIED, SHARED_ROLES, DataOptions
from mammoview.datasets.tables.column_roles import Layout
from mammoview.datasets.tables.identities import names_among, pseudonyms
from mammoview.datasets.tables.vocabulary import (
    Translation,
    is_missing,
    translate_assessments,
    translate_densities,
    translate_splits,
    unify_spellings,
)
from mammoview.datasets.wording import examples


class RowLabels:
    """The text `columns` by name, in our words, and by position the `faults` of rows that cannot be used."""

    def __init__(self, layout: Layout, options: DataOptions) -> None:
        self._layout = layout
        self.columns: dict[str, list[str]] = {}
        self.translations: dict[str, dict[str, str | None]] = {}  # None for a cell that is not understood
        self.faults: dict[int, Skipped] = {}
        self.notes = list(layout.notes)
        for column, role in enumerate(layout.roles):
            if role in (*SHARED_ROLES, CARRIED) and role != "id":
                cells = layout.sheet.column(column)
                if not all(map(is_missing, cells)):
                    self._read(column, cells, self._translate(column, cells, options))

    def _read(self, column: int, cells: Sequence[str], translation: Translation) -> None:
        sheet, name = self._layout.sheet, self._layout.name(column)
        self.columns[name] = [translation.get(cell, "") for cell in cells]
        for position, cell in enumerate(cells):
            if cell not in translation:
                self.faults.setdefault(position, Skipped(sheet.where(position, column), _fault(name, cell)))
        if name in ("density", "assessment"):
            self.translations[name] = {cell: translation.get(cell) for cell in sorted(set(cells) - {""})}
            rows = zip(sheet.row_numbers, cells, strict=True)
            if gaps := [f"row {number}" for number, cell in rows if translation.get(cell) == ""]:
                title = sheet.header[column]
                self.notes.append(f"{sheet.path.name}: column '{title}' gives no label in {examples(gaps)}.")

    def _translate(self, column: int, cells: Sequence[str], options: DataOptions) -> Translation:
        role, as_written = self._layout.roles[column], unify_spellings(cells)
        if role == "patient":
            title = self._layout.sheet.header[column]
            if numbers := pseudonyms(names_among(title, set(as_written.values()) - {""})):
                self.notes.append(f"Column '{title}' holds names, so numbers stand in for them.")
            return {cell: numbers.get(text, text) for cell, text in as_written.items() if text}
        if role == "density":
            translation = translate_densities(cells, options.densities)
        elif role == "assessment":
            translation = translate_assessments(cells, options.assessments)
        else:
            return as_written | translate_splits(cells) if role == "split" else as_written
        if any(translation.values()):
            return translation
        own = as_written | translation
        self.notes.append(f"The {role} labels are kept as written: {examples(sorted(set(own.values()) - {''}))}.")
        return own


def _fault(role: str, cell: str) -> str:
    if role == "patient":
        return "the patient is missing, so the row could land on both sides of a split"
    return f"'{cell}' is not a known {role}. Correct it, or say what it means (--{role} '{cell}=...')"
