import gc
import subprocess
import sys
import threading
import time
import weakref
from collections import Counter

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QDockWidget

from mammoview.core.paths import log_folder, resource
from mammoview.datasets.options import sample_table_path
from mammoview.gui.application import FaultGuard
from mammoview.gui.common.widgets import push_button
from mammoview.gui.data.preview_dialog import DataPreviewDialog
from mammoview.gui.main_window import RESEARCH, REVIEW, MainWindow
from mammoview.gui.research.workspace import ResearchWorkspace
from mammoview.models.library.installed import list_models
from tests.support.reading_room import Room
from tests.support.review_documents import write_exam


@pytest.fixture
def room(qtbot, context):
    room = Room(qtbot, context)
    yield room
    room.close()


def shown(window):
    return window.tabs.tabText(window.tabs.currentIndex())


def actions_in(menu):
    return [leaf for action in menu.actions() for leaf in (actions_in(action.menu()) if action.menu() else [action])]


@pytest.mark.parametrize("name", [REVIEW, RESEARCH])
def test_every_command_is_in_a_menu_and_no_key_serves_two(room, name):
    workspace = room.window.show_workspace(name)
    room.settle()
    actions = actions_in(room.window.menuBar())
    for commands in (workspace.commands, room.window.commands):
        assert all(commands[command.id] in actions for command in commands.commands)
    keys = Counter(key.toString() for action in actions for key in action.shortcuts())
    assert [key for key, uses in keys.items() if uses > 1] == []


def test_keys_switch_workspaces_and_open_the_help_sheet(room):
    room.keys("Ctrl+2")
    room.settle()
    assert shown(room.window) == RESEARCH
    room.keys("Ctrl+1")
    assert shown(room.window) == REVIEW
    listed = []
    room.dialogs.on_dialog = lambda sheet: bool(listed.extend(row[0] for row in sheet.table.rows))
    room.keys("F1")
    assert {"Ctrl+Z", "Ctrl+2", room.workspace.gestures[0][0]} <= set(listed)


def test_each_dropped_file_goes_where_its_kind_belongs(room, tmp_path):
    def drop(path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path)])
        room.window.dropEvent(QDropEvent(QPointF(), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier))
        room.settle()

    drop(sample_table_path())
    assert shown(room.window) == RESEARCH
    room.window.findChild(DataPreviewDialog).use_button.click()
    room.settle()
    assert len(room.window.show_workspace(RESEARCH).data.table) > 1000
    drop(write_exam(tmp_path, titles=["L CC"])[0])
    assert (shown(room.window), room.hung()) == (REVIEW, [["L CC"]])
    drop(resource("models", "light.mvmodel"))
    assert [model.bundled for model in list_models() if model.active] == [False]


def test_the_status_bar_shows_and_cancels_the_running_job(qtbot, room):
    def work(progress):
        progress.report(0.25, "fold 1")
        progress.stop.wait()
        progress.check()

    status, job = room.window.status, room.context.jobs.start("Comparing", work)
    qtbot.waitUntil(lambda: status.job_label.text().startswith("Comparing: fold 1"))
    assert status.bar.value() / status.bar.maximum() == 0.25
    with qtbot.waitSignal(job.cancelled):
        qtbot.mouseClick(status.cancel_button, Qt.LeftButton)
    qtbot.waitUntil(lambda: not status.cancel_button.isVisible())


def test_closing_waits_for_a_job_without_blocking(qtbot, room):
    started = []
    job = room.context.jobs.start("Slow", lambda progress: (started.append(1), progress.stop.wait(), time.sleep(0.2)))
    qtbot.waitUntil(lambda: bool(started))
    room.window.close()
    assert job.running
    assert room.window.isVisible()
    qtbot.waitUntil(lambda: not room.window.isVisible())
    assert not job.running


def test_docks_remember_their_places(qtbot, context):
    def worklist_area(window):
        workspace = window.show_workspace(REVIEW)
        return workspace.dockWidgetArea(workspace.findChild(QDockWidget, "Worklist"))

    first = Room(qtbot, context)
    first.workspace.addDockWidget(Qt.RightDockWidgetArea, first.workspace.findChild(QDockWidget, "Worklist"))
    first.close()
    second = MainWindow(context)
    qtbot.addWidget(second)
    assert worklist_area(second) == Qt.RightDockWidgetArea
    second.commands["reset"].trigger()
    assert worklist_area(second) == Qt.LeftDockWidgetArea


@pytest.mark.qt_no_exception_capture
def test_a_fault_reaches_a_dialog_and_the_log_and_the_window_lives_on(qtbot, room, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", FaultGuard(room.context).excepthook)
    button = push_button("Fail", lambda: {}["Doe^Jane"])
    qtbot.addWidget(button)
    qtbot.mouseClick(button, Qt.LeftButton)
    qtbot.waitUntil(lambda: bool(room.dialogs.errors))
    assert "KeyError" in room.dialogs.errors.pop()
    logged = (log_folder() / "faults.log").read_text()
    assert "KeyError" in logged
    assert "Jane" not in logged
    room.keys("Ctrl+2")
    room.settle()
    assert shown(room.window) == RESEARCH


def test_neither_workspace_waits_for_a_heavy_library():
    code = """
import sys, mammoview.gui.application, mammoview.gui.review.workspace, mammoview.gui.research.workspace
print(sorted({"matplotlib", "numba", "pydicom", "pyqtgraph", "scipy", "sklearn"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_the_first_visit_to_research_loads_it_off_the_gui_thread(qtbot, room, monkeypatch):
    threads = []
    monkeypatch.setattr(ResearchWorkspace, "preload", lambda: threads.append(threading.current_thread()))
    room.window.tabs.setCurrentIndex(1)
    assert RESEARCH not in room.window.workspaces
    qtbot.waitUntil(lambda: RESEARCH in room.window.workspaces and room.window.workspaces[RESEARCH].isVisible())
    assert [thread is threading.main_thread() for thread in threads] == [False]


def test_a_closed_window_is_freed(qtbot, context):
    room = Room(qtbot, context)
    room.window.show_workspace(RESEARCH)
    room.settle()
    window = weakref.ref(room.window)
    room.close()
    del room
    for _ in range(2):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
    assert window() is None
