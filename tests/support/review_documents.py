"""Builders of reviews, and of the image files that they list."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from pydicom import uid

from mammoview.core.progress import Progress
from mammoview.imaging.dicom.writing import mammogram_dataset, write_dicom
from mammoview.imaging.geometry import Box
from mammoview.imaging.landmarks import Landmarks
from mammoview.imaging.phantom import phantom_film
from mammoview.reviews.document import (
    BreastCall,
    Exam,
    Finding,
    ImageRecord,
    Reading,
    Review,
    Rewording,
    Roi,
    Signature,
)
from mammoview.reviews.listing import list_images, with_images
from mammoview.reviews.marks import MachineMark, SearchRecord
from mammoview.reviews.prediction import Prediction
from mammoview.reviews.shapes import BOX, ELLIPSE, FREEHAND, LINE, Shape
from mammoview.reviews.study import Study

FOUR_VIEWS = ("R CC", "L CC", "R MLO", "L MLO")


def record(title, **fields):
    side, _, view = title.partition(" ")
    usual = {"key": title, "path": Path(f"/images/{title}.dcm"), "rows": 400, "columns": 300}
    return ImageRecord(side=side.strip("-"), view=view, **usual | fields)


def exam_of(key="e1", titles=FOUR_VIEWS, **fields):
    return Exam(key=key, images=tuple(map(record, titles)), **{"patient": key} | fields)


def roi_on(image, x=10, kind=BOX):
    return Roi(image, Shape.filling(Box(x, 20, 30, 40), kind))


def full_review():
    """Every field of format 1, none at its default."""
    prediction = Prediction(
        "II malignant",
        uncertain=True,
        probabilities={"II benign": 0.25, "II malignant": 0.75},
        density={"II": 1.0},
        assessment={"benign": 0.25, "malignant": 0.75},
        warnings=("Not tested here.",),
        model_name="A model",
        views=2,
        in_training=True,
    )
    outline = Roi("L MLO", Shape(FREEHAND, ((1.5, 2.5), (30, 4), (12, 40))), frame=3)
    finding = Finding(2, (roi_on("L CC", kind=ELLIPSE), outline), "4B", "mass", "Größe <b>2</b>", "benign", prediction)
    reading = Reading((finding,), {"L": BreastCall("II", "4C", 80, "malignant")}, (roi_on("R CC", kind=LINE),))
    tomosynthesis = record("L MLO", frames=5, detail="tomo", spacing_mm=(0.1, 0.07), sop_uid="1.2.3", synthetic=True)
    tomosynthesis = tomosynthesis.changed(patient="007")
    exam = exam_of(patient="007", date="2024-12-31", reading=reading, read=True, seconds=12.5)
    exam = replace(
        exam,
        images=(record("R CC", aspect=1.7), *exam.images[1:3], tomosynthesis),
        blind_reading=Reading((), {"L": BreastCall("", "1")}),
    )
    return Review(reader="Ana", study=Study(("e2", "e1"), blinded=False, ended=True)).with_exams(exam, exam_of("e2"))


@cache
def film(title, rows=256):
    side, view = title.split()
    return phantom_film(FOUR_VIEWS.index(title), view, side, rows, mass=side == "L")


def write_view(path, title, patient="A", date="20240301", pixels=None, **tags):
    side, view = title.split()
    dataset = mammogram_dataset(film(title).pixels if pixels is None else pixels, side, view, film(title).spacing_mm)
    identity = {
        "PatientID": patient,
        "PatientName": f"Name^Of{patient}",
        "StudyDate": date,
        "StudyInstanceUID": uid.generate_uid(entropy_srcs=[patient, date]),
        "SOPInstanceUID": uid.generate_uid(entropy_srcs=[patient, date, path.name]),
    }
    for keyword, value in (identity | tags).items():
        setattr(dataset, keyword, value)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_dicom(path, dataset)
    return path


def write_exam(folder, patient="A", date="20240301", titles=FOUR_VIEWS):
    return [write_view(folder / f"{patient}-{date}-{n}.dcm", title, patient, date) for n, title in enumerate(titles)]


def listed(paths, review=None):
    """The review with these files in it, and the problems."""
    review, found = review or Review(), []
    problems = list_images(paths, review, Progress(on_publish=found.append))
    return with_images(review, found), problems


def signed_review():
    """`full_review` with the fields that format 2 added, none at its default."""
    exam = full_review().exams["e1"]
    (finding,) = exam.reading.findings
    described = {"shape": "oval", "margin": "obscured", "density": "low-density", "change": "new"}
    clicked = Roi("L CC", Shape.filling(Box(10, 20, 30, 40), measured=False))
    reading = replace(
        exam.reading,
        findings=(replace(finding, rois=(clicked,), prediction=None, marked_by="Finder", descriptors=described),),
        dismissed=(roi_on("R MLO"),),
        nipples={"L CC": (290.0, 200.0)},
    )
    seen = exam.images[3].changed(calibrated=True, trusted=True, fingerprint="0123", fingerprint_frame=2)
    signed_at = datetime(2025, 1, 2, 12, tzinfo=UTC)
    signature = Signature(
        reader="Ana", time=signed_at, sections={"Findings": "A mass."}, images=(seen,), reading=reading
    )
    exam = replace(
        exam.with_image(seen),
        reading=reading,
        blind_seconds=4.5,
        namesake=1,
        incomplete=True,
        landmarks={"L CC": Landmarks((300, 200), ((0, 0), (0, 400)), 1.5)},
        searches={"L CC": SearchRecord("Finder", (MachineMark("mass", Box(1, 2, 3, 4), 0.5),))},
        compared_with=("2022-03-01",),
        rewordings={"Comparison": Rewording("Unchanged.", "None.")},
        unsigned_addendum="Seen again.",
        signatures=(signature,),
    )
    return Review(reader="Ana").with_exams(exam)
