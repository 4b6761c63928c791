import numpy as np
import pydicom
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from mammoview.gui.review.viewer import picture_loader
from mammoview.gui.review.viewer.corner_labels import bottom_lines, top_lines
from mammoview.gui.review.worklist.worklist import row_text
from mammoview.imaging.geometry import Box
from tests.support.reading_room import LEFT, MIDDLE, RIGHT, SHIFT, greys
from tests.support.review_documents import film, write_exam, write_view


def labels(room, title):
    ref = room.pane(title).ref
    return [line.text for line in (*top_lines(room.session, room.state, ref), *bottom_lines(room.state, ref))]


def test_first_start_offers_a_synthetic_exam(room):
    welcome = room.workspace.welcome
    assert welcome.isVisible()
    next(button for button in welcome.findChildren(QPushButton) if "synthetic" in button.text()).click()
    room.settle()
    assert not welcome.isVisible()
    assert room.hung() == [["R CC", "L CC", "R MLO", "L MLO"]]
    assert "Synthetic" in labels(room, "L CC")


def test_chest_walls_meet_even_if_an_image_is_stored_mirrored(room, tmp_path):
    write_view(tmp_path / "r.dcm", "R CC")
    write_view(tmp_path / "l.dcm", "L CC", pixels=film("L CC").pixels[:, ::-1].copy())
    room.open(tmp_path)
    right, left = (greys(room.pane(title))[280:380].mean(axis=0) for title in ("R CC", "L CC"))
    assert min(right[-3], left[2]) > 40 > 10 > max(right[2], left[-3])
    assert ["Mirrored" in labels(room, title) for title in ("R CC", "L CC")] == [False, True]
    room.point_at("L CC")
    room.run("mirror")
    assert "Mirrored" not in labels(room, "L CC")
    heights = (greys(room.pane("L CC")) > 30).sum(axis=0)
    assert heights[2] < heights[150] / 4


def test_hangings_by_key(reading):
    reading.keys("F3")
    assert reading.hung() == [["R CC", "L CC"]]
    reading.keys("F4", "Tab", "F5")
    assert reading.hung() == [["L MLO"]]
    reading.keys("F6")
    assert reading.hung() == [["R MLO", "R MLO", "L MLO", "L MLO"]]
    assert [reading.session.review.exams[ref.exam].date[:4] for ref in reading.state.refs] == [
        "2022",
        "2024",
        "2024",
        "2022",
    ]
    reading.drag_in(reading.viewer.panes[0], QPoint(150, 300))
    assert not any(reading.session.review.findings())
    reading.keys("F2", "F2")
    assert reading.hung() == [["R CC", "L CC"], ["R MLO", "L MLO"]]
    reading.keys("D", "D", "F3")
    assert (reading.hung(), reading.status) == ([["R MLO", "L MLO"]], "This patient has no CC view.")


def test_an_extra_view_is_reachable(room, tmp_path):
    write_exam(tmp_path, titles=["R CC", "L CC", "R MLO", "L MLO", "L CC"])
    room.open(tmp_path)
    views = room.workspace.toolbar.views
    assert views.isVisible()
    assert views.text().startswith("1 more view")
    room.keys("F5")
    seen = set()
    for _ in range(5):
        room.keys("Tab")
        seen |= set(room.state.hung)
    assert len(seen) == 5


def test_double_click_maximises_and_leaves_no_roi(reading):
    for expected in [["L CC"]], [["R CC", "L CC", "R MLO", "L MLO"]]:
        place = reading.pane("L CC").mapTo(reading.window, reading.place("L CC", 50, 128))
        QTest.mouseDClick(reading.window.windowHandle(), LEFT, pos=place)
        reading.settle()
        assert reading.hung() == expected
    assert not reading.findings
    assert not reading.workspace.commands["redo"].isEnabled()


def test_wheel_zooms_at_the_pointer_and_the_middle_button_pans_in_mirror(reading):
    pane, place = reading.pane("L CC"), reading.place("L CC", 60, 100)
    before = reading.state.magnification(pane.ref)
    reading.wheel(pane, place, 3)
    assert reading.state.magnification(pane.ref) == pytest.approx(before * 1.25**3)
    assert (reading.place("L CC", 60, 100) - place).manhattanLength() <= 2
    other = reading.place("R CC", 60, 100)
    reading.drag_in(pane, place, place + QPoint(30, 20), button=MIDDLE)
    assert reading.place("R CC", 60, 100) - other == QPoint(-30, 20)


