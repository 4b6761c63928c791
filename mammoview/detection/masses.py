"""Masses: the peaks of the network's map, each looked at again from close by."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.special import expit

from mammoview.core.progress import Progress
from mammoview.detection.anatomy import explained_by_anatomy
from mammoview.detection.marks import MASS, HeatMap, Mark
from mammoview.detection.obstacles import why_unsearchable
from mammoview.features.deep.mammography.film import FilmReading, read_film
from mammoview.features.deep.mammography.roi import glance_at
from mammoview.imaging.geometry import Box
from mammoview.imaging.landmarks import Landmarks
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.patches import default_box
from mammoview.imaging.resampling import resize
from mammoview.imaging.tones import Floats

MAX_PEAKS = 6
_SMOOTHING_CELLS = 0.7
_CENTRING_STEPS = 8
_SIZES_MM = (5.0, 70.0)
_APART = 0.7  # of the larger diameter: closer peaks are one mass
_LEAST_LOGIT, _LEAST_LOGIT_TO_FIT = -30.0, -3.0
# A logistic regression's weights, rounded, with malignancy's raised to favour cancers. See docs/detection.md.
_MAP, _LESION, _MALIGNANT, _OUTSHONE = 0.65, 0.55, 0.25, 2.0
_THRESHOLD = 1.1


@dataclass(frozen=True)
class Peak:
    box: Box
    logit: float


def find_masses(mammogram: Mammogram, landmarks: Landmarks | None, progress: Progress) -> list[Mark]:
    """The likeliest masses."""
    read_film(mammogram, progress=progress)
    peaks, evidence, malignancies = map_peaks(mammogram)[:MAX_PEAKS], [], []
    for peak in peaks:
        progress.check()
        closer = glance_at(mammogram, peak.box)
        seen = _MAP * peak.logit + _LESION * closer.lesion + _MALIGNANT * closer.malignant
        evidence.append(seen - explained_by_anatomy(mammogram, landmarks, peak.box, closer.malignant) - _THRESHOLD)
        malignancies.append(float(expit(closer.malignant)))
    rated = zip(peaks, _scores(np.array(evidence)).tolist(), malignancies, strict=True)
    return [Mark(MASS, peak.box, score, malignancy=malignancy) for peak, score, malignancy in rated]


def heat_map(mammogram: Mammogram) -> HeatMap:
    film = read_film(mammogram)
    return HeatMap(film.area, expit(_on_breast(mammogram, film)))


def fit_box(mammogram: Mammogram, x: float, y: float) -> Box:
    """The ROI for a click: round the mass under it, or of the default size where the network sees none."""
    if not why_unsearchable(mammogram):
        for peak in map_peaks(mammogram):
            if peak.logit > _LEAST_LOGIT_TO_FIT and peak.box.contains(x, y):
                return peak.box
    return default_box(mammogram, x, y)


def map_peaks(mammogram: Mammogram) -> list[Peak]:
    """The peaks of the film's map, highest first."""
    from skimage.feature import peak_local_max  # slow to import

    film = read_film(mammogram)
    logits = _on_breast(mammogram, film)
    peaks: list[Peak] = []
    cells = peak_local_max(logits, threshold_abs=_LEAST_LOGIT, exclude_border=False, num_peaks=3 * MAX_PEAKS)
    for row, column in cells:
        box = _box_at(mammogram, film, logits, row, column)
        if all(_are_apart(box, peak.box) for peak in peaks):
            peaks.append(Peak(box, float(logits[row, column])))
    return peaks


def _scores(evidence: np.ndarray) -> np.ndarray:
    """A peak counts for less beside a much better one, as a film seldom holds two masses."""
    best = evidence.max(initial=-np.inf)
    return np.asarray(expit(evidence - np.minimum(best - evidence, _OUTSHONE * expit(best))))


def _on_breast(mammogram: Mammogram, film: FilmReading) -> Floats:
    """The smoothed logits, and minus infinity on labels, film edges and air."""
    breast = mammogram.breast
    area = film.area.scaled(1 / breast.cell[1], 1 / breast.cell[0])
    inside = resize(breast.mask, film.mass.shape[0], film.mass.shape[1], area) > 0.25
    return np.where(inside, ndimage.gaussian_filter(film.mass, _SMOOTHING_CELLS), np.float32(-np.inf))


def _box_at(mammogram: Mammogram, film: FilmReading, logits: Floats, row: int, column: int) -> Box:
    """The box of the hill round a peak. A large mass has a flat top, on which the peak itself wanders with noise."""
    down, across = mammogram.nominal_spacing_mm
    cell_height, cell_width = film.area.height / logits.shape[0], film.area.width / logits.shape[1]
    rows, columns = np.indices(logits.shape)
    hill = np.maximum(np.minimum(expit(logits) / expit(logits[row, column]), 1) - 0.3, 0)
    y, x, diameter = float(row), float(column), float(film.diameter_mm[row, column])
    for _ in range(_CENTRING_STEPS):
        distance_mm = np.hypot((rows - y) * cell_height * down, (columns - x) * cell_width * across)
        weights = hill * np.exp(-((distance_mm / (0.6 * max(diameter, _SIZES_MM[0]))) ** 4))
        y, x, diameter = (float(np.average(values, weights=weights)) for values in (rows, columns, film.diameter_mm))
    diameter = float(np.clip(diameter, *_SIZES_MM))
    x, y = film.area.x + (x + 0.5) * cell_width, film.area.y + (y + 0.5) * cell_height
    bounds = mammogram.bounds
    width, height = (
        min(diameter / across, 2 * x, 2 * (bounds.width - x)),
        min(diameter / down, 2 * y, 2 * (bounds.height - y)),
    )
    return Box.centred(x, y, width, height)


def _are_apart(one: Box, other: Box) -> bool:
    across = (one.centre[0] - other.centre[0]) / max(one.width, other.width)
    down = (one.centre[1] - other.centre[1]) / max(one.height, other.height)
    return bool(np.hypot(across, down) > _APART)
