"""Finding the breast, its chest wall and its pectoral muscle on an overview, from the pixels alone.

Every step treats left and right alike and is free of gain and offset, so a copy of a film gives the same answer.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from mammoview.imaging.breast import BreastMask, End
from mammoview.imaging.geometry import Box
from mammoview.imaging.tones import Floats, Mask

_BRIGHTEST = 4  # times the 98th percentile; only lead is brighter, and it may be so by any amount
_SKIN = 0.07  # of the way from air to the typical tissue
_FILM_EDGE_CELLS = 6
_TOP_CELLS = 9
_THINNEST_CELLS = 7  # labels' letters, tape and film edges are thinner; a breast is not
_FAINTEST = 0.015  # of the way from the darkest cell to the typical tissue
_GAP_CELLS = 5  # between the strands in fat
_LONGEST_BAY_CELLS = 15
_DARK, _DIP = 0.3, 0.02  # on the scale of _FAINTEST
_LEAST_DIPS = 0.55  # of the dark cells. Most digital images have 0.9, and most films 0.1
_STEPS = np.linspace(0.04, 0.92, 24, dtype=np.float32)  # down the muscle's edge
_BULGES = (-0.25, 0.0, 0.25, 0.5)
MUSCLE_EVIDENCE = 0.45
_PLAIN_EVIDENCE, _PLAIN_LEAD = 0.7, 0.4  # for a muscle, and over the other corner, before an image is turned over


def bright_breast(overview: Floats, bounds: Box) -> BreastMask:
    """The breast as far as it is clearly brighter than air. Stored models rely on this, so it must never change."""
    density = relative_density(overview)
    mask = _thickest_part((density > _SKIN) & ~_film_edges(density), density)
    return _with_anatomy(overview, density, mask, chest_wall_is_left(density, mask), bounds)


def whole_breast(bright: BreastMask) -> BreastMask:
    """Adds what `bright_breast` leaves out: dark fat, and masses on the image's border."""
    if not bright.found:
        return bright
    density = relative_density(bright.overview)
    density = (density - density.min()) / (1 - density.min())  # what was taken for air may be fat
    mask = bright.mask | _over_dark_fat(density) | _border_masses(density, bright.mask)
    if np.array_equal(mask, bright.mask):
        return bright
    on_left = chest_wall_is_left(np.maximum(density, _DARK), mask)
    return _with_anatomy(bright.overview, density, mask, on_left, bright.bounds)


def _over_dark_fat(density: Floats) -> Mask:
    """The breast of a digital image, whose processing can make fat nearly as black as air. Of a film, nothing.

    Such fat lies in dips between bright strands, whereas a film darkens smoothly towards the skin.
    """
    bridged = ndimage.grey_closing(density, _GAP_CELLS)
    mask = ndimage.minimum_filter(_thickest_part(bridged > _FAINTEST, density), 3)  # its rim is mostly air
    dips = (bridged - density)[mask & (density < _DARK)] > _DIP
    return np.asarray(mask & (dips.sum() > _LEAST_DIPS * dips.size))


def _border_masses(density: Floats, mask: Mask) -> Mask:
    """Short, bright bays in the side of a mask. They were taken for the film's clear edge, but that is long."""
    bays = ndimage.grey_closing(mask, (_LONGEST_BAY_CELLS, 1), mode="constant") & ~mask & (density > 1)
    return np.asarray(ndimage.grey_opening(bays, 3, mode="constant"))


def _with_anatomy(overview: Floats, density: Floats, mask: Mask, on_left: bool, bounds: Box) -> BreastMask:
    across = 1 if on_left else -1
    muscle, above = pectoral_muscle(density[:, ::across], mask[:, ::across])
    below = pectoral_muscle(density[::-1, ::across], mask[::-1, ::across])[1]
    plain = max(above, below) > _PLAIN_EVIDENCE and abs(above - below) > _PLAIN_LEAD
    tissue = mask & ~muscle[:, ::across] if above > MUSCLE_EVIDENCE else mask
    armpit: End = "top" if above > below else "bottom"
    return BreastMask(overview, mask, tissue, "left" if on_left else "right", armpit if plain else None, bounds)


