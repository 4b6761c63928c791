"""A decoded image, made ready for drawing."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import ceil, floor, log2

from mammoview.imaging.geometry import Box
from mammoview.imaging.landmarks import Landmarks, find_landmarks
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.pyramid import build_pyramid
from mammoview.imaging.tones import Greys, Pixels, Tone
from mammoview.reviews.document import ImageRecord

# A level is enlarged by up to this much before the next finer one is drawn instead.
_MOST_ENLARGEMENT = 1.25
_NEAR_EDGE = 0.08
CROP_GRID = 16  # crops start on it, so that what is computed in blocks stays still as they move


@dataclass(frozen=True)
class Crop:
    """Stored values, the area of the image that they cover, and 1 where the file's overlay planes lie on them."""

    values: Pixels
    area: Box
    overlay: Pixels | None


@dataclass(frozen=True, eq=False)
class Picture:
    """An image with its pyramids: of means, of peaks, and of the overlay planes if it has any."""

    mammogram: Mammogram
    tones: tuple[Tone, ...]
    breast: Box
    means: list[Pixels]
    overlays: list[Pixels]
    _landmarks: dict[tuple[str, str, bool], Landmarks | None] = field(default_factory=dict)

    @classmethod
    def of(cls, mammogram: Mammogram) -> "Picture":
        overlays = []
        if mammogram.overlay is not None:
            overlays = build_pyramid(replace(mammogram, pixels=mammogram.overlay.view("u1"), greys=Greys()), peaks=True)
        return cls(mammogram, mammogram.tones, _breast_box(mammogram), build_pyramid(mammogram), overlays)

    @cached_property
    def peaks(self) -> list[Pixels]:
        """Made when first asked for: it takes a few milliseconds, and most readings do without."""
        return build_pyramid(self.mammogram, peaks=True)

    def landmarks(self, image: ImageRecord, *, mirrored: bool) -> Landmarks | None:
        """The nipple and the wall as found, for the side and view that the review gives the image."""
        if (key := (image.side, image.view, mirrored)) not in self._landmarks:
            self._landmarks[key] = find_landmarks(self.mammogram, image.side, image.view, mirrored=mirrored)
        return self._landmarks[key]

    @property
    def nbytes(self) -> int:
        """Its memory, with room for the peaks."""
        return sum(level.nbytes for level in (*self.means, *self.means[1:], *self.overlays))

    def crop(self, visible: Box, scale: float, *, peaks: bool) -> Crop | None:
        """What to draw of the visible area at so many screen pixels to a stored one; None if it misses the image.

        A level of peaks is never shrunk further, as that would drop some of them.
        """
        wanted = ceil(-log2(scale) - 1e-9) if peaks else floor(log2(_MOST_ENLARGEMENT / scale))
        number = min(max(wanted, 0), len(self.means) - 1)
        level, step = (self.peaks if peaks else self.means)[number], 2**number
        left, top = (max(floor(edge / step) - 1, 0) // CROP_GRID * CROP_GRID for edge in (visible.x, visible.y))
        right = min(ceil(visible.right / step) + 1, level.shape[1])
        bottom = min(ceil(visible.bottom / step) + 1, level.shape[0])
        if right <= left or bottom <= top:
            return None
        overlay = self.overlays[number][top:bottom, left:right] if self.overlays else None
        return Crop(
            level[top:bottom, left:right], Box(left, top, right - left, bottom - top).scaled(step, step), overlay
        )


def _breast_box(mammogram: Mammogram) -> Box:
    """The breast's box, widened to a near edge: a strip at the chest wall that the mask missed would go unseen."""
    image = mammogram.bounds
    breast = mammogram.breast.box if mammogram.breast.found else image
    near = _NEAR_EDGE * image.width
    left, right = 0 if breast.x < near else breast.x, image.right if breast.right > image.right - near else breast.right
    return Box(left, breast.y, right - left, breast.height)
