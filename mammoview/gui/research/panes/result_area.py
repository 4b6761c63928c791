"""Lays out the result panes and links them. Each is built when first needed."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QSplitter, QTabWidget, QVBoxLayout, QWidget

from mammoview.experiments.design.plan import axes_of
from mammoview.experiments.run import SCORE, VALIDITY_INDICES
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.plots.pane import FigurePane
from mammoview.gui.common.table_view import TableView
from mammoview.gui.common.thumbnails import Thumbnails
from mammoview.gui.common.widgets import push_button
from mammoview.gui.research.control.results import ShownResults
from mammoview.gui.research.control.runner import Runner
from mammoview.gui.research.panes.case_panes import (
    ConfusionPane,
    EmbeddingPane,
    PrecisionRecallPane,
    ReconstructionPane,
    RocPane,
)
from mammoview.gui.research.panes.cases_pane import CasesPane
from mammoview.gui.research.panes.curves_pane import CurvesPane
from mammoview.gui.research.panes.deferred import Deferred
from mammoview.gui.research.panes.features_pane import FeaturesPane
from mammoview.gui.research.panes.front_panes import FrontPane, HypervolumePane
from mammoview.gui.research.panes.gallery import Gallery
from mammoview.gui.research.panes.grid_panes import AxesPane, HeatMapPane
from mammoview.gui.research.panes.patches_pane import PatchesPane
from mammoview.gui.research.panes.runs_pane import RunsPane
from mammoview.gui.research.panes.scores_pane import ScoresPane
from mammoview.gui.research.panes.selection_bar import SelectionBar
from mammoview.gui.research.setup.setup_panel import COMPARE, TRAIN, SetupPanel
from mammoview.reduction.catalog import REDUCERS


class ResultArea(QWidget):
    def __init__(self, context: AppContext, results: ShownResults, runner: Runner, setup: SetupPanel) -> None:
        super().__init__()
        self._context, self._results, self._runner, self._setup = context, results, runner, setup
        self._thumbnails = Thumbnails(context, self)
        self.plots: dict[str, Callable[[], FigurePane]] = {
            "Curves": lambda: self.curves,
            "Heat map": lambda: self.heat_map,
            "What matters most": lambda: self.axes,
            "Pareto front": lambda: self.front,
            "Hypervolume": lambda: self.hypervolume,
            "Embedding": lambda: self.embedding,
            "Reconstruction": lambda: self.reconstruction,
            "Confusion": lambda: self.confusion,
            "ROC": lambda: self.roc,
            "Precision and recall, or calibration": lambda: self.precision_recall,
            "Importance": lambda: self.features.ranking,
            "Distribution or correlations": lambda: self.features.look,
            "Validity": lambda: self.validity,
        }
        self._pages: dict[str, Callable[[], QWidget]] = {
            "Scores": lambda: self.scores,
            "Grid": lambda: _split(self.heat_map, self.axes, shares=(3, 2)),
            "Embedding": self._embedding_page,
            "Confusion": lambda: _split(self.confusion, self.confused_cases, shares=(3, 2)),
            "ROC": lambda: _split(self.roc, self.precision_recall),
            "Features": lambda: self.features,
            "Cases": lambda: self.cases,
            "Validity": lambda: self.validity,
            "Hypervolume": lambda: self.hypervolume,
            "Patches": lambda: self.patches,
            "Runs": lambda: self.runs,
        }
        self.tabs = QTabWidget()
        for title, build in self._pages.items():
            self.tabs.addTab(Deferred(build), title)
        self.selection = SelectionBar(context, results, runner)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(_split(Deferred(self._upper_page), self.tabs, orientation=Qt.Orientation.Vertical), 1)
        layout.addWidget(self.selection)
        for changed in (results.run_changed, results.front_changed, setup.data.changed):
            changed.connect(self._offer_tabs)
        self._offer_tabs()

    @property
    def table_on_show(self) -> TableView:
        tab = self.tabs.tabText(self.tabs.currentIndex())
        return self.features.view if tab == "Features" else self.cases.view if tab == "Cases" else self.scores.view

    def show_tab(self, title: str) -> None:
        self.tabs.setCurrentIndex(list(self._pages).index(title))

    @cached_property
    def front(self) -> FrontPane:
        pane = FrontPane(self._context, self._results, self._runner.latest_job, self._starter("Train one", TRAIN))
        pane.picked.connect(self._pick_network)
        return pane

    @cached_property
    def hypervolume(self) -> HypervolumePane:
        pane = HypervolumePane(self._context, self._results)
        pane.picked.connect(self.front.slider.setValue)
        return pane

    @cached_property
    def curves(self) -> CurvesPane:
        return self._curves("Curves", {SCORE: "Score"}, self._starter("Compare", COMPARE))

    @cached_property
    def validity(self) -> CurvesPane:
        return self._curves("Validity", VALIDITY_INDICES)

    @cached_property
    def heat_map(self) -> HeatMapPane:
        return HeatMapPane(self._context, self._results, self._runner)

    @cached_property
    def axes(self) -> AxesPane:
        return AxesPane(self._context, self._results, self._runner)

    @cached_property
    def features(self) -> FeaturesPane:
        return FeaturesPane(self._context, self._results, self._runner)

    @cached_property
    def cases(self) -> CasesPane:
        return CasesPane(self._context, self._results, self._thumbnails)

    @cached_property
    def reconstruction(self) -> ReconstructionPane:
        return ReconstructionPane(self._context, self._results, self.embedding)

    @cached_property
    def scores(self) -> ScoresPane:
        return ScoresPane(self._context, self._results, self._runner)

    @cached_property
    def embedding(self) -> EmbeddingPane:
        return EmbeddingPane(self._context, self._results)

    @cached_property
    def embedded_cases(self) -> Gallery:
        return self._gallery(self.embedding, "Click a point to see its case and those near it.")

    @cached_property
    def confusion(self) -> ConfusionPane:
        return ConfusionPane(self._context, self._results)

    @cached_property
    def confused_cases(self) -> Gallery:
        return self._gallery(self.confusion, "Click a cell to see its cases.")

    @cached_property
    def roc(self) -> RocPane:
        return RocPane(self._context, self._results)

    @cached_property
    def precision_recall(self) -> PrecisionRecallPane:
        return PrecisionRecallPane(self._context, self._results)

    @cached_property
    def patches(self) -> PatchesPane:
        return PatchesPane(self._context, self._thumbnails, self._setup.data)

    @cached_property
    def runs(self) -> RunsPane:
        pane = RunsPane(self._context, self._results, self._runner)
        pane.settings_wanted.connect(self._setup.take_settings)
        return pane

    def _has_front(self) -> bool:
        """Whether a front is on show, or one may still come."""
        run = self._results.run
        coming = run is None or (
            not self._results.scores and any(REDUCERS[one].has_front for one in run.experiment.reducers)
        )
        return bool(self._results.front or coming)

    def _offer_tabs(self) -> None:
        run, table = self._results.run, self._setup.data.table
        wanted = {
            "Grid": run is not None and len(axes_of(run.experiment)) > 1,
            "Hypervolume": self._has_front(),
            "Patches": table is None or table.cases is not None,
        }
        for title, shown in wanted.items():
            index = list(self._pages).index(title)
            if not shown and index == self.tabs.currentIndex():
                self.show_tab("Scores")
            self.tabs.setTabVisible(index, shown)

    def _upper_page(self) -> QSplitter:
        def arrange() -> None:
            self.front.setVisible(self._has_front())

        page = _split(self.front, self.curves)
        for changed in (self._results.run_changed, self._results.front_changed, self._results.scores_changed):
            changed.connect(arrange)
        arrange()
        return page

    def _embedding_page(self) -> QSplitter:
        def arrange() -> None:
            selection = self._results.selection
            self.reconstruction.setVisible(bool(selection and selection.network))
            self.embedded_cases.setVisible(not (selection and selection.network and not selection.run.table.cases))

        page = _split(self.embedding, self.reconstruction, self.embedded_cases, shares=(3, 3, 2))
        self._results.selection_changed.connect(arrange)
        arrange()
        return page

    def _curves(self, title: str, measures: Mapping[str, str], *buttons: QPushButton) -> CurvesPane:
        pane = CurvesPane(self._context, self._results, title, measures, *buttons)
        pane.picked.connect(lambda picked: self._runner.pick_point(*picked))
        return pane

    def _gallery(self, source: EmbeddingPane | ConfusionPane, advice: str) -> Gallery:
        gallery = Gallery(self._context, self._thumbnails, advice)
        source.cases_picked.connect(gallery.show_cases)
        gallery.show_cases(source.cases())
        return gallery

    def _starter(self, title: str, form: int) -> QPushButton:
        button = push_button(title, partial(self._setup.start, form))
        button.setEnabled(self._setup.can_start)
        self._setup.changed.connect(lambda: button.setEnabled(self._setup.can_start))
        return button

    def _pick_network(self, index: int) -> None:
        self._runner.pick_network(index)
        if self.tabs.tabText(self.tabs.currentIndex()) not in ("Confusion", "ROC", "Cases"):
            self.show_tab("Embedding")


def _split(
    *parts: QWidget, orientation: Qt.Orientation = Qt.Orientation.Horizontal, shares: tuple[int, ...] = (1, 1)
) -> QSplitter:
    splitter = QSplitter(orientation)
    for part in parts:
        splitter.addWidget(part)
    splitter.setSizes([4000 * share for share in shares])  # more than any screen has, so they act as proportions
    return splitter
