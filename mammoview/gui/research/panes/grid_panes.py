"""The grid as a heat map of two axes, and which axis matters most."""

from mammoview.experiments.design.plan import axes_of, axis_title
from mammoview.experiments.figures.curves import curve_axes
from mammoview.experiments.figures.grid import axes_figure, best_in_cells, heat_map_figure
from mammoview.figures.figure import Figure
from mammoview.gui.common.choice import Choice
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.plots.pane import FigurePane
from mammoview.gui.common.widgets import plain_label
from mammoview.gui.research.control.results import ShownResults
from mammoview.gui.research.control.runner import Runner

_ADVICE = "Vary two or more things, such as d and a parameter, to see them against each other."


class HeatMapPane(FigurePane):
    def __init__(self, context: AppContext, results: ShownResults, runner: Runner) -> None:
        super().__init__(context, "Heat map")
        self._results, self._runner = results, runner
        self.across, self.down = Choice(), Choice()
        for title, choice in (("Across", self.across), ("Down", self.down)):
            choice.activated.connect(self._offer_axes)
            self.controls.addWidget(plain_label(title, "muted", wrap=False))
            self.controls.addWidget(choice, 1)
        results.run_changed.connect(self._offer_axes)
        results.selection_changed.connect(self.refresh)
        self.picked.connect(self._pick)
        self._offer_axes()

    def figure(self) -> Figure | str:
        run = self._results.run
        if run is None or len(axes_of(run.experiment)) < 2:
            return _ADVICE
        return heat_map_figure(run, self.across.name, self.down.name, self._results.selected_point)

    def _offer_axes(self) -> None:
        if run := self._results.run:
            axes = [(axis, axis_title(run.experiment, axis)) for axis in curve_axes(run)]
            self.across.offer(axes)
            self.down.offer(axis for axis in axes if axis[0] != self.across.name)
        self.refresh()

    def _pick(self, cell: tuple[int, int]) -> None:
        if (run := self._results.run) and (point := best_in_cells(run, self.across.name, self.down.name).get(cell)):
            self._runner.pick_point(run, point)


class AxesPane(FigurePane):
    def __init__(self, context: AppContext, results: ShownResults, runner: Runner) -> None:
        super().__init__(context, "What matters most")
        self._results = results
        results.scores_changed.connect(self.refresh)
        self.picked.connect(lambda point: runner.pick_point(results.run, point) if results.run else None)

    def figure(self) -> Figure | str:
        scores = self._results.scores
        if scores is None:
            return "This plot appears when the run ends or is stopped."
        return axes_figure(scores.run, scores.summary) if scores.summary.axes else _ADVICE
