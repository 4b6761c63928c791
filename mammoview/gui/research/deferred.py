"""Pages that are built when first shown: building them all at once would stall the window."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget


class Deferred(QWidget):
    def __init__(self, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._build = build

    def showEvent(self, _: QShowEvent) -> None:
        QTimer.singleShot(1, self, self._fill)  # not within the click that showed it, which has other work

    def _fill(self) -> None:
        if self.layout() is None:
            layout = QVBoxLayout(self)
            layout.setContentsMargins(0, 0, 0, 0)
            layout.addWidget(self._build())
