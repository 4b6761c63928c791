"""A figure's lines, error bars and cells.

They are one item, drawn in pixels, since every item costs calls into Python that wait for a busy worker.
"""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from mammoview.figures.figure import (
    BAND_OPACITY,
    INK,
    NEGATIVE_SHADE,
    POSITIVE_SHADE,
    Cells,
    Figure,
    LevelLine,
    Series,
    Style,
)
from mammoview.gui.common import theme

GRID = "#232831"
_CAP_PIXELS = 3


def _colour(style: Style) -> QColor:
    colour = QColor(theme.TEXT if style.colour == INK else style.colour)
    colour.setAlphaF(style.opacity)
    return colour


def line_pen(style: Style) -> QPen:
    pen = QPen(_colour(style), style.width)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    if style.dashes:
        pen.setDashPattern(style.dashes)
    return pen


def symbol_paint(style: Style, size: float) -> tuple[QPen, QBrush]:
    """The pen and brush of a symbol. It is drawn at size 1 and scaled, and its outline with it."""
    if style.hollow:
        return QPen(_colour(style), 1.3 / size), QBrush()
    return QPen(Qt.PenStyle.NoPen), QBrush(_colour(style))


class Marks(pg.GraphicsObject):
    def __init__(self, box: pg.ViewBox) -> None:
        super().__init__(box)
        self.setZValue(-10)  # under the points
        self._box = box
        self._bounds = QRectF()
        self.figure: Figure | None = None
        box.sigResized.connect(self._follow_box)
        box.sigRangeChanged.connect(self._follow_box)

    def _follow_box(self) -> None:
        self.prepareGeometryChange()
        self._bounds = self._box.rect()
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def pixels(self, x: np.ndarray | float, y: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        """Where values of the figure lie in the view box."""
        assert self.figure
        (left, right), (bottom, top) = self._box.viewRange()
        return (
            (self.figure.x.position(x) - left) / (right - left) * self._bounds.width(),
            (top - self.figure.y.position(y)) / (top - bottom) * self._bounds.height(),
        )

    def paint(self, painter: QPainter, *_: object) -> None:
        if self.figure is None:
            return
        if self.figure.cells:
            self._paint_cells(painter, self.figure.cells)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for level in self.figure.levels:
            self._paint_level(painter, level)
        for series in self.figure.series:
            if series.band:
                edge = self.pixels(np.append(series.x, series.x[::-1]), np.append(series.band[0], series.band[1][::-1]))
                painter.fillPath(pg.arrayToQPath(*edge), _colour(Style(series.style.colour, opacity=BAND_OPACITY)))
            if series.errors is not None:
                self._paint_errors(painter, series, series.errors)
            if series.style.dashes is not None:
                painter.strokePath(
                    pg.arrayToQPath(*self.pixels(series.x, series.y), connect="finite"),
                    line_pen(series.style),
                )

    def _paint_level(self, painter: QPainter, level: LevelLine) -> None:
        x, y = map(float, self.pixels(level.value, level.value))
        width, height = self._bounds.width(), self._bounds.height()
        painter.setPen(line_pen(level.style))
        painter.drawLine(QLineF(x, 0, x, height) if level.vertical else QLineF(0, y, width, y))

    def _paint_errors(self, painter: QPainter, series: Series, errors: np.ndarray) -> None:
        known = np.isfinite(errors) & np.isfinite(series.y)
        x, low = self.pixels(series.x[known], (series.y - errors)[known])
        _, high = self.pixels(x, (series.y + errors)[known])
        left, right = x - _CAP_PIXELS, x + _CAP_PIXELS
        ends_x = np.column_stack([x, x, left, right, left, right]).ravel()
        ends_y = np.column_stack([low, high, low, low, high, high]).ravel()
        faint = Style(series.style.colour, width=1, opacity=0.6 * series.style.opacity)
        painter.strokePath(pg.arrayToQPath(ends_x, ends_y, connect="pairs"), line_pen(faint))

    def _paint_cells(self, painter: QPainter, cells: Cells) -> None:
        rows, columns = cells.shades.shape
        width, height = self._bounds.width() / columns, self._bounds.height() / rows
        font = painter.font()
        font.setPixelSize(int(np.clip(min(height - 2, width / 3.2), 1, 13)))
        painter.setFont(font)
        painter.setPen(QColor(theme.TEXT))
        for (row, column), strength in np.ndenumerate(cells.shades):
            cell = QRectF(column * width, row * height, width - 1, height - 1)
            painter.fillRect(cell, QColor(GRID))
            if not np.isnan(strength):
                shade = Style(NEGATIVE_SHADE if strength < 0 else POSITIVE_SHADE, opacity=0.05 + 0.85 * abs(strength))
                painter.fillRect(cell, _colour(shade))
                if font.pixelSize() >= 8:
                    painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, cells.text(row, column))
        if cells.selected:
            row, column = cells.selected
            painter.drawRect(QRectF(column * width, row * height, width - 1, height - 1))
