"""The one check on where an export goes."""

from pathlib import Path

from mammoview.core.errors import InputError
from mammoview.reviews.document import Review


def refuse_source_image(review: Review, path: Path) -> None:
    """A file dialog asks before it replaces a file, but a source image is not to be replaced even then."""
    images = (image.path for exam in review.exams.values() for image in exam.images)
    if path.exists() and any(image.exists() and path.samefile(image) for image in images):
        raise InputError(f"{path}: this is one of the review's images; choose another name.")
