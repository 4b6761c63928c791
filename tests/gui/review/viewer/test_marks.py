from dataclasses import replace

import numpy as np
import pytest

from mammoview.detection import masses, searching
from mammoview.detection.marks import HeatMap, Mark, Search
from mammoview.imaging.geometry import Box
from mammoview.reviews.editing import label_finding
from mammoview.reviews.prediction import Calcifications
from mammoview.reviews.review_file import load_review
from mammoview.reviews.study import Study
from tests.support.reading_room import RIGHT, greys
from tests.support.review_documents import write_exam

MASS, SPECKS = Box(50, 110, 20, 20), Box(130, 150, 12, 12)


@pytest.fixture
def searched(monkeypatch):
    """Stands in for the network, and lists the files given to it. A has a mass and specks; B a likelier mass."""
    files = []

    def search(mammogram, _):
        header = mammogram.header
        files.append(header.path.name)
        if header.patient == "C":
            raise searching.Unsearchable("No breast was found in the image.")
        marks = {
            ("A", "L"): [Mark("mass", MASS, 0.7 if header.view == "CC" else 0.6, 18, 50)],
            ("A", "R"): [Mark("calcifications", SPECKS, 0.55 if header.view == "CC" else 0.01, 9, 20)],
            ("B", "R"): [Mark("mass", SPECKS, 0.98, 9, 20)],
        }.get((header.patient, header.laterality), [Mark("mass", MASS, 0.2, 9, 20)])
        return Search(tuple(marks), HeatMap(mammogram.bounds, np.full((4, 4), 0.5, np.float32)))

    monkeypatch.setattr(searching, "search", search)
    return files


@pytest.fixture
def marked(searched, reading):
    reading.keys("M")
    return reading


def said(room, title):
    pane = room.pane(title)
    return [line.text for layer in room.viewer.layers for line in layer.lines(pane.ref, pane.hung)]


def prompts(room):
    return [
        (one.kind, [room.exam.image(roi.image).title for roi in one.rois])
        for one in room.workspace.second_reader.prompts
    ]


def test_marks_are_off_until_asked_for_and_then_joined_ranked_and_searched_ahead(searched, reading):
    plain = greys(reading.pane("L CC"))
    assert (searched, said(reading, "L CC")) == ([], [])
    reading.workspace.commands["show-marks"].trigger()
    assert said(reading, "L CC") == ["Searching…"]
    reading.settle()
    assert prompts(reading) == [("mass", ["L CC", "L MLO"]), ("calcifications", ["R CC"])]
    assert reading.workspace.second_reader.prompts[0].score > 0.7
    assert (said(reading, "R CC"), said(reading, "R MLO")[0]) == (["1 mark", "Breast score 55"], "No marks")
    assert (plain != greys(reading.pane("L CC")))[150:-150].sum() > 100
    assert (len(searched), reading.findings, reading.exam.holds_work) == (6, (), False)
    reading.keys("D")
    assert said(reading, "R MLO") == []
    reading.workspace.commands["show-marks"].trigger()
    assert said(reading, "R MLO")[0] == "1 mark"


def test_one_key_accepts_and_one_dismisses_and_both_are_kept_and_can_be_undone(marked):
    marked.keys("Y", "5", "N")
    (finding,) = marked.findings
    assert ([roi.shape.box for roi in finding.rois], finding.lesion_type) == ([MASS, MASS], "mass")
    assert (finding.category, finding.marked_by) == ("5", searching.searcher_name())
    assert not marked.workspace.commands["accept-mark"].isEnabled()
    assert marked.workspace.autosave.flush()
    assert load_review(marked.workspace.autosave.path) == marked.session.review
    marked.keys("J", "J", "Y")
    assert (len(marked.findings), marked.exam.reading.dismissed) == (2, ())
    marked.keys(*["Ctrl+Z"] * 4)
    assert [prompt.is_open for prompt in marked.workspace.second_reader.prompts] == [True, True]


@pytest.mark.parametrize("answer", ["Y", "N"])
def test_answering_a_mass_leaves_the_mark_of_its_calcifications_open(reading, monkeypatch, answer):
    both = Mark("mass", MASS, 0.9, 18, 50), Mark("calcifications", Box(55, 115, 9, 9), 0.6, 9, 50)
    monkeypatch.setattr(searching, "search", lambda *_: Search(both, None))
    reading.keys("M", answer)
    left_open = sorted(prompt.kind for prompt in reading.workspace.second_reader.prompts if prompt.is_open)
    assert left_open == ["calcifications", "calcifications", "mass"]


def test_a_mark_out_of_sight_is_shown_before_it_is_answered(marked):
    marked.point_at("R MLO")
    marked.keys("F5", "N")
    assert (marked.hung(), marked.exam.reading.dismissed) == ([["L CC"]], ())
    marked.keys("N")
    assert len(marked.exam.reading.dismissed) == 2


