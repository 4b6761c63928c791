import csv
import shutil
from dataclasses import replace
from datetime import UTC, datetime

import highdicom as hd
import numpy as np
import pydicom
import pytest
from PIL import Image

from mammoview.core.errors import InputError
from mammoview.core.progress import Progress
from mammoview.datasets.loading import load_data
from mammoview.imaging.dicom.writing import mammogram_dataset
from mammoview.imaging.geometry import Box
from mammoview.imaging.phantom import phantom_film
from mammoview.imaging.reading import read_header, read_mammogram
from mammoview.reviews import document
from mammoview.reviews.document import BreastCall, Exam, Finding, ImageRecord, Reading, Review, Roi
from mammoview.reviews.editing import label_breast
from mammoview.reviews.exports import codes
from mammoview.reviews.exports.dicom_objects import dicom_objects
from mammoview.reviews.exports.labelling import DEFAULT_MAPPING, labelled_rois, needs_mapping
from mammoview.reviews.exports.manifest import write_manifest
from mammoview.reviews.exports.presentation_state import write_presentation_states
from mammoview.reviews.exports.release import without_identity
from mammoview.reviews.exports.structured_report import write_sr
from mammoview.reviews.exports.tables import write_breasts_csv, write_findings_csv
from mammoview.reviews.identity import file_digest
from mammoview.reviews.prediction import Prediction
from mammoview.reviews.report import sign
from mammoview.reviews.shapes import ELLIPSE, FREEHAND, LINE, Shape
from tests.support.dicom_checks import assert_valid
from tests.support.images import dicom, ramp, saved

NOTE = '=HYPERLINK("x") <b>größer</b>\tals\n2023 \\ 日本'
BOX = Box(10, 20, 12, 8)
ANSWER = Prediction(
    "III malignant",
    probabilities={"III malignant": 0.6, "III benign": 0.2, "II malignant": 0.2},
    assessment={"normal": 0.0, "benign": 0.2, "malignant": 0.8},
    model_name="Bundled",
)


def record(path):
    header = read_header(path)
    return ImageRecord(
        key=file_digest(path),
        path=path,
        rows=header.rows,
        columns=header.columns,
        frames=header.frames,
        side=header.laterality or "",
        view=header.view or "",
        spacing_mm=header.spacing_mm,
        sop_uid=header.sop_uid,
    )


def review_of(path, shape=None, frame=0, reader=""):
    image = record(path)
    finding = Finding(1, (Roi(image.key, shape or Shape.filling(BOX), frame),), category="3")
    return Review({"e": Exam(key="e", patient="", images=(image,), reading=Reading((finding,)))}, reader)


@pytest.fixture
def review(tmp_path):
    (tmp_path / "films").mkdir()
    images = []
    for side, view in ("L", "CC"), ("L", "MLO"), ("R", "CC"):
        dataset = mammogram_dataset(phantom_film(0, view, side, 64).pixels, side, view, (0.5, 0.25))
        images.append(record(saved(dataset, tmp_path / "films" / f"{side}{view}.dcm")))
    left_cc, left_mlo, right_cc = (image.key for image in images)
    both_views = Roi(left_cc, Shape.filling(BOX)), Roi(left_mlo, Shape.filling(Box(5, 5, 10, 20), ELLIPSE))
    first = Finding(1, both_views, "4C", "mass", NOTE, "malignant", ANSWER)
    second = Finding(2, (Roi(left_cc, Shape(FREEHAND, ((1, 1), (9, 1), (9, 7)))),), category="2")
    third = Finding(3, (Roi(left_cc, Shape.filling(Box(30, 30, 9, 9), measured=False)),), category="0")
    reading = Reading(
        (first, second, third),
        {"L": BreastCall("III", suspicion=90), "R": BreastCall("II", "1", 0)},
        (Roi(right_cc, Shape(LINE, ((0, 0), (12, 8)))),),
    )
    blind = Reading((replace(first, category="3"),))
    read = Exam(key="read", patient="007", images=tuple(images), reading=reading, blind_reading=blind, read=True)
    return Review({"read": read, "unread": Exam(key="unread", patient="008", images=(images[2],))}, "Zoë Müller")


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def cells(row, *columns):
    return [row[column] for column in columns]


