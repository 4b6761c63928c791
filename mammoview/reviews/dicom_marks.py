"""Reads marks from DICOM presentation states and our own reports into the exams whose images they are on."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pydicom
from pydicom import Dataset, uid
from pydicom.sr.coding import Code

from mammoview.core.errors import InputError
from mammoview.imaging.dicom.file import open_dicom
from mammoview.imaging.dicom.tags import Tags
from mammoview.imaging.geometry import Point
from mammoview.reviews.document import Exam, Finding, ImageRecord, Review, Roi
from mammoview.reviews.editing import add_finding, add_roi, may_hold
from mammoview.reviews.exports import codes
from mammoview.reviews.exports.evidence import PRODUCT, capture_uid, one_line, pseudonym_of
from mammoview.reviews.exports.graphics import shape_of
from mammoview.reviews.exports.presentation_state import PLACED_LAYER
from mammoview.reviews.lexicon import fitting
from mammoview.reviews.shapes import LINE

_OUR_LABEL = re.compile(r"(\d+)(?:: BI-RADS (\w+))?")
_SAME_PLACE = 0.01  # pixels; DICOM keeps coordinates in single precision


@dataclass(frozen=True)
class ReadMark:
    """An ROI or ruler for an exam, with what the file says of it. The views of one finding share `lesion`."""

    exam: str
    finding: Finding
    lesion: str = ""


def read_marks(paths: Sequence[Path], review: Review) -> list[ReadMark]:
    """Refuses a file that is neither kind, holds no marks, or has one on an image that the review lacks."""
    marks = []
    for path in paths:
        try:
            dataset = pydicom.dcmread(path, stop_before_pixels=True)
            images = _Images(review, dataset)
            if dataset.SOPClassUID == uid.GrayscaleSoftcopyPresentationStateStorage:
                found = list(_of_state(dataset, images))
            elif dataset.Modality == "SR" and dataset.get("Manufacturer") == PRODUCT["manufacturer"]:
                found = list(_of_report(dataset, images))
            else:
                raise InputError("this is neither a presentation state nor a report written by MammoView.")
        except InputError as error:
            raise InputError(f"{path.name}: {error}") from error
        except OSError:
            raise
        except Exception as error:  # the parser meets damage with errors of every kind
            raise InputError(f"{path.name}: damaged, or not a DICOM presentation state or report.") from error
        if not found:
            raise InputError(f"{path.name}: holds no marks that can be read.")
        marks += found
    return marks


def with_marks(review: Review, marks: Sequence[ReadMark]) -> dict[str, Exam]:
    """The exams that gain findings or rulers, by key. A mark that is already there is not added again."""
    exams: dict[str, Exam] = {}
    numbers: dict[tuple[str, str], int] = {}
    for mark in marks:
        exam, (roi,) = exams.get(mark.exam) or review.exams[mark.exam], mark.finding.rois
        if twin := next((old for old in exam.reading.rois() if _in_same_place(old, roi)), None):
            if owner := exam.reading.owner_of(twin):
                numbers.setdefault((mark.exam, mark.lesion), owner.number)
            continue
        other_view = exam.reading.finding(numbers.get((mark.exam, mark.lesion))) if mark.lesion else None
        if roi.shape.kind == LINE or (other_view and may_hold(exam, other_view, roi.image)):
            exam = add_roi(exam, roi, other_view)
        else:
            exam = add_finding(exam, mark.finding)
            numbers[mark.exam, mark.lesion] = exam.reading.findings[-1].number
        exams[mark.exam] = exam
    return exams


class _Images:
    """The review's images that a DICOM object may refer to: those of its patient."""

    def __init__(self, review: Review, dataset: Dataset) -> None:
        self._patient = str(dataset.get("PatientID") or "")
        self._images = [(exam, image) for exam in review.exams.values() for image in exam.images]

    def frames(self, reference: Dataset) -> Iterator[tuple[Exam, ImageRecord, int]]:
        instance, numbers = reference.ReferencedSOPInstanceUID, np.ravel(reference.get("ReferencedFrameNumber") or [])
        found = [
            (exam, image, image.middle_frame)
            for exam, image in self._images
            if image.sop_uid == instance and self._is_of_patient(exam, image)
        ] or [
            (exam, image, frame)
            for exam, image in self._images
            for frame in range(0 if image.sop_uid else image.frames)
            if capture_uid(image, frame) == instance
        ]
        if len(found) != 1:
            which = "several images of this review share its UID" if found else "open that patient's exam first"
            raise InputError(f"the image that its marks are on cannot be found: {which}.")
        exam, image, unnumbered = found[0]  # a mark on every frame of a stack is put on the middle one
        for frame in [int(number) - 1 for number in numbers] or [unnumbered]:
            if not 0 <= frame < image.frames:
                raise InputError(f"it marks frame {frame + 1} of an image with {image.frames}.")
            yield exam, image, frame

    def _is_of_patient(self, exam: Exam, image: ImageRecord) -> bool:
        """Some anonymisers give all patients' images one UID."""
        if self._patient in ("", one_line(exam.patient), *map(pseudonym_of, exam.images)):
            return True
        with open_dicom(image.path) as file:  # some collections' ids hold more than the patient
            return Tags(file.tags).text("PatientID") == self._patient


