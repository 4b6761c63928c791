"""Places ROIs on normal tissue so that nothing but the tissue tells them from lesions.

Each normal copies one lesion: its size, and how much of its patch is air or lies off the film. Half then lie at a
seeded random place, and half on the most lesion-like blob, since that is what people draw round.
"""

import math
from collections.abc import Sequence
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mammoview.core.errors import InputError
from mammoview.core.progress import UNWATCHED, Progress
from mammoview.datasets.cases import LESION_LIKE, RANDOM, Case, Skipped
from mammoview.datasets.extraction.film_work import Film, for_each_case
from mammoview.imaging.geometry import Box
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.patches import DEFAULT_BOX_MM, check_box, patch_box
from mammoview.imaging.recipe import Recipe

_VERSION = 3  # of cached places and shapes
_TOUCHES = 0.01  # of a patch
_LIKE_ENOUGH = 0.25  # of a share
_MIN_ON_BREAST = 0.5  # of a lesion's box
_MAX_OFF_FILM = 1 / 3  # of a lesion's patch
_MIN_PLACES = 30  # fewer would leave no choice, either to chance or to the search for a blob


class _Shape(NamedTuple):
    """A lesion's size, and shares of its box and patch."""

    width_mm: float
    height_mm: float
    box_on_breast: float
    air: float
    off_film: float


_TYPICAL = _Shape(DEFAULT_BOX_MM, DEFAULT_BOX_MM, 1.0, 0.0, 0.0)


def lesions_on_breast(lesions: Sequence[Case], jobs: int, progress: Progress) -> tuple[list[Case], list[Skipped]]:
    """Those that lie in the breast, and why the others are of no use."""
    kept, skipped = [], []
    for lesion, shape in zip(lesions, _measure(lesions, jobs, progress), strict=True):
        if isinstance(shape, Skipped):
            skipped.append(shape)
        elif shape.off_film > _MAX_OFF_FILM:
            skipped.append(Skipped(lesion.id, "the lesion's centre lies at the film's edge"))
        else:
            kept.append(lesion)
    return kept, skipped


