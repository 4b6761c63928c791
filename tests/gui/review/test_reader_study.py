import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtWidgets import QLabel

from mammoview.gui.common.text_table import TextTable
from mammoview.gui.review.viewer.corner_labels import top_lines
from mammoview.gui.review.worklist.worklist import row_text
from mammoview.reviews.review_file import load_review, save_review
from mammoview.reviews.study import Study

FORMAT_1 = Path(__file__).parent.parent.parent / "fixtures" / "study-1.mvreview"


def design(room, path, arms="sequential", washout=0):
    """Designs a study for two readers, and opens the first one's file."""

    def fill(dialog):
        assert not dialog.buttons.buttons()[0].isEnabled()
        dialog.readers.setPlainText("Dr <b>X</b>\nBo")
        dialog.arms.setCurrentIndex(dialog.arms.findData(arms))
        dialog.washout.setValue(washout)
        dialog.with_model.setChecked(False)
        return dialog.buttons.buttons()[0].isEnabled()

    room.dialogs.on_dialog = fill
    room.run("study", path)


def summary(room, reference=None, *paths):
    rows = {}

    def read(dialog):
        if reference:
            dialog.reference.setCurrentText(reference)
            dialog.compare()
        rows["references"] = dialog.reference.count()
        rows.update({row[0]: [row[column] for column in (1, 2, 3, 7)] for row in dialog.table.rows})
        rows["curves"] = len(getattr(dialog.plot.figure(), "series", ()))
        return False

    room.dialogs.on_dialog = read
    room.run("summary", *paths)
    return rows


@pytest.fixture
def with_truth(reading, tmp_path):
    table = "patient,date,side,pathology\nA,2024-03-01,L,malignant\nA,2024-03-01,R,normal\nB,,L,benign\nZ,,L,benign\n"
    (tmp_path / "truth.csv").write_text(table)
    reading.run("pathology", tmp_path / "truth.csv")
    assert reading.dialogs.messages == ["Added 3 pathology results. Nothing in this review matches row 5."]
    return reading


def shown_text(room):
    session = room.session
    texts = [label.text() for label in room.workspace.findChildren(QLabel) if label.isVisible()]
    texts += [line.text for ref in room.state.refs for line in top_lines(session, room.state, ref)]
    texts += [text for key in session.cases for text in row_text(session, session.review.exams[key])]
    findings = room.workspace.findings.findings
    return " ".join((*texts, *(findings.item(row).text() for row in range(findings.count()))))


def test_a_study_from_design_to_report(with_truth, tmp_path):
    room, commands = with_truth, with_truth.workspace.commands
    design(room, tmp_path / "s.mvstudy")
    room.session.show(key := next(key for key in room.session.cases if len(room.session.review.exams[key].images) == 4))
    room.settle()
    room.drag("L CC", (64, 100))
    hidden = ("OfA", "2024", ".dcm", "malignant", "benign", "normal", "uncertain")
    assert [word for word in hidden if word in shown_text(room)] == []
    assert room.session.review.hides_predictions(room.exam)
    assert not any(commands[name].isEnabled() for name in ("header", "pdf", "summary", "analyse", "pathology", "pacs"))

    room.keys("Space")
    assert not room.exam.blind_reading
    room.keys("2", "Shift+Space")
    assert (room.exam.key, room.exam.read, room.session.review.hides_predictions(room.exam)) == (key, False, False)
    room.keys("5", "Space", "Shift+Space", "Space")
    assert "your calls are frozen" in room.dialogs.messages[-1]
    room.session.show(key)
    room.keys("1")
    assert room.exam.category_of("L") == "5"

    seen = {}

    def look(dialog):
        seen["arms"] = [row[0] for row in dialog.tabs.widget(0).findChild(TextTable).rows]
        room.dialogs.paths += [tmp_path / "report.html", tmp_path / "ratings.csv"]
        dialog.save_report()
        dialog.save_ratings()
        dialog.anywhere.setChecked(True)
        room.settle()
        assert "wherever it was marked" in dialog.tabs.widget(dialog.tabs.count() - 1).toPlainText()

    room.dialogs.on_dialog = lambda dialog: bool(look(dialog))
    room.open(tmp_path / "s.mvstudy")
    assert seen["arms"] == ["aided", "unaided"]
    assert "Bo has not finished" in (tmp_path / "report.html").read_text()
    rows = [line.split(",")[1:5] for line in (tmp_path / "ratings.csv").read_text().splitlines()]
    assert [(arm, rating) for arm, _, truth, rating in rows if truth == "1"] == [("aided", "7"), ("unaided", "1")]


