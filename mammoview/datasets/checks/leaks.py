"""Finds what would fake a result: ids and labels among the features, and classes that their source gives away."""

from collections.abc import Mapping, Sequence

import numpy as np

from mammoview.core.labels import ABNORMAL, NORMAL, TARGETS, in_reading_order
from mammoview.datasets.tables.vocabulary import translate_assessments

COPY_OF_LABEL = "it is almost a copy of the label"
ORIGINS = ("source", "site")
_MIN_ROWS = 12  # with fewer, honest features look like these by chance
_MAX_CODES = 30
_UNEXPLAINED_VARIANCE = 1e-3
_ERRORS_LEFT = 0.1  # as a share of the errors made by always guessing the commonest class
_ERRORS_LEFT_BY_CONFOUNDER = 0.25
_MIN_PATIENTS = 4  # on each side of a confounded class
_DIAGNOSES = ("class", "assessment", ABNORMAL)
_SAME_LABEL = {**dict.fromkeys(_DIAGNOSES, _DIAGNOSES), "class": TARGETS, "density": ("class",)}
# These describe the lesion, or are chosen by its label, so they go with the label by right.
_DESCRIPTIONS = ("lesion", "placement", "bi-rads", "category", "margin", "shape")


def gives_away(column: np.ndarray, labelings: Sequence[np.ndarray], patients: np.ndarray) -> str:
    """Why a column must not be a feature, or empty text. Labels and patients are numbered from 0."""
    given = np.isfinite(column)
    if any(_copies_label(column[given], np.unique(labels[given], return_inverse=True)[1]) for labels in labelings):
        return COPY_OF_LABEL
    return "the values look like ids" if looks_like_id(column, patients) else ""


def looks_like_id(column: np.ndarray, patients: np.ndarray) -> bool:
    """Whether whole numbers count up or down, name the patient, or never repeat and fill a range or share a form."""
    given = np.isfinite(column)
    column, patients = column[given], patients[given]
    if (column != column.round()).any() or len(distinct := np.unique(column)) < _MIN_ROWS:
        return False
    steps = np.diff(column)
    if min((steps > 0).sum(), (steps < 0).sum()) <= 0.05 * len(distinct):
        return True
    if len(distinct) < len(column):
        pairs = set(zip(column.tolist(), patients.tolist(), strict=True))
        return bool(len(distinct) == len(pairs) == len(np.unique(patients)))
    long_form = distinct[0] >= 1e5 and len(f"{distinct[0]:.0f}") == len(f"{distinct[-1]:.0f}")
    return bool(long_form or np.median(np.diff(distinct)) == 1)


def _copies_label(column: np.ndarray, labels: np.ndarray) -> bool:
    """Whether the label fixes the value but for a trace of noise, or the value is a code that all but fixes it."""
    sizes = np.bincount(labels)
    distinct, codes = np.unique(column, return_inverse=True)
    if len(distinct) < 2 or len(sizes) < 2 or len(column) < max(_MIN_ROWS, 2 * len(sizes)):
        return False
    scaled = column / np.abs(column).max()
    residuals = scaled - (np.bincount(labels, scaled) / sizes)[labels]
    if residuals.var() < _UNEXPLAINED_VARIANCE * scaled.var():
        return True
    if len(distinct) > min(_MAX_CODES, len(column) // 4):
        return False
    together = np.zeros((len(distinct), len(sizes)))
    np.add.at(together, (codes, labels), 1)
    return bool(len(column) - together.max(axis=1).sum() <= _ERRORS_LEFT * (len(column) - sizes.max()))


def confounders(
    target: str, labels: np.ndarray, columns: Mapping[str, Sequence[str]], patients: np.ndarray
) -> tuple[str, ...]:
    """The columns from which the label, or any one class, can all but be read. Each patient counts once."""
    parts = _SAME_LABEL.get(target, ())
    classes = np.unique(labels, return_inverse=True)[1]
    lesions = np.array([NORMAL not in label.split() for label in labels])  # normals have no lesion to describe
    found = []
    for name, cells in columns.items():
        if name in (target, *parts, *_DESCRIPTIONS) or "label" in name:
            continue
        # A cell such as NORM is the label in other words. Single letters may as well be hospitals.
        said = translate_assessments({cell for cell in cells if len(cell) > 1}, {}) if target in TARGETS else {}
        rows = np.flatnonzero([not said.get(cell) for cell in cells] & (lesions | (np.array(cells) != "")))
        codes = np.unique(np.array(cells)[rows], return_inverse=True)[1]
        once_a_patient = set(zip(codes.tolist(), classes[rows].tolist(), patients[rows].tolist(), strict=True))
        if once_a_patient and _fixes_a_class(*np.array(list(once_a_patient)).T[:2]):
            found.append(name)
    return tuple(found)


def _fixes_a_class(codes: np.ndarray, classes: np.ndarray) -> bool:
    together = np.zeros((codes.max() + 1, classes.max() + 1))
    np.add.at(together, (codes, classes), 1)
    sizes = together.sum(axis=1, keepdims=True)
    if len(codes) < 3 * len(together):  # so many values fit any labels
        return False
    errors = np.minimum(together, sizes - together).sum(axis=0) + together[sizes[:, 0] == 1].sum(axis=0)
    guessing = np.minimum(together.sum(axis=0), len(codes) - together.sum(axis=0))
    return bool(
        ((guessing >= max(_MIN_PATIENTS, len(together))) & (errors <= _ERRORS_LEFT_BY_CONFOUNDER * guessing)).any()
    )


def one_source_notes(labels: np.ndarray, columns: Mapping[str, Sequence[str]]) -> list[str]:
    notes = []
    for kind in ORIGINS:
        origins = np.array(columns.get(kind, ()), dtype=str)
        if len(set(origins)) < 2 or np.array_equal(origins, labels):
            continue
        alone: dict[str, list[str]] = {}
        for label in in_reading_order(labels.tolist()):
            if len(found := np.unique(origins[labels == label])) == 1:
                alone.setdefault(str(found[0]) or "unnamed", []).append(label)
        notes += [
            f"From one {kind} only ({origin}): {', '.join(classes)}. "
            f"A method can score on these by recognising the {kind}, not the tissue."
            for origin, classes in alone.items()
        ]
    return notes
