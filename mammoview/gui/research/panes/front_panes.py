"""The live Pareto front with its replay slider, and the hypervolume by generation."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QPushButton, QSlider

from mammoview.experiments.figures.fronts import front_figure, hypervolume_figure
from mammoview.figures.figure import Figure
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.common.plots.pane import FigurePane
from mammoview.gui.common.widgets import plain_label
from mammoview.gui.research.control.results import Front, ShownResults


class FrontPane(FigurePane):
    """The Pareto front. Once `latest_job` has ended, a click picks the index of a network on the last front."""

    def __init__(self, context: AppContext, results: ShownResults, latest_job: LatestJob, train: QPushButton) -> None:
        super().__init__(context, "Pareto front", train)
        self._results, self._latest_job = results, latest_job
        self._front: Front | None = None
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setToolTip("Replay the generations")
        self.slider.valueChanged.connect(self.refresh)
        self.generation_label = plain_label(role="muted", wrap=False)
        self.controls.addWidget(self.slider, 1)
        self.controls.addWidget(self.generation_label)
        results.front_changed.connect(self._extend_slider)
        results.selection_changed.connect(self.refresh)
        latest_job.changed.connect(self.refresh)
        self._extend_slider()

    def figure(self) -> Figure | str:
        front, selection = self._results.front, self._results.selection
        if front is None:
            if self._latest_job.busy:
                return "The front appears with the first generation of a MOAE."
            return "Train a MOAE to watch it trade reconstruction error against classification error."
        history = front.history[: self.slider.value() + 1]
        now, is_last = history[-1], len(history) == len(front.history)
        # Padded to a fixed width, or the slider would move under the hand.
        number = str(now.number).rjust(len(str(now.total)), "\N{FIGURE SPACE}")
        self.generation_label.setText(f"Generation {number} of {now.total}, hypervolume {now.hypervolume:.3f}")
        network = selection and selection.network
        chosen = network.index if network and is_last and network.ended is front.ended else None
        return front_figure(history, front.point.reducer, front.title, chosen, is_last and not self._latest_job.busy)

    def _extend_slider(self) -> None:
        front = self._results.front
        following = front is not self._front or self.slider.value() == self.slider.maximum()
        self._front = front
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(len(front.history) - 1 if front else 0)
            if following:
                self.slider.setValue(self.slider.maximum())
        self.refresh()


class HypervolumePane(FigurePane):
    """The hypervolume by generation. A click picks a place in the front's history."""

    def __init__(self, context: AppContext, results: ShownResults) -> None:
        super().__init__(context, "Hypervolume")
        self._results = results
        results.front_changed.connect(self.refresh)

    def figure(self) -> Figure | str:
        front = self._results.front
        if front is None:
            return "Train a MOAE to see what each generation adds to its front."
        return hypervolume_figure(front.history, front.point.reducer, front.title)
