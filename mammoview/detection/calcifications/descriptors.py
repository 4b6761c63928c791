"""Numbers that tell a speck from noise, dust, a fibre or an edge, whichever way round it lies and at any gain."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from mammoview.core.kernels import kernel
from mammoview.detection.calcifications.peaks import CELL, Peaks
from mammoview.imaging.tones import Floats

_RINGS = ((0, 1), (0, 2), (1, 2), (1, 3), (1, 4.5), (1, 6.5), (2, 9), (2, 13))  # a level, and a radius in its pixels
_RAYS = (slice(2, 5), slice(4, 8))  # rings that are added up along each direction: a fibre runs through them all
_FINE_RADII, _GRAIN_RADIUS = (1.0, 2.0, 3.0), 8.0
_ANGLES = np.arange(16) * np.pi / 8
_RANKS = [0, 3, 8, 12, 15]


def describe_peaks(peaks: Peaks, spacing_mm: float) -> Floats:
    """A row for each peak. Heights are in units of the local noise."""
    cells = (slice(None), peaks.rows // CELL, peaks.columns // CELL)
    near, wide = peaks.near_noise[cells], peaks.wide_noise[cells]
    unit = np.hypot(wide[0], wide[1])
    heights = np.vstack([*_on_working_grid(peaks), *_on_fine_grid(peaks)]) / unit
    context = np.log(np.vstack([near / wide, wide / unit, np.full_like(unit, spacing_mm / 0.1)]))
    kinds = [peaks.bands == 0, peaks.bands == 2, np.full(len(unit), peaks.step > 1)]
    return np.vstack([np.arcsinh(heights), context, kinds], dtype=np.float32).T


def _on_working_grid(peaks: Peaks) -> Iterator[Floats]:
    centres = np.stack([level[peaks.rows, peaks.columns] for level in peaks.levels])
    yield centres[:-1] - centres[1:]
    drops = [
        centres[min(level, 1)] - _ring(peaks.levels[level], peaks.rows, peaks.columns, float(radius))
        for level, radius in _RINGS
    ]
    yield from map(_summaries, (*drops, *(np.mean(drops[rings], axis=0) for rings in _RAYS)))


def _on_fine_grid(peaks: Peaks) -> Iterator[Floats]:
    """Dust lies on the film, not in the breast, so it is sharper than any speck."""
    down, across = np.divmod(np.arange(peaks.step**2), peaks.step)
    rows, columns = peaks.rows * peaks.step, peaks.columns * peaks.step
    brightest = peaks.fine[rows[:, None] + down, columns[:, None] + across].argmax(axis=1)
    rows, columns = rows + down[brightest], columns + across[brightest]
    centres = peaks.fine[rows, columns]
    for radius in _FINE_RADII:
        yield _summaries(centres - _ring(peaks.fine, rows, columns, radius))
    grain = [_ring(peaks.fine, rows + shift, columns + shift, _GRAIN_RADIUS) for shift in (-1, 0, 1)]
    yield np.abs(grain[0] + grain[2] - 2 * grain[1]).mean(axis=0)


@kernel
def _ring(image: Floats, rows: NDArray[np.intp], columns: NDArray[np.intp], radius: float) -> Floats:
    """The image at a distance from each peak, with a row for each direction."""
    down, across = np.rint(radius * np.sin(_ANGLES)).astype(np.intp), np.rint(radius * np.cos(_ANGLES)).astype(np.intp)
    ring = np.empty((len(_ANGLES), len(rows)), np.float32)
    for peak in range(len(rows)):
        for direction in range(len(_ANGLES)):
            row = min(max(rows[peak] + down[direction], 0), image.shape[0] - 1)
            ring[direction, peak] = image[row, min(max(columns[peak] + across[direction], 0), image.shape[1] - 1)]
    return ring


def _summaries(drops: Floats) -> Floats:
    """Of the drops from a peak in sixteen directions: some by rank, then the least and most along a line through it."""
    lines = (drops[:8] + drops[8:]) * np.float32(0.5)
    return np.vstack([_sorted_columns(drops)[_RANKS], lines.min(axis=0), lines.max(axis=0)])


@kernel(fastmath=True)
def _sorted_columns(values: Floats) -> Floats:
    """Sorts all columns at once, without branches. For sixteen rows it is four times as fast as `np.sort`."""
    values = values.copy()
    for last in range(len(values) - 1, 0, -1):
        for row in range(last):
            upper, lower = values[row], values[row + 1]
            for x in range(len(upper)):
                upper[x], lower[x] = min(upper[x], lower[x]), max(upper[x], lower[x])
    return values
