"""Which ROIs get no class, and what a reader should know about the image behind one that does."""

from collections.abc import Iterator

from mammoview.imaging.geometry import Box
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.patches import check_box

MIN_ROI_MM = 2.0
MIN_ROI_PIXELS = 5
MIN_BREAST_SHARE = 0.25


def refusal(mammogram: Mammogram, box: Box | None) -> str | None:
    """Why this ROI, or this ready patch, cannot be judged."""
    if box is None:
        return None
    check_box(mammogram, box)
    down, across = mammogram.nominal_spacing_mm
    if max(box.width * across, box.height * down) < MIN_ROI_MM or max(box.width, box.height) < MIN_ROI_PIXELS:
        return "The ROI is too small to judge. Draw it round the whole finding."
    if mammogram.breast.share(box) < MIN_BREAST_SHARE:
        return "The ROI lies on background or a label, not on the breast."
    return None


def cautions(mammogram: Mammogram) -> Iterator[str]:
    yield from ()
