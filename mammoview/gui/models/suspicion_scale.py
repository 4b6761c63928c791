"""The scale of suspicion, with a pointer at an answer's chance of malignancy."""

from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mammoview.gui.common import theme
from mammoview.reviews.suspicion import LEVELS, LEVELS_START_AT, level_of, percent

LEVEL_COLOURS = dict(zip(LEVELS, ("#56b4e9", "#9ccfd8", "#f0e442", "#e69f00", "#d55e00"), strict=True))
_POINTER, _BAND = 7, 8  # heights


class SuspicionScale(QWidget):
    """The five levels with a pointer, and a hollow one for the image alone if a description changed the answer."""

    def __init__(self) -> None:
        super().__init__()
        self.chance: float | None = None
        self._from_image: float | None = None
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        starts = (f"{level} from {start}%" for level, start in zip(LEVELS[1:], LEVELS_START_AT[1:], strict=True))
        self.setToolTip(f"The chance of malignancy among masses that go to biopsy or follow-up: {', '.join(starts)}.")

    def point_at(self, chance: float | None, from_image: float | None = None) -> None:
        self.chance, self._from_image = chance, from_image
        self.setAccessibleName("" if chance is None else f"Suspicion {percent(chance)}")
        self.setVisible(chance is not None)
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(180, _POINTER + _BAND + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.chance is None:
            return
        with QPainter(self) as painter:
            for level, (start, end) in zip(LEVELS, pairwise((*LEVELS_START_AT, 100)), strict=True):
                colour = QColor(LEVEL_COLOURS[level])
                colour.setAlphaF(1 if level == level_of(self.chance) else 0.3)
                left, right = self._x(start / 100), self._x(end / 100)
                painter.fillRect(QRectF(left, _POINTER + 1, right - left - 1, _BAND), colour)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme.TEXT))
            for chance, fill in (self._from_image, Qt.GlobalColor.transparent), (self.chance, theme.TEXT):
                if chance is not None:
                    x = self._x(chance)
                    painter.setBrush(QColor(fill))
                    painter.drawPolygon([QPointF(x - 4, 0.5), QPointF(x + 4, 0.5), QPointF(x, _POINTER)])

    def _x(self, chance: float) -> float:
        return 5 + chance * (self.width() - 10)
