"""One exam's report as a DICOM structured report (TID 1500), in the source images' own pixels."""

import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from highdicom import sr
from pydicom import Dataset
from pydicom.sr.coding import Code

from mammoview.imaging.dicom.writing import derived_uid
from mammoview.reviews.document import Exam, Finding, ImageRecord, Review, Roi
from mammoview.reviews.exports import codes
from mammoview.reviews.exports.dicom_files import prepare_export, write_files
from mammoview.reviews.exports.evidence import PRODUCT, Evidence, copy_patient_and_study, export_uid, person_name
from mammoview.reviews.exports.graphics import graphic_of
from mammoview.reviews.location import locate
from mammoview.reviews.prediction import Prediction
from mammoview.reviews.report import parts_of
from mammoview.reviews.report_text import BREAST_NAMES

_SERIES_NUMBER = 900  # after the images
_UNNAMED = "Reader^Unnamed"
_CONTAINS = "CONTAINS"

Item = Any  # one of highdicom's content items or templates


def write_sr(review: Review, exam: Exam, path: Path, *, alias: str = "") -> list[Path]:
    """Writes the report, and beside it a DICOM copy of each image that has no UID to refer to. Gives the paths."""
    exam, evidence, reader = prepare_export(review, exam, alias)
    return write_files(review, [structured_report(exam, evidence, reader), *evidence.captures], path)


def structured_report(exam: Exam, evidence: Evidence, reader: str) -> Dataset:
    """Builds the report. `reader` is the observer of all but the model's answers."""
    groups = [
        *(_breast_group(exam, side, evidence) for side in exam.sides),
        *(_roi_group(exam, finding, roi, evidence) for finding in exam.reading.findings for roi in finding.rois),
        *(_ruler_group(exam, number, ruler, evidence) for number, ruler in enumerate(exam.reading.rulers, 1)),
    ]
    name, signed = person_name(reader) or _UNNAMED, bool(exam.signatures)
    person = sr.ObserverContext(codes.PERSON, sr.PersonObserverIdentifyingAttributes(name))
    content = sr.MeasurementReport(sr.ObservationContext(observer_person_context=person), codes.MAMMOGRAPHY, groups)
    report: Dataset = sr.ComprehensiveSR(
        evidence=evidence.datasets,
        content=_with(content, _narrative(exam, reader)),
        series_instance_uid=export_uid(exam, "reports"),
        series_number=_SERIES_NUMBER,
        sop_instance_uid=export_uid(exam, "report"),
        instance_number=1,
        is_complete=exam.read or signed,
        is_final=signed,
        is_verified=signed,
        verifying_observer_name=name if signed else None,
        verifying_organization="Not given" if signed else None,
        series_description="MammoView reading (research software, not a medical device)",
        **PRODUCT,
    )
    if signed:
        report.VerifyingObserverSequence[0].VerificationDateTime = f"{exam.signatures[-1].time:%Y%m%d%H%M%S%z}"
    copy_patient_and_study(evidence.datasets[0], report)
    return report


def _narrative(exam: Exam, reader: str) -> Iterator[Item]:
    for part in parts_of(exam, reader):
        container = sr.ContainerContentItem(codes.NARRATIVE, is_content_continuous=False, relationship_type=_CONTAINS)
        texts = (*((codes.SECTIONS[name], text) for name, text in part.sections.items()), (codes.COMMENT, part.closing))
        container.ContentSequence = sr.ContentSequence([item for name, text in texts for item in _text(name, text)])
        yield container


def _breast_group(exam: Exam, side: str, evidence: Evidence) -> Item:
    breast = exam.reading.breast(side)
    sources = map(evidence.source, exam.images_of(side))
    group = sr.MeasurementsAndQualitativeEvaluations(
        _tracking(exam, BREAST_NAMES[side]),
        finding_sites=_site(side),
        qualitative_evaluations=_evaluations(
            (codes.COMPOSITION, codes.DENSITIES.get(breast.density)),
            (codes.CATEGORY, codes.CATEGORIES.get(exam.category_of(side))),
            (codes.PATHOLOGY, codes.PATHOLOGIES.get(breast.pathology)),
        ),
        source_images=[
            sr.SourceImageForMeasurementGroup(source.SOPClassUID, source.SOPInstanceUID) for source in sources
        ],
    )
    suspicion = "" if breast.suspicion is None else f"Reader's suspicion: {breast.suspicion} of 100"
    return _with(group, _text(codes.COMMENT, suspicion))