@pytest.mark.parametrize("title", ["R CC", "L CC"])
def test_a_panned_picture_equals_one_drawn_afresh(reading, title):
    pane, place = reading.pane(title), reading.pane(title).rect().center()
    reading.keys("Shift+V")
    reading.wheel(pane, place, 6)
    for move in QPoint(30, 20), QPoint(-13, 41), QPoint(7, -90):
        reading.drag_in(pane, place, place + move, button=MIDDLE)
    panned = greys(pane)
    reading.keys("V", "V")
    assert panned.mean() > 50
    assert np.abs(panned - greys(pane)).max() <= 4


def test_window_drag_named_windows_invert_and_enhancement_change_the_greys(reading):
    pane, place = reading.pane("L CC"), reading.place("L CC", 50, 128)

    def tissue():
        return greys(pane)[place.y() - 20 : place.y() + 20, place.x() - 20 : place.x() + 20]

    first = tissue()
    reading.drag_in(pane, place, place - QPoint(0, 40), button=RIGHT)
    assert tissue().mean() == pytest.approx(first.mean() + 25.5, abs=2)
    reading.keys("Shift+R", "V")
    assert np.abs(255 - tissue() - first).max() <= 3
    reading.keys("V", "C")
    assert np.abs(np.diff(tissue())).mean() > 2 * np.abs(np.diff(first)).mean()
    reading.keys("C", "Shift+W")
    assert "Window: HARDER" in labels(reading, "L CC")
    assert tissue().std() == pytest.approx(first.std() * 3400 / 2400, rel=0.05)


@pytest.fixture
def specks(room, tmp_path):
    """Bright 2x2 specks, at every phase of the pyramid's grid, on an even breast."""
    pixels = np.zeros((2400, 1800), np.uint16)
    pixels[100:2300, :1300] = 1000
    places = [(200 + 301 * column, 300 + 257 * row + column) for row in range(8) for column in range(4)]
    for x, y in places:
        pixels[y : y + 2, x : x + 2] = 3400
    room.open(write_view(tmp_path / "specks.dcm", "L CC", pixels=pixels))
    return places


def brightest_near(room, places):
    shown = greys(room.pane("L CC"))
    centres = [room.place("L CC", x + 1, y + 1) for x, y in places]
    inside = [c for c in centres if room.pane("L CC").rect().adjusted(5, 35, -5, -45).contains(c)]
    assert inside
    return [shown[c.y() - 3 : c.y() + 4, c.x() - 3 : c.x() + 4].max() for c in inside]


def test_the_view_of_peaks_loses_no_speck_at_any_zoom(room, specks):
    assert max(brightest_near(room, specks)) < 160
    assert "specks may fade" in labels(room, "L CC")[-1]
    room.keys("B", "Shift+V")
    pane = room.pane("L CC")
    assert "peaks kept" in labels(room, "L CC")[-1]
    room.wheel(pane, pane.rect().center(), -5)
    while room.state.magnification(pane.ref) < 2:
        assert min(brightest_near(room, specks)) >= 245
        room.wheel(pane, room.place("L CC", *specks[17]), 1)


def test_the_magnifier_shows_specks_while_its_key_is_held(room, specks):
    room.wheel(room.pane("L CC"), room.place("L CC", specks[9][0] + 1, specks[9][1] + 1), 0)
    QTest.keyPress(room.viewer, Qt.Key.Key_Z)
    assert min(brightest_near(room, specks[9:10])) >= 245
    QTest.keyRelease(room.viewer, Qt.Key.Key_Z)
    assert max(brightest_near(room, specks[9:10])) < 160


def test_quadrants_show_every_speck_at_life_size_and_return(room, specks):
    seen, pane = set(), room.pane("L CC")
    room.keys("S")
    while room.status.startswith("Part"):
        assert labels(room, "L CC")[-1] == "1:1"
        seen |= {speck for speck in specks if pane.rect().contains(room.place("L CC", *speck))}
        room.keys("S")
    assert seen == set(specks)


def test_life_size_shows_the_stored_pixels_exactly(room, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (301, 203), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "noise.png")
    room.open(tmp_path)
    room.keys("G")
    pane, corner = room.pane("Image"), room.place("Image", 0, 0)
    shown, expected = greys(pane), pane.hung.picture.mammogram.tone.table()[pixels]
    windows = [shown[corner.y() + dy :, corner.x() + dx :][:301, :203] for dy in (-1, 0) for dx in (-1, 0)]
    assert any(np.array_equal(window, expected) for window in windows)


