import gc
import shutil

import psutil
import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QApplication

from mammoview.core.paths import data_folder
from mammoview.gui.context import AppContext
from mammoview.gui.main_window import RESEARCH
from tests.support.reading_room import Room
from tests.support.review_documents import film, write_exam

ROUNDS, SETTLING = 200, 30


@pytest.mark.release
def test_rounds_of_open_start_cancel_and_close_leave_nothing_behind(qtbot, context, tmp_path):
    images = write_exam(tmp_path)

    def one_round(number):
        its_context = AppContext()
        its_context.dialogs = type(context.dialogs)(its_context.settings)
        room = Room(qtbot, its_context)
        room.open(*images)
        room.drag("L CC", film("L CC").mass.centre)
        assert room.findings[0].prediction
        research = room.window.show_workspace(RESEARCH)
        research.start_demo()
        qtbot.waitUntil(lambda: research.results.front is not None, timeout=60_000)
        research.commands["stop"].trigger()
        room.settle()
        research.commands["compare"].trigger()
        qtbot.wait(number % 7 * 20)  # so that closing meets the job at different stages
        room.close()
        assert not room.dialogs.errors
        shutil.rmtree(data_folder())

    def footprint():
        for _ in range(2):
            QApplication.processEvents()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            gc.collect()
        process = psutil.Process()
        return process.num_threads(), len(QApplication.allWidgets()), process.memory_info().rss / 2**20

    footprints = []
    for number in range(ROUNDS):
        one_round(number)
        footprints.append(footprint())

    threads, widgets, megabytes = zip(*footprints[SETTLING:], strict=True)
    assert threads[-1] <= threads[0]
    assert widgets[-1] <= widgets[0]
    # The allocator's own swings are tens of MB, so the lowest points are compared.
    assert min(megabytes[-30:]) - min(megabytes[:30]) < 20, megabytes[::10]
