"""Which ROIs get no class, and what a reader should know about one that does."""

from collections.abc import Iterator

import numpy as np

from mammoview.imaging.breast import OVERVIEW_SIZE
from mammoview.imaging.geometry import Box
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.patches import check_box, patch_box
from mammoview.imaging.plausibility import why_not_a_mammogram, why_not_a_patch
from mammoview.imaging.recipe import Recipe

MIN_ROI_MM = 2.0
MIN_ROI_PIXELS = 5
MIN_PATCH_PIXELS = 16
MIN_BREAST_SHARE = 0.3
LARGE_ROI_MM = 90.0
OTHER_PICTURE = "This does not look like a mammogram"
_WHOLE_IMAGE_PIXELS, _WHOLE_IMAGE_AIR = 512, 0.25
_GLANCE = 64  # pixels a side
_MOST_CLIPPED = 0.9


def refusal(mammogram: Mammogram, box: Box | None, *, trusted: bool = False) -> str | None:
    """Why this ROI, or this ready patch, cannot be judged. A `trusted` image is a mammogram whatever it looks like."""
    if box:
        check_box(mammogram, box)
    if (kind := mammogram.header.kind) in ("subtraction", "high energy"):
        return f"This is the {kind} image of a contrast exam. Draw the ROI on the low-energy image."
    if _is_too_small(mammogram, box):
        return "The ROI is too small to judge. Draw it round the whole finding."
    if box is None and _is_whole_image(mammogram):
        return "This looks like a whole image, not a ready patch. Give the ROI to judge on it."
    if not trusted and (sign := why_not_a_mammogram(mammogram) if box else why_not_a_patch(mammogram)):
        return f"{OTHER_PICTURE}: {sign}."
    if box and mammogram.breast.found and mammogram.breast.share(box) < MIN_BREAST_SHARE:
        return "The ROI lies on background or a label, not on the breast."
    if _is_blank(mammogram, box):
        return "The ROI is blank in the file's own window, so there is nothing to judge."
    return None


def cautions(mammogram: Mammogram, box: Box | None) -> Iterator[str]:
    header = mammogram.header
    if header.synthetic:
        yield "This image is synthetic, so its class means nothing."
    elif header.tomosynthesis or header.hidden_slices or header.kind == "synthetic 2-D":
        yield f"This is {header.kind or 'tomosynthesis'}, on which the bundled models have not been tested."
    if header.on_its_side:
        yield "This image is stored on its side, so the breast's density may be misjudged."
    if header.for_processing:
        yield "This is a raw image, meant for processing; a model is trained on images meant for reading."
    if header.view_modifiers:
        yield f"This is a special view ({', '.join(header.view_modifiers)}), which may mislead a model."
    if box and _longer_side_mm(mammogram, box) > LARGE_ROI_MM:
        yield "The ROI is larger than nearly any mass. Draw it closely round one finding."


def _longer_side_mm(mammogram: Mammogram, box: Box) -> float:
    down, across = mammogram.nominal_spacing_mm
    return max(box.width * across, box.height * down)


def _is_too_small(mammogram: Mammogram, box: Box | None) -> bool:
    if box is None:
        return min(mammogram.header.rows, mammogram.header.columns) < MIN_PATCH_PIXELS
    return _longer_side_mm(mammogram, box) < MIN_ROI_MM or max(box.width, box.height) < MIN_ROI_PIXELS


def _is_whole_image(mammogram: Mammogram) -> bool:
    if min(mammogram.pixels.shape) < _WHOLE_IMAGE_PIXELS:
        return False
    greys = mammogram.resample(mammogram.bounds, OVERVIEW_SIZE, OVERVIEW_SIZE, mammogram.recipe_tone)
    low, high = np.percentile(greys, (1, 99))
    return bool((greys < low + 0.05 * (high - low)).mean() > _WHOLE_IMAGE_AIR)


def _is_blank(mammogram: Mammogram, box: Box | None) -> bool:
    """Whether the window leaves one flat grey of the ROI and what lies round it."""
    area = patch_box(mammogram, box, Recipe()) if box else mammogram.bounds
    greys = mammogram.resample(area, _GLANCE, _GLANCE, mammogram.recipe_tone)
    return bool(np.isclose(greys, np.median(greys), rtol=0, atol=1e-5).mean() > _MOST_CLIPPED)