def test_frames_scroll_and_an_roi_stays_on_its_own(room, tmp_path):
    dataset = pydicom.dcmread(write_view(tmp_path / "tomo.dcm", "L CC"))
    dataset.set_pixel_data(np.stack([film("L CC").pixels // n for n in range(1, 6)]), "MONOCHROME2", 12)
    dataset.save_as(tmp_path / "tomo.dcm")
    room.open(tmp_path)
    pane = room.viewer.panes[0]
    title = pane.hung.record.title
    room.drag(title, (50, 128))
    middle = greys(pane).mean()
    room.wheel(pane, QPoint(50, 50), 2, SHIFT)
    assert "Frame 1 of 5" in labels(room, title)
    assert greys(pane).mean() > 2 * middle
    assert not pane.rois()
    room.keys("Shift+Tab")
    assert [roi.frame for roi in pane.rois()] == [2]


def test_worklist_searches_hides_identity_and_follows_a_click(reading):
    session, worklist = reading.session, reading.workspace.worklist

    def rows():
        return [row_text(session, session.review.exams[key]) for key in session.cases]

    assert [row[1] for row in rows()] == ["2024-03-01 · 4 views", "2024-05-02 · 2 views"]
    QTest.mouseClick(
        worklist.list.viewport(), LEFT, pos=worklist.list.visualRect(worklist.list.model().index(1)).center()
    )
    assert reading.exam.date == "2022-03-01"
    reading.keys("Ctrl+F")
    QTest.keyClicks(worklist.search, "ofb")
    reading.keys("Return")
    assert (reading.exam.patient, len(rows())) == ("B", 1)
    assert "OfB" in " ".join(labels(reading, "L MLO"))
    reading.keys("H")
    assert rows() == [("Case 2", "2 views")]
    assert not {"OfB", "2024"} & set(" ".join(labels(reading, "L MLO")).replace("-", " ").split())
    assert not reading.workspace.commands["header"].isEnabled()


def test_header_inspector_searches(reading):
    found = []

    def search(dialog):
        dialog.search.setText("synthetic data")
        found.append(dialog.table.rows[dialog.table.shown_rows[0]][2])
        return False

    reading.dialogs.on_dialog = search
    reading.keys("Ctrl+I")
    assert found == ["YES"]


def test_bad_files_are_named_and_the_rest_open(room, tmp_path):
    paths = write_exam(tmp_path, titles=["R CC", "L CC"])
    paths[0].write_bytes(paths[0].read_bytes()[:-5000])
    (tmp_path / "note.png").write_text("no picture")
    room.open(tmp_path)
    assert "note.png" in room.dialogs.errors.pop()
    assert "truncated" in room.viewer.panes[0].message
    assert greys(room.pane("L CC")).max() > 100


def test_a_case_from_research_is_pointed_out_without_becoming_a_finding(room, tmp_path):
    Image.fromarray(film("L CC").pixels).save(tmp_path / "film.png")
    room.open(tmp_path)
    room.workspace.show_image(tmp_path / "film.png", Box(10, 20, 30, 40), 1.7)
    room.settle()
    assert (room.state.pointed_out[1], room.findings) == (Box(10, 20, 30, 40), ())
    projection = room.state.projection(room.state.active)
    assert projection.y_scale / projection.x_scale == pytest.approx(1.7)


def test_the_next_exam_is_prefetched_and_old_ones_are_let_go(room, tmp_path, monkeypatch):
    for patient in "ABCDEF":
        write_exam(tmp_path, patient, titles=["L CC"])
    monkeypatch.setattr(picture_loader, "BUDGET_BYTES", 5 * film("L CC").pixels.nbytes)
    room.open(tmp_path)
    for _ in range(5):
        room.workspace.commands["next-exam"].trigger()
        assert room.pane("L CC").hung
        room.settle()
    kept = [
        exam.patient for exam in room.session.review.exams.values() if room.workspace.loader.picture(*exam.images, 0)
    ]
    assert kept == ["A", "E", "F"]  # the next unread exam, and the latest


@pytest.mark.parametrize(("name", "length"), [("imager_spacing_only", "66.7 mm"), ("calibrated_spacing", "50.0 mm")])
def test_the_ruler_reads_the_measuring_patterns(room, real_data, name, length):
    room.open(real_data / "dicom" / f"{name}.dcm")
    room.keys("R", "G")
    (image,) = room.exam.images
    assert "Mirrored" not in labels(room, image.title)
    room.drag(image.title, (150, 250), (350, 250))
    assert room.exam.reading.rulers[0].shape.size_text(image.spacing_mm) == length
