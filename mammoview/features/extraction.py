"""From ROIs on an image to rows of features, for tables and for predictions alike."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from mammoview.core.errors import InputError
from mammoview.features.catalog import FEATURE_SETS
from mammoview.imaging.geometry import Box
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.patches import cut_breast, cut_patch
from mammoview.imaging.recipe import Recipe

BREAST_SIZE = 256
# Every ROI on an image has the same breast, and moving an ROI should not wait for it again.
_breast_rows: WeakKeyDictionary[Mammogram, dict[str, np.ndarray]] = WeakKeyDictionary()


def feature_names(sets: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for set_name in sets for name in FEATURE_SETS[set_name].load().names)


def describe(mammogram: Mammogram, boxes: Sequence[Box | None], sets: Sequence[str], recipe: Recipe) -> np.ndarray:
    """A row for each box, with the columns of `feature_names(sets)`. A box of None takes the image as a ready patch."""
    patches = None
    columns = []
    for name in sets:
        entry = FEATURE_SETS[name]
        if entry.input == "breast":
            if None in boxes:
                raise InputError(f"{mammogram.header.path}: the set {name} needs a whole breast, not a ready patch.")
            columns.append(np.tile(describe_breast(mammogram, name), (len(boxes), 1)))
        else:
            if patches is None:
                patches = np.stack([cut_patch(mammogram, box, recipe) for box in boxes])
            columns.append(entry.load().compute(patches))
    return np.hstack(columns)


def describe_breast(mammogram: Mammogram, name: str) -> np.ndarray:
    known = _breast_rows.setdefault(mammogram, {})
    if name not in known:
        known[name] = FEATURE_SETS[name].load().compute(cut_breast(mammogram, BREAST_SIZE)[None])[0]
    return known[name]
