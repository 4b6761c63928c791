import threading
from dataclasses import astuple, replace

import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from mammoview.gui.review.findings import predictor
from mammoview.imaging.reading import read_mammogram
from mammoview.models.inference import predicting
from mammoview.models.library import installed
from mammoview.reviews.document import BreastCall, Roi
from mammoview.reviews.shapes import BOX, Shape
from tests.support.reading_room import LEFT, RIGHT, SHIFT
from tests.support.review_documents import film, write_view


def box_of(room):
    return pytest.approx(astuple(room.session.selected.shape.box), abs=1.1)


def install_own_model():
    model = installed.active_model()
    return installed.install_model(replace(model, card=replace(model.card, name="Mine")))


def draw_round_mass(room, title, **options):
    mass = film(title).mass
    room.drag(title, (mass.x, mass.y), (mass.right, mass.bottom), **options)


@pytest.mark.parametrize("mirrored", [False, True])
def test_draw_move_resize_delete_undo_and_redo(room, tmp_path, mirrored):
    room.open(write_view(tmp_path / "l.dcm", "L CC", pixels=film("L CC").pixels[:, :: -1 if mirrored else 1].copy()))
    room.drag("L CC", (80, 100), (110, 140))
    assert box_of(room) == (80, 100, 30, 40)
    room.drag("L CC", (95, 120), (105, 110))
    assert box_of(room) == (90, 90, 30, 40)
    room.drag("L CC", (120, 130), (130, 150))
    assert box_of(room) == (90, 90, 40, 60)
    room.keys("X")
    assert not room.findings
    room.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Z", "Shift+Tab")
    assert box_of(room) == (80, 100, 30, 40)
    room.keys("Ctrl+Shift+Z")
    assert box_of(room) == (90, 90, 30, 40)
    room.drag("L CC", (105, 110), (105, -100))
    assert box_of(room) == (90, 0, 30, 40)
    room.keys("Down", "Down", "Down", "Down", "Down")
    assert room.session.selected.shape.box.y > 1
    room.keys("Shift+Right", "Shift+Right", "Shift+Down", "Shift+Down")
    assert room.session.selected.shape.box.width > 32
    assert room.session.selected.shape.box.height < 38
    room.keys("Ctrl+Z")
    assert box_of(room) == (90, 0, 30, 40)


def test_each_tool_draws_its_shape_and_a_click_places_a_default_box(reading):
    reading.drag("L CC", (40, 128))
    assert reading.session.selected.shape.box.width * film("L CC").spacing_mm[1] == pytest.approx(16)
    assert reading.session.selected.shape.size_text(film("L CC").spacing_mm) == ""
    reading.keys("W")
    reading.drag("R CC", (120, 100), (150, 140))
    reading.keys("E")
    reading.drag("L MLO", (20, 100), (60, 100), (70, 130), (30, 150))
    reading.keys("R")
    reading.drag("L MLO", (30, 110), (60, 150))
    shapes = [roi.shape for roi in reading.exam.reading.rois()]
    assert [(shape.kind, len(shape.points)) for shape in shapes] == [
        ("box", 2),
        ("ellipse", 2),
        ("freehand", 4),
        ("line", 2),
    ]
    assert len(reading.findings) == 3


def test_escape_or_another_exam_ends_a_drag(reading):
    for key in "Esc", "D":
        pane = reading.pane("L CC")
        QTest.mousePress(pane, LEFT, pos=QPoint(20, 100))
        QTest.mouseMove(pane, QPoint(60, 160))
        reading.keys(key)
        QTest.mouseRelease(pane, LEFT, pos=QPoint(60, 160))
    assert not any(reading.session.review.findings())


def test_an_roi_shows_the_models_answer_whatever_the_window(reading):
    reading.drag("L CC", (50, 128), (50, 60), button=RIGHT)
    draw_round_mass(reading, "L CC")
    view, first = reading.workspace.findings.prediction, reading.findings[0].prediction
    mammogram = read_mammogram(reading.pane("L CC").hung.record.path)
    assert first == predicting.predict_finding(
        installed.active_model(), [(mammogram, reading.session.selected.shape.box)]
    )
    assert first.label
    assert view.prediction == first
    assert view.patch.isVisible()
    reading.drag("L CC", film("L CC").mass.centre, (40, 150))
    assert view.prediction == reading.findings[0].prediction != first


def test_one_finding_holds_both_views_and_gets_one_answer(reading):
    draw_round_mass(reading, "L CC")
    draw_round_mass(reading, "L MLO", modifier=SHIFT)
    assert [finding.prediction.views for finding in reading.findings] == [2]
    reading.run("split")
    assert [finding.prediction.views for finding in reading.findings] == [1, 1]
    QTest.mouseClick(reading.workspace.findings.join_button, LEFT)
    reading.settle()
    assert [finding.prediction.views for finding in reading.findings] == [2]
    reading.drag("R CC", (150, 128), modifier=SHIFT)
    assert len(reading.findings) == 2


