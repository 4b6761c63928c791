"""The real window at 1920x1080, driven by real events, for the viewer's benchmark."""

import os
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from mammoview.gui.application import prepare
from mammoview.gui.main_window import REVIEW, MainWindow

_FRAMES = 18
_PATIENCE_SECONDS = 300


class ViewerWindow:
    def __init__(self) -> None:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        self.application = QApplication([])
        self.context = prepare(self.application)
        self.window = MainWindow(self.context)
        self.window.setWindowState(Qt.WindowState.WindowNoState)
        self.window.resize(1920, 1080)
        self.window.show()
        self.workspace = self.window.show_workspace(REVIEW)
        self.session, self.viewer = self.workspace.session, self.workspace.viewer
        self.application.processEvents()
        assert self.window.size().toTuple() == (1920, 1080)

    def close(self) -> None:
        self.window.close()
        self.context.jobs.shut_down()

    def open(self, *paths: Path) -> float:
        """Gives the time of the request."""
        start = time.perf_counter()
        self.window.open_paths(paths)
        return start

    def when(self, condition: Callable[[], object]) -> float:
        """The time at which the condition holds, and the window has been painted."""
        deadline, timer = time.perf_counter() + _PATIENCE_SECONDS, QTimer(interval=20)
        timer.start()
        while not condition():
            if time.perf_counter() > deadline:
                raise TimeoutError("the window never got there")
            self.application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        self.application.processEvents()
        return time.perf_counter()

    def idle(self) -> None:
        for _ in range(2):
            self.when(lambda: not self.context.jobs.running and self.workspace.autosave.up_to_date)

    def frame_seconds(self, changes: Iterable[Callable[[], object]]) -> float:
        """The mean time from a change to the end of its painting."""
        times = []
        for change in changes:
            start = time.perf_counter()
            change()
            for _ in range(2):  # a graphics scene asks for its painting one turn late
                self.application.processEvents()
            times.append(time.perf_counter() - start)
        return statistics.mean(times)

    def drag_seconds(self, pane: QWidget, button: Qt.MouseButton) -> float:
        start = pane.rect().center()
        QTest.mousePress(pane, button, pos=start)
        seconds = self.frame_seconds(
            lambda n=n: QTest.mouseMove(pane, start + QPoint(8 + n % 6, 8)) for n in range(_FRAMES)
        )
        QTest.mouseRelease(pane, button, pos=start)
        return seconds

    def wheel(self, pane: QWidget, notches: int) -> None:
        at, none = pane.rect().center(), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
        event = QWheelEvent(
            at, pane.mapToGlobal(at), QPoint(), QPoint(0, 120 * notches), *none, Qt.NoScrollPhase, False
        )
        self.application.sendEvent(pane, event)