def _of_state(state: Dataset, images: _Images) -> Iterator[ReadMark]:
    every = [reference for series in state.ReferencedSeriesSequence for reference in series.ReferencedImageSequence]
    for annotation in state.get("GraphicAnnotationSequence", ()):
        text = " ".join(str(each.UnformattedTextValue) for each in annotation.get("TextObjectSequence", ()))
        ours = _OUR_LABEL.fullmatch(text) if state.get("Manufacturer") == PRODUCT["manufacturer"] else None
        category = ours[2] if ours and ours[2] in codes.CATEGORIES else ""
        for reference in annotation.get("ReferencedImageSequence") or every:
            for exam, image, frame in images.frames(reference):
                for graphic in annotation.get("GraphicObjectSequence", ()):
                    points = _points(graphic)
                    if graphic.GraphicAnnotationUnits != "PIXEL":
                        points = _from_display(points, state, reference)
                    shape = shape_of(graphic.GraphicType, points, image)
                    shape = replace(shape, measured=shape.measured and annotation.GraphicLayer != PLACED_LAYER)
                    finding = Finding(0, (Roi(image.key, shape, frame),), category, note="" if ours else text)
                    yield ReadMark(exam.key, finding, f"{state.ContentCreatorName} {ours[1]}" if ours else "")


def _from_display(points: list[Point], state: Dataset, reference: Dataset) -> list[Point]:
    """From shares of the displayed area, which is turned and flipped, to stored pixels."""
    area = next(
        area
        for area in state.DisplayedAreaSelectionSequence
        if reference.ReferencedSOPInstanceUID
        in [each.ReferencedSOPInstanceUID for each in area.get("ReferencedImageSequence") or [reference]]
    )
    corners = np.array([area.DisplayedAreaTopLeftHandCorner, area.DisplayedAreaBottomRightHandCorner], float)
    x, y = np.array(points).T
    if state.get("ImageHorizontalFlip") == "Y":
        x = 1 - x
    for _ in range(int(state.get("ImageRotation") or 0) // 90):  # each undoes a quarter turn clockwise
        x, y = y, 1 - x
    first, last = corners.min(axis=0) - 1, corners.max(axis=0)  # corners count whole pixels from 1
    return [(across, down) for across, down in (first + np.column_stack((x, y)) * (last - first)).tolist()]


def _of_report(container: Dataset, images: _Images) -> Iterator[ReadMark]:
    """Each measurement group's region, or else its measurements' lines."""
    items = list(container.get("ContentSequence", ()))
    nested = [child for item in items if item.ValueType == "NUM" for child in item.get("ContentSequence", ())]
    for graphic in (item for item in (*items, *nested) if item.ValueType == "SCOORD"):
        reference = graphic.ContentSequence[0].ReferencedSOPSequence[0]
        for exam, image, frame in images.frames(reference):
            shape = shape_of(graphic.GraphicType, _points(graphic), image)
            shape = replace(shape, measured=shape.measured and bool(_named(items, codes.LENGTH) or shape.kind == LINE))
            lesion = "".join(str(item.UID) for item in items if item.ValueType == "UIDREF")
            yield ReadMark(exam.key, _described(Roi(image.key, shape, frame), items), lesion)
    for item in items:
        if item.ValueType == "CONTAINER":
            yield from _of_report(item, images)


def _described(roi: Roi, items: list[Dataset]) -> Finding:
    def word(question: Code, answers: Mapping[str, Code]) -> str:
        words = {code.value: word for word, code in answers.items()}
        for item in _named(items, question):
            return str(item.TextValue) if "TextValue" in item else words.get(item.ConceptCodeSequence[0].CodeValue, "")
        return ""

    lesion_type = word(codes.SECTIONS["Findings"], codes.LESION_TYPES)
    category, pathology = word(codes.CATEGORY, codes.CATEGORIES), word(codes.PATHOLOGY, codes.PATHOLOGIES)
    notes = (
        item.TextValue for item in _named(items, codes.COMMENT) if "ContentSequence" not in item
    )  # not the model's
    return Finding(
        0,
        (roi,),
        category=category if category in codes.CATEGORIES else "",
        lesion_type=lesion_type if lesion_type in codes.LESION_TYPES else "",
        note=" ".join(" ".join(notes).split()),
        pathology=pathology if pathology in codes.PATHOLOGIES else "",
        marked_by=word(codes.MARKED_BY, {}),
        descriptors=fitting(lesion_type, {name: word(*coded) for name, coded in codes.DESCRIPTORS.items()}),
    )


def _named(items: list[Dataset], name: Code) -> list[Dataset]:
    return [item for item in items if any(c.CodeValue == name.value for c in item.get("ConceptNameCodeSequence", ()))]


def _points(graphic: Dataset) -> list[Point]:
    return [(x, y) for x, y in np.reshape(graphic.GraphicData, (-1, 2)).astype(float).round(3).tolist()]


def _in_same_place(one: Roi, other: Roi) -> bool:
    boxes = [(box.x, box.y, box.right, box.bottom) for box in (one.shape.box, other.shape.box)]
    alike = (one.image, one.frame, one.shape.kind) == (other.image, other.frame, other.shape.kind)
    return alike and np.allclose(boxes[0], boxes[1], atol=_SAME_PLACE)