def test_a_right_click_chooses_a_mark_and_a_drawn_finding_answers_one(marked):
    marked.drag("R CC", SPECKS.centre, button=RIGHT)
    assert marked.workspace.second_reader.current.kind == "calcifications"
    marked.drag("L MLO", (45, 105), (75, 135))
    assert marked.workspace.second_reader.prompts[0].finding.marked_by == ""


def test_stored_marks_come_back_without_a_search_but_the_heat_map_needs_one(marked, searched, another_room):
    marked.window.close()
    searched.clear()
    room = another_room()
    room.workspace.resume()
    room.settle()
    room.keys("M")
    assert (len(prompts(room)), searched) == (2, [])
    room.keys("Shift+M")
    assert (len(searched), said(room, "L CC")[-1]) == (4, "Heat map of masses")
    assert not greys(room.pane("L CC"))[300:340, 20:100].any()


def test_what_could_not_be_searched_says_so_and_sorts_first(searched, reading, tmp_path):
    write_exam(tmp_path, "C", titles=["L CC"])
    gone = write_exam(tmp_path, "D", titles=["L CC", "L MLO"])[1]
    reading.open(tmp_path)
    gone.rename(tmp_path / "away")
    reading.workspace.loader._kept.clear()
    reading.run("sort-by-score")
    exams = [reading.session.review.exams[key] for key in reading.session.cases]
    rows = [(exam.patient, reading.workspace.second_reader.remark(exam)) for exam in exams]
    assert rows[:3] == [("C", "L ?"), ("D", "L 20?"), ("B", "R 98 · L 20")]
    reading.keys("M")
    assert said(reading, "L CC") == ["Not searched. No breast was found in the image."]
    assert reading.status == "Not every image could be searched."
    (tmp_path / "away").rename(gone)
    reading.keys("D")
    assert "?" not in reading.workspace.second_reader.remark(reading.exam)


def test_an_unaided_read_shows_nothing_of_the_machine_until_the_first_call(marked, monkeypatch):
    session, fitted = marked.session, []
    monkeypatch.setattr(masses, "fit_box", lambda *at: fitted.append(at) or MASS)
    marked.run("sort-by-score")
    session.start(replace(session.review, study=Study(tuple(sorted(session.cases)))), marked.exam.key)
    marked.keys("M", "Shift+M", "J", "Y")
    marked.drag("L CC", (55, 115))
    assert (prompts(marked), said(marked, "L CC"), fitted) == ([], [], [])
    assert marked.workspace.second_reader.remark(marked.exam) == ""
    marked.keys("2", "Shift+Space")
    assert len(prompts(marked)) == 2


def test_a_clusters_specks_are_ringed_while_its_finding_is_selected_in_an_aided_read(reading):
    reading.drag("L CC", (50, 110), (70, 130))
    session, finding, pane = reading.session, reading.findings[0], reading.pane("L CC")
    found = replace(finding.prediction, calcifications=Calcifications(1, 0.9, True, 1.0, (((60, 120),),)))
    session.record(session.review.with_exams(label_finding(reading.exam, finding, prediction=found)))
    assert (pane.specks(), reading.pane("L MLO").specks()) == ([(60, 120)], [])
    session.record(replace(session.review, study=Study(tuple(session.cases))))
    assert pane.specks() == []


def test_a_click_fits_the_roi_in_one_step_of_undo(reading, monkeypatch):
    monkeypatch.setattr(masses, "fit_box", lambda *_: MASS)
    reading.drag("L CC", (55, 115))
    assert (reading.session.selected.shape.box, reading.session.selected.shape.measured) == (MASS, False)
    reading.keys("Ctrl+Z")
    assert not reading.findings


def test_the_network_marks_the_cancer_of_a_real_film(room, real_data):
    room.open(real_data / "mias" / "mdb028.pgm")
    room.keys("M", "Y")
    assert room.findings[0].rois[0].shape.box.contains(338, 1024 - 314)


def test_the_last_answer_does_not_say_that_all_is_done_while_a_breast_is_unsearched(marked, monkeypatch):
    reader, exam = marked.workspace.second_reader, marked.exam
    monkeypatch.setattr(reader.searcher, "_must_wait", lambda: True)
    left = {image.key: exam.searches[image.key] for image in exam.images_of("L")}
    marked.session.record(marked.session.review.with_exams(replace(exam, searches=left)))
    marked.keys("N")
    assert (marked.status, said(marked, "R CC")) == ("Mark 1 is dismissed. Searching this exam…", ["Searching…"])


def test_a_hidden_mark_that_looks_more_like_cancer_than_the_first_gives_the_breast_its_score(reading, monkeypatch):
    def search(mammogram, _):
        marks = Mark("mass", MASS, 0.9, 18, malignancy=0.1), Mark("calcifications", SPECKS, 0.4, 9)
        return Search(marks, HeatMap(mammogram.bounds, np.zeros((4, 4), np.float32)))

    monkeypatch.setattr(searching, "search", search)
    reading.keys("M")
    assert reading.workspace.second_reader.remark(reading.exam) == "R 40 · L 40"
