"""A place for a figure: advice while there is none, controls beneath it, and export."""

import importlib
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPalette, QShowEvent
from PySide6.QtWidgets import QApplication, QPushButton, QStackedWidget, QWidget

from mammoview.figures.figure import Figure
from mammoview.figures.page import Page
from mammoview.gui.common.choice import Choice
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.layouts import NO_MARGINS, STRETCH, column, panel, row
from mammoview.gui.common.plots.export import export_figure
from mammoview.gui.common.widgets import EmptyPane

if TYPE_CHECKING:
    from mammoview.gui.common.plots.view import PlotView

_PAUSE_MILLISECONDS = 100


def load_plotting() -> None:
    """Imports pyqtgraph. The jobs that lead to a first figure call this, or the window would stall on it."""
    importlib.import_module("mammoview.gui.common.plots.view")


class FigurePane(QWidget):
    """Shows what a subclass's `figure` gives, which is asked only while visible and a few times a second at most."""

    picked = Signal(object)

    def __init__(self, context: AppContext, title: str, *buttons: QPushButton) -> None:
        super().__init__()
        self.context, self.title = context, title
        self.view: PlotView | None = None
        self.empty = EmptyPane(title, "", *buttons, role="heading")
        self.up_to_date = False
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._draw)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.empty)
        self.controls = row(margins=(10, 0, 10, 6))
        self._bar = panel(self.controls)
        self.setLayout(column((self._pages, 1), self._bar, margins=NO_MARGINS, spacing=0))
        self.setMinimumSize(280, 200)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction("Export this plot…").triggered.connect(self.export)
        self.addAction("Copy as a picture").triggered.connect(self.copy)

    def figure(self) -> Figure | str:
        """What there is to show now, or else what to do to get it."""
        raise NotImplementedError

    def add_choice(self, options: Iterable[Sequence[str]]) -> Choice:
        """Puts a drop-down list under the plot, which is redrawn when the user chooses from it."""
        choice = Choice(options)
        choice.activated.connect(self.refresh)
        self.controls.addLayout(row(choice, STRETCH))
        return choice

    def refresh(self) -> None:
        self.up_to_date = False
        if not self._pause.isActive():
            self._pause.start(0)

    def showEvent(self, _: QShowEvent) -> None:
        self._draw()

    def _draw(self) -> None:
        if self.up_to_date or not self.isVisible():
            return
        self.up_to_date = True
        self._pause.start(_PAUSE_MILLISECONDS)
        figure = self.figure()
        for action in self.actions():
            action.setEnabled(isinstance(figure, Figure))
        self._bar.setVisible(isinstance(figure, Figure) and not self.controls.isEmpty())
        if isinstance(figure, str):
            self.empty.advice.setText(figure)
            self._pages.setCurrentWidget(self.empty)
            return
        if self.view is None:
            from mammoview.gui.common.plots.view import PlotView

            self.view = PlotView()
            self.view.picked.connect(self.picked)
            self._pages.addWidget(self.view)
        self._pages.setCurrentWidget(self.view)
        self.view.show_figure(figure)

    def export(self) -> None:
        figure = self.figure()
        if isinstance(figure, str):
            self.context.dialogs.inform(f"There is no plot to export yet. {figure}")
        else:
            export_figure(self.context, self, self.title, lambda: figure, self._hidden())

    def copy(self) -> None:
        figure, page = self.figure(), Page(hidden=self._hidden())

        def draw(_: object) -> bytes:
            from mammoview.figures.drawing import figure_bytes

            assert isinstance(figure, Figure)
            return figure_bytes(figure, "png", page)

        if isinstance(figure, Figure):
            keep = QApplication.clipboard().setImage
            self.context.start_job("Copying the plot", draw, lambda png: keep(QImage.fromData(png)))

    def _hidden(self) -> frozenset[str]:
        return frozenset(self.view.hidden if self.view else ())


class FunctionPane(FigurePane):
    """Draws what a function gives."""

    def __init__(
        self, context: AppContext, title: str, figure: Callable[[], Figure | str], *buttons: QPushButton
    ) -> None:
        super().__init__(context, title, *buttons)
        self._figure = figure

    def figure(self) -> Figure | str:
        return self._figure()
