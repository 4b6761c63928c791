"""A review as two CSV tables: a row for each ROI of a finding, and a row for each breast."""

from collections.abc import Iterable, Iterator, Sequence
from math import prod
from pathlib import Path

from mammoview.core.outputs import OutputKind, guard_output
from mammoview.core.spreadsheets import write_csv
from mammoview.reviews.document import Exam, Finding, Review, Roi
from mammoview.reviews.exports.kinds import BREASTS_TABLE, FINDINGS_TABLE
from mammoview.reviews.exports.release import Aliases, without_identities
from mammoview.reviews.lexicon import DESCRIPTORS
from mammoview.reviews.location import locate

FINDING_COLUMNS = (
    *("reader", "patient", "exam", "date", "finding", "side", "view", "image", "sop_uid", "frame", "shape"),
    *("x", "y", "width", "height", "width_mm", "height_mm", "area_mm2"),
    *("category", "blind_category", "lesion_type", "note", "pathology"),
    *("model", "prediction", "uncertain", "probability", "probability_malignant", "warnings"),
    *(f"lesion_{descriptor.name}" for descriptor in DESCRIPTORS),
    *("quadrant", "clock", "depth", "nipple_distance_mm", "calibrated", "marked_by"),
)
BREAST_COLUMNS = (
    *("reader", "patient", "exam", "date", "side", "read", "seconds", "findings", "density", "category", "suspicion"),
    *("blind_findings", "blind_density", "blind_category", "blind_suspicion", "pathology", "probability_malignant"),
)

Row = dict[str, object]


def write_findings_csv(review: Review, path: Path, aliases: Aliases | None = None) -> None:
    """With `aliases` it names no patient, date or file."""
    review = without_identities(review, aliases or {})
    hidden: Row = dict.fromkeys(("image", "sop_uid") if aliases else ())
    rows = (
        _of_exam(review, exam) | _of_finding(exam, finding) | _of_roi(exam, roi) | hidden
        for exam, finding in review.findings()
        for roi in finding.rois
    )
    write_rows(review, path, FINDINGS_TABLE, FINDING_COLUMNS, rows)


def write_breasts_csv(review: Review, path: Path, aliases: Aliases | None = None) -> None:
    """Lists every breast of every exam, so that one with nothing found is told from one not yet read."""
    review = without_identities(review, aliases or {})
    rows = (_of_exam(review, exam) | row for exam in review.exams.values() for row in _of_breasts(exam))
    write_rows(review, path, BREASTS_TABLE, BREAST_COLUMNS, rows)


def write_rows(review: Review, path: Path, kind: OutputKind, columns: Sequence[str], rows: Iterable[Row]) -> None:
    guard_output(path, kind, review.image_paths())
    write_csv(path, columns, ([row.get(column) for column in columns] for row in rows))


def _of_exam(review: Review, exam: Exam) -> Row:
    return {"reader": review.reader, "patient": exam.patient, "exam": exam.key, "date": exam.date}


def _of_finding(exam: Exam, finding: Finding) -> Row:
    blind = exam.blind_reading and exam.blind_reading.finding(finding.number)
    row: Row = {
        "finding": finding.number,
        "category": finding.category,
        "blind_category": blind and blind.category,
        "lesion_type": finding.lesion_type,
        "note": finding.note,
        "pathology": finding.pathology,
        "marked_by": finding.marked_by,
        **{f"lesion_{name}": word for name, word in finding.descriptors.items()},
    }
    if location := locate(exam, finding):
        row |= {
            "quadrant": location.quadrant,
            "clock": location.clock,
            "depth": location.depth,
            "nipple_distance_mm": _rounded(location.distance_mm, 1),
        }
    if prediction := finding.prediction:
        row |= {
            "model": prediction.model_name,
            "prediction": prediction.label,
            "uncertain": _yes_or_no(prediction.uncertain),
            "probability": _rounded(prediction.probabilities.get(prediction.label or ""), 4),
            "probability_malignant": _malignant([finding]),
            "warnings": " ".join(prediction.warnings),
        }
    return row


def _of_roi(exam: Exam, roi: Roi) -> Row:
    image, box = exam.image(roi.image), roi.shape.box
    sizes = {"x": box.x, "y": box.y, "width": box.width, "height": box.height}
    if image.spacing_mm and roi.shape.measured:
        width, height = roi.shape.sides(image.spacing_mm)
        sizes |= {"width_mm": width, "height_mm": height, "area_mm2": roi.shape.area() * prod(image.spacing_mm)}
    return {
        "side": image.side,
        "view": image.view,
        "image": str(image.path),
        "sop_uid": image.sop_uid,
        "frame": roi.frame,
        "shape": roi.shape.kind,
        "calibrated": _yes_or_no(image.calibrated),
        **{name: round(size, 2) for name, size in sizes.items()},
    }


def _of_breasts(exam: Exam) -> Iterator[Row]:
    for side in exam.sides:
        row: Row = {
            "side": side,
            "read": _yes_or_no(exam.read),
            "seconds": round(exam.seconds, 1),
            "pathology": exam.pathology_of(side),
            "probability_malignant": _malignant(exam.findings_in(side)),
        }
        for prefix, reading in (("", exam.reading), ("blind_", exam.blind_reading)):
            if reading:
                row[f"{prefix}findings"] = len(exam.findings_in(side, reading))
                row[f"{prefix}density"] = reading.breast(side).density
                row[f"{prefix}category"] = exam.category_of(side, reading)
                row[f"{prefix}suspicion"] = reading.breast(side).suspicion
        yield row


def _malignant(findings: Iterable[Finding]) -> float | None:
    """The highest probability that the model gives any of them."""
    answers = (finding.prediction.probability_malignant for finding in findings if finding.prediction)
    return _rounded(max((answer for answer in answers if answer is not None), default=None), 4)


def _rounded(number: float | None, digits: int) -> float | None:
    return None if number is None else round(number, digits)


def _yes_or_no(flag: bool) -> str:
    return "yes" if flag else "no"