def test_a_table_of_ratings_gives_sensitivity_once_a_threshold_is_chosen(room, tmp_path):
    rows = (f"Ann,a,{case},{case % 2},{rating}" for case, rating in enumerate((1, 2, 3, 4, 1, 5)))
    (tmp_path / "t.csv").write_text("\n".join(("reader,arm,case,truth,rating", *rows)))
    sensitivities = []

    def look(dialog):
        dialog.threshold.setCurrentIndex(dialog.threshold.findText("Recall from 4"))
        room.settle()
        sensitivities.append(dialog.tabs.widget(0).findChild(TextTable).rows[0][3].value)
        return False

    room.dialogs.on_dialog = look
    room.run("analyse", tmp_path / "t.csv")
    assert sensitivities == [2 / 3]


@pytest.mark.parametrize("washout", [0, 28])
def test_the_second_sitting_waits_for_the_washout(with_truth, tmp_path, washout):
    room = with_truth
    design(room, tmp_path / "s.mvstudy", "crossed", washout)
    unaided = []
    for _ in range(2 if washout else 4):
        unaided.append(room.session.review.hides_predictions(room.exam))
        room.keys("Shift+Space")
    if washout:
        assert "The second can begin on" in room.dialogs.messages[-1]
        room.run("sitting")
        assert (room.exam, room.session.cases) == (None, [])
    else:
        assert unaided == [True, False, False, True]
        assert room.workspace.commands["analyse"].isEnabled()


def test_calls_freeze_once_a_score_has_been_shown(with_truth, tmp_path):
    """In a study that holds its own pathology, as those of format 1 do."""
    room = with_truth
    save_review(replace(room.session.review, study=Study(tuple(room.session.cases))), tmp_path / "old.mvreview")
    room.open(tmp_path / "old.mvreview")
    assert summary(room)["references"] == 1
    room.keys("Shift+Space", "Space", "Shift+Space", "Space", "2")
    before = summary(room)
    room.keys("5")
    assert "frozen" in room.status
    room.keys("Ctrl+Z")
    assert summary(room) == before
    assert room.workspace.prepare_to_close()
    assert load_review(tmp_path / "old.mvreview").freezes(room.exam)


def test_a_study_of_format_1_gives_its_summary(room, tmp_path):
    room.open(Path(shutil.copy(FORMAT_1, tmp_path)))
    rows = summary(room)
    assert (rows["Blind call"], rows["Final call"]) == (["4", "2", "75%", "0.75"], ["4", "2", "100%", "1.00"])
    assert rows["curves"] == 2
    assert summary(room, "another reader…", FORMAT_1)["Blind call"] == ["4", "2", "75%", "0.75"]


def test_time_counts_for_the_case_on_screen(with_truth, tmp_path):
    design(with_truth, tmp_path / "s.mvstudy")
    with_truth.qtbot.waitUntil(lambda: with_truth.exam.seconds > 0, timeout=10_000)
    assert sum(exam.seconds > 0 for exam in with_truth.session.review.exams.values()) == 1


def test_opening_images_never_changes_a_studys_cases(with_truth, exams, tmp_path):
    reading = with_truth
    design(reading, tmp_path / "s.mvstudy")
    study = reading.session.review
    reading.dialogs.confirms = False
    reading.open(exams / "3")
    assert reading.session.review.study == study.study
    reading.dialogs.confirms = True
    reading.open(exams / "3")
    assert (reading.session.review.study, len(reading.session.cases)) == (None, 1)


def test_a_result_reaches_a_finding_only_with_the_readers_consent(reading, tmp_path):
    reading.drag("L CC", (64, 100))
    (tmp_path / "t.csv").write_text("patient,date,side,pathology\nA,2024-03-01,L,malignant\n")
    for consents, expected in (False, ""), (True, "malignant"):
        reading.dialogs.confirms = consents
        reading.run("pathology", tmp_path / "t.csv")
        assert (reading.findings[0].pathology, reading.exam.pathology_of("L")) == (expected, "malignant")
    reading.keys("Ctrl+Z", "Ctrl+Z")
    assert reading.exam.pathology_of("L") == ""
