"""Runs the window from start to exit."""

import gc
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from mammoview import __version__
from mammoview.core.paths import resource
from mammoview.core.runtime import share_memory_between_threads
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.faults import describe_fault
from mammoview.gui.common.theme import apply_theme
from mammoview.gui.main_window import MainWindow
from mammoview.gui.warm_up import start_warm_up


class FaultGuard(QObject):
    """Brings an exception that nobody caught to a dialog, from any thread, while the window lives on."""

    _raised = Signal(str)

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._dialogs = context.dialogs
        self._showing = False
        self._raised.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def excepthook(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        sys.__excepthook__(kind, error, trace)
        message = describe_fault(error)
        if not self._showing:  # a fault in painting would otherwise open dialogs without end
            self._showing = True
            self._raised.emit(message)

    @Slot(str)
    def _show(self, message: str) -> None:
        self._dialogs.error(message)
        self._showing = False


class GarbageCollector(QObject):
    """Collects cycles on the GUI thread alone: on a worker, a collection would destroy Qt objects there."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        timer = QTimer(self, interval=100)
        timer.timeout.connect(self._collect)
        timer.start()
        self._modules = 0

    @Slot()
    def _collect(self) -> None:
        if len(sys.modules) != self._modules:
            # Libraries live for good, and walking their objects again would stall the window.
            self._modules = len(sys.modules)
            gc.freeze()
        due = [age for age, count in enumerate(gc.get_count()) if count > gc.get_threshold()[age]]
        if due:
            gc.collect(max(due))


def prepare(application: QApplication) -> AppContext:
    sys.setswitchinterval(0.0002)  # the GUI thread waits this long for the GIL, many times in each frame
    share_memory_between_threads()
    application.setApplicationName("MammoView")
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("mammoview")
    application.setWindowIcon(QIcon(str(resource("icons", "mammoview.svg"))))
    apply_theme(application)
    context = AppContext()
    GarbageCollector(context)
    return context


def run_window(application: QApplication, paths: Sequence[Path]) -> int:
    context = prepare(application)
    sys.excepthook = FaultGuard(context).excepthook
    window = MainWindow(context)
    window.show()
    application.processEvents()
    if paths:
        window.open_paths(paths)
    else:
        window.resume()
    start_warm_up(context)
    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, lambda *_: QTimer.singleShot(0, window.close))
    try:
        return application.exec()
    finally:
        context.jobs.shut_down()
