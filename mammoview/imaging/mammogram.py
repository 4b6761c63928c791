"""One decoded frame, and what is derived from all of it."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np

from mammoview.imaging.breast import OVERVIEW_SIZE, BreastMask, Side
from mammoview.imaging.geometry import Box
from mammoview.imaging.header import Header
from mammoview.imaging.resampling import block_means, resize
from mammoview.imaging.tones import Floats, Greys, Mask, Pixels, Tone

# The longer side of an image that states no spacing. It is mini-MIAS's, whose films thus give the same patches under
# any name and in any format.
NOMINAL_FIELD_MM = 204.8
AUTOMATIC = "Automatic"
_SAMPLED_SIDE = 512
_HEADROOM = 0.05  # so that specks in the densest tissue still stand out

T = TypeVar("T")


class _Kept(Generic[T]):
    """`functools.cached_property` without the lock that, before Python 3.12, makes all images wait for each other."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type) -> T:
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value


@dataclass(frozen=True, eq=False)
class Mammogram:
    header: Header
    pixels: Pixels  # (rows, columns), uint8 or uint16, unflipped; `greys` says what the values mean
    greys: Greys
    file_tones: tuple[Tone, ...] = ()  # the file's LUTs, then its windows
    frame: int = 0
    coloured: bool = False  # the file was in colour, as no mammogram is
    known_chest_wall: Side | None = None  # from an earlier `recipe_breast`; it is all that a patch needs of that
    overlay: Mask | None = None  # the file's overlay planes: drawn over the picture, and never part of a patch

    @property
    def aspect(self) -> float:
        """A pixel's height over its width."""
        return self.header.aspect

    @property
    def bounds(self) -> Box:
        return Box(0, 0, self.header.columns, self.header.rows)

    @property
    def nominal_spacing_mm(self) -> tuple[float, float]:
        """A pixel's height and width; assumed where the file gives none, so it sizes patches but is never shown."""
        across = NOMINAL_FIELD_MM / max(self.header.columns, self.header.rows * self.aspect)
        return self.header.spacing_mm or (across * self.aspect, across)

    @_Kept
    def content_hash(self) -> str:
        """A digest of the stored values, which reviews keep. A renamed or losslessly recompressed file has the same."""
        digest = hashlib.sha256(str(self.pixels.shape).encode())
        digest.update(np.ascontiguousarray(self.pixels).data)
        return digest.hexdigest()[:32]

    @_Kept
    def breast(self) -> BreastMask:
        from mammoview.imaging.segmentation import whole_breast  # SciPy is slow to import

        breast = whole_breast(self.recipe_breast)
        # Seen from above, what looks like the muscle in a corner is tissue.
        return replace(breast, tissue=breast.mask) if self.header.view == "CC" else breast

    @_Kept
    def recipe_breast(self) -> BreastMask:
        """The breast that patches are cut by. Stored models need it unchanged, though it may lack dark fat."""
        from mammoview.imaging.segmentation import bright_breast

        height, width = self.header.rows * self.aspect, self.header.columns
        rows, columns = (max(round(OVERVIEW_SIZE * side / max(height, width)), 1) for side in (height, width))
        overview = self.resample(self.bounds, rows, columns, self._full_range)
        darkest = self._full_range.brightness(np.array(self.value_range)).min()  # resampling rings round a marker
        return bright_breast(np.maximum(overview, darkest), self.bounds)

    @property
    def tone(self) -> Tone:
        """The tone in which the image is first displayed."""
        return self.file_tones[0] if self.file_tones else self.automatic_tone

    @property
    def tones(self) -> tuple[Tone, ...]:
        return *self.file_tones, self.automatic_tone

    @_Kept
    def automatic_tone(self) -> Tone:
        """A window over the breast's own values, which markers, labels and padding do not stretch."""
        step = math.ceil(max(self.pixels.shape) / _SAMPLED_SIDE)
        sample = self.pixels[::step, ::step]
        picture = ~self.greys.is_padding(sample)
        inside = picture & (resize(self.breast.mask, *sample.shape) > 0.5)
        values = sample[inside if inside.any() else picture]
        # In raw values the thin rim of the breast spans most of the range.
        dark = 15 if self.header.for_processing else 0.1
        shares = (dark, 99.9) if self.greys.rising else (0.1, 100 - dark)
        low, high = np.percentile(values, shares) if values.size else (0, 0)
        if high <= low:
            return self._window(*self.value_range)
        headroom = _HEADROOM * (high - low)
        return self._window(max(low - headroom, self.value_range[0]), min(high + headroom, self.value_range[1]))

    @_Kept
    def value_range(self) -> tuple[int, int]:
        """The lowest and highest stored value that is not padding."""
        values = self.pixels[~self.greys.is_padding(self.pixels)] if self.greys.padding else self.pixels
        return (int(values.min()), int(values.max())) if values.size else (0, 0)

    @property
    def recipe_tone(self) -> Tone:
        """The tone that patches are cut through, whatever is on screen: the file's first, or else a straight line."""
        return self.file_tones[0] if self.file_tones else self._full_range

    @property
    def _full_range(self) -> Tone:
        """A window over the fewest bits, from eight up, that hold the values: a file's own count is often wrong."""
        bits = max(self.value_range[1].bit_length(), 8)
        return self._window(0, 2**bits - 1)

    def _window(self, low: float, high: float) -> Tone:
        centre = (low + high) / 2 * self.greys.slope + self.greys.intercept
        return Tone(AUTOMATIC, float(centre), float(max(high - low, 1) * abs(self.greys.slope)), greys=self.greys)

    def without_padding(self, stored: Pixels) -> Pixels:
        """These pixels of the image, with the picture's darkest value in place of padding."""
        if self.greys.padding is None:
            return stored
        darkest = self.value_range[0 if self.greys.rising else 1]
        return np.where(self.greys.is_padding(stored), stored.dtype.type(darkest), stored)

    def resample(self, box: Box, rows: int, columns: int, tone: Tone) -> Floats:
        """The brightness in a box, on a new grid. Beyond its edges the image continues in mirror."""
        down, top, bottom = _blocks(box.y, box.height, rows, self.header.rows)
        across, left, right = _blocks(box.x, box.width, columns, self.header.columns)
        means = block_means(self.without_padding(self.pixels[top:bottom, left:right]), down, across)
        inner = Box(box.x - left, box.y - top, box.width, box.height).scaled(1 / across, 1 / down)
        # Only an image far smaller than the box reaches these caps, and the rest would be more of its mirror images.
        inner = Box.centred(*inner.centre, min(inner.width, 8 * columns), min(inner.height, 8 * rows))
        beyond = [[-inner.y, inner.bottom - means.shape[0]], [-inner.x, inner.right - means.shape[1]]]
        margins = np.ceil(np.maximum(beyond, 0)).astype(int)
        shown = tone.brightness(means)
        if margins.any():
            shown = np.pad(shown, margins, mode="symmetric")
        inner = Box(inner.x + margins[1, 0], inner.y + margins[0, 0], inner.width, inner.height)
        return np.clip(resize(shown, rows, columns, inner, sharp=True), 0, 1)


def _blocks(start: float, length: float, samples: int, limit: int) -> tuple[int, int, int]:
    """Along one axis: a block size that leaves two or more blocks to a sample, and the whole blocks to read."""
    block = min(max(int(length / samples / 2), 1), limit)
    reach = 2 * max(length / samples, 1)  # of the bicubic filter
    # What lies beyond one edge is mirrored from inside, so that much of the inside is needed too.
    first = max(math.floor(min(start, 2 * limit - start - length) - reach), 0)
    last = min(math.ceil(max(start + length, -start) + reach), limit)
    spare = (last - first) % block
    return block, first + spare // 2, last - (spare - spare // 2)