def test_findings_table_has_a_row_for_each_roi(review, tmp_path):
    write_findings_csv(review, tmp_path / "f.csv")
    rows = rows_of(tmp_path / "f.csv")
    assert [cells(row, "finding", "view", "shape") for row in rows[:3]] == [
        ["1", "CC", "box"],
        ["1", "MLO", "ellipse"],
        ["2", "CC", "freehand"],
    ]
    assert cells(rows[0], "patient", "width_mm", "height_mm", "area_mm2") == ["007", "3.0", "4.0", "12.0"]
    assert cells(rows[0], "category", "blind_category", "pathology", "note") == ["4C", "3", "malignant", f"'{NOTE}"]
    assert cells(rows[0], "model", "probability", "probability_malignant") == ["Bundled", "0.6", "0.8"]
    assert cells(rows[3], "width", "width_mm", "area_mm2") == ["9", "", ""]
    assert cells(rows[2], "blind_category", "model", "prediction") == ["", "", ""]


def test_breasts_table_tells_negative_from_unread(review, tmp_path):
    write_breasts_csv(review, tmp_path / "b.csv")
    columns = "side", "read", "findings", "category", "suspicion", "blind_category", "pathology"
    assert [cells(row, *columns) for row in rows_of(tmp_path / "b.csv")] == [
        ["R", "yes", "0", "1", "0", "", ""],
        ["L", "yes", "3", "4C", "90", "3", "malignant"],
        ["R", "no", "0", "", "", "", ""],
    ]


def test_pathology_wins_over_the_mapping_and_nothing_else_labels(review):
    assert needs_mapping(review)
    assert not needs_mapping(Review())
    labels = [(roi.assessment, roi.labelled_by) for roi in labelled_rois(review, {"4C": "benign", "2": "benign"})]
    assert labels == [("malignant", "pathology")] * 2 + [("benign", "BI-RADS"), ("", "")]
    assert [roi.assessment for roi in labelled_rois(review)] == ["malignant", "malignant", "", ""]


def test_manifest_loads_in_research_even_after_a_move(review, tmp_path, tmp_path_factory):
    summary = write_manifest(review, tmp_path / "manifest.csv", DEFAULT_MAPPING, Progress())
    assert summary == "4 ROIs: 2 labelled by pathology, 1 by BI-RADS category, 1 without a label."
    moved = shutil.move(tmp_path, tmp_path_factory.mktemp("elsewhere") / "moved")
    first, other_view, second, _ = load_data([moved / "manifest.csv"], progress=Progress()).cases
    assert (first.box, first.patient, first.density, first.assessment) == (BOX, "007", "III", "malignant")
    assert first.image.samefile(moved / "films" / "LCC.dcm")
    assert first.lesion == other_view.lesion != second.lesion
    assert (first.carried["labelled_by"], second.carried["labelled_by"]) == ("pathology", "BI-RADS")


def test_manifest_needs_a_finding(tmp_path):
    with pytest.raises(InputError, match="no findings"):
        write_manifest(Review(), tmp_path / "manifest.csv", {}, Progress())


@pytest.mark.parametrize(
    "export",
    [
        write_findings_csv,
        write_breasts_csv,
        lambda review, path: write_manifest(review, path, {}, Progress()),
        lambda review, path: write_sr(review, review.exams["unread"], path),
        lambda review, path: write_presentation_states(review, review.exams["read"], path),
    ],
)
def test_an_export_replaces_only_an_earlier_one_of_its_kind(review, export, tmp_path):
    (tmp_path / "labels.csv").write_text("id,image,patient\n")
    strangers = tmp_path / "labels.csv", saved(dicom(ramp()), tmp_path / "unlisted.dcm")
    for path in (review.exams["read"].images[0].path, *strangers):
        before = path.read_bytes()
        with pytest.raises(InputError, match="Choose another name"):
            export(review, path)
        assert path.read_bytes() == before
    for _ in range(2):
        export(review, tmp_path / "export")
    assert (tmp_path / "export").stat().st_mode & 0o077 == 0