def _roi_group(exam: Exam, finding: Finding, roi: Roi, evidence: Evidence) -> Item:
    """The views of one finding share its tracking identifier."""
    image, location = exam.image(roi.image), locate(exam, finding)
    measurements = list(_sizes(roi, image))
    answers = [
        (codes.CATEGORY, codes.CATEGORIES.get(finding.category)),
        (codes.PATHOLOGY, codes.PATHOLOGIES.get(finding.pathology)),
    ]
    texts = [(codes.COMMENT, finding.note), (codes.MARKED_BY, finding.marked_by), _calibration(image)]
    for name, word in finding.descriptors.items():
        question, coded = codes.DESCRIPTORS[name]
        answers.append((question, coded.get(word)))
        texts.append((question, "" if word in coded else word))
    if location:
        answers += [
            (codes.QUADRANT, codes.QUADRANTS.get(location.quadrant)),
            (codes.CLOCK_POSITION, codes.CLOCK_POSITIONS.get(location.clock or 0)),
            (codes.DEPTH, codes.DEPTHS.get(location.depth)),
        ]
        if location.distance_mm is not None:
            measurements.append(sr.Measurement(codes.NIPPLE_DISTANCE, round(location.distance_mm), codes.MILLIMETRE))
    source = sr.SourceImageForRegion(*evidence.reference(image, roi.frame))
    group = sr.PlanarROIMeasurementsAndQualitativeEvaluations(
        _tracking(exam, f"Finding {finding.number}"),
        referenced_region=sr.ImageRegion(*graphic_of(roi.shape, image), source),
        finding_type=codes.LESION_TYPES.get(finding.lesion_type, codes.LESION),
        finding_sites=_site(image.side),
        measurements=measurements,
        qualitative_evaluations=_evaluations(*answers),
    )
    return _with(group, (*(item for text in texts for item in _text(*text)), *_model_comment(finding.prediction)))


def _sizes(roi: Roi, image: ImageRecord) -> Iterator[Item]:
    if not roi.shape.measured:
        return
    width, length = sorted(roi.shape.sides(image.spacing_mm))
    yield _length(codes.LENGTH, length, image)
    yield _length(codes.WIDTH, width, image)
    if image.spacing_mm:
        yield sr.Measurement(
            codes.AREA, round(roi.shape.area() * math.prod(image.spacing_mm), 2), codes.SQUARE_MILLIMETRE
        )


def _ruler_group(exam: Exam, number: int, ruler: Roi, evidence: Evidence) -> Item:
    image = exam.image(ruler.image)
    source = sr.SourceImageForRegion(*evidence.reference(image, ruler.frame))
    line = sr.CoordinatesForMeasurement(*graphic_of(ruler.shape, image), source)
    length = _length(
        codes.LENGTH, math.hypot(*ruler.shape.sides(image.spacing_mm)), image, referenced_coordinates=[line]
    )
    group = sr.MeasurementsAndQualitativeEvaluations(
        _tracking(exam, f"Ruler {number}"), finding_sites=_site(image.side), measurements=[length]
    )
    return _with(group, _text(*_calibration(image)))


def _calibration(image: ImageRecord) -> tuple[Code, str]:
    return codes.CALIBRATION, "By the reader, from a known length" * image.calibrated


def _tracking(exam: Exam, name: str) -> Item:
    return sr.TrackingIdentifier(derived_uid("tracking", exam.key, name), name)


def _site(side: str) -> list[Item]:
    return [sr.FindingSite(codes.BREAST, codes.SIDES.get(side))]


def _evaluations(*answers: tuple[Code, Code | None]) -> list[Item]:
    return [sr.QualitativeEvaluation(question, answer) for question, answer in answers if answer]


def _length(name: Code, value: float, image: ImageRecord, **more: object) -> Item:
    return sr.Measurement(name, round(value, 2), codes.MILLIMETRE if image.spacing_mm else codes.PIXELS, **more)


def _model_comment(prediction: Prediction | None) -> Iterator[Item]:
    """Text with the program as its observer, so that no other takes the model's answer for the reader's."""
    if prediction:
        device = sr.DeviceObserverIdentifyingAttributes(derived_uid("application"), name="MammoView")
        for item in _text(codes.COMMENT, " ".join(prediction.report_lines())):
            item.ContentSequence = sr.ContentSequence(list(sr.ObserverContext(codes.DEVICE, device)))
            yield item


def _text(name: Code, text: str) -> Iterator[Item]:
    """An item, unless the text is empty."""
    if clean := "\r\n".join(re.sub(r"[\x00-\x1f\x7f]", " ", line) for line in text.strip().splitlines()).strip():
        yield sr.TextContentItem(name, clean, _CONTAINS)


def _with(template: Item, items: Iterable[Item]) -> Item:
    for item in items:
        template[0].ContentSequence.append(item)
    return template
