"""Lays out the result panes and links them."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QVBoxLayout, QWidget

from mammoview.experiments.plan import Point
from mammoview.experiments.run import MEASURES, Run
from mammoview.gui.context import AppContext
from mammoview.gui.plots.pane import FigurePane
from mammoview.gui.research.case_panes import ConfusionPane, EmbeddingPane, PrecisionRecallPane, RocPane
from mammoview.gui.research.curves_pane import CurvesPane
from mammoview.gui.research.front_panes import FrontPane, HypervolumePane
from mammoview.gui.research.gallery import Gallery
from mammoview.gui.research.patches_pane import PatchesPane
from mammoview.gui.research.results import Results
from mammoview.gui.research.runner import Runner
from mammoview.gui.research.runs_pane import RunsPane
from mammoview.gui.research.scores_pane import ScoresPane
from mammoview.gui.research.selection_bar import SelectionBar
from mammoview.gui.research.setup_panel import SetupPanel
from mammoview.gui.research.thumbnails import Thumbnails
from mammoview.gui.widgets import push_button


class ResultArea(QWidget):
    def __init__(self, context: AppContext, results: Results, runner: Runner, setup: SetupPanel) -> None:
        super().__init__()
        self._runner, self._setup = runner, setup
        thumbnails = Thumbnails(context, self)
        accuracy, *indices = MEASURES
        self._starters = (push_button("Train one", setup.train), push_button("Compare", setup.compare))
        self.front = FrontPane(context, results, runner.lane, self._starters[0])
        self.accuracy = CurvesPane(context, results, "Accuracy", [accuracy], self._starters[1])
        self.scores = ScoresPane(context, results, runner)
        self.embedding, self.confusion = EmbeddingPane(context, results), ConfusionPane(context, results)
        self.embedded_cases = Gallery(context, thumbnails, "Click a point to see its case and those near it.")
        self.confused_cases = Gallery(context, thumbnails, "Click a cell to see its cases.")
        self.roc, self.precision_recall = RocPane(context, results), PrecisionRecallPane(context, results)
        self.validity = CurvesPane(context, results, "Validity", indices)
        self.hypervolume = HypervolumePane(context, results)
        self.patches = PatchesPane(context, thumbnails, setup.data)
        self.runs = RunsPane(context, results, runner)
        self.selection = SelectionBar(context, results, runner)
        self._pages = {
            "Scores": self.scores,
            "Embedding": _split(Qt.Orientation.Horizontal, self.embedding, self.embedded_cases, (3, 2)),
            "Confusion": _split(Qt.Orientation.Horizontal, self.confusion, self.confused_cases, (3, 2)),
            "ROC": _split(Qt.Orientation.Horizontal, self.roc, self.precision_recall),
            "Validity": self.validity,
            "Hypervolume": self.hypervolume,
            "Patches": self.patches,
            "Runs": self.runs,
        }
        self.tabs = QTabWidget()
        for title, page in self._pages.items():
            self.tabs.addTab(page, title)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        plots = _split(Qt.Orientation.Horizontal, self.front, self.accuracy)
        layout.addWidget(_split(Qt.Orientation.Vertical, plots, self.tabs), 1)
        layout.addWidget(self.selection)

        self.front.picked.connect(self._pick_network)
        self.hypervolume.picked.connect(self.front.slider.setValue)
        for curves in (self.accuracy, self.validity):
            curves.picked.connect(self._pick_point)
        self.embedding.cases_picked.connect(self.embedded_cases.show_cases)
        self.confusion.cases_picked.connect(self.confused_cases.show_cases)
        self.runs.settings_wanted.connect(setup.take_settings)
        setup.changed.connect(self._show_starters)
        self._show_starters()

    @property
    def plots(self) -> list[FigurePane]:
        selected = [self.embedding, self.confusion, self.roc, self.precision_recall]
        return [self.accuracy, self.front, self.hypervolume, *selected, self.validity]

    def show_tab(self, title: str) -> None:
        self.tabs.setCurrentWidget(self._pages[title])

    def _pick_network(self, index: int) -> None:
        self._runner.pick_network(index)
        if not any(pane.isVisible() for pane in (self.embedding, self.confusion, self.roc)):
            self.show_tab("Embedding")

    def _pick_point(self, picked: tuple[Run, Point]) -> None:
        self._runner.pick_point(*picked)

    def _show_starters(self) -> None:
        for button in self._starters:
            button.setVisible(self._setup.can_start)


def _split(orientation: Qt.Orientation, first: QWidget, second: QWidget, shares: tuple[int, int] = (1, 1)) -> QSplitter:
    splitter = QSplitter(orientation)
    splitter.addWidget(first)
    splitter.addWidget(second)
    splitter.setSizes([1000 * share for share in shares])  # more than any screen has, so they act as proportions
    return splitter
