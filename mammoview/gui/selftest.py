"""The window's part of `mammoview selftest`: the real window, driven by real events."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

from PySide6 import QtWidgets
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox, QWidget

from mammoview.gui.application import prepare
from mammoview.gui.common.dialogs import Dialogs
from mammoview.gui.main_window import RESEARCH, REVIEW, MainWindow
from mammoview.imaging.geometry import Box

_PATIENCE_SECONDS = 180
_FEWEST_SHADES = 32


class _Unattended(Dialogs):
    """Dialogs that fail the test, since nobody is there to answer."""

    def run(self, dialog: QDialog) -> bool:
        raise RuntimeError(dialog.text() if isinstance(dialog, QMessageBox) else dialog.windowTitle())


def draw_window(application: QApplication, image: Path, mass: Box) -> str:
    """Clicks on the mass in Review and waits for its class, then waits for a live front in Research."""
    if "QWizard" not in vars(QtWidgets):
        raise RuntimeError("PySide6 was imported before its settings were made, which makes threads unsafe.")
    faults: list[BaseException] = []
    sys.excepthook = lambda kind, error, trace: faults.append(error)

    def wait_for(what: str, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not condition():
            application.processEvents()
            if faults:
                raise faults[0]
            if time.monotonic() > deadline:
                raise TimeoutError(f"The window never showed {what}.")
            time.sleep(0.005)

    context = prepare(application)
    context.dialogs = _Unattended(context.settings)
    window = MainWindow(context)
    window.show()
    try:
        review = window.show_workspace(REVIEW)
        review.open_paths([image])
        wait_for("the image", lambda: review.viewer.settled)
        pane = review.viewer.panes[0]
        _require_picture(pane)
        centre = QPointF(*review.viewer.state.projection(pane.ref).to_pane(*mass.centre))
        QTest.mouseClick(pane, Qt.MouseButton.LeftButton, pos=centre.toPoint())
        session, problems = review.session, review.predictor.problems
        wait_for("a class", lambda: problems or (session.finding and session.finding.prediction))
        prediction = session.finding.prediction
        if problems or prediction.label is None:
            raise RuntimeError(f"The ROI got no class: {' '.join(problems.values() or prediction.warnings)}")
        context.demo_requested.emit()
        wait_for("Research", lambda: RESEARCH in window.workspaces)
        results = window.workspaces[RESEARCH].results
        wait_for("a front", lambda: results.front and results.front.ended)
        _require_picture(window)
        return f"an ROI got its class from '{prediction.model_name}', and a front was drawn"
    finally:
        window.close()
        context.jobs.shut_down()
        sys.excepthook = sys.__excepthook__


def _require_picture(widget: QWidget) -> None:
    image = widget.grab().toImage().scaled(64, 64)
    if len({image.pixel(x, y) for x in range(64) for y in range(64)}) < _FEWEST_SHADES:
        raise RuntimeError("The window is blank.")
