"""Drives the Review workspace with mouse and key events, as a reader would."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mammoview.gui.main_window import REVIEW, MainWindow

LEFT, MIDDLE, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton, Qt.MouseButton.RightButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier


class Room:
    def __init__(self, qtbot, context):
        self.qtbot, self.context, self.dialogs = qtbot, context, context.dialogs
        self.window = MainWindow(context)
        self.window.setWindowState(Qt.WindowState.WindowNoState)
        self.window.resize(1366, 740)
        with qtbot.waitActive(self.window):
            self.window.show()
            self.window.activateWindow()
        self.workspace = self.window.show_workspace(REVIEW)
        self.session, self.viewer = self.workspace.session, self.workspace.viewer
        self.state = self.viewer.state

    @property
    def exam(self):
        return self.session.exam

    @property
    def findings(self):
        return self.exam.reading.findings

    @property
    def status(self):
        return self.window.status.currentMessage()

    def open(self, *paths):
        self.window.open_paths(paths)
        self.settle()

    def settle(self):
        """Until no job runs and none is about to start."""
        for _ in range(2):
            QApplication.processEvents()
            while self.context.jobs.running:
                self.context.jobs.running[0].wait()
                QApplication.processEvents()

    def close(self):
        self.dialogs.confirms = True
        self.window.close()
        self.settle()
        self.window.deleteLater()

    def run(self, command, *paths):
        self.dialogs.paths += paths
        assert self.workspace.commands[command].isEnabled()
        self.workspace.commands[command].trigger()
        self.settle()

    def keys(self, *keys):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)
        for key in keys:
            QTest.keySequence(self.window.focusWidget(), QKeySequence(key))
            self.settle()

    def hung(self):
        """The titles in the visible panes, row by row."""
        exams = self.session.review.exams
        return [[ref and exams[ref.exam].image(ref.image).title for ref in row] for row in self.state.grid]

    def pane(self, title):
        images = (pane for pane in self.viewer.panes if pane.hung and pane.ref.exam == self.exam.key)
        return next(pane for pane in images if pane.hung.record.title == title)

    def place(self, title, x, y):
        """Of a stored pixel, in its pane."""
        return QPointF(*self.state.projection(self.pane(title).ref).to_pane(x, y)).toPoint()

    def drag(self, title, *points, button=LEFT, modifier=PLAIN):
        """Through points of the stored image; one point is a click."""
        self.drag_in(
            self.pane(title), *(self.place(title, *point) for point in points), button=button, modifier=modifier
        )

    def drag_in(self, pane, *places, button=LEFT, modifier=PLAIN):
        QTest.mousePress(pane, button, modifier, places[0])
        for place in places[1:]:
            QTest.mouseMove(pane, place)
        QTest.mouseRelease(pane, button, modifier, places[-1])
        self.settle()

    def point_at(self, title):
        self.wheel(self.pane(title), self.pane(title).rect().center(), 0)

    def wheel(self, pane, place, notches, modifier=PLAIN):
        turn, buttons = QPoint(0, 120 * notches), Qt.MouseButton.NoButton
        event = QWheelEvent(place, pane.mapToGlobal(place), QPoint(), turn, buttons, modifier, Qt.NoScrollPhase, False)
        QApplication.sendEvent(pane, event)
        self.settle()


def greys(widget):
    """What the widget shows. Coloured marks and labels count as black."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    colours = np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)
    return colours[..., 0] * (np.ptp(colours, axis=2) == 0)
