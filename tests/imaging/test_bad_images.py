import struct
import zlib
from contextlib import suppress

import imagecodecs
import numpy as np
import pytest
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate

from mammoview.core.errors import InputError
from mammoview.imaging.codec_check import SYNTAXES, encode_as
from mammoview.imaging.dicom.file import MAX_INFLATED_BYTES
from mammoview.imaging.dicom.writing import mammogram_dataset
from mammoview.imaging.header import MAX_FRAMES
from mammoview.imaging.phantom import phantom_film
from mammoview.imaging.reading import read_mammogram
from tests.support.capped import refusals_under_cap
from tests.support.images import dicom, ramp, saved

KINDS = [*SYNTAXES, "PPM", "PNG", "TIFF", "JPEG"]


def good_file(kind, path):
    pixels = (phantom_film(0, rows=128).pixels >> 4).astype(np.uint8)
    if not isinstance(kind, uid.UID):
        Image.fromarray(pixels).save(path, kind)
        return path
    dataset = mammogram_dataset(pixels if kind == uid.JPEGBaseline8Bit else pixels.astype(np.uint16), "L", "CC", (1, 1))
    encode_as(dataset, kind)
    return saved(dataset, path)


@pytest.mark.parametrize("kind", KINDS)
def test_a_truncated_file_is_refused_wherever_it_ends(tmp_path, kind):
    whole = good_file(kind, tmp_path / "cut").read_bytes()
    for length in np.linspace(0, len(whole) - 40, 25).astype(int):
        (tmp_path / "cut").write_bytes(whole[:length])
        with pytest.raises(InputError, match=r"cut: .*(empty|truncated|not a DICOM)"):
            read_mammogram(tmp_path / "cut")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_file_gives_a_picture_or_a_message(tmp_path, kind):
    whole = np.frombuffer(good_file(kind, tmp_path / "damaged").read_bytes(), np.uint8)
    generator = np.random.default_rng(0)
    for _ in range(20):
        data = whole.copy()
        data[generator.integers(min(len(data), 1400), size=3)] = generator.integers(256, size=3)
        (tmp_path / "damaged").write_bytes(data.tobytes())
        with suppress(InputError):
            mammogram = read_mammogram(tmp_path / "damaged")
            assert mammogram.tone.table()[mammogram.pixels].shape == (mammogram.header.rows, mammogram.header.columns)


def test_messages_name_the_cause(tmp_path):
    report, video = dicom(ramp()), dicom(ramp())
    del report.PixelData, report.Rows
    video.PixelData, video.file_meta.TransferSyntaxUID = encapsulate([b"film"]), uid.MPEG2MPML
    (tmp_path / "text.png").write_text("not a picture")
    good = saved(dicom(ramp()), tmp_path / "good")
    for path, options, cause in (
        (saved(report, tmp_path / "report"), {}, "has no pixels"),
        (saved(video, tmp_path / "video"), {}, "MPEG2.* is not supported"),
        (tmp_path / "text.png", {}, "not a DICOM, PGM, PNG, TIFF or JPEG"),
        (good, {"frame": 1}, "no frame 1"),
        (good, {"aspect": 0}, "aspect must be"),
        (good, {"aspect": float("nan")}, "aspect must be"),
    ):
        with pytest.raises(InputError, match=f"{path.name}: .*{cause}"):
            read_mammogram(path, **options)


def test_oversized_images_are_refused_before_allocating(tmp_path):
    saved(dicom(ramp(), Rows=60000, Columns=60000), tmp_path / "wide")
    saved(dicom(ramp(), NumberOfFrames=MAX_FRAMES + 1), tmp_path / "deep")
    saved(dicom(ramp(), Rows=10000, Columns=10000), tmp_path / "hollow")
    (tmp_path / "pgm").write_bytes(b"P5 60000 60000 255 ")
    png = bytearray(imagecodecs.png_encode(ramp()))
    png[16:24] = struct.pack(">II", 60000, 60000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "png").write_bytes(png)

    jpeg = bytearray(imagecodecs.jpeg8_encode(ramp(255, np.uint8)))
    size_at = jpeg.index(b"\xff\xc0") + 5
    jpeg[size_at : size_at + 4] = struct.pack(">HH", 60000, 60000)
    lying = dicom(ramp(255, np.uint8), PixelData=encapsulate([bytes(jpeg)]))
    lying.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
    saved(lying, tmp_path / "lying")

    start = good_file(uid.DeflatedExplicitVRLittleEndian, tmp_path / "bomb").read_bytes()
    packer = zlib.compressobj(wbits=-zlib.MAX_WBITS)
    megabyte = packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH)
    meta_end = 144 + int.from_bytes(start[140:144], "little")
    (tmp_path / "bomb").write_bytes(start[:meta_end] + megabyte * (4 * MAX_INFLATED_BYTES // 2**20))

    causes = dict.fromkeys(("wide", "deep", "pgm", "png", "bomb"), "limit") | {
        "hollow": "truncated",
        "lying": "damaged",
    }
    messages = refusals_under_cap(
        "from pathlib import Path; from mammoview.imaging import reading, warm_up; warm_up.warm_up()",
        *(f"reading.read_mammogram(Path({str(tmp_path / name)!r}))" for name in causes),
        megabytes=150,
    )
    for cause, message in zip(causes.values(), messages, strict=True):
        assert cause in message
        assert "allocate" not in message
