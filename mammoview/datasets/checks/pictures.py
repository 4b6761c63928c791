"""What an image shows, from a thumbnail: a copy of another image, a whole film, or a mask."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.resampling import block_means

FINGERPRINT_VERSION = 3  # of cached ones
_SIDE = 30  # of a fingerprint
_FREQUENCIES = 20
_MIN_FILM_SIDE = 200  # pixels
_MIN_AIR = 0.2  # of a whole film
# Correlations of fingerprints. On the public collections, different patches reach 0.34 and different films, which
# share an outline, 0.82. Copies at half the size and a JPEG quality of 75 keep about 0.6 and 0.99.
_COPY_OF_PATCH, _COPY_OF_FILM, _COPY_FOR_CERTAIN = 0.55, 0.92, 0.995
_WORTH_COMPARING = 0.45
_ROWS_AT_ONCE = 256
_PLACES = np.arange(_SIDE**2).reshape(_SIDE, _SIDE)
_POSES = np.column_stack([np.rot90(face, turns).ravel() for face in (_PLACES, _PLACES.T) for turns in range(4)])


class Look(NamedTuple):
    """`fingerprint` is for `copies_among`. A `mask` is mostly dark, and else white."""

    fingerprint: str
    whole_film: bool
    mask: bool


def look_of(mammogram: Mammogram) -> Look:
    small = _thumbnail(mammogram)
    darkest, brightest = float(small.min()), float(small.max())
    air = int(np.count_nonzero(small <= 0.94 * darkest + 0.06 * brightest)) / small.size
    low, high = mammogram.value_range if air >= _MIN_AIR else (0, 0)
    return Look(
        _fingerprint(small, brightest - darkest, air),
        whole_film=air >= _MIN_AIR and max(mammogram.pixels.shape) >= _MIN_FILM_SIDE and darkest < brightest,
        mask=bool(high - low > 127) and is_mask(mammogram),  # air with a little noise is no mask
    )


def is_mask(mammogram: Mammogram) -> bool:
    """Whether an image has two grey levels, but for the ripples that JPEG adds."""
    low, high = mammogram.value_range
    ripple = (high - low) // 8 if 128 <= high <= 255 else 0
    sample = mammogram.pixels[:: max(len(mammogram.pixels) // 256, 1)]
    return bool(np.count_nonzero((sample > low + ripple) & (sample < high - ripple)) <= 0.01 * sample.size)


def copies_among(fingerprints: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Pairs of positions that show one picture, perhaps resized, saved as JPEG, mirrored, inverted or on its side."""
    first: dict[str, int] = {}
    for position, text in enumerate(fingerprints):
        if text and first.setdefault(text, position) != position:
            yield first[text], position
    if len(first) < 2:
        return
    positions = list(first.values())
    stored = np.frombuffer(bytes.fromhex("".join(first)), np.int8).reshape(len(first), -1)
    pictures = stored[:, 1:]  # as floats they would take 70 MB for 20,000, so only a few are widened at a time
    keys = np.concatenate([*map(_key, np.split(pictures, range(_ROWS_AT_ONCE, len(pictures), _ROWS_AT_ONCE)))])
    crowd = min(max(len(keys) // 4, 5), 12)
    bars = np.interp(stored[:, 0] / 100, (0.05, 0.35), (_COPY_OF_PATCH, _COPY_OF_FILM))
    compared = min(crowd, len(keys) - 1)
    for start in range(0, len(keys), _ROWS_AT_ONCE):
        alike = keys[start : start + _ROWS_AT_ONCE] @ keys.T
        np.fill_diagonal(alike[:, start:], -1)
        for row in (start + np.flatnonzero(alike.max(axis=1) > _WORTH_COMPARING)).tolist():
            others = np.argpartition(-alike[row - start], compared)[:compared]
            own, near = np.split(_standardised(pictures[[row, *others]].astype(np.float32)), [1])
            scores, needed = np.abs(near @ own.take(_POSES)).max(axis=1), bars[row]
            if compared == crowd:  # where many look alike, as phantoms do, a copy must stand out from them
                needed = min(max(needed, 1 - 0.5 * (1 - scores.min())), _COPY_FOR_CERTAIN)
            yield from ((positions[row], positions[other]) for other in sorted(others[scores >= needed].tolist()))


def _key(pictures: np.ndarray) -> np.ndarray:
    """The sizes of each picture's cosine waves, which no mirroring changes. They find its likely copies quickly."""
    waves = np.cos(np.pi * np.outer(np.arange(_FREQUENCIES), np.arange(_SIDE) + 0.5) / _SIDE).astype(np.float32)
    sizes = np.abs(waves @ _standardised(pictures.astype(np.float32)).reshape(-1, _SIDE, _SIDE) @ waves.T)
    return _standardised((sizes + sizes.mT)[:, *np.triu_indices(_FREQUENCIES)])


def _thumbnail(mammogram: Mammogram) -> np.ndarray:
    """The whole image on a small square grid, on which dense is bright."""
    pixels, side = mammogram.without_padding(mammogram.pixels), _SIDE + 2
    down, across = (max(length // (4 * side), 1) for length in pixels.shape)
    means = block_means(pixels, down, across) if down * across > 1 else pixels
    small = _shrinking(pixels.shape[0], down) @ means @ _shrinking(pixels.shape[1], across).T
    return np.asarray(small if mammogram.greys.rising else -small)


def _fingerprint(small: np.ndarray, contrast: float, air: float) -> str:
    """A thumbnail's fine structure at even contrast, as hexadecimal text. Its first byte says how much air it has."""
    near, round_about = _local_mean(3), _local_mean(5)
    detail = small - near @ small @ near.T
    even = (detail / (np.sqrt(round_about @ detail**2 @ round_about.T) + (0.003 * contrast + 1e-6)))[1:-1, 1:-1].ravel()
    if even @ even / even.size - (even.sum() / even.size) ** 2 < 0.2**2:  # a variance as of a blank or a plain slope
        return ""
    return (bytes([round(100 * air)]) + bytes(np.rint(25 * even).astype(np.int8))).hex()


@lru_cache(maxsize=64)
def _shrinking(length: int, block: int) -> np.ndarray:
    """The matrix that takes the means of blocks along one side to a thumbnail's, with triangular weights."""
    step = length / (_SIDE + 2)
    distances = np.subtract.outer((np.arange(_SIDE + 2) + 0.5) * step, (np.arange(length // block) + 0.5) * block)
    weights = np.maximum(1 - np.abs(distances) / max(step, 1), 0)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


@lru_cache
def _local_mean(size: int) -> np.ndarray:
    near = np.abs(np.subtract.outer(*[np.arange(_SIDE + 2)] * 2)) <= size // 2
    return np.asarray(near / near.sum(axis=1, keepdims=True), np.float32)


def _standardised(rows: np.ndarray) -> np.ndarray:
    centred = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9))
