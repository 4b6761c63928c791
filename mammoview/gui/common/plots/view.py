"""The widget that draws a figure, with values on hover, picking by click, and zoom by wheel."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QApplication

from mammoview.figures.figure import Axis, Figure, Series
from mammoview.gui.common import theme
from mammoview.gui.common.plots.axes import Ticks
from mammoview.gui.common.plots.frame import Frame
from mammoview.gui.common.plots.marks import Marks, symbol_paint
from mammoview.gui.common.widgets import plain_label

_REACH_PIXELS = 12


@dataclass(frozen=True)
class _Hit:
    tip: str
    key: object | None


class PlotView(pg.GraphicsView):
    """Draws a figure. `figure` is the one that was given, less what the user has hidden by a click on the legend."""

    picked = Signal(object)

    def __init__(self) -> None:
        self.figure: Figure | None = None
        self._whole: Figure | None = None
        super().__init__(background=theme.BACKGROUND)
        self._zoomed = False
        self._pressed_at = QPointF()
        self._box = pg.ViewBox(enableMenu=False, defaultPadding=0)
        self._box.disableAutoRange()
        self._box.sigRangeChangedManually.connect(self._keep_zoom)
        self._marks = Marks(self._box)
        self._points: list[tuple[pg.ScatterPlotItem, Series | None]] = []
        font = self.font()
        font.setPixelSize(round(0.93 * self.fontInfo().pixelSize()))
        self._frame, self._metrics = Frame(font), QFontMetricsF(font)
        self._left, self._bottom = Ticks("left", self._box), Ticks("bottom", self._box)
        for item in (self._box, self._frame, self._left, self._bottom):
            self.scene().addItem(item)
        for ticks in (self._left, self._bottom):
            ticks.setTickFont(font)
        self.tip = plain_label(wrap=False)
        self.tip.setParent(self)
        self.tip.setStyleSheet(f"background: {theme.RAISED}; border: 1px solid {theme.BORDER}; padding: 4px;")
        self.tip.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.tip.hide()

    @property
    def hidden(self) -> set[str]:
        return self._frame.hidden

    def show_figure(self, figure: Figure) -> None:
        if self.figure is None or (figure.title, figure.subject) != (self.figure.title, self.figure.subject):
            self._zoomed = False
        self._whole = figure
        self.figure = self._marks.figure = figure = figure.without(self.hidden)
        self._box.setLimits(
            xMin=-_reach(figure.x), xMax=_reach(figure.x), yMin=-_reach(figure.y), yMax=_reach(figure.y)
        )
        self._box.setMouseEnabled(figure.cells is None, figure.cells is None)
        for ticks, axis in ((self._bottom, figure.x), (self._left, figure.y)):
            ticks.describe(axis)
            ticks.setGrid(255 if figure.cells is None else False)
        self._show_points(figure)
        self._arrange()
        if not self._zoomed:
            self._fit()

    def _show_points(self, figure: Figure) -> None:
        wanted = [series for series in figure.series if series.style.symbol]
        while len(self._points) > len(wanted):
            self._box.removeItem(self._points.pop()[0])
        while len(self._points) < len(wanted):
            self._points.append((pg.ScatterPlotItem(), None))
            self._box.addItem(self._points[-1][0], ignoreBounds=True)
        for number, (series, (item, shown)) in enumerate(zip(wanted, self._points, strict=True)):
            if series is not shown:
                style, known = series.style, np.isfinite(series.y)
                pen, brush = symbol_paint(style, style.size)
                x, y = figure.x.position(series.x[known]), figure.y.position(series.y[known])
                item.setData(x=x, y=y, symbol=style.symbol, size=style.size, pen=pen, brush=brush)
                self._points[number] = (item, series)

    def _arrange(self) -> None:
        if self._whole and not self.closed:
            plot = self._frame.arrange(self._whole, QRectF(self.rect()))
            self._box.setGeometry(plot)
            self._left.setWidth(plot.left())
            self._left.setGeometry(QRectF(0, plot.top(), plot.left(), plot.height()))
            self._bottom.setGeometry(QRectF(plot.left(), plot.bottom(), plot.width(), self._bottom.maximumHeight()))
            for ticks in (self._left, self._bottom):
                ticks.fit_names(plot, self._metrics)
            self._marks.update()

    def _fit(self) -> None:
        assert self.figure
        x, y = self.figure.spans()
        self._box.setRange(xRange=x, yRange=y, padding=0)

    def _keep_zoom(self) -> None:
        self._zoomed = True

    def _hit(self, position: QPointF) -> _Hit | None:
        if name := self._frame.entry_at(position):
            return _Hit(f"Click to {'show' if name in self.hidden else 'hide'} it", None)
        if self.figure is None or not self._box.geometry().contains(position):
            return None
        inside = position - self._box.pos()
        if cells := self.figure.cells:
            rows, columns = cells.shades.shape
            row = min(int(inside.y() / self._box.height() * rows), rows - 1)
            column = min(int(inside.x() / self._box.width() * columns), columns - 1)
            return _Hit(cells.tip(row, column), (row, column))
        candidates = []
        for series in self.figure.series:
            x, y = self._marks.pixels(series.x, series.y)
            distances = np.nan_to_num(np.hypot(x - inside.x(), y - inside.y()), nan=np.inf)
            if series.tip and len(x) and distances.min() <= _REACH_PIXELS:
                index = int(distances.argmin())
                hit = _Hit(series.tip(index), series.keys[index] if len(series.keys) else None)
                candidates.append((hit.key is None, distances[index], hit))  # what can be picked comes first
        return min(candidates, key=lambda candidate: candidate[:2])[2] if candidates else None

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._arrange()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        hit = self._hit(event.position())
        self.tip.setVisible(hit is not None)
        shapes = Qt.CursorShape
        self.viewport().setCursor(shapes.PointingHandCursor if hit and hit.key is not None else shapes.ArrowCursor)
        if hit:
            self.tip.setText(hit.tip)
            self.tip.adjustSize()
            x, y = round(event.position().x()), round(event.position().y())
            above = y - self.tip.height() - 10
            self.tip.move(max(0, min(x + 12, self.width() - self.tip.width())), above if above >= 0 else y + 18)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.tip.hide()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._pressed_at = event.position()
        event.accept()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        event.accept()
        dragged = (event.position() - self._pressed_at).manhattanLength() >= QApplication.startDragDistance()
        hit = self._hit(event.position())
        if event.button() != Qt.MouseButton.LeftButton or dragged:
            return
        if self._whole and (name := self._frame.entry_at(event.position())):
            self._frame.hidden ^= {name}
            self.show_figure(self._whole)
        elif hit and hit.key is not None:
            self.picked.emit(hit.key)

    def mouseDoubleClickEvent(self, _: QMouseEvent) -> None:
        if self.figure:
            self._zoomed = False
            self._fit()


def _reach(axis: Axis) -> float:
    """How far zooming out may go before the ticks' numbers would overflow."""
    return 30 if axis.logarithmic else 1e30
