"""Which peaks are specks of calcium, by a small neural network that was fitted to simulated ones in real tissue."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from mammoview.core.paths import resource
from mammoview.detection.calcifications.descriptors import describe_peaks
from mammoview.detection.calcifications.peaks import Peaks, find_peaks
from mammoview.imaging.tones import Floats, Mask

_LEAST_LOGIT = -4.0
_SAME_SPECK_MM, _SAME_SPECK_PIXELS = 0.4, 2.3
_JOINED_MM = 1.5
_VALLEY = 0.35  # of the lower peak's height


class Specks(NamedTuple):
    """Possible specks, the likeliest first."""

    places: NDArray[np.float64]  # x and y, in pixels
    logits: Floats


def find_specks(picture: Floats, spacing_mm: float, inside: Mask | None = None) -> Specks:
    """Takes the arguments of `find_peaks`. A mirrored picture gives exactly the mirrored specks."""
    # The working grid has a phase, so the picture is first turned the one way round that its content decides.
    flipped = tuple(axis for axis in (0, 1) if _is_brighter_at_end(picture.sum(axis=1 - axis, dtype=np.float64)))
    upright = np.ascontiguousarray(np.flip(picture, flipped))
    peaks = find_peaks(upright, spacing_mm, None if inside is None else np.flip(inside, flipped))
    logits = _logits(describe_peaks(peaks, spacing_mm))
    order = np.argsort(-logits, kind="stable")[: np.count_nonzero(logits > _LEAST_LOGIT)]
    order = np.delete(order, _repeats(peaks, order, spacing_mm))
    places = peaks.places[order]
    for axis in flipped:
        places[:, 1 - axis] = picture.shape[axis] - places[:, 1 - axis]
    return Specks(places, logits[order])


def fitted_films_path() -> Path:
    return resource("calcifications", "films.txt")


def was_fitted_on(content_hash: str) -> bool:
    """Whether specks were planted in this image to fit the network. A score on it would flatter the search."""
    return content_hash in fitted_films_path().read_text().split()


def _logits(descriptors: Floats) -> Floats:
    values, weights = descriptors, _weights()
    for layer in range(len(weights) // 2):
        values = (np.maximum(values, 0) if layer else values) @ weights[f"weights{layer}"] + weights[f"biases{layer}"]
    return values[:, 0]


def weights_path() -> Path:
    return resource("calcifications", "specks.npz")


@cache
def _weights() -> dict[str, Floats]:
    with np.load(weights_path()) as arrays:
        return dict(arrays)


def _repeats(peaks: Peaks, order: NDArray[np.intp], spacing_mm: float) -> NDArray[np.intp]:
    """Where `order` has a peak on the same grain as an earlier one: very near it, or with no valley between them.

    A speck peaks in several bands, and a rod, a rim or a coarse calcification in many places. None is a cluster.
    """
    cells, cell_mm = np.column_stack([peaks.rows, peaks.columns])[order], spacing_mm * peaks.step
    pairs = KDTree(cells).query_pairs(_JOINED_MM / cell_mm, output_type="ndarray")
    first, second = cells[pairs[:, 0]], cells[pairs[:, 1]]
    rows, columns = np.rint(np.linspace(first, second, 9)).astype(int).T
    heights = peaks.levels[0][rows, columns] - peaks.levels[-1][rows, columns].min(axis=1, keepdims=True)
    joined = heights.min(axis=1) > (1 - _VALLEY) * np.minimum(heights[:, 0], heights[:, -1])
    near = np.hypot(*(first - second).T) <= max(_SAME_SPECK_MM / cell_mm, _SAME_SPECK_PIXELS / peaks.step)
    return np.asarray(pairs[joined | near, 1])


def _is_brighter_at_end(profile: NDArray[np.float64]) -> bool:
    return bool((profile - profile[::-1]) @ np.arange(len(profile)) > 0)