def test_report_holds_the_reading(review, tmp_path):
    exam = review.exams["read"]
    assert write_sr(review, exam, tmp_path / "sr.dcm") == [tmp_path / "sr.dcm"]
    report = hd.sr.srread(tmp_path / "sr.dcm")
    source = pydicom.dcmread(exam.images[0].path)
    assert (report.PatientID, report.StudyInstanceUID) == (source.PatientID, source.StudyInstanceUID)
    assert report.ContentTemplateSequence[0].TemplateIdentifier == "1500"
    box, ellipse, freehand, clicked = report.content.get_planar_roi_measurement_groups()
    assert box.tracking_uid == ellipse.tracking_uid != freehand.tracking_uid
    assert box.roi.value.tolist() == [[10, 20], [22, 20], [22, 28], [10, 28], [10, 20]]
    assert ellipse.roi.value.tolist() == [[10, 5], [10, 25], [5, 15], [15, 15]]
    assert box.roi.ContentSequence[0].referenced_sop_instance_uid == source.SOPInstanceUID
    assert [(each.value, each.unit.value) for each in box.get_measurements()] == [(4, "mm"), (3, "mm"), (12, "mm2")]
    assert clicked.get_measurements() == []
    assert [each.value.meaning for each in box.get_qualitative_evaluations()] == [
        "4C - Moderate suspicion",
        "Malignant",
    ]
    (observer,) = report.content.get_observer_contexts()
    assert observer.observer_identifying_attributes.name == "Zoë Müller^"
    note, answer = (item for item in box[0].ContentSequence if item.name == codes.COMMENT)
    assert note.TextValue.split() == NOTE.split()
    assert "Bundled" in answer.TextValue
    assert answer.ContentSequence[0].value == codes.DEVICE
    right, _, ruler = report.content.get_image_measurement_groups()
    assert [each.value.value for each in right.get_qualitative_evaluations()] == ["129717001", "397140005"]
    assert ruler.get_measurements()[0].value == 5
    assert_valid(tmp_path / "sr.dcm")


def test_a_signed_report_is_verified_and_carries_its_text(review, tmp_path):
    exam = sign(review.exams["read"], "Ana", datetime(2025, 1, 2, 12, tzinfo=UTC))
    exam = sign(exam, "Ben", datetime(2025, 1, 3, 9, tzinfo=UTC), "Seen again.")
    write_sr(review, exam, tmp_path / "sr.dcm")
    report = pydicom.dcmread(tmp_path / "sr.dcm")
    (signer,) = report.VerifyingObserverSequence
    assert (signer.VerifyingObserverName, signer.VerificationDateTime) == ("Ben^", "20250103090000+0000")
    signed, added = ([item.TextValue for item in part.ContentSequence] for part in report.ContentSequence[-2:])
    assert signed[-1] == "Signed by Ana, 2025-01-02 12:00."
    assert any(text.startswith("Tissue diagnosis: finding 1") for text in signed)
    again, with_pathology = (
        dicom_objects(review, each)[0].SOPInstanceUID for each in (exam, label_breast(exam, "R", pathology="benign"))
    )
    assert report.SOPInstanceUID == again != with_pathology
    assert added == ["Seen again.", "Signed by Ben, 2025-01-03 09:00."]
    assert_valid(tmp_path / "sr.dcm")


def test_report_says_when_the_spacing_is_the_readers(review, tmp_path):
    exam = review.exams["read"]
    write_sr(review, exam.with_image(exam.images[2].changed(calibrated=True)), tmp_path / "sr.dcm")
    *_, ruler = hd.sr.srread(tmp_path / "sr.dcm").content.get_image_measurement_groups()
    assert ruler[0].ContentSequence[-1].name == codes.CALIBRATION


