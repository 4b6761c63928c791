"""The six texture features of Tamura et al. (1978), of square images in 0..1 with an even side.

Coarseness is the mean, over the pixels, of the side (2, 4, 8 or 16) at which two adjoining windows differ most.
Contrast is the standard deviation over the fourth root of the kurtosis. Directionality is 1 less the squared spread
of edge angles round the commonest, relative to that of evenly spread angles; Tamura allows several peaks, but then a
histogram of pure noise scores as directional. Line-likeness is the mean cosine of twice the angle between an edge
and the edge 4 pixels further along it. Regularity is 1 less the summed deviations of those four over the quadrants,
with coarseness divided by 16. Roughness is coarseness plus contrast.
"""

import numpy as np
from numpy.typing import NDArray

from mammoview.core.kernels import kernel
from mammoview.features.wavelet.operators import Stack
from mammoview.features.wavelet.statistics import moments

TAMURA_NAMES = ("coarseness", "contrast", "directionality", "line_likeness", "regularity", "roughness")
LARGEST_WINDOW = 16
ANGLES = 16
EDGE_STRENGTH = 12 / 255
PAIR_DISTANCE = 4

_CENTRES = np.arange(ANGLES) * np.pi / ANGLES  # of the edge's direction: 0 runs along a row
_BORDER_COSINES, _BORDER_SINES = (
    function(_CENTRES + np.pi / ANGLES / 2).astype(np.float32) for function in (np.cos, np.sin)
)
_STEPS = np.rint(PAIR_DISTANCE * np.stack([np.sin(_CENTRES), np.cos(_CENTRES)], axis=1)).astype(np.intp)
_APART = np.abs(np.arange(ANGLES) - np.arange(ANGLES)[:, None])
_ALIKE = np.cos(2 * np.pi * _APART / ANGLES)
_SPREAD = np.minimum(_APART, ANGLES - _APART) ** 2.0
_SPREAD /= _SPREAD.mean()

Values = NDArray[np.float64]


