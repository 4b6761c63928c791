"""pyqtgraph's axis with one level of ticks, written as plain numbers or percentages."""

import math

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF

from mammoview.figures.figure import Axis
from mammoview.gui.common import theme
from mammoview.gui.common.plots.marks import GRID

_PIXELS_PER_TICK = {"left": 24, "bottom": 48}
_STEPS = (1, 2, 5)


class Ticks(pg.AxisItem):
    def __init__(self, orientation: str, box: pg.ViewBox) -> None:
        self._axis = Axis("")
        super().__init__(orientation, pen=GRID, textPen=theme.MUTED, linkView=box, maxTickLength=0)
        self.setStyle(tickAlpha=255, autoExpandTextSpace=False)
        self.setZValue(box.zValue() - 1)

    def describe(self, axis: Axis) -> None:
        self._axis = axis

    def fit_names(self, plot: QRectF, metrics: QFontMetricsF) -> None:
        """Shows only as many of an axis's named ticks as have room, and cuts long ones short."""
        ticks = self._axis.ticks
        if self.orientation == "left":
            room = plot.left() - metrics.height() - 16
            ticks = tuple((at, metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room)) for at, name in ticks)
            needed = len(ticks) * 0.9 * metrics.height() / plot.height()
        else:
            needed = sum(metrics.horizontalAdvance(name) + 8 for _, name in ticks) / plot.width()
        self.setTicks([ticks[:: math.ceil(needed)]] if ticks else None)

    def boundingRect(self) -> QRectF:
        """The axis with room for the labels at its ends, which pyqtgraph would drop."""
        bounds: QRectF = super().boundingRect()
        return bounds.adjusted(0, -8, 16, 8)

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        most = max(2.0, pixels / _PIXELS_PER_TICK[self.orientation])
        if not self._axis.logarithmic:
            values = _round_values(low, high, most, self._axis.whole_numbers)
        elif high - low < 0.6:
            values = [math.log10(value) for value in _round_values(10**low, 10**high, most, self._axis.whole_numbers)]
        elif (high - low) * len(_STEPS) <= most:
            steps = (1, 2, 3, 5, 7) if (high - low) * 6 <= most else _STEPS
            values = [decade + math.log10(step) for decade in range(math.floor(low), math.ceil(high)) for step in steps]
        else:
            values = _round_values(low, high, most, True)
        return [(1, values)]

    def tickStrings(self, values: list[float], *_: float) -> list[str]:
        if self._axis.logarithmic:
            return [f"{10**value:g}" for value in values]
        scale, unit = (100, "%") if self._axis.percent else (1, "")
        texts = [f"{scale * value:g}" for value in values]
        if not any("e" in text for text in texts):
            decimals = max((len(text.partition(".")[2]) for text in texts), default=0)
            texts = [f"{scale * value:.{decimals}f}" for value in values]
        return [text + unit for text in texts]


def _round_values(low: float, high: float, most: float, whole: bool) -> list[float]:
    """At most about `most` multiples of 1, 2 or 5 times a power of ten."""
    least_step = max((high - low) / most, 1 if whole else 1e-12)
    power = 10.0 ** math.floor(math.log10(least_step))
    step = next(power * factor for factor in (*_STEPS, 10) if power * factor >= least_step)
    return [step * multiple for multiple in range(math.ceil(low / step), math.floor(high / step) + 1)]