def relative_density(overview: Floats) -> Floats:
    """Rescales an overview so that air is 0, and typical tissue 1."""
    lowest, nearly_highest = np.sort(overview, axis=None)[[0, -1 - overview.size // 50]]
    overview = np.minimum(overview, lowest + _BRIGHTEST * (nearly_highest - lowest))
    pictured = overview[:, np.ptp(overview, axis=0) > 0.02 * np.ptp(overview)]  # not the bars that fill up a square
    if not pictured.size:
        return np.zeros(overview.shape, np.float32)
    values = np.sort(pictured, axis=None)
    darkest, middle = values[len(values) // 200], values.mean()
    bright = values[np.searchsorted(values, middle) :]
    tissue = bright[len(bright) // 2]
    dark = values[: np.searchsorted(values, darkest + 0.25 * (tissue - darkest), side="right")]
    air = dark[len(dark) // 2]
    return np.asarray((overview - air) / max(tissue - air, 1e-3 * np.ptp(overview)), np.float32)


def _thickest_part(lit: Mask, density: Floats) -> Mask:
    """The largest region of the lit cells, without what hangs on it by a thin bridge, and without holes."""
    cores = ndimage.minimum_filter(lit, _THINNEST_CELLS, mode="nearest")
    labels, count = ndimage.label(cores)
    if not count:
        return np.zeros_like(lit)
    unsaturated = density < 0.97 * density.max()  # clear film and lead can be as large as a breast
    sizes = np.bincount(labels.ravel(), weights=unsaturated.ravel() + 0.01)
    core = labels == 1 + sizes[1:].argmax()
    outside, _ = ndimage.label(  # nearly three times as fast as `binary_fill_holes`
        np.pad(~(lit & ndimage.maximum_filter(core, _THINNEST_CELLS + 2)), 1, constant_values=True)
    )
    return np.asarray(outside[1:-1, 1:-1] != outside[0, 0])


def _film_edges(density: Floats) -> Mask:
    """The clear strips along a scanned film's borders: very bright, and much brighter than what lies just inside."""
    edges = np.zeros(density.shape, bool)
    if min(density.shape) <= 2 * _FILM_EDGE_CELLS:
        return edges
    for turns in range(4):
        turned = np.rot90(density, turns)
        strip = turned[:_FILM_EDGE_CELLS]
        clear = (strip > 0.8 * density.max()) & (strip > turned[_FILM_EDGE_CELLS] + 0.35)
        clear[1:] |= clear[:-1].copy()  # the next cell is partly strip
        np.rot90(edges, turns)[:_FILM_EDGE_CELLS] |= np.logical_or.accumulate(clear[::-1])[::-1]
    return edges


def chest_wall_is_left(density: Floats, mask: Mask) -> bool:
    """Finds the chest wall's side: the breast is tallest and thickest there, and rounds off towards the nipple."""
    columns = np.flatnonzero(mask.any(axis=0))
    if not columns.size:
        return True
    heights = (np.clip(density, 0, 1) * mask).sum(axis=0)[columns]
    end = max(len(heights) // 8, 1)
    left, right = heights[:end].sum(), heights[-end:].sum()
    if min(left, right) > 0.7 * max(left, right):
        # The breast overfills the film. It curves away from both corners at the nipple, but fills one at the armpit.
        corners = np.minimum(mask.argmax(axis=0), mask[::-1].argmax(axis=0))[columns]
        if gap := corners[-end:].sum() - corners[:end].sum():
            return bool(gap > 0)
    return bool(left >= right)


def pectoral_muscle(density: Floats, mask: Mask) -> tuple[Mask, float]:
    """For a chest wall on the left: the likeliest muscle in the top corner, and the evidence for it in 0..1.

    Its edge is the gentle arc from the top to the chest wall across which the picture most steadily darkens.
    """
    muscle = np.zeros_like(mask)
    rows, columns = np.nonzero(mask)
    if not rows.size:
        return muscle, 0.0
    top, wall = rows.min(), columns.min()
    corner, inside = (
        density[top : rows.max() + 1, wall : columns.max() + 1],
        mask[top : rows.max() + 1, wall : columns.max() + 1],
    )
    smooth = ndimage.gaussian_filter(corner, 0.8, mode="nearest")
    darkening = -ndimage.correlate1d(smooth, [-1, 0, 1], axis=1) - 0.4 * ndimage.correlate1d(smooth, [-1, 0, 1], axis=0)
    # The skin line darkens too, so an edge counts only with tissue beyond it.
    beyond = ndimage.minimum_filter1d(inside & (smooth > 0.3), 5, axis=1, origin=-2, mode="nearest")
    votes = np.where(beyond, np.tanh(darkening / 0.08), -0.3).astype(np.float32)
    widths, heights, bulges, across, down = _arcs()
    # An oblique view is broad where it leaves the top of the film; a view from above has tapered off by then.
    broad = np.count_nonzero(mask[:_TOP_CELLS].any(axis=0))
    fits = (widths < min(broad, inside.shape[1]) - 2) & (heights < 0.9 * inside.shape[0])
    if not fits.any():
        return muscle, 0.0
    evidence = votes.take(down[fits] * np.int32(votes.shape[1]) + across[fits], mode="clip").mean(axis=1)
    # Of two equally steady edges the longer is the muscle; the shorter is a skin fold or the minor muscle.
    best = (evidence * np.hypot(widths[fits], heights[fits]) ** 0.4).argmax()
    width, height, bulge = widths[fits][best], heights[fits][best], bulges[fits][best]
    reach = _arc(np.arange(height) / height, bulge) * width
    muscle[top : top + int(height), wall:] = np.arange(mask.shape[1] - wall) <= reach[:, None] + 1
    return muscle & mask, float(evidence[best])


def _arc(down: NDArray[np.floating], bulge: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.asarray((1 - down) * (1 + bulge * down))


@cache
def _arcs() -> tuple[Floats, Floats, Floats, NDArray[np.int32], NDArray[np.int32]]:
    """Every candidate's width at the top, height at the chest wall and bulge, and the cells that it passes through."""
    grid = np.meshgrid(np.arange(4, 64, 1.5), np.arange(12, 112, 4), _BULGES)
    widths, heights, bulges = (values.ravel().astype(np.float32) for values in grid)
    plausible = (widths > 0.12 * heights) & (widths < 1.1 * heights)
    widths, heights, bulges = widths[plausible], heights[plausible], bulges[plausible]
    across = np.rint(widths[:, None] * _arc(_STEPS, bulges[:, None])).astype(np.int32)
    return widths, heights, bulges, across, np.rint(heights[:, None] * _STEPS).astype(np.int32)
