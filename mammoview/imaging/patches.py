"""The one road from an ROI to its patch, for training, the window and the command line alike."""

import math

import numpy as np

from mammoview.core.errors import InputError
from mammoview.imaging.geometry import Box
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.recipe import Recipe
from mammoview.imaging.resampling import resize
from mammoview.imaging.tones import Floats

DEFAULT_BOX_MM = 16.0
_DEVIATIONS = 3  # on each side of a normalised patch's mean
_FLAT = 1e-6  # less spread than this is rounding, not picture


def cut_patch(mammogram: Mammogram, box: Box | None, recipe: Recipe, *, zoom_out: float = 1.0) -> Floats:
    """Cuts an ROI's patch: a square of values in 0..1, dense tissue bright. Without a box the image is a ready patch.

    A patch from a box is mirrored where needed to have the chest wall on its left.
    """
    area = mammogram.bounds if box is None else patch_box(mammogram, box, recipe, zoom_out=zoom_out)
    patch = mammogram.resample(area, recipe.size, recipe.size, mammogram.recipe_tone)
    if box is not None:
        patch = _chest_wall_left(mammogram, patch)
    return normalised(patch) if recipe.normalise else patch


def patch_box(mammogram: Mammogram, box: Box, recipe: Recipe, *, zoom_out: float = 1.0) -> Box:
    """What the patch of an ROI covers, in stored pixels. It may reach beyond the image."""
    check_box(mammogram, box)
    down, across = mammogram.nominal_spacing_mm
    side = max(max(box.width * across, box.height * down) * (1 + 2 * recipe.margin), recipe.minimum_mm) * zoom_out
    return Box.centred(*box.centre, side / across, side / down)


def check_box(mammogram: Mammogram, box: Box) -> None:
    header = mammogram.header
    roi = f"{header.path}: the ROI {box.x:g},{box.y:g},{box.width:g},{box.height:g}"
    if not (0 < box.width < math.inf and 0 < box.height < math.inf):
        raise InputError(f"{roi} needs a width and a height above zero.")
    if not mammogram.bounds.contains(*box.centre) or box.width > 2 * header.columns or box.height > 2 * header.rows:
        raise InputError(f"{roi} lies outside the image, which is {header.columns} × {header.rows} pixels.")


def default_box(mammogram: Mammogram, x: float, y: float) -> Box:
    """The ROI that a click places: the size of a typical mass, kept inside the image."""
    down, across = mammogram.nominal_spacing_mm
    image = mammogram.bounds
    width, height = min(DEFAULT_BOX_MM / across, image.width), min(DEFAULT_BOX_MM / down, image.height)
    left, top = min(max(x - width / 2, 0), image.width - width), min(max(y - height / 2, 0), image.height - height)
    return Box(left, top, width, height)


def normalised(patch: Floats) -> Floats:
    """Removes gain and offset: the mean becomes 0.5, and three standard deviations reach 0 and 1."""
    spread = patch.std()
    if spread < _FLAT:
        return np.full_like(patch, 0.5)
    return np.asarray(np.clip((patch - patch.mean()) / (2 * _DEVIATIONS * spread) + 0.5, 0, 1))


def cut_breast(mammogram: Mammogram, size: int) -> Floats:
    """The breast's box stretched to `size` squared, chest wall on the left, free of gain and offset.

    Tissue lies in 1/255..1, and everything else is exactly 0.
    """
    breast = mammogram.recipe_breast
    image = mammogram.resample(breast.box, size, size, mammogram.recipe_tone)
    cells = breast.box.scaled(1 / breast.cell[1], 1 / breast.cell[0])
    inside = resize(breast.tissue, size, size, cells) > 0.5
    if inside.any():
        low, high = np.percentile(image[inside], (0.5, 99.5)).tolist()
        image = np.clip((image - low) / max(high - low, _FLAT), 1 / 255, 1)
    return _chest_wall_left(mammogram, image * inside)


def _chest_wall_left(mammogram: Mammogram, image: Floats) -> Floats:
    chest_wall = mammogram.known_chest_wall or mammogram.recipe_breast.chest_wall
    return image if chest_wall == "left" else np.ascontiguousarray(image[:, ::-1])
