"""Pages that are built when first shown: building them all at once would stall the window."""

from collections.abc import Callable
from time import monotonic

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mammoview.gui.common.layouts import NO_MARGINS, column

_PAUSE_MILLISECONDS = 5


class Deferred(QWidget):
    """Builds its content, then shows it. The event loop runs before each step, also when several pages appear."""

    _last_step = 0.0

    def __init__(self, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._build = build
        self._content: QWidget | None = None
        self._timer = QTimer(self, interval=_PAUSE_MILLISECONDS)
        self._timer.timeout.connect(self._fill)

    def showEvent(self, _: QShowEvent) -> None:
        if self.layout() is None:
            QTimer.singleShot(0, self, self._timer.start)  # the pause begins once the rest has been painted

    def _fill(self) -> None:
        if 1000 * (monotonic() - Deferred._last_step) < _PAUSE_MILLISECONDS:
            return
        if self._content is None:
            self._content = self._build()
        else:
            self._timer.stop()
            self.setLayout(column(self._content, margins=NO_MARGINS))
            self._content.show()
        Deferred._last_step = monotonic()
