"""imagecodecs as a pydicom decoding plug-in: one permissively licensed package for every compression."""

import imagecodecs
import numpy as np
from pydicom import uid
from pydicom.pixels.decoders.base import DecodeRunner, get_decoder

NAME = "imagecodecs"
_CODECS = {
    uid.RLELossless: "dicomrle_decode",
    **dict.fromkeys(uid.JPEGTransferSyntaxes, "jpeg_decode"),
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, "jpegls_decode"),
    **dict.fromkeys(
        (uid.JPEG2000Lossless, uid.JPEG2000, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K), "jpeg2k_decode"
    ),
}


def is_available(syntax: str) -> bool:
    return syntax in _CODECS


def decode_frame(data: bytes, runner: DecodeRunner) -> memoryview:
    decode = getattr(imagecodecs, _CODECS[runner.transfer_syntax])
    # Decoding into this refuses a stream that claims more pixels than the header, whose size has been checked.
    room = np.empty(int(runner.frame_length(unit="pixels")) * runner.pixel_dtype.itemsize, np.uint8).data
    runner.set_option("planar_configuration", int(runner.transfer_syntax == uid.RLELossless))
    runner.set_option("jls_precision", runner.bits_stored)  # where the sign is, however wide the stream's samples
    if runner.transfer_syntax == uid.RLELossless:
        return memoryview(decode(data, runner.pixel_dtype, out=room))
    # A JPEG stream need not say that its colours are plain RGB, and the codec then takes them for YCbCr.
    plain_rgb = runner.transfer_syntax in uid.JPEGTransferSyntaxes and runner.photometric_interpretation == "RGB"
    frame = decode(data, out=room, **({"colorspace": "RGB", "outcolorspace": "RGB"} if plain_rgb else {}))
    if frame.shape[:2] != (runner.rows, runner.columns):
        raise ValueError("the compressed picture is not of the size that the header gives")
    if runner.samples_per_pixel == 3 and runner.transfer_syntax not in uid.JPEGLSTransferSyntaxes:
        runner.set_option("photometric_interpretation", "RGB")  # the codec has undone any colour transform
    return np.ascontiguousarray(frame, runner.pixel_dtype).data


for _syntax in _CODECS:
    get_decoder(_syntax).add_plugin(NAME, (__name__, decode_frame.__name__))
