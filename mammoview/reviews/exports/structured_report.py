"""One exam's reading as a DICOM structured report (TID 1500), in the source images' own pixels."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from highdicom import sr
from pydicom import Dataset, uid
from pydicom.sr.coding import Code

from mammoview.imaging.dicom.writing import derived_uid, write_dicom
from mammoview.reviews.document import SIDE_NAMES, Exam, Finding, ImageRecord, Review, Roi
from mammoview.reviews.exports import codes
from mammoview.reviews.exports.destination import refuse_source_image
from mammoview.reviews.exports.evidence import PRODUCT, capture_path, evidence_for, person_name
from mammoview.reviews.prediction import Prediction
from mammoview.reviews.shapes import ELLIPSE, Shape

_MAX_POINTS = 8000  # DICOM allows one element 64 kB of coordinates
_SERIES_NUMBER = 900  # after the images

Evidence = Mapping[str, Dataset]  # by the image's key
Group = Any  # one of highdicom's measurement groups


def write_sr(review: Review, exam: Exam, path: Path) -> list[Path]:
    """The files written: the report, and a DICOM copy of each image that has no UID by which to refer to it."""
    refuse_source_image(review, path)
    evidence = {image.key: evidence_for(exam, image) for image in exam.images}
    groups = [
        *(_breast_group(exam, side, evidence) for side in exam.sides),
        *(_roi_group(exam, finding, roi, evidence) for finding in exam.reading.findings for roi in finding.rois),
        *(_ruler_group(exam, number, ruler, evidence) for number, ruler in enumerate(exam.reading.rulers, 1)),
    ]
    report = sr.ComprehensiveSR(
        evidence=list(evidence.values()),
        content=sr.MeasurementReport(_observer(review.reader), codes.MAMMOGRAPHY, groups),
        series_instance_uid=uid.generate_uid(prefix=None),
        series_number=_SERIES_NUMBER,
        sop_instance_uid=uid.generate_uid(prefix=None),
        instance_number=1,
        is_complete=exam.read,
        series_description="MammoView reading (research software, not a medical device)",
        **PRODUCT,
    )
    captures = {
        capture_path(path, image): evidence[image.key] for image in exam.images if "PixelData" in evidence[image.key]
    }
    for file, dataset in (*captures.items(), (path, report)):
        write_dicom(file, dataset)
    return [path, *captures]


def _observer(reader: str) -> Any:
    if name := person_name(reader):
        person = sr.ObserverContext(codes.PERSON, sr.PersonObserverIdentifyingAttributes(name))
        return sr.ObservationContext(observer_person_context=person)
    device = sr.DeviceObserverIdentifyingAttributes(derived_uid("application"), name="MammoView")
    return sr.ObservationContext(observer_device_context=sr.ObserverContext(codes.DEVICE, device))


def _breast_group(exam: Exam, side: str, evidence: Evidence) -> Group:
    breast = exam.reading.breast(side)
    sources = (evidence[image.key] for image in exam.images if image.side == side)
    group = sr.MeasurementsAndQualitativeEvaluations(
        _tracking(exam, f"{SIDE_NAMES[side]} breast" if side else "Breast"),
        finding_sites=_site(side),
        qualitative_evaluations=_evaluations(exam.category_of(side), breast.pathology, breast.density),
        source_images=[
            sr.SourceImageForMeasurementGroup(source.SOPClassUID, source.SOPInstanceUID) for source in sources
        ],
    )
    return _with_comments(group, [] if breast.suspicion is None else [f"Reader's suspicion: {breast.suspicion} of 100"])


def _roi_group(exam: Exam, finding: Finding, roi: Roi, evidence: Evidence) -> Group:
    """The views of one finding share its tracking identifier."""
    image, box = exam.image(roi.image), roi.shape.box
    down, across = image.spacing_mm or (1, 1)
    width, length = sorted((box.width * across, box.height * down))
    measurements = [_length(codes.LENGTH, length, image), _length(codes.WIDTH, width, image)]
    if image.spacing_mm:
        area = round(roi.shape.area() * down * across, 2)
        measurements.append(sr.Measurement(codes.AREA, area, codes.SQUARE_MILLIMETRE))
    source = sr.SourceImageForRegion(*_reference(image, roi, evidence))
    group = sr.PlanarROIMeasurementsAndQualitativeEvaluations(
        _tracking(exam, f"Finding {finding.number}"),
        referenced_region=sr.ImageRegion(*_graphic(roi.shape, image), source),
        finding_type=codes.LESION_TYPES.get(finding.lesion_type, codes.LESION),
        finding_sites=_site(image.side),
        measurements=measurements,
        qualitative_evaluations=_evaluations(finding.category, finding.pathology),
    )
    return _with_comments(group, [finding.note, *_model_comments(finding.prediction)])


def _ruler_group(exam: Exam, number: int, ruler: Roi, evidence: Evidence) -> Group:
    image, box = exam.image(ruler.image), ruler.shape.box
    down, across = image.spacing_mm or (1, 1)
    source = sr.SourceImageForRegion(*_reference(image, ruler, evidence))
    line = sr.CoordinatesForMeasurement("POLYLINE", _inside(ruler.shape.points, image), source)
    length = _length(
        codes.LENGTH, math.hypot(box.width * across, box.height * down), image, referenced_coordinates=[line]
    )
    return sr.MeasurementsAndQualitativeEvaluations(
        _tracking(exam, f"Ruler {number}"), finding_sites=_site(image.side), measurements=[length]
    )


def _tracking(exam: Exam, name: str) -> Any:
    return sr.TrackingIdentifier(derived_uid("tracking", exam.key, name), name)


def _site(side: str) -> list[Any]:
    return [sr.FindingSite(codes.BREAST, codes.SIDES.get(side))]


def _evaluations(category: str, pathology: str, density: str = "") -> list[Any]:
    answers = (
        (codes.COMPOSITION, codes.DENSITIES.get(density)),
        (codes.CATEGORY, codes.CATEGORIES.get(category)),
        (codes.PATHOLOGY, codes.PATHOLOGIES.get(pathology)),
    )
    return [sr.QualitativeEvaluation(question, answer) for question, answer in answers if answer]


def _length(name: Code, value: float, image: ImageRecord, **more: object) -> Any:
    return sr.Measurement(name, round(value, 2), codes.MILLIMETRE if image.spacing_mm else codes.PIXELS, **more)


def _reference(image: ImageRecord, roi: Roi, evidence: Evidence) -> tuple[str, str, list[int] | None]:
    source = evidence[image.key]
    return source.SOPClassUID, source.SOPInstanceUID, [roi.frame + 1] if image.frames > 1 else None


def _graphic(shape: Shape, image: ImageRecord) -> tuple[str, np.ndarray]:
    if shape.kind == ELLIPSE:  # the ends of its major axis, then of its minor one
        box, (x, y) = shape.box, shape.box.centre
        across, down = [(box.x, y), (box.right, y)], [(x, box.y), (x, box.bottom)]
        return "ELLIPSE", _inside(across + down if box.width >= box.height else down + across, image)
    outline = shape.outline()[:: math.ceil(len(shape.outline()) / _MAX_POINTS)]
    return "POLYLINE", _inside([*outline, outline[0]], image)


def _inside(points: Sequence[tuple[float, float]], image: ImageRecord) -> np.ndarray:
    return np.array(points, float).clip(0, (image.columns, image.rows))


def _model_comments(prediction: Prediction | None) -> Iterator[str]:
    """Text only, so that no program takes the model's answer for the reader's coded one."""
    if prediction:
        answer = (prediction.label or "no class") + " (uncertain)" * prediction.uncertain
        shares = ", ".join(
            f"{label} {share:.0%}" for label, share in (prediction.assessment or prediction.probabilities).items()
        )
        yield " ".join(
            filter(None, (f"Model {prediction.model_name}: {answer}.", shares and f"{shares}.", *prediction.warnings))
        )


def _with_comments(group: Group, comments: Iterable[str]) -> Group:
    for comment in comments:
        if text := "\r\n".join(re.sub(r"[\x00-\x1f\x7f]", " ", line) for line in comment.strip().splitlines()).strip():
            group[0].ContentSequence.append(sr.TextContentItem(codes.COMMENT, text, "CONTAINS"))
    return group
