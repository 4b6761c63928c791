"""Brings boxes into the pixels of their images, from shares or from an image of another size."""

from mammoview.core.errors import InputError
from mammoview.imaging.geometry import Box
from mammoview.imaging.header import Header

_SAME_PROPORTIONS = 0.01


def fitted(box: Box, width: float, height: float, image: Header) -> Box:
    """A box that was drawn on a picture of this size, on the image. Refused if the two differ in their proportions."""
    if min(width, height) <= 0 or abs(width * image.rows / (height * image.columns) - 1) > _SAME_PROPORTIONS:
        raise InputError(
            f"it was marked on {width:g} × {height:g} pixels, but the image has {image.columns} × {image.rows}"
        )
    return box.scaled(image.columns / width, image.rows / height)


def from_shares(box: Box, image: Header) -> Box:
    return box.scaled(image.columns, image.rows)


def are_shares(*numbers: float) -> bool:
    """No box in pixels has all its numbers this small. Exports overshoot 1 a little."""
    return max(numbers) <= 1.05
