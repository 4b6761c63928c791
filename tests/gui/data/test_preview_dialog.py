import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from mammoview.gui.data.preview_dialog import DataPreviewDialog
from tests.support.collections import noise, write_image, write_patches, write_rows


@pytest.fixture
def preview(context):
    def open_dialog(*paths):
        dialog = DataPreviewDialog(context, paths)
        dialog.open()
        return dialog

    yield open_dialog
    for dialog in QApplication.topLevelWidgets():
        if isinstance(dialog, DataPreviewDialog):
            dialog.close()


@pytest.fixture
def settle(context, qtbot):
    return lambda: qtbot.waitUntil(lambda: not context.jobs.running, timeout=60_000)


def choose(qtbot, dialog, table, row, title):
    dialog.tabs.setCurrentWidget(dialog.column_search if table is dialog.columns else table)
    cell = table.visualRect(table.model().index(row, 2)).center()
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=cell)
    pick(qtbot, table, title)


def pick(qtbot, table, title):
    action = next(action for action in table.menu.actions() if action.text() == title)
    qtbot.mouseClick(table.menu, Qt.MouseButton.LeftButton, pos=table.menu.actionGeometry(action).center())


def test_a_collection_shows_its_classes_patches_and_skipped_rows(preview, settle, context, qtbot, tmp_path):
    manifest = write_patches(tmp_path / "mine")
    (manifest.parent / "0.png").write_bytes(b"")
    dialog = preview(manifest.parent)
    assert not dialog.use_button.isEnabled()
    settle()
    assert dialog.classes.rows == [("II benign", 3, 2), ("II malignant", 4, 2)]
    assert [len(samples) for samples in dialog.preview.patches.values()] == [3, 4]
    assert [where for where, _ in dialog.skipped.rows] == ["0.png"]

    write_image(tmp_path / "more" / "I normal" / "a.png", noise(50))
    context.dialogs.paths = [tmp_path / "more"]
    dialog.pool_button.menu().actions()[0].trigger()
    settle()
    assert [row[0] for row in dialog.classes.rows] == ["I normal", "II benign", "II malignant"]
    assert "From one source only (more): I normal" in dialog.notes.toPlainText()
    with qtbot.waitSignal(dialog.chosen) as chosen:
        qtbot.mouseClick(dialog.use_button, Qt.MouseButton.LeftButton)
    assert chosen.args[0].name == "mine + more"


def test_mapping_columns_and_labels_mends_a_table(preview, settle, qtbot, tmp_path):
    rows = [
        ("<b>Woman", "Grade", "area"),
        ("A", "benign", 0.5),
        ("A", "bad", 0.7),
        ("B", "bad", "n.d."),
        ("C", "bad", 0.9),
    ]
    dialog = preview(write_rows(tmp_path / "study.csv", rows))
    settle()
    assert "row 4, column 'area'" in dialog.status.text()
    assert not dialog.use_button.isEnabled()
    qtbot.keyClick(dialog.option_bar.boxes["skip_bad_rows"], Qt.Key.Key_Down)
    for table, row, title in (
        (dialog.columns, 0, "patient"),
        (dialog.columns, 1, "assessment"),
        (dialog.labels, 0, "malignant"),
    ):
        settle()
        choose(qtbot, dialog, table, row, title)
    settle()
    with qtbot.waitSignal(dialog.chosen) as chosen:
        qtbot.mouseClick(dialog.use_button, Qt.MouseButton.LeftButton)
    table = chosen.args[0]
    assert (table.patients, table.labels("assessment")) == (("A", "A", "C"), ("benign", "malignant", "malignant"))


def test_a_question_is_answered_by_a_button_and_can_be_undone(preview, settle, tmp_path):
    rows = [(f"W{row // 3}", "ab"[row // 3 % 2], row**0.5) for row in range(30)]
    dialog = preview(write_rows(tmp_path / "study.csv", [("Frau", "label", "area"), *rows]))
    for answer, headline in enumerate(("30 cases, 10 patients, 1 features", "30 cases, 1 features")):
        settle()
        assert ("'Frau' repeat as ids do" in dialog.status.text(), dialog.use_button.isEnabled()) == (True, False)
        dialog.answer_buttons[answer].click()
        settle()
        assert (dialog.headline.text(), dialog.use_button.isEnabled()) == (f"study.csv: {headline}", True)
        dialog.reset_button.click()
    settle()


def test_columns_are_searched_and_set_many_at_once(preview, settle, qtbot, tmp_path):
    header = "patient", "label", "original_a", "wavelet-L_a", "wavelet-H_a", "wavelet-H_b"
    rows = [(row, row % 2, *(row**power for power in (0.1, 0.2, 0.3, 0.4))) for row in range(6)]
    dialog = preview(write_rows(tmp_path / "study.csv", [header, *rows]))
    settle()
    qtbot.keyClicks(dialog.column_search.search, "WAVE*_a\r")
    assert dialog.column_search.button.text().startswith("Set all 2 listed")
    dialog.column_search.button.click()
    pick(qtbot, dialog.columns, "ignored")
    settle()
    assert dialog.preview.data.feature_names == ("original_a", "wavelet-h_b")


def test_closing_while_it_reads_chooses_nothing(preview, settle, tmp_path):
    dialog, chosen = preview(write_patches(tmp_path)), []
    dialog.chosen.connect(chosen.append)
    dialog.reject()
    settle()
    assert not chosen
