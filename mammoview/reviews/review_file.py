"""A review as one JSON file."""

import math
import os
from dataclasses import replace
from pathlib import Path

from mammoview.core.formats import Document, FileFormat, as_document, from_document
from mammoview.reviews.document import Exam, ImageRecord, Review
from mammoview.reviews.lexicon import fitting
from mammoview.reviews.shapes import LINE

REVIEW_SUFFIX = ".mvreview"
_FORMAT = FileFormat("review", 2)
REVIEW_OUTPUT = _FORMAT.output
_CLICK_MM, _FIELD_MM = 16.0, 204.8  # in format 1: the side of a clicked ROI, and of an image without a spacing


def save_review(review: Review, path: Path) -> None:
    _FORMAT.save_json(path, {"folder": str(path.absolute().parent), **as_document(review)})


def load_review(path: Path) -> Review:
    """Reads a review of any format. Images that were moved together with the file are found where they now are."""
    return _FORMAT.load_json(path, lambda document: _review(document, path.absolute().parent))


def _review(document: Document, folder: Path) -> Review:
    if isinstance(document["exams"], list):
        _upgrade_format_1(document)
    review = from_document(Review, document)
    if any("\0" in image["path"] for exam in document["exams"].values() for image in exam["images"]):
        raise ValueError("a path holds a null character")
    for key, exam in review.exams.items():
        _check_references(key, exam)
    if review.study and not review.exams.keys() >= set(review.study.cases):
        raise ValueError("a case of the study is not among the exams")
    if (old_folder := Path(document["folder"])) == folder:
        return review
    return review.with_exams(
        *(
            replace(exam, images=tuple(_followed(image, old_folder, folder) for image in exam.images))
            for exam in review.exams.values()
        )
    )


def _upgrade_format_1(document: Document) -> None:
    """Format 1 kept the exams in a list, and an ROI's kind and points beside its image."""
    for exam in document["exams"]:
        images = {image["key"]: image for image in exam["images"]}
        for image in images.values():
            image["patient"] = exam["patient"] if image["sop_uid"] else ""
        for reading in filter(None, (exam["reading"], exam["blind_reading"])):
            for roi in (*(roi for finding in reading["findings"] for roi in finding["rois"]), *reading["rulers"]):
                roi["shape"] = {"kind": roi["kind"], "points": roi["points"]}
                roi["shape"]["measured"] = not _was_clicked(roi, images[roi["image"]])
    document["exams"] = {exam["key"]: exam for exam in document["exams"]}


def _was_clicked(roi: Document, image: Document) -> bool:
    """Format 1 tells a click only by its exact size, which a drag, rounded to a hundredth of a pixel, never has."""
    if roi["kind"] == LINE or len(roi["points"]) != 2:
        return False
    aspect = image["aspect"] or 1
    across = _FIELD_MM / max(image["columns"], image["rows"] * aspect)
    down, across = image["spacing_mm"] or (across * aspect, across)
    (left, top), (right, bottom) = roi["points"]
    return all(math.isclose(abs(side), _CLICK_MM) for side in ((right - left) * across, (bottom - top) * down))


def _check_references(key: str, exam: Exam) -> None:
    """Checks what the annotations cannot say."""
    if key != exam.key:
        raise ValueError("an exam is stored under another's key")
    for reading in filter(None, (exam.reading, exam.blind_reading, *(signed.reading for signed in exam.signatures))):
        described = (finding for finding in reading.findings if finding.descriptors)
        if any(fitting(each.lesion_type, each.descriptors) != each.descriptors for each in described):
            raise ValueError("a finding has a descriptor that the lexicon lacks")
        if not all(0 <= roi.frame < exam.image(roi.image).frames for roi in reading.rois()):
            raise ValueError("an ROI lies on a frame that its image lacks")


def _followed(image: ImageRecord, old_folder: Path, folder: Path) -> ImageRecord:
    if image.path.exists() or image.path.anchor != old_folder.anchor:
        return image
    moved = Path(os.path.normpath(folder / os.path.relpath(image.path, old_folder)))
    return image.changed(path=moved) if moved.exists() else image
