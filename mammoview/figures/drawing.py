"""Draws a figure for a paper: dark on white, as PNG, SVG or PDF. It needs no window, so any thread may call it."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure as Drawing
from matplotlib.lines import Line2D

from mammoview.core.files import atomic_write
from mammoview.figures.figure import (
    BAND_OPACITY,
    INK,
    NEGATIVE_SHADE,
    POSITIVE_SHADE,
    RING,
    Axis,
    Cells,
    Figure,
    FigureSheet,
    Style,
)
from mammoview.figures.page import MAKER, Page, figure_kind

_MM_PER_INCH = 25.4
_PNG_DOTS_PER_INCH = 300
_POINTS_PER_PIXEL = 0.65
_FONT_POINTS = 8
_LETTER_MM = 1.55
_MOST_WRITTEN_CELLS = 16
_INK = "#14171c"
_MARKERS = {"t1": "^", "t": "v", "d": "D", "star": "*", "+": "P", "x": "X"}  # where pyqtgraph's names differ
_SHADES = LinearSegmentedColormap.from_list("shades", [NEGATIVE_SHADE, "#f4f6f8", POSITIVE_SHADE])
_SETTINGS: Any = {
    "font.size": _FONT_POINTS,
    "text.parse_math": False,  # class names come from users' files
    "axes.formatter.useoffset": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,  # journals refuse Type 3
    "svg.fonttype": "none",
    "svg.hashsalt": MAKER,
}
_settings_lock = RLock()


def save_figure(figure: Figure | FigureSheet, path: Path, page: Page) -> None:
    """Writes the figure in the format that the name ends in."""
    figure_kind(path)
    content = figure_bytes(figure, path.suffix.lower()[1:], page)
    with atomic_write(path) as stream:
        stream.write(content)


def figure_bytes(figure: Figure | FigureSheet, kind: str, page: Page) -> bytes:
    """The figure as the content of a file of this `kind`: png, svg or pdf."""
    buffer = io.BytesIO()
    with _paper_settings():
        metadata = {"Software" if kind == "png" else "Creator": MAKER}
        draw(figure, page).savefig(buffer, format=kind, dpi=_PNG_DOTS_PER_INCH, metadata=metadata)
    return buffer.getvalue()


def draw(figure: Figure | FigureSheet, page: Page) -> Drawing:
    panels, columns = (figure.panels, figure.columns) if isinstance(figure, FigureSheet) else ([figure], 1)
    panels, rows = [panel.without(page.hidden) for panel in panels], -(-len(panels) // columns)
    shape = 1.12 if panels[0].picture is not None else 0.66 if columns < 3 else 1.05
    height = page.height_mm or page.width_mm / columns * rows * shape + 12 * (len(panels) > 1)
    with _paper_settings():
        drawing = Drawing((page.width_mm / _MM_PER_INCH, height / _MM_PER_INCH), layout="constrained")
        for number, panel in enumerate(panels, 1):
            axes = drawing.add_subplot(rows, columns, number)
            _draw_panel(axes, panel)
            if isinstance(figure, FigureSheet):
                axes.set_title(panel.title, fontsize=_FONT_POINTS)
        if page.titled:
            drawing.suptitle(f"{figure.title}\n{figure.subject}".strip(), fontsize=_FONT_POINTS + 1, wrap=True)
        entries = {name: style for panel in panels for name, style in panel.legend()}
        if entries:
            samples = [Line2D([], [], **_look(style)) for style in entries.values()]
            across = max(1, int(page.width_mm / (_LETTER_MM * max(map(len, entries)) + 12)))
            names = [f" {name}" for name in entries]  # matplotlib would drop one that starts with an underscore
            drawing.legend(samples, names, loc="outside lower center", ncols=across, frameon=False, handletextpad=0.3)
    return drawing


@contextmanager
def _paper_settings() -> Iterator[None]:
    with _settings_lock, mpl.rc_context(_SETTINGS):  # matplotlib's settings are shared by all threads
        yield


def _draw_panel(axes: Axes, figure: Figure) -> None:
    if figure.picture is not None:
        axes.imshow(figure.picture, cmap="gray", vmin=0, vmax=1)
        axes.set_axis_off()
        return
    if figure.cells:
        _draw_cells(axes, figure.cells)
    else:
        axes.grid(color="#e6e8ec", linewidth=0.5)
        axes.set_axisbelow(True)
    for level in figure.levels:
        (axes.axvline if level.vertical else axes.axhline)(level.value, **_look(level.style))
    for series in figure.series:
        if series.style == RING and not series.name:  # the window's selection
            continue
        look = _look(series.style)
        if series.band:
            axes.fill_between(series.x, *series.band, color=look["color"], alpha=BAND_OPACITY, linewidth=0)
        if series.errors is not None:
            faint: Any = {
                "ecolor": look["color"],
                "alpha": 0.6 * series.style.opacity,
                "elinewidth": 0.6,
                "capthick": 0.6,
            }
            axes.errorbar(series.x, series.y, np.nan_to_num(series.errors), fmt="none", capsize=1.5, **faint)
        axes.plot(series.x, series.y, **look)
    for name, axis, span in zip("xy", (figure.x, figure.y), figure.spans(), strict=True):
        _describe(axes, name, axis, span)


def _describe(axes: Axes, name: str, axis: Axis, span: tuple[float, float]) -> None:
    drawn = axes.xaxis if name == "x" else axes.yaxis
    limits = (10 ** span[0], 10 ** span[1]) if axis.logarithmic else span
    scale = "log" if axis.logarithmic else "linear"
    axes.set(**{f"{name}scale": scale, f"{name}lim": limits, f"{name}label": axis.label})
    if axis.ticks:
        drawn.set_ticks(*zip(*axis.ticks, strict=True))
    elif axis.logarithmic:
        decades = span[1] - span[0]
        steps = ticker.LogLocator(subs=(1, 2, 5) if decades < 3 else (1,))
        drawn.set_major_locator(steps if decades > 0.7 else ticker.MaxNLocator(6))
        drawn.set_major_formatter(ticker.FormatStrFormatter("%g"))
        drawn.set_minor_locator(ticker.NullLocator())
    else:
        drawn.set_major_locator(ticker.MaxNLocator("auto", steps=(1, 2, 5, 10), integer=axis.whole_numbers))
        if axis.percent:
            drawn.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{100 * value:g}%"))


def _draw_cells(axes: Axes, cells: Cells) -> None:
    rows, columns = cells.shades.shape
    axes.pcolormesh(cells.shades[::-1], cmap=_SHADES, vmin=-1, vmax=1, edgecolors="white", linewidth=0.4)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    if max(rows, columns) <= _MOST_WRITTEN_CELLS:
        for row, column in np.argwhere(~np.isnan(cells.shades)).tolist():
            size = _FONT_POINTS if columns <= 8 else _FONT_POINTS - 2
            axes.text(column + 0.5, rows - row - 0.5, cells.text(row, column), ha="center", va="center", size=size)


def _look(style: Style) -> dict[str, Any]:
    colour = _INK if style.colour == INK else style.colour
    return {
        "color": colour,
        "alpha": style.opacity,
        "linestyle": "none" if style.dashes is None else (0, style.dashes) if style.dashes else "-",
        "linewidth": style.width * _POINTS_PER_PIXEL,
        "marker": _MARKERS.get(style.symbol, style.symbol or "none"),
        "markersize": style.size * _POINTS_PER_PIXEL * 0.85,
        "markerfacecolor": "none" if style.hollow else colour,
        "markeredgewidth": 0.8 if style.hollow else 0,
    }
