"""The network's reading of a whole film: where masses are likely, and how dense the breast is."""

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from scipy import ndimage

from mammoview.core.errors import InputError
from mammoview.core.progress import UNWATCHED, Progress
from mammoview.features.deep.mammography.layout import COARSE_PIXEL_MM, PIXEL_MM, TOKEN
from mammoview.features.deep.mammography.session import Outputs, run_network
from mammoview.imaging.geometry import Box
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.resampling import resize
from mammoview.imaging.tones import Floats

_INNER_DEPTH = 0.4  # of the greatest depth below the skin: where the breast's inner zone starts
_FLAT = 1e-6


@dataclass(frozen=True, eq=False)
class FilmReading:
    """The maps cover `area`, unflipped, in cells of MAP_CELL of the network's pixels."""

    area: Box  # round the breast, in stored pixels
    mass: Floats  # the logit that a cell lies in the core of a mass
    diameter_mm: Floats  # of that mass
    malignant: Floats  # its logit


_looks: WeakKeyDictionary[Mammogram, dict[tuple[float, int], tuple[Box, Outputs]]] = WeakKeyDictionary()


def read_film(mammogram: Mammogram, pixel_mm: float = PIXEL_MM, progress: Progress = UNWATCHED) -> FilmReading:
    """Maps the masses of a film, in about half a second the first time. Mirroring it only mirrors the maps."""
    # The network is not symmetric, so it sees the breast both ways up.
    area, upright = _look(mammogram, pixel_mm, 1)
    progress.check()
    _, inverted = _look(mammogram, pixel_mm, -1)
    mass, log_diameter, malignant = _chest_wall_left(mammogram, upright.maps[0] + inverted.maps[0, :, ::-1]) / 2
    return FilmReading(area, mass, np.exp(log_diameter) * pixel_mm / PIXEL_MM, malignant)


def read_density(mammogram: Mammogram) -> float:
    """Grades the breast from about 0 for a to 3 for d, in a tenth of the time of `read_film`. Not calibrated."""
    return float(_look(mammogram, COARSE_PIXEL_MM, 1)[1].density.item())


def _look(mammogram: Mammogram, pixel_mm: float, down: int) -> tuple[Box, Outputs]:
    known = _looks.setdefault(mammogram, {})
    if (pixel_mm, down) not in known:
        if not mammogram.breast.found:
            raise InputError(f"{mammogram.header.path}: no breast was found in it.")
        area, image, zones = prepared(mammogram, pixel_mm)
        known[pixel_mm, down] = area, run_network(image[None, ::down], zones[:, ::down].reshape(1, 2, -1))
    return known[pixel_mm, down]


def prepared(mammogram: Mammogram, pixel_mm: float) -> tuple[Box, Floats, Floats]:
    """The area round the breast, its greys free of gain and offset, and the weights of its two zones by token.

    The greys and the weights have the chest wall on the left.
    """
    breast, bounds = mammogram.breast, mammogram.bounds
    # The grid is the whole image's, so a slightly different mask changes only how much air is cut off.
    down, across = mammogram.nominal_spacing_mm
    rows, columns = (max(round(mm / pixel_mm / TOKEN), 1) for mm in (bounds.height * down, bounds.width * across))
    image = mammogram.resample(bounds, rows * TOKEN, columns * TOKEN, mammogram.recipe_tone)
    tissue = image[resize(breast.mask, *image.shape) > 0.5].astype(np.float64)
    image = np.clip((image - tissue.mean()) / max(6 * tissue.std(), _FLAT) + 0.5, 0, 1).astype(np.float32)

    cells = breast.box.scaled(columns / bounds.width, rows / bounds.height)
    top, left = (max(math.floor(start - 0.499), 0) for start in (cells.y, cells.x))
    bottom, right = min(math.ceil(cells.bottom + 0.499), rows), min(math.ceil(cells.right + 0.499), columns)
    area = Box(left, top, right - left, bottom - top).scaled(bounds.width / columns, bounds.height / rows)

    depth = ndimage.distance_transform_edt(breast.mask) * breast.tissue
    inner = depth > _INNER_DEPTH * depth.max()
    zones = np.stack([resize(zone, rows, columns) for zone in (breast.tissue & ~inner, inner)])
    zones = zones[:, top:bottom, left:right] + 1e-6
    crop = image[top * TOKEN : bottom * TOKEN, left * TOKEN : right * TOKEN]
    zones /= zones.sum(axis=(1, 2), keepdims=True)
    return area, _chest_wall_left(mammogram, crop), _chest_wall_left(mammogram, zones)


def _chest_wall_left(mammogram: Mammogram, values: Floats) -> Floats:
    """Also the way back."""
    return values if mammogram.breast.chest_wall == "left" else values[..., ::-1]
