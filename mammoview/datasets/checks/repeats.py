"""Finds columns whose values repeat as patients' ids do, whatever they are called."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mammoview.datasets.tables.identities import MOST_CATEGORIES

_MIN_VALUES = 6  # fewer are a category; if they fix the label, it is reported as confounded
_SMALL_GROUP = 4  # rows
_MEASUREMENTS_COMPARED = 40
_SURE, _LIKELY = 4.0, 2.0  # standard errors


class Suspect(NamedTuple):
    """A column of text or numbers. A `hinted` one is headed as ids are; a `doubtful` one needs rows that are alike."""

    values: np.ndarray
    hinted: bool
    doubtful: bool


def repeating_like_ids(
    suspects: Mapping[int, Suspect], measurements: Mapping[int, np.ndarray], labels: Mapping[int, np.ndarray]
) -> list[int]:
    """Those of `suspects` that may name the patient, the likeliest first. All columns are given by their numbers.

    Ages and counts repeat too, but by chance: their rows do not stand together, and are no more alike than rows of the
    next value.
    """
    spread = list(measurements)[:: len(measurements) // _MEASUREMENTS_COMPARED + 1]
    ranks = {column: _ranks(measurements[column]) for column in spread}
    found = {}
    for column, (values, hinted, doubtful) in suspects.items():
        is_text, rows = values.dtype.kind == "U", _given(values)
        distinct, codes, sizes = np.unique(values[rows], return_inverse=True, return_counts=True)
        if len(distinct) == len(rows) or len(distinct) < 3:
            continue
        if hinted and (_small_groups(sizes) or len(distinct) >= _MIN_VALUES):
            found[column] = (2, len(distinct))
        elif len(distinct) >= _MIN_VALUES and (is_text or sizes.max() <= len(rows) / 3):
            others = [rank[rows] for other, rank in ranks.items() if other != column]
            groups = [label[rows] for other, label in labels.items() if other != column]
            # A table may be sorted by age, or balanced by ward, so such a layout only makes less likeness enough.
            laid_out = sizes.min() == sizes.max() or _stand_together(codes) or (is_text and _small_groups(sizes))
            alike = _likeness(codes, others, groups) > (_LIKELY if laid_out else _SURE)
            if alike or (not doubtful and ((laid_out and not others) or _have_form_of_ids(distinct, sizes))):
                found[column] = (is_text, len(distinct))
    return sorted(found, key=found.__getitem__, reverse=True)


def a_few_rows_each(values: np.ndarray) -> bool:
    """Whether a value has about as many rows as a woman has images, on average."""
    given = values[_given(values)]
    return 0 < 1.25 * (distinct := len(np.unique(given))) <= len(given) <= 8 * distinct


def _given(values: np.ndarray) -> np.ndarray:
    return np.flatnonzero(values != "" if values.dtype.kind == "U" else np.isfinite(values))


def _ranks(values: np.ndarray) -> np.ndarray:
    return np.asarray(np.searchsorted(np.sort(values), values) / len(values))


def _small_groups(sizes: np.ndarray) -> bool:
    return bool(sizes.mean() <= _SMALL_GROUP)


def _have_form_of_ids(distinct: np.ndarray, sizes: np.ndarray) -> bool:
    """Whether values are too many for a category, or have a few rows each and are no plain words or chance repeats."""
    if _small_groups(sizes) and sizes.min() == sizes.max():
        return True
    if distinct.dtype.kind != "U":
        return _long_numbers(distinct, sizes.sum())
    return len(distinct) > MOST_CATEGORIES or (_small_groups(sizes) and not np.char.isalpha(distinct).all())


def _long_numbers(distinct: np.ndarray, rows: int) -> bool:
    """Numbers of one length that are too far apart to repeat by chance."""
    one_length = distinct[0] >= 1e4 and len(f"{distinct[0]:.0f}") == len(f"{distinct[-1]:.0f}")
    return bool(one_length and rows**2 / (distinct[-1] - distinct[0]) < 0.1 * (rows - len(distinct)))


def _stand_together(codes: np.ndarray) -> bool:
    repeats = len(codes) - codes.max() - 1
    return bool(repeats >= 3 and np.count_nonzero(np.diff(codes) == 0) >= 0.8 * repeats)


def _likeness(codes: np.ndarray, ranks: Sequence[np.ndarray], labels: Sequence[np.ndarray]) -> float:
    """By how many standard errors rows of one value are more alike than rows of adjacent values.

    It is the largest of the measurements' and each label's, and zero unless such rows differ far less.
    """
    order = np.lexsort((np.random.default_rng(0).random(len(codes)), codes))
    same = np.diff(codes[order]) == 0

    def gain(difference: np.ndarray) -> float:
        within, across = difference[same], difference[~same]
        error = difference.std() * np.sqrt(1 / len(within) + 1 / len(across))
        return float((across.mean() - within.mean()) / error) if within.mean() < 0.7 * across.mean() else 0.0

    measured = gain(np.abs(np.diff(np.array(ranks)[:, order])).mean(axis=0)) if ranks else 0.0
    return max([measured, *(gain(label[order][1:] != label[order][:-1]) for label in labels)])
