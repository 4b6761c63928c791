"""Pages that are built when first shown: building them all at once would stall the window."""

from collections.abc import Callable
from time import monotonic

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mammoview.gui.common.layouts import NO_MARGINS, column

_BREATH_MILLISECONDS = 5


class Deferred(QWidget):
    """The event loop runs before each is built, also when several come into view together."""

    _last_built = 0.0

    def __init__(self, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._build = build
        self._timer = QTimer(self, interval=_BREATH_MILLISECONDS)
        self._timer.timeout.connect(self._fill)

    def showEvent(self, _: QShowEvent) -> None:
        if self.layout() is None:
            QTimer.singleShot(0, self, self._timer.start)  # the wait begins once the rest has been painted

    def _fill(self) -> None:
        if 1000 * (monotonic() - Deferred._last_built) >= _BREATH_MILLISECONDS:
            self._timer.stop()
            self.setLayout(column(content := self._build(), margins=NO_MARGINS))
            content.show()
            Deferred._last_built = monotonic()
