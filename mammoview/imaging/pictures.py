"""PGM, PNG, TIFF and JPEG at their full depth. Pillow reads the headers, but cuts 16-bit colour to 8 bits."""

from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, JpegImagePlugin, PngImagePlugin, PpmImagePlugin, TiffImagePlugin

from mammoview.core.errors import InputError
from mammoview.imaging.header import MAX_FRAMES, Header

_FORMATS: dict[tuple[bytes, ...], type[ImageFile.ImageFile]] = {
    (b"\x89PNG",): PngImagePlugin.PngImageFile,
    (b"\xff\xd8\xff",): JpegImagePlugin.JpegImageFile,
    (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"): TiffImagePlugin.TiffImageFile,
    (b"P2", b"P3", b"P5", b"P6"): PpmImagePlugin.PpmImageFile,
}
_WHITE_IS_ZERO, _SEPARATE_PLANES = 0, 2

Image.MAX_IMAGE_PIXELS = None  # `Header` has the limit


def open_picture(path: Path, start: bytes) -> ImageFile.ImageFile | None:
    """None unless the file's first bytes are those of such a picture."""
    return next((kind(str(path)) for signatures, kind in _FORMATS.items() if start.startswith(signatures)), None)


def header_of(path: Path, picture: ImageFile.ImageFile) -> Header:
    """A TIFF's leading pages of one size are its frames."""
    size, frames = picture.size, 1
    if picture.format == "TIFF":
        for page in range(1, MAX_FRAMES + 1):
            try:
                picture.seek(page)
            except EOFError:
                break
            if picture.size != size:
                break
            frames += 1
        picture.seek(0)
    return Header(path, size[1], size[0], frames)


def decode(path: Path, picture: ImageFile.ImageFile, frame: int) -> tuple[NDArray[Any], bool]:
    """Values as (rows, columns) or (rows, columns, channels), and whether the lowest is white."""
    picture.seek(frame)
    if picture.mode in ("P", "PA", "CMYK", "YCbCr"):
        return np.asarray(picture.convert("RGBA")), False
    if isinstance(picture, TiffImagePlugin.TiffImageFile):
        values = imagecodecs.tiff_decode(np.memmap(path, mode="r"), index=frame)
        if values.ndim == 3 and picture.tag_v2.get(TiffImagePlugin.PLANAR_CONFIGURATION) == _SEPARATE_PLANES:
            values = np.moveaxis(values, 0, 2)
        return values, picture.tag_v2.get(TiffImagePlugin.PHOTOMETRIC_INTERPRETATION) == _WHITE_IS_ZERO
    if picture.format == "PNG":
        return imagecodecs.png_decode(path.read_bytes()), False
    if picture.format == "PPM" and picture.tile[0].codec_name != "ppm_plain":
        return _binary_pnm(path, picture), False
    return np.asarray(picture), False


def _binary_pnm(path: Path, picture: ImageFile.ImageFile) -> NDArray[Any]:
    """Pillow would rescale any depth but 8 or 16 bits, pixel by pixel in Python."""
    codec, _, offset, arguments = picture.tile[0]
    deep = picture.mode == "I" or (codec == "ppm" and isinstance(arguments, tuple) and arguments[-1] > 255)
    kind = np.dtype(">u2" if deep else "u1")
    shape = (picture.height, picture.width, len(picture.getbands()))
    count = shape[0] * shape[1] * shape[2]
    if path.stat().st_size < offset + count * kind.itemsize:
        raise InputError(f"{path}: the file is truncated; it ends inside its pixels.")
    return np.fromfile(path, kind, count, offset=offset).reshape(shape)