def tamura_features(images: Stack) -> Values:
    """Each feature is found for the four quadrants, whose differences give the regularity, and for the whole."""
    count, size, _ = images.shape
    windows = np.empty(images.shape, np.float32)
    _best_windows(images, LARGEST_WINDOW, windows)
    angles = np.full(images.shape, ANGLES, np.uint8)
    _edge_angles(images, _BORDER_COSINES, _BORDER_SINES, np.float32(EDGE_STRENGTH), angles)
    pairs = np.zeros((count, 4, ANGLES + 1, ANGLES + 1), np.int32)
    _count_pairs(angles, _STEPS, pairs)

    def quadrants(values: Stack) -> NDArray[np.float32]:
        return values.reshape(count, 2, size // 2, 2, size // 2).swapaxes(2, 3).reshape(count, 4, -1)

    coarseness = quadrants(windows).mean(axis=2, dtype=np.float64)
    first_four = _first_four(
        np.column_stack([coarseness, coarseness.mean(axis=1)]),
        np.hstack([moments(quadrants(images)), moments(images.reshape(count, 1, -1))]),
        np.hstack([pairs, pairs.sum(axis=1, keepdims=True)]),
    )
    parts, whole = first_four[:, :4], first_four[:, 4]
    regularity = 1 - (parts.std(axis=1) / (LARGEST_WINDOW, 1, 1, 1)).sum(axis=1)
    return np.column_stack([whole, regularity, whole[:, 0] + whole[:, 1]])


def _first_four(coarseness: Values, statistics: Values, pairs: NDArray[np.integer]) -> Values:
    deviation, kurtosis = statistics[..., 1], statistics[..., 3]
    contrast = deviation / np.maximum(kurtosis, 1) ** 0.25
    histogram, of_edges = pairs[..., :ANGLES, :].sum(axis=-1), pairs[..., :ANGLES, :ANGLES]
    edges = histogram.sum(axis=-1)
    spread = (histogram * _SPREAD[histogram.argmax(axis=-1)]).sum(axis=-1)
    directionality = (edges - spread) / np.maximum(edges, 1)
    line_likeness = np.einsum("...ij,ij", of_edges, _ALIKE) / np.maximum(of_edges.sum(axis=(-2, -1)), 1)
    return np.stack([coarseness, contrast, directionality, line_likeness], axis=-1)


@kernel(fastmath=True)
def _best_windows(images: Stack, margin: int, windows: Stack) -> None:
    """For each pixel, the side of the two adjoining windows whose means differ most, up to `margin`."""
    size = windows.shape[1]
    best, line = np.empty((size, size), np.float32), np.empty(size + 2 * margin, np.float32)
    means = np.empty((len(line), len(line)), np.float32)  # of the window whose top left is here
    for image in range(len(images)):
        for row in range(len(means)):
            source, inner = images[image, min(max(row - margin, 0), size - 1)], means[row, margin:]
            for column in range(margin):
                means[row, column], inner[size + column] = source[0], source[size - 1]
            for column in range(size):
                inner[column] = source[column]
        half = 1
        while 2 * half <= margin:
            side = 2 * half
            reach = len(means) - side + 1
            for row in range(reach):
                upper, lower = means[row], means[row + half]
                for column in range(reach + half):
                    line[column] = upper[column] + lower[column]
                shifted = line[half:]
                for column in range(reach):
                    upper[column] = (line[column] + shifted[column]) * np.float32(0.25)
            for row in range(size):
                y = row + margin
                left, right = means[y - half, margin - side :], means[y - half, margin:]
                above, below = means[y - side, margin - half :], means[y, margin - half :]
                for column in range(size):
                    difference = max(abs(left[column] - right[column]), abs(above[column] - below[column]))
                    better = (half == 1) | (difference > best[row, column])
                    best[row, column] = difference if better else best[row, column]
                    windows[image, row, column] = np.float32(side) if better else windows[image, row, column]
            half = side


@kernel(fastmath=True)
def _edge_angles(
    images: Stack,
    cosines: NDArray[np.float32],
    sines: NDArray[np.float32],
    threshold: np.float32,
    angles: NDArray[np.uint8],
) -> None:
    """Prewitt edges' angle bins, found without an arctangent as the number of bin borders that an edge has passed."""
    inner, bins = images.shape[1] - 2, len(cosines)
    x, y, passed = np.empty(inner, np.float32), np.empty(inner, np.float32), np.empty(inner, np.float32)
    for image in range(len(images)):
        for row in range(inner):
            above, here, below = images[image, row], images[image, row + 1], images[image, row + 2]
            for c in range(inner):
                across = (above[c + 2] - above[c]) + (here[c + 2] - here[c]) + (below[c + 2] - below[c])
                down = (below[c] - above[c]) + (below[c + 1] - above[c + 1]) + (below[c + 2] - above[c + 2])
                x[c], y[c], passed[c] = -down if across > 0 else down, abs(across), 0
            for border in range(bins):
                cosine, sine = cosines[border], sines[border]
                for c in range(inner):
                    passed[c] += np.float32(y[c] * cosine > x[c] * sine)
            for c in range(inner):
                angle = passed[c] if passed[c] < bins else np.float32(0)
                angles[image, row + 1, c + 1] = angle if abs(x[c]) + y[c] >= threshold + threshold else np.float32(bins)


@kernel
def _count_pairs(angles: NDArray[np.uint8], steps: NDArray[np.intp], pairs: NDArray[np.int32]) -> None:
    """By quadrant: each edge pixel's bin against that of the pixel further along its edge. The last bin is no edge."""
    size, none = angles.shape[1], len(steps)
    for image in range(len(angles)):
        for row in range(size):
            for column in range(size):
                angle = angles[image, row, column]
                if angle != none:
                    y, x = row + steps[angle, 0], column + steps[angle, 1]
                    other = angles[image, y, x] if y < size and 0 <= x < size else none
                    pairs[image, 2 * (2 * row >= size) + (2 * column >= size), angle, other] += 1
