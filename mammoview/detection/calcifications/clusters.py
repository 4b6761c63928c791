"""Clusters of specks on a whole image, and the calcifications in one ROI."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial.distance import pdist

from mammoview.detection.calcifications.grouping import best_score, group_specks
from mammoview.detection.calcifications.specks import Specks, find_specks
from mammoview.detection.marks import CALCIFICATIONS, Mark
from mammoview.imaging.geometry import Box, Point
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.resampling import resize
from mammoview.imaging.tones import Floats, Mask

COARSEST_PIXEL_MM = 0.22
PATCH_PIXEL_MM = 0.05  # assumed for a ready patch without a spacing
_CONTEXT_MM = 5.0  # round an ROI, for the noise
_LEAST_PIXELS = 16
ROI_CLUSTER_FROM = 0.115  # nine in ten tiles without a cluster score lower, as does one sure speck


@dataclass(frozen=True)
class ExaminedRoi:
    """What an ROI holds. The defaults stand for an image that is too coarse to be searched."""

    searched: bool = False
    places: tuple[Point, ...] = ()  # of the specks, in stored pixels
    score: float = 0.0  # of its likeliest cluster, on the scale of `Mark.score`
    extent_mm: float | None = None  # None without specks or a spacing

    @property
    def specks(self) -> int:
        return len(self.places)

    @property
    def is_cluster(self) -> bool:
        """Whether it holds a cluster. Less is asked than on a film, where chance has a hundred times the room."""
        return self.score >= ROI_CLUSTER_FROM and self.specks > 1


def can_resolve(mammogram: Mammogram) -> bool:
    """Whether a whole image's pixels are fine enough to show calcifications."""
    return max(mammogram.nominal_spacing_mm) <= COARSEST_PIXEL_MM


def find_clusters(mammogram: Mammogram) -> list[Mark]:
    """The clusters in the breast's tissue, likeliest first, down to very unlikely ones."""
    if not (can_resolve(mammogram) and mammogram.breast.found):
        return []
    down, across = mammogram.nominal_spacing_mm
    places, logits = _specks_in(mammogram, mammogram.breast.box, (down, across), searched_cells(mammogram))
    clusters = []
    for group in group_specks(places * (across, down), logits):
        corners = np.clip(group.corners / (across, down), 0, mammogram.pixels.shape[::-1])
        clusters.append(Mark(CALCIFICATIONS, Box.around(_points(corners)), group.score))
    return clusters


def examine(mammogram: Mammogram, box: Box | None) -> ExaminedRoi:
    """The calcifications in an ROI or, without a box, in a ready patch."""
    header = mammogram.header
    down, across = header.spacing_mm or (
        mammogram.nominal_spacing_mm if box else (PATCH_PIXEL_MM * header.aspect, PATCH_PIXEL_MM)
    )
    if max(down, across) > COARSEST_PIXEL_MM:
        return ExaminedRoi()
    roi = box or mammogram.bounds
    context = Box.centred(*roi.centre, roi.width + 2 * _CONTEXT_MM / across, roi.height + 2 * _CONTEXT_MM / down)
    places, logits = _specks_in(mammogram, context, (down, across), _inner(mammogram.breast.mask) if box else None)
    within = (np.abs(places - roi.centre) <= (roi.width / 2, roi.height / 2)).all(axis=1)
    places, logits = places[within], logits[within]
    millimetres = places * (across, down)
    clusters = [group.members for group in group_specks(millimetres, logits) if group.score >= ROI_CLUSTER_FROM]
    counted = np.concatenate(clusters) if clusters else np.flatnonzero(logits > 0)
    score = best_score(millimetres, logits)
    extent = float(pdist(millimetres[counted]).max(initial=0)) if header.spacing_mm and len(counted) else None
    return ExaminedRoi(True, _points(places[counted]), score, extent)


def searched_cells(mammogram: Mammogram) -> Mask:
    """The cells of the breast's overview that a search covers."""
    return _inner(mammogram.breast.mask) & mammogram.breast.tissue


def picture_in(mammogram: Mammogram, area: Box, cells: Mask | None) -> tuple[Floats, Mask | None, Point]:
    """An area's pixels with dense tissue bright and no window to clip them, `cells` over it, and its corner."""
    left, top = max(math.floor(area.x + 1e-6), 0), max(math.floor(area.y + 1e-6), 0)
    stored = mammogram.pixels[top : max(math.ceil(area.bottom - 1e-6), 0), left : max(math.ceil(area.right - 1e-6), 0)]
    picture = mammogram.without_padding(stored).astype(np.float32)
    if not mammogram.greys.rising:
        np.subtract(mammogram.value_range[1], picture, out=picture)
    if cells is not None and picture.size:
        covered = Box(left, top, *stored.shape[::-1]).scaled(1 / mammogram.breast.cell[1], 1 / mammogram.breast.cell[0])
        cells = resize(cells, len(picture) // 8 + 1, picture.shape[1] // 8 + 1, covered) > 0.5
    return picture, cells, (left, top)


def _specks_in(mammogram: Mammogram, area: Box, spacing_mm: tuple[float, float], cells: Mask | None) -> Specks:
    picture, inside, corner = picture_in(mammogram, area, cells)
    if min(picture.shape) < _LEAST_PIXELS:
        return Specks(np.empty((0, 2)), np.empty(0, np.float32))
    places, logits = find_specks(picture, math.sqrt(spacing_mm[0] * spacing_mm[1]), inside)
    return Specks(places + corner, logits)


def _inner(mask: Mask) -> Mask:
    """Without its rim, where the skin, the nipple and the film's edge lie."""
    return np.asarray(ndimage.binary_erosion(mask, np.ones((3, 3))))


def _points(places: NDArray[np.float64]) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in places.tolist())
