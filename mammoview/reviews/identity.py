"""The one way from a review to pixels, which checks that a file is still the image that was listed and read."""

import hashlib
from pathlib import Path

from mammoview.core.errors import InputError
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.reading import read_header, read_mammogram
from mammoview.reviews.document import Exam, ImageRecord

_SAMPLES, _SAMPLE_BYTES = 16, 4096
WHOLE = "+"  # in a key, before the digest of the whole file
_ADVICE = "Choose File › Find moved images."


def read_listed(image: ImageRecord, frame: int) -> Mammogram:
    """Decodes a frame of the image. Refuses a file that has gone, or that now holds another image."""
    if not image.path.exists():
        raise InputError(f"{image.path} is no longer there. {_ADVICE}")
    mammogram = read_mammogram(image.path, frame, aspect=image.aspect)
    if not (is_in_place(image) and _has_same_pixels(image, mammogram)):
        raise InputError(f"{image.path} now holds another image. {_ADVICE}")
    return mammogram


def with_fingerprint(exam: Exam, key: str, shown: Mammogram) -> Exam:
    """Records the pixels that the reader first saw of an image; `read_listed` accepts no others from then on."""
    if exam.image(key).fingerprint:
        return exam
    return exam.with_image(exam.image(key).changed(fingerprint=shown.content_hash, fingerprint_frame=shown.frame))


def is_in_place(image: ImageRecord) -> bool:
    """Whether the record's path holds the file that was listed, or a copy with its UID. It decodes no pixels."""
    try:
        if _has_same_key(image):
            return True
        header = read_header(image.path)
    except (InputError, OSError):
        return False
    alike = (header.sop_uid, header.rows, header.columns) == (image.sop_uid, image.rows, image.columns)
    return bool(image.sop_uid) and alike and image.patient in ("", header.patient)  # anonymisers may repeat one UID


def file_digest(path: Path) -> str:
    """Digests the file's length and samples spread over it: reading thousands of whole images would take minutes."""
    size = path.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with path.open("rb", buffering=0) as stream:
        for offset in range(0, size, max(size // _SAMPLES, _SAMPLE_BYTES)):
            stream.seek(offset)
            digest.update(stream.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:20]


def whole_file_key(path: Path) -> str:
    """The key of a file that differs from another only between the samples."""
    with path.open("rb") as stream:
        return file_digest(path) + WHOLE + hashlib.file_digest(stream, "sha256").hexdigest()[:20]


def _has_same_key(image: ImageRecord) -> bool:
    return image.key == (whole_file_key if WHOLE in image.key else file_digest)(image.path)


def _has_same_pixels(image: ImageRecord, mammogram: Mammogram) -> bool:
    if image.fingerprint and mammogram.frame != image.fingerprint_frame:
        if _has_same_key(image):  # scrolling through a stack must not decode each frame twice
            return True
        mammogram = read_mammogram(image.path, image.fingerprint_frame)
    return not image.fingerprint or image.fingerprint == mammogram.content_hash