def test_report_of_an_exam_without_findings(review, tmp_path):
    write_sr(review, review.exams["unread"], tmp_path / "sr.dcm")
    assert pydicom.dcmread(tmp_path / "sr.dcm").CompletionFlag == "PARTIAL"
    assert_valid(tmp_path / "sr.dcm")


@pytest.mark.parametrize("reader", ["", "Ann", "a\\b=c\n" + "é" * 80])
def test_report_on_a_source_without_patient_or_study(tmp_path, reader):
    source = saved(dicom(ramp(), PatientSex="U"), tmp_path / "bare.dcm")
    before = source.read_bytes()
    circle = tuple((32 + 9 * np.cos(turn), 32 + 9 * np.sin(turn)) for turn in np.linspace(0, 6, 10_000))
    review = review_of(source, Shape(FREEHAND, circle), reader=reader)
    write_sr(review, review.exams["e"], tmp_path / "sr.dcm")
    (group,) = hd.sr.srread(tmp_path / "sr.dcm").content.get_planar_roi_measurement_groups()
    assert {each.unit.value for each in group.get_measurements()} == {"{pixels}"}
    assert source.read_bytes() == before
    assert_valid(tmp_path / "sr.dcm")


def test_report_names_the_frame(tmp_path):
    stack = dicom(np.stack([ramp()] * 3), SOPClassUID=pydicom.uid.BreastTomosynthesisImageStorage)
    review = review_of(saved(stack, tmp_path / "stack.dcm"), frame=2)
    write_sr(review, review.exams["e"], tmp_path / "sr.dcm")
    (group,) = hd.sr.srread(tmp_path / "sr.dcm").content.get_planar_roi_measurement_groups()
    assert group.roi.ContentSequence[0].referenced_frame_numbers == [3]
    assert_valid(tmp_path / "sr.dcm")


@pytest.mark.parametrize("pixels", [ramp(), ramp(255, np.uint8)[:63, :63]])
def test_report_on_a_picture_brings_a_dicom_copy_to_refer_to(tmp_path, pixels):
    Image.fromarray(pixels).save(tmp_path / "left_cc.png")
    review = review_of(tmp_path / "left_cc.png")
    report, capture = write_sr(review, review.exams["e"], tmp_path / "sr.dcm")
    (group,) = hd.sr.srread(report).content.get_planar_roi_measurement_groups()
    assert group.roi.ContentSequence[0].referenced_sop_instance_uid == read_header(capture).sop_uid
    assert np.array_equal(read_mammogram(capture).pixels, pixels)
    assert_valid(report)
    assert_valid(capture)


@pytest.mark.parametrize(
    "name", ["cbis-exams/sfm-malign-0/1-280.dcm", "dicom/tomosynthesis_stub.dcm", "mias/mdb028.pgm"]
)
def test_report_on_real_files(real_data, tmp_path, name):
    review = review_of(real_data / name)
    for write in write_sr, write_presentation_states:
        for path in write(review, review.exams["e"], tmp_path / write.__name__):
            assert_valid(path)


def test_every_category_has_a_code():
    assert tuple(codes.CATEGORIES) == document.CATEGORIES


@pytest.mark.parametrize(
    ("name", "note", "hidden"),
    [
        ("No^Li", "Li No, born 03-02-1961: no mass", "[hidden], born [hidden]: no mass"),
        ("王^芳", "患者王芳有肿块", "患者[hidden]有肿块"),
        ("Müller^Ann", "MÜLLER_scan, annual", "[hidden]_scan, annual"),
    ],
)
def test_a_hidden_name_leaves_the_readers_words_however_short(tmp_path, name, note, hidden):
    path = saved(dicom(ramp(), SpecificCharacterSet="ISO_IR 192", PatientName=name), tmp_path / "a.dcm")
    exam = review_of(path).exams["e"]
    exam = replace(exam, reading=Reading((replace(exam.reading.findings[0], note=note),)))
    assert without_identity(exam, "Case 1").reading.findings[0].note == hidden
