"""A call never contradicts itself, lands on the other breast, or is made on what was not seen."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mammoview.gui.review.thumbnails import thumbnail_of
from mammoview.imaging.geometry import Box
from mammoview.imaging.reading import read_mammogram
from mammoview.reviews.document import Reading
from mammoview.reviews.report_text import compose
from mammoview.reviews.study import Study
from tests.support.review_documents import film, write_exam, write_view


def cut_short(path):
    path.write_bytes(path.read_bytes()[:3000])


def test_what_was_never_shown_cannot_be_called(room, tmp_path):
    for path in write_exam(tmp_path):
        cut_short(path)
    room.open(tmp_path)
    room.keys("Shift+Space", "Space", "0", "Alt+2", "Shift+C")
    assert (room.exam.reading, room.exam.read) == (Reading(), False)
    assert "before you assess this breast" in room.status


def test_a_breast_with_a_view_unseen_is_incomplete_at_best(room, tmp_path):
    cut_short(write_exam(tmp_path)[3])
    room.open(tmp_path)
    room.point_at("L CC")
    room.keys("Shift+Space", "1")
    assert room.exam.reading == Reading()
    assert "L MLO" in room.status
    room.keys("0", "Shift+Space")
    assert ([room.exam.category_of(side) for side in "RL"], room.exam.read) == (["1", "0"], True)
    assert compose(room.exam)["Views"] == "R CC, R MLO, L CC, L MLO (not seen)."


def test_the_selected_finding_gets_the_key_and_its_breast_is_no_less_suspicious(reading):
    reading.point_at("L CC")
    reading.keys("1")
    reading.drag("L CC", (64, 100))
    reading.point_at("R CC")
    reading.keys("5", "Shift+C", "1")
    assert "press Esc to rate a breast" in reading.status
    assert [reading.exam.category_of(side) for side in "RL"] == ["", "5"]
    assert list(reading.exam.reading.breasts) == ["L"]
    assert reading.workspace.breasts.rows["L"].category.placeholderText() == "5"
    reading.keys("Esc")
    reading.point_at("L CC")
    reading.keys("2")
    assert "has a finding of BI-RADS 5" in reading.status


def test_calls_freeze_once_they_have_been_scored(reading):
    reading.drag("L CC", (64, 100))
    reading.keys("2")
    session, key = reading.session, reading.exam.key
    session.record(replace(session.review, study=Study((key,), blinded=False, scored=(key,))))
    before = reading.exam
    reading.keys("5", "X", "Ctrl+Z", "Alt+1", "Shift+Space")
    reading.drag("R CC", (100, 100))
    assert (reading.exam.reading, reading.exam.read) == (before.reading, False)
    assert "frozen" in reading.status
    assert reading.workspace.labeller.label_finding(pathology="benign")


def test_a_designed_study_takes_no_recall_without_a_mark(reading):
    session = reading.session
    session.record(replace(session.review, study=Study((reading.exam.key,), blinded=False, design_id="d")))
    reading.point_at("L CC")
    reading.keys("4", "Shift+Space")
    assert (reading.exam.read, reading.status.startswith("Draw round the lesion first")) == (False, True)
    reading.drag("L CC", (64, 100))
    reading.keys("Space")
    assert reading.exam.read


def test_a_finding_is_described_by_keys_and_by_mouse(reading):
    reading.drag("L CC", (64, 100))
    fields = reading.workspace.findings.descriptors.fields
    assert [name for name, field in fields.items() if field.isVisible()] == ["lesion_type"]
    reading.keys("I")
    for key in "135001":
        QTest.keyClick(QApplication.activePopupWidget(), key)
        reading.settle()
    assert QApplication.activePopupWidget() is None
    (finding,) = reading.findings
    assert (finding.lesion_type, finding.category) == ("mass", "")
    assert finding.descriptors == {"shape": "irregular", "margin": "spiculated", "associated": "distortion"}
    QTest.keyClick(fields["density"], Qt.Key.Key_End)
    assert "irregular, spiculated, fat-containing mass" in reading.workspace.findings.findings.item(0).text()


@pytest.mark.parametrize("stored_mirrored", [False, True])
def test_a_thumbnail_shows_real_pixels_as_they_hang(tmp_path, stored_mirrored):
    pixels = film("L CC").pixels
    mammogram = read_mammogram(
        write_view(tmp_path / "a.dcm", "L CC", pixels=pixels[:, :: -1 if stored_mirrored else 1].copy())
    )
    at_wall = Box.centred(pixels.shape[1] if stored_mirrored else 0, 128, 20, 20)
    beyond, tissue = np.hsplit(thumbnail_of(mammogram, at_wall, "L"), 2)
    assert beyond.max() == 0 < tissue.min()


def test_the_readers_margin_and_shape_reach_the_model(reading):
    reading.drag("L CC", (64, 100))
    reading.workspace.labeller.describe("mass", margin="spiculated", shape="irregular")
    reading.settle()
    assert reading.findings[0].prediction.description == ("spiculated", "irregular")


def test_a_reader_can_overrule_the_doubt_that_an_image_is_a_mammogram(room, tmp_path):
    grey = (film("L CC").pixels >> 4).astype(np.uint8)
    Image.fromarray(np.dstack([grey, grey, grey // 3])).save(tmp_path / "odd.png")
    room.open(tmp_path / "odd.png")
    room.drag("Image", (40, 100), (70, 140))
    assert room.findings[0].prediction.label is None
    room.workspace.findings.prediction.overrule.click()
    room.settle()
    assert room.findings[0].prediction.label is not None