def place_normals(
    films: Sequence[Case], lesions: Sequence[Case], seed: int = 0, jobs: int = 1, progress: Progress = UNWATCHED
) -> tuple[list[Case], list[Skipped]]:
    """Gives each of `films`, whose ids differ, a box. Its patch stays clear of the lesions and other normals there."""
    shapes = [shape for shape in _measure(lesions, jobs, progress.part(0, 0.4)) if isinstance(shape, _Shape)]
    shapes = shapes or [_TYPICAL]
    random = np.random.default_rng(seed)
    # Taking turns within each density gives each the same mix of placements; pairs in turn share a lesion.
    order = sorted(random.permutation(len(films)).tolist(), key=lambda index: films[index].density)
    models = _spread(sorted(shapes), math.ceil(len(films) / 2), random)
    plans = {
        films[index].id: (models[turn // 2], (RANDOM, LESION_LIKE)[turn % 2], random.random())
        for turn, index in enumerate(order)
    }
    taken: dict[Path, list[Box]] = {}
    for lesion in lesions:
        if lesion.box:
            taken.setdefault(lesion.image, []).append(lesion.box)

    def place(film: Film, case: Case) -> Case:
        shape, placement, chance = plans[case.id]
        others = taken.setdefault(case.image, [])
        request = shape, placement, chance, tuple(others)
        box = Box(*film.remember("normal", _VERSION, Recipe(), request, compute=partial(_find_place, *request)))
        others.append(box)
        film.keep_chest_wall()
        return replace(case, box=box, placement=placement)

    results = dict(for_each_case(place, films, jobs, progress.part(0.4, 1), "Placing normal ROIs"))
    placed = [results[index] for index in range(len(films))]
    return [case for case in placed if isinstance(case, Case)], [case for case in placed if isinstance(case, Skipped)]


def _spread(shapes: Sequence[_Shape], count: int, random: np.random.Generator) -> list[_Shape]:
    """So many of them, evenly through the list and in random order: plain sampling would miss its mix by chance."""
    return [shapes[int((rank + 0.5) * len(shapes) / count)] for rank in random.permutation(count)]


def _measure(lesions: Sequence[Case], jobs: int, progress: Progress) -> list[_Shape | Skipped]:
    def measure(film: Film, lesion: Case) -> _Shape:
        shape = _Shape(*film.remember("shape", _VERSION, Recipe(), lesion.box, compute=partial(_shape_of, lesion.box)))
        film.keep_chest_wall()
        if shape.box_on_breast < _MIN_ON_BREAST:
            raise InputError("the lesion's centre lies on the background")
        return shape

    shapes = dict(for_each_case(measure, lesions, jobs, progress, "Measuring lesions"))
    return [shapes[index] for index in range(len(lesions))]


def _shape_of(box: Box | None, mammogram: Mammogram) -> _Shape:
    if box is None:
        raise InputError("a ready patch has no place in a breast")
    check_box(mammogram, box)
    breast, (down, across) = mammogram.recipe_breast, mammogram.nominal_spacing_mm
    x, y = box.centre
    cell = tuple(
        min(int(at / size), count - 1) for at, size, count in zip((y, x), breast.cell, breast.mask.shape, strict=True)
    )
    air, off_film = _surroundings(mammogram, box)
    return _Shape(box.width * across, box.height * down, breast.share(box), float(air[cell]), float(off_film[cell]))


def _find_place(
    shape: _Shape, placement: str, chance: float, others: Sequence[Box], mammogram: Mammogram
) -> tuple[float, ...]:
    breast, (down, across) = mammogram.recipe_breast, mammogram.nominal_spacing_mm
    box = Box(0, 0, max(round(shape.width_mm / across), 1), max(round(shape.height_mm / down), 1))
    rows, columns = breast.mask.shape
    ys, xs = (np.arange(rows)[:, None] + 0.5) * breast.cell[0], (np.arange(columns) + 0.5) * breast.cell[1]
    allowed = breast.tissue & (_share(mammogram, breast.mask & ~breast.tissue, box) < _TOUCHES)
    allowed &= _share(mammogram, breast.tissue, box, mirrored=False) >= 0.9 * shape.box_on_breast
    patch = patch_box(mammogram, box, Recipe())
    for other in others:
        x, y = other.centre
        allowed &= (abs(xs - x) > (patch.width + other.width) / 2) | (abs(ys - y) > (patch.height + other.height) / 2)
    if not allowed.any():
        if max(shape.width_mm, shape.height_mm) < DEFAULT_BOX_MM / 2:
            raise InputError("no normal tissue was found on which to place an ROI")
        smaller = shape._replace(width_mm=0.8 * shape.width_mm, height_mm=0.8 * shape.height_mm)
        return _find_place(smaller, placement, chance, others, mammogram)

    air, off_film = _surroundings(mammogram, box)
    misfit = (2 * _misfit(air, shape.air) + _misfit(off_film, shape.off_film))[allowed]
    places = np.flatnonzero(allowed)[misfit <= np.sort(misfit)[:_MIN_PLACES][-1]]
    if placement == RANDOM:
        place = places[int(chance * len(places))]
    else:
        place = places[_blobness(mammogram, box).ravel()[places].argmax()]
    # Whole pixels, as lesions' boxes have: resampling at a fraction of a pixel would blur the normals alone.
    x, y = round(xs[place % columns] - box.width / 2), round(ys[place // columns, 0] - box.height / 2)
    return astuple(replace(box, x=x, y=y))


def _misfit(shares: np.ndarray, wanted: float) -> np.ndarray:
    """Zero for shares that are like the wanted one."""
    return np.asarray(abs(shares - wanted) - _TOUCHES - _LIKE_ENOUGH * wanted).clip(0)


def _surroundings(mammogram: Mammogram, box: Box) -> tuple[np.ndarray, np.ndarray]:
    """For such a box centred on each cell, the shares of its patch that show air and that lie off the film."""
    breast, patch = mammogram.recipe_breast, patch_box(mammogram, box, Recipe())
    # The film ends at the chest wall, where padding or a scanner's margin makes an edge unlike the skin's.
    towards_nipple = slice(None, None, 1 if breast.chest_wall == "left" else -1)
    film = np.zeros_like(breast.mask)
    film[:, towards_nipple] = np.logical_or.accumulate(breast.mask[:, towards_nipple], axis=1)
    film[~breast.mask.any(axis=1)] = film.any(axis=0)
    return _share(mammogram, film & ~breast.mask, patch), 1 - _share(mammogram, film, patch, mirrored=False)


def _share(mammogram: Mammogram, mask: np.ndarray, box: Box, *, mirrored: bool = True) -> np.ndarray:
    """For such a box centred on each cell, how much of it lies on the mask."""
    from scipy.ndimage import uniform_filter

    height, width = mammogram.recipe_breast.cell
    size = 2 * int(box.height / height / 2) + 1, 2 * int(box.width / width / 2) + 1
    return np.asarray(uniform_filter(mask, size, output=np.float32, mode="reflect" if mirrored else "constant"))


def _blobness(mammogram: Mammogram, box: Box) -> np.ndarray:
    """How far each cell outshines the brighter half of its surroundings. Ridges and edges outshine only the other."""
    from scipy.ndimage import gaussian_filter

    breast = mammogram.recipe_breast
    radius = max(math.sqrt(box.height * box.width / math.prod(breast.cell)) / 2, 2)
    smooth = gaussian_filter(breast.overview, radius / 3)
    reach, (rows, columns) = round(1.2 * radius), smooth.shape
    framed = np.pad(smooth, reach, mode="edge")
    corners = [
        (round(reach * (1 + math.sin(angle))), round(reach * (1 + math.cos(angle))))
        for angle in np.arange(8) * math.pi / 4
    ]
    ring = np.stack([framed[top : top + rows, left : left + columns] for top, left in corners], axis=-1)
    return np.asarray(smooth - np.sort(ring)[..., 4:].mean(axis=-1))