def test_a_slow_answer_neither_blocks_the_window_nor_lands_on_a_moved_roi(reading, monkeypatch):
    gate, real = threading.Event(), predicting.predict_finding

    def slow(model, views, **words):
        assert gate.wait(20)
        return replace(real(model, views, **words), model_name=f"y={views[0][1].y}")

    monkeypatch.setattr(predicting, "predict_finding", slow)
    QTest.mouseClick(reading.pane("L CC"), LEFT, pos=reading.place("L CC", 50, 128))
    QTest.keyClick(reading.viewer, Qt.Key.Key_Down)
    key, y = reading.exam.key, reading.session.selected.shape.box.y
    QTest.keyClick(reading.viewer, Qt.Key.Key_D)
    gate.set()
    reading.settle()
    assert reading.exam.key != key
    assert reading.session.review.exams[key].reading.findings[0].prediction.model_name == f"y={y}"


def test_a_new_model_answers_for_the_exam_on_show(reading):
    draw_round_mass(reading, "L CC")
    install_own_model()
    reading.context.model_changed.emit()
    reading.settle()
    assert reading.findings[0].prediction.model_name == "Mine"


def test_a_damaged_model_is_explained_and_the_roi_is_kept(reading):
    install_own_model().write_bytes(b"junk")
    draw_round_mass(reading, "L CC")
    assert "damaged" in reading.workspace.findings.prediction.detail.text()
    assert len(reading.findings) == 1


def test_a_whole_exam_is_labelled_by_keys(reading):
    draw_round_mass(reading, "L CC")
    reading.keys("4", "4", "4", "T", "Alt+3", "Shift+C", "Shift+C", "Shift+T")
    QTest.keyClicks(reading.window.focusWidget(), "see <b>x</b> 2")
    reading.keys("Return", "Esc")
    reading.point_at("R MLO")
    reading.keys("2")
    exam, (finding,) = reading.exam, reading.findings
    assert (finding.category, finding.lesion_type, finding.note) == ("4B", "mass", "see <b>x</b> 2")
    assert exam.reading.breasts == {"L": BreastCall("III", suspicion=20), "R": BreastCall("III", "2")}
    reading.keys("Ctrl+Z", "Ctrl+Z")
    assert reading.findings[0].note == ""
    reading.keys("Space", "Shift+Space")
    first, second = (reading.session.review.exams[key] for key in reading.session.cases)
    assert (first.read, second.read) == (True, True)
    assert [second.category_of(side) for side in "RL"] == ["1", "1"]


def test_the_panel_labels_by_mouse(reading):
    draw_round_mass(reading, "L CC")
    panel, row = reading.workspace.findings, reading.workspace.breasts.rows["R"]
    QTest.mouseClick(panel.category.buttons["5"], LEFT)
    for choice in panel.pathology, row.density:
        QTest.keyClick(choice, Qt.Key.Key_End)
    QTest.mouseClick(row.suspicion.lineEdit(), LEFT)
    reading.settle()
    QTest.keyClicks(row.suspicion, "35")
    assert (reading.findings[0].category, reading.findings[0].pathology) == ("5", "malignant")
    assert reading.exam.reading.breasts == {"R": BreastCall("IV", suspicion=35)}
    reading.keys("Backspace", "Backspace", "Esc")
    assert reading.viewer.hasFocus()
    assert reading.exam.reading.breasts == {"R": BreastCall("IV")}
    QTest.mouseClick(panel.category.buttons["5"], LEFT)
    assert reading.findings[0].category == ""


def test_a_wrong_side_can_be_corrected_and_undone(room, tmp_path):
    room.open(write_view(tmp_path / "l.dcm", "L CC"))

    def correct(dialog):
        dialog.side.setCurrentText("Right")
        return True

    room.dialogs.on_dialog = correct
    room.run("correct")
    assert room.hung() == [["R CC"]]
    assert not room.state.placements[room.state.active].wall_on_left
    room.keys("Ctrl+Z")
    assert room.hung() == [["L CC"]]


def test_a_removed_exam_comes_back_with_undo(reading):
    draw_round_mass(reading, "L CC")
    exam = reading.exam
    reading.run("remove")
    assert exam.key not in reading.session.cases
    reading.keys("Ctrl+Z")
    assert reading.exam == exam


def test_the_readers_calibration_reaches_the_model(room, tmp_path):
    Image.fromarray(film("L CC").pixels).save(tmp_path / "L_CC.png")
    room.open(tmp_path)
    (image,) = room.exam.images
    roi = Roi(image.key, Shape.filling(film("L CC").mass, BOX))
    answers = [
        predictor._answer(predictor.PredictionRequest("", (roi,), (record,), ("", "")), [None], predict=True)[0]
        for record in (image, image.changed(spacing_mm=(0.1, 0.1), calibrated=True))
    ]
    assert ["too coarse" in " ".join(answer.warnings) for answer in answers] == [True, False]
