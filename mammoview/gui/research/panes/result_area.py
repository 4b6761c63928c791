"""Lays out the result panes and links them. Each is built when first needed."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QSplitter, QTabWidget, QWidget

from mammoview.experiments.design.plan import axes_of
from mammoview.experiments.run import SCORE, VALIDITY_INDICES
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.layouts import NO_MARGINS, column
from mammoview.gui.common.plots.pane import FigurePane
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
    """All result panes. `plots`, `pages`, `scores`, `features` and `cases` hold functions that build a pane once."""

    def __init__(self, context: AppContext, results: ShownResults, runner: Runner, setup: SetupPanel) -> None:
        super().__init__()
        self._context, self._results, self._runner, self._setup = context, results, runner, setup
        self._thumbnails = thumbnails = Thumbnails(context, self)
        self.scores = cache(partial(ScoresPane, context, results, runner))
        self.features = cache(partial(FeaturesPane, context, results, runner))
        self.cases = cache(partial(CasesPane, context, results, thumbnails))
        plots: dict[str, Callable[[], FigurePane]] = {
            "Curves": lambda: self._curves("Curves", {SCORE: "Score"}, self._starter("Compare", COMPARE)),
            "Heat map": partial(HeatMapPane, context, results, runner),
            "What matters most": partial(AxesPane, context, results, runner),
            "Pareto front": self._front,
            "Hypervolume": self._hypervolume,
            "Embedding": partial(EmbeddingPane, context, results),
            "Reconstruction": lambda: ReconstructionPane(context, results, self.plot("Embedding")),
            "Confusion": partial(ConfusionPane, context, results),
            "ROC": partial(RocPane, context, results),
            "Precision and recall, or calibration": partial(PrecisionRecallPane, context, results),
            "Importance": lambda: self.features().ranking,
            "Distribution or correlations": lambda: self.features().look,
            "Validity": partial(self._curves, "Validity", VALIDITY_INDICES),
        }
        self.plots = {title: cache(build) for title, build in plots.items()}
        pages: dict[str, Callable[[], QWidget]] = {
            "Scores": self.scores,
            "Grid": lambda: _split(self.plot("Heat map"), self.plot("What matters most"), shares=(3, 2)),
            "Embedding": self._embedding_page,
            "Confusion": self._confusion_page,
            "ROC": lambda: _split(self.plot("ROC"), self.plot("Precision and recall, or calibration")),
            "Features": self.features,
            "Cases": self.cases,
            "Validity": self.plots["Validity"],
            "Hypervolume": self.plots["Hypervolume"],
            "Patches": partial(PatchesPane, context, thumbnails, setup.data),
            "Runs": partial(RunsPane, context, results, runner, setup.take_settings),
        }
        self.pages = {title: cache(build) for title, build in pages.items()}
        self.tabs = QTabWidget()
        for title, build in self.pages.items():
            self.tabs.addTab(Deferred(build), title)
        self.selection = SelectionBar(context, results, runner)
        panes = _split(Deferred(self._upper_page), self.tabs, orientation=Qt.Orientation.Vertical)
        self.setLayout(column((panes, 1), self.selection, margins=NO_MARGINS, spacing=0))
        for changed in (results.run_changed, results.front_changed, setup.data.changed):
            changed.connect(self._offer_tabs)
        self._offer_tabs()

    def export_table(self, suffix: str) -> None:
        """Exports the table of the tab on show, or else the scores."""
        tab = self.tabs.tabText(self.tabs.currentIndex())
        pane = self.features() if tab == "Features" else self.cases() if tab == "Cases" else self.scores()
        pane.view.export(suffix)

    def export_plot(self, title: str) -> None:
        self.plot(title).export()

    def plot(self, title: str) -> Any:
        return self.plots[title]()

    def show_tab(self, title: str) -> None:
        self.tabs.setCurrentIndex(list(self.pages).index(title))

    def _front(self) -> FrontPane:
        pane = FrontPane(self._context, self._results, self._runner.latest_job, self._starter("Train one", TRAIN))
        pane.picked.connect(self._pick_network)
        return pane

    def _hypervolume(self) -> HypervolumePane:
        pane = HypervolumePane(self._context, self._results)
        pane.picked.connect(self.plot("Pareto front").slider.setValue)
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
            index = list(self.pages).index(title)
            if not shown and index == self.tabs.currentIndex():
                self.show_tab("Scores")
            self.tabs.setTabVisible(index, shown)

    def _upper_page(self) -> QSplitter:
        def arrange() -> None:
            self.plot("Pareto front").setVisible(self._has_front())

        page = _split(self.plot("Pareto front"), self.plot("Curves"))
        for changed in (self._results.run_changed, self._results.front_changed, self._results.scores_changed):
            changed.connect(arrange)
        arrange()
        return page

    def _confusion_page(self) -> QSplitter:
        confusion = self.plot("Confusion")
        return _split(confusion, self._gallery(confusion, "Click a cell to see its cases."), shares=(3, 2))

    def _embedding_page(self) -> QSplitter:
        embedding, reconstruction = self.plot("Embedding"), self.plot("Reconstruction")
        gallery = self._gallery(embedding, "Click a point to see its case and those near it.")

        def arrange() -> None:
            selection = self._results.selection
            reconstruction.setVisible(bool(selection and selection.network))
            gallery.setVisible(not (selection and selection.network and not selection.run.table.cases))

        page = _split(embedding, reconstruction, gallery, shares=(3, 3, 2))
        self._results.selection_changed.connect(arrange)
        arrange()
        return page

    def _curves(self, title: str, measures: Mapping[str, str], *buttons: QPushButton) -> CurvesPane:
        pane = CurvesPane(self._context, self._results, title, measures, *buttons)
        pane.picked.connect(lambda picked: self._runner.pick_point(*picked))
        return pane

    def _gallery(self, source: EmbeddingPane | ConfusionPane, advice: str) -> Gallery:
        gallery = Gallery(self._context, self._thumbnails, "Cases", advice)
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
