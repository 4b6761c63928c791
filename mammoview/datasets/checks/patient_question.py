"""Asks which column is the patient, where no header says so but some column looks it."""

import shlex
from collections.abc import Sequence

import numpy as np

from mammoview.datasets.checks.repeats import Suspect, a_few_rows_each, repeating_like_ids
from mammoview.datasets.options import FEATURE, MANIFEST_ROLES, DataOptions, Question
from mammoview.datasets.tables import column_names as names
from mammoview.datasets.tables.column_kinds import all_whole, holds_numbers
from mammoview.datasets.tables.column_roles import Layout, is_our_export
from mammoview.datasets.tables.identities import MOST_CATEGORIES, is_personal
from mammoview.datasets.tables.sheets import Sheet
from mammoview.datasets.tables.vocabulary import is_missing
from mammoview.datasets.wording import id_key, name_key

_LABEL_ROLES = ("density", "assessment", "split")


def ask_for_the_patient(
    layout: Layout, options: DataOptions, rows: Sequence[int], patients: Sequence[str] = ()
) -> None:
    """Raises a Question if some column's values repeat as ids do among these rows.

    The rows name no patient, or else `patients` that never repeat, as when an export numbers each image anew.
    """
    sheet = layout.sheet
    if options.independent_rows or not (options.needs_patients or ("lesion" in layout.roles and not patients)):
        return
    if patients and ("patient" in options.columns.values() or is_our_export(sheet) or _any_repeats(patients)):
        return
    settled = {sheet.find(title) for title in (*options.columns, options.target) if title}
    suspects, measurements, labels, decimals = {}, {}, {}, []
    for column, (title, role) in enumerate(zip(sheet.header, layout.roles, strict=True)):
        if role in (*MANIFEST_ROLES, "lesion", "patient") or names.is_pyradiomics_record(title):
            continue
        if role == FEATURE:
            measurements[column] = sheet.numbers(column).values[rows]
        values = _as_ids(sheet, column)
        decimal = values.dtype.kind == "f" and not all_whole(values)
        if not decimal and len(np.unique(values)) <= (2 if role == FEATURE else MOST_CATEGORIES):
            labels[column] = values[rows]
        doubtful = decimal or bool(patients)
        is_free = column not in settled and name_key(title) not in names.KEPT_KEYS and role not in _LABEL_ROLES
        if is_free and (not doubtful or a_few_rows_each(values[rows])):
            hinted = names.names_an_id(title) or (not patients and is_personal(title, ()))
            suspects[column] = Suspect(values[rows], hinted, doubtful)
            decimals += [column] if decimal else []
    if 2 * len(decimals) > len(measurements):  # the measurements are coarse, or whole rows are copies
        suspects = {column: suspect for column, suspect in suspects.items() if column not in decimals}
    if titles := [sheet.header[column] for column in repeating_like_ids(suspects, measurements, labels)[:3]]:
        doubt = "no patient has a second row" if patients else "no column is known to be the patient"
        also = "".join(f", or '{title}'" for title in titles[1:])
        raise Question(
            f"{sheet.path}: {doubt}, but the values of '{titles[0]}' repeat as ids do. "
            f"Does that column{also and also + ','} name the patient?",
            f"If so, give --column {shlex.quote(titles[0] + '=patient')}; if no person has several rows, "
            "give --independent-rows.",
            {f"'{title}' is the patient": {"columns": {title: "patient"}} for title in titles}
            | {"The rows are independent": {"independent_rows": True}},
        )


def _as_ids(sheet: Sheet, column: int) -> np.ndarray:
    """A column's numbers, or else its text in a form that is equal for all spellings of an id."""
    values, faults = sheet.numbers(column)
    if not faults or holds_numbers(sheet, column):
        return values
    cells = sheet.column(column)
    keys = {cell: "" if is_missing(cell) else id_key(cell[:80]) for cell in set(cells)}
    return np.array([keys[cell] for cell in cells])


def _any_repeats(patients: Sequence[str]) -> bool:
    return len(set(patients)) < len(patients) or len(set(map(id_key, patients))) < len(patients)
