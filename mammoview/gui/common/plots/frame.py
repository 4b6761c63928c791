"""The words round a plot (title, legend and axis labels), and the room that they leave for it."""

import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from mammoview.figures.figure import Figure, Style
from mammoview.gui.common import theme
from mammoview.gui.common.plots.marks import line_pen, symbol_paint

_MARGIN = 10
_SAMPLE_WIDTH = 24
_MAX_NAME_WIDTH = 320
_TICK_SHARE = 0.42  # of the width; longer names are cut short
_LEGEND_SHARE = 0.3  # of the height; what does not fit is counted instead


class Frame(pg.GraphicsObject):
    """Paints a plot's title, legend and labels. Never as HTML: class names come from users' files."""

    def __init__(self, font: QFont) -> None:
        super().__init__()
        self.setZValue(-1000)
        self._font, self._bold = font, QFont(font)
        self._bold.setBold(True)
        self._metrics = QFontMetricsF(font)
        self._line = round(self._metrics.height()) + 2
        self._bounds, self._plot = QRectF(), QRectF()
        self._figure: Figure | None = None
        self._legend: list[tuple[QPointF, str, str, Style | None]] = []  # with each name as given and as shown
        self.hidden: set[str] = set()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def arrange(self, figure: Figure, bounds: QRectF) -> QRectF:
        """Places the words, and returns the rectangle left for the data."""
        self.prepareGeometryChange()
        self._figure, self._bounds = figure, bounds
        top = self._arrange_legend(figure.legend(), _MARGIN / 2 + self._line * (2 if figure.subject else 1))
        widest_tick = max(map(self._metrics.horizontalAdvance, [text for _, text in figure.y.ticks] or ["0.0005"]))
        left = round(_MARGIN + self._line + min(widest_tick, _TICK_SHARE * bounds.width()) + 8)
        corner = bounds.bottomRight() - QPointF(1.6 * _MARGIN, 2 * self._line + 6)
        self._plot = QRectF(QPointF(left, top + 7), QPointF(max(corner.x(), left + 1), max(corner.y(), top + 8)))
        self.update()
        return self._plot

    def entry_at(self, position: QPointF) -> str:
        """The name of the legend's entry there, or nothing."""
        for corner, name, text, style in self._legend:
            width = _sample_width(style) + self._metrics.horizontalAdvance(text)
            if QRectF(corner.x(), corner.y(), width, self._line).contains(position):
                return name
        return ""

    def _arrange_legend(self, entries: list[tuple[str, Style]], top: float) -> float:
        self._legend = []
        x, y = float(_MARGIN), top
        for number, (name, style) in enumerate(entries):
            text = self._metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, _MAX_NAME_WIDTH)
            width = _sample_width(style) + self._metrics.horizontalAdvance(text)
            if x > _MARGIN and x + width > self._bounds.width() - _MARGIN:
                if y - top + 2 * self._line > _LEGEND_SHARE * self._bounds.height():
                    self._legend[-1] = (self._legend[-1][0], "", f"+{len(entries) - number + 1} more", None)
                    break
                x, y = _MARGIN, y + self._line
            self._legend.append((QPointF(x, y), name, text, style))
            x += width + 12
        return y + self._line if entries else top

    def paint(self, painter: QPainter, *_: object) -> None:
        if self._figure is None:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        row = QRectF(_MARGIN, _MARGIN / 2, self._bounds.width() - 2 * _MARGIN, self._line)
        painter.setFont(self._bold)
        self._write(painter, row, self._figure.title, theme.TEXT)
        painter.setFont(self._font)
        self._write(painter, row.translated(0, self._line), self._figure.subject, theme.MUTED)
        for corner, name, text, style in self._legend:
            if style and name not in self.hidden:
                self._paint_sample(painter, corner + QPointF(0, self._line / 2), style)
            place = QRectF(corner.x() + _sample_width(style), corner.y(), _MAX_NAME_WIDTH + 1, self._line)
            self._write(painter, place, text, theme.DISABLED if name in self.hidden else theme.TEXT)
        centred = Qt.AlignmentFlag.AlignHCenter
        below = QRectF(self._plot.left(), self._plot.bottom() + self._line + 3, self._plot.width(), self._line)
        self._write(painter, below, self._figure.x.label, theme.MUTED, centred)
        painter.translate(_MARGIN - 2, self._plot.center().y())
        painter.rotate(-90)
        reach = self._bounds.bottom() - self._plot.center().y()
        self._write(painter, QRectF(-reach, 0, 2 * reach, self._line), self._figure.y.label, theme.MUTED, centred)

    def _paint_sample(self, painter: QPainter, left: QPointF, style: Style) -> None:
        width = _sample_width(style) - 5
        if style.dashes is not None:
            painter.setPen(line_pen(style))
            painter.drawLine(QLineF(left, left + QPointF(width, 0)))
        if style.symbol:
            painter.save()
            painter.translate(left + QPointF(width / 2, 0))
            size = min(max(style.size, 6), 11)
            drawSymbol(painter, style.symbol, size, *symbol_paint(style, size))
            painter.restore()

    @staticmethod
    def _write(
        painter: QPainter, place: QRectF, text: str, colour: str, side: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft
    ) -> None:
        painter.setPen(QColor(colour))
        shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(place.width()))
        painter.drawText(place, side | Qt.AlignmentFlag.AlignVCenter, shown)


def _sample_width(style: Style | None) -> int:
    if style is None:
        return 0
    return _SAMPLE_WIDTH if style.dashes is not None else _SAMPLE_WIDTH - 9
