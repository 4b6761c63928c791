"""Which way round an image hangs."""

from mammoview.imaging.geometry import Flips
from mammoview.imaging.mammogram import Mammogram


def hanging_flips(mammogram: Mammogram, laterality: str | None) -> Flips:
    """The flips that put a right breast's chest wall on the right, a left one's on the left, and the armpit on top.

    `laterality` is the header's, or the reader's correction. The pixels decide where the chest wall is, as tags often
    describe the image as it was before somebody mirrored it.
    """
    wanted = {"L": "left", "R": "right"}.get(laterality or "", mammogram.breast.chest_wall)
    return Flips(mammogram.breast.chest_wall != wanted, mammogram.header.upside_down)
