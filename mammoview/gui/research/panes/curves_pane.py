"""A score against any axis of the grid, with the choice of which curves to draw."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton

from mammoview.core.catalog import Value
from mammoview.experiments.design.plan import axes_of, axis_title, value_title
from mammoview.experiments.figures.curves import Slice, curve_axes, curves_figure, slice_through
from mammoview.experiments.run import Run
from mammoview.figures.figure import Figure
from mammoview.gui.common.choice import Choice
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.plots.pane import FigurePane
from mammoview.gui.research.control.results import ShownResults


class CurvesPane(FigurePane):
    """Plots a score along one axis, with the others held at the selection's values. A click picks (run, point)."""

    def __init__(
        self, context: AppContext, results: ShownResults, title: str, measures: Mapping[str, str], *buttons: QPushButton
    ) -> None:
        super().__init__(context, title, *buttons)
        self._results = results
        self._held: dict[str, Value] = {}
        self.measure, self.against = Choice(measures.items()), Choice()
        self.held_button = QPushButton("Hold at")
        self.held_button.setToolTip("Choose the values at which the other axes stay.")
        self.held_button.setMenu(menu := QMenu(self.held_button))
        menu.aboutToShow.connect(self.fill_held_menu)
        for choice in (self.measure, self.against):
            choice.setMaximumWidth(220)
            choice.activated.connect(self._offer_choices)
            self.controls.addWidget(choice, 1)
        self.controls.addWidget(self.held_button)
        self.controls.addStretch()
        results.run_changed.connect(self._offer_choices)
        results.selection_changed.connect(self._follow_selection)
        self._offer_choices()

    def figure(self) -> Figure | str:
        results = self._results
        if results.run is None:
            return "Compare methods to see their curves fill in, fold by fold."
        if not results.run.marks:
            return "The first fits are under way."
        return curves_figure(results.run, self._slice(results.run), results.selected_point, results.overlays)

    def fill_held_menu(self) -> None:
        menu, run = self.held_button.menu(), self._results.run
        menu.clear()
        for axis, held in self._slice(run).held.items() if run else ():
            assert run
            values = menu.addMenu(axis_title(run.experiment, axis))
            for value in axes_of(run.experiment)[axis]:
                action = values.addAction(value_title(axis, value))
                action.setCheckable(True)
                action.setChecked(value == held)
                action.triggered.connect(partial(self.hold, axis, value))

    def hold(self, axis: str, value: Value, *_: object) -> None:
        self._held[axis] = value
        self.refresh()

    def _slice(self, run: Run) -> Slice:
        part = slice_through(run, self._results.selected_point, self.against.name, self.measure.name)
        axes = axes_of(run.experiment)
        own = {axis: value for axis, value in self._held.items() if axis in part.held and value in axes[axis]}
        return replace(part, held={**part.held, **own})

    def _offer_choices(self) -> None:
        run = self._results.run
        axes = curve_axes(run) if run else []
        self.against.offer((axis, f"Against {axis_title(run.experiment, axis).lower()}") for axis in axes if run)
        for choice in (self.measure, self.against):
            choice.setVisible(choice.count() > 1)
        self.held_button.setVisible(bool(run and self._slice(run).held))
        self.refresh()

    def _follow_selection(self) -> None:
        """Holds the other axes at the selected point's values. An axis that it lacks stays where it was."""
        if (point := self._results.selected_point) and (run := self._results.run):
            for axis in axes_of(run.experiment):
                if (value := point.at(axis)) is not None:
                    self._held[axis] = value
        self.refresh()
