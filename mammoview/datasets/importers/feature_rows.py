"""A feature table as users have it: a row of numbers for each case."""

import re
import shlex
import zlib

import numpy as np

from mammoview.core.errors import InputError
from mammoview.datasets.cases import NO_PATIENT, OWN_PATIENTS, Skipped
from mammoview.datasets.checks.patient_question import ask_for_the_patient
from mammoview.datasets.feature_table import FeatureTable
from mammoview.datasets.importers.lesions import distinct_lesions, side_of
from mammoview.datasets.options import FEATURE, IGNORED, DataOptions, Question
from mammoview.datasets.tables.column_names import SIDE_NAMES
from mammoview.datasets.tables.column_roles import Layout, is_our_export
from mammoview.datasets.tables.numerals import without_point
from mammoview.datasets.tables.row_labels import RowLabels
from mammoview.datasets.tables.table_file import with_recipe_file
from mammoview.datasets.wording import examples, name_key, without_side_and_view


def read_feature_rows(layout: Layout, options: DataOptions) -> FeatureTable:
    sheet, features = layout.sheet, layout.columns(FEATURE)
    if not features:
        wanted = f" that fits {' '.join(options.features)}" if options.features else ""
        raise InputError(f"{sheet.path}: has no column 'image', as a manifest does, and no column of features{wanted}.")
    labels = RowLabels(layout, options)
    ask_for_the_patient(layout, options, range(len(sheet)), [*filter(None, labels.columns.get("patient", ()))])
    values = np.column_stack([sheet.numbers(column).values for column in features])
    skipped = _bad_rows(layout, labels, values, options)
    names = tuple(map(layout.name, features))
    ids = [str(position + 1) for position in range(len(sheet))]
    if (id_column := layout.column("id")) is not None:
        cells = sheet.column(id_column)
        written = cells if is_our_export(sheet) else map(without_point, cells)
        ids = [cell or number for cell, number in zip(written, ids, strict=True)]
    columns, notes = labels.columns, labels.notes
    patients = columns.pop("patient", [""] * len(sheet))
    if "lesion" in columns:
        sides = map(side_of, next((columns[name] for name in SIDE_NAMES if name in columns), [""] * len(sheet)))
        columns["lesion"] = distinct_lesions(patients, columns["lesion"], [(side,) for side in sides], notes)
    if not any(patients):
        mark = f"{zlib.crc32(values.data):08x}"  # row 1 of another table is another person
        rows = [f"row {row}" for row in range(1, len(ids) + 1)]
        views = rows if options.independent_rows else map(without_side_and_view, ids)
        owners = zip(columns.get("lesion", patients), views, rows, strict=True)
        patients = [f"{NO_PATIENT}{mark}/{lesion or view or row}" for lesion, view, row in owners]
        notes.append(OWN_PATIENTS.format(len(sheet) - len(skipped)))
    vouched_for = {name_key(title) for title, role in options.columns.items() if role == FEATURE}
    table = FeatureTable(
        name=sheet.path.name,
        ids=tuple(ids),
        patients=tuple(patients),
        values=values,
        feature_names=names,
        columns={name: tuple(column) for name, column in columns.items()},
        notes=tuple(notes),
        skipped=tuple(skipped.values()),
        unchecked=tuple(name for name in names if name_key(name) not in vouched_for),
    )
    table = table.take([row for row in range(len(table)) if row not in skipped]) if skipped else table
    return with_recipe_file(table.noting(*_count_gaps(table)), sheet.path)


def _bad_rows(layout: Layout, labels: RowLabels, values: np.ndarray, options: DataOptions) -> dict[int, Skipped]:
    """The rows to leave out, by position. A faulty cell stops the reading, unless the user has chosen to skip."""
    sheet, faults = layout.sheet, dict(labels.faults)
    culprits = {}
    for column in layout.columns(FEATURE):
        for row, reason in sheet.numbers(column).faults.items():
            if row not in faults:
                faults[row], culprits[row] = Skipped(sheet.where(row, column), reason), sheet.header[column]
    for row in np.flatnonzero(np.isnan(values).all(axis=1)).tolist():
        if row not in culprits or (values.shape[1] > 1 and not re.search(r"\d", faults[row].reason)):  # a remark
            culprits.pop(row, None)
            faults[row] = Skipped(sheet.where(row), "it gives no feature")
    first = min((row for row in faults if row in culprits or np.isfinite(values[row]).any()), default=None)
    if first is not None and not options.skip_bad_rows:
        flags = "Mend it, or choose to skip bad rows (--skip-bad-rows)"
        answers: dict[str, dict[str, object]] = {"Skip such rows": {"skip_bad_rows": True}}
        if title := culprits.get(first):
            flags += f" or to leave the column out (--column {shlex.quote(f'{title}={IGNORED}')})"
            answers[f"Leave '{title}' out"] = {"columns": {title: IGNORED}}
        raise Question(f"{faults[first].where}: {faults[first].reason}.", f"{flags}.", answers)
    return dict(sorted(faults.items()))


def _count_gaps(table: FeatureTable) -> list[str]:
    gaps = np.isnan(table.values).sum(axis=0)
    worst = [f"{table.feature_names[column]} ({gaps[column]:,})" for column in np.argsort(-gaps) if gaps[column]]
    return [f"Gaps ({gaps.sum():,}) are filled in from each fit's training rows: {examples(worst)}."] if worst else []
