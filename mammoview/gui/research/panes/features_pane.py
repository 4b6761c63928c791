"""The features of the selection: their importance, their distribution by class and their correlations."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit, QSplitter

from mammoview.core.progress import Progress
from mammoview.experiments.design.plan import Point
from mammoview.figures.figure import Figure
from mammoview.figures.table import Table
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.common.layouts import column, panel
from mammoview.gui.common.plots.pane import FunctionPane
from mammoview.gui.common.table_view import TableView
from mammoview.gui.common.widgets import push_button
from mammoview.gui.research.control.results import Selection, ShownResults
from mammoview.gui.research.control.runner import Runner

if TYPE_CHECKING:
    from mammoview.experiments.analysis.importance import Importance

_NAME_PIXELS = 190
_CORRELATED = 12


class FeaturesPane(QSplitter):
    """Lists and plots the features. Each measured importance is kept as long as its run is on show."""

    def __init__(self, context: AppContext, results: ShownResults, runner: Runner) -> None:
        super().__init__()
        self._results, self._runner = results, runner
        self.latest_job = LatestJob(context, self)
        self._measured: dict[tuple[str, Point], Importance] = {}
        self.tables: dict[str, Table] = {}
        self.column = 0
        self.search = QLineEdit(placeholderText="Search the features", clearButtonEnabled=True)
        self.view = TableView(context)
        self.search.textChanged.connect(self._search)
        self.view.picked.connect(lambda row: self._pick(self.tables["features"].keys[row]))
        self.measure_button = push_button("Measure importance", self.measure, primary=True)
        self.ranking = FunctionPane(context, "Importance", self._ranking, self.measure_button)
        self.ranked = self.ranking.add_choice([("importance", "By feature"), ("families", "By family")])
        self.ranking.picked.connect(self._pick)
        self.look = FunctionPane(context, "Feature", self._look)
        self.looked_at = self.look.add_choice(
            [("distribution", "Distribution by class"), ("correlations", "Correlations")]
        )
        listed = panel(column(self.search, self.view, margins=(4, 4, 0, 0)))
        for part in (listed, self.ranking, self.look):
            self.addWidget(part)
        self.setSizes([3200, 3600, 3200])
        results.selection_changed.connect(self._show)
        self.latest_job.changed.connect(self._show)
        self._show()

    @property
    def importance(self) -> Importance | None:
        selection = self._results.selection
        return self._measured.get((selection.run.id, selection.point)) if selection else None

    def measure(self) -> None:
        selection, jobs = self._results.selection, self._runner.machines.jobs
        if selection is None:
            return

        def work(progress: Progress) -> Importance:
            from mammoview.experiments.analysis.importance import permutation_importance

            return permutation_importance(selection.run, selection.point, progress, jobs)

        self.latest_job.start("Measuring importance", work, partial(self._keep, selection))

    def _keep(self, selection: Selection, importance: Importance) -> None:
        self._measured = {key: kept for key, kept in self._measured.items() if key[0] == selection.run.id}
        self._measured[selection.run.id, selection.point] = importance
        self.column = importance.groups[0].columns[0]
        self.search.clear()

    def _show(self) -> None:
        selection, importance = self._results.selection, self.importance
        names = selection.run.table_at(selection.point).feature_names if selection else ()
        if selection and importance:
            from mammoview.experiments.analysis.tables import importance_tables

            self.tables = importance_tables(selection.run, importance)
        else:
            rows = tuple((name,) for name in names)
            self.tables = {"features": Table("Features", "", ("Feature",), rows, tuple(range(len(names))))}
        self.view.show_table(self.tables["features"])
        self.view.setColumnWidth(0, min(self.view.columnWidth(0), _NAME_PIXELS))
        self.ranked.setVisible("families" in self.tables)
        self.measure_button.setEnabled(selection is not None and not self.latest_job.busy)
        self.ranking.refresh()
        self._pick(self.column if self.column < len(names) else 0)

    def _search(self, text: str) -> None:
        self.view.search(text)
        self.look.refresh()

    def _pick(self, feature: int) -> None:
        self.column = feature
        self.view.mark(feature)
        self.look.refresh()

    def _ranking(self) -> Figure | str:
        selection, importance = self._results.selection, self.importance
        if selection is None:
            return "Select a point to see which features matter to it."
        if importance is None:
            return f"Shuffles each feature among held-out cases, to see how much it matters to {selection.point.title}."
        from mammoview.experiments.figures.features import importance_figure

        families = self.ranked.name == "families" and bool(importance.families)
        return importance_figure(selection.run, importance, families=families)

    def _look(self) -> Figure | str:
        if (selection := self._results.selection) is None:
            return "Select a point to see its features."
        from mammoview.experiments.figures.features import correlation_figure, distribution_figure

        if self.looked_at.name == "distribution":
            return distribution_figure(selection.run, selection.point, self.column)
        keys = self.tables["features"].keys
        return correlation_figure(
            selection.run, selection.point, ([keys[row] for row in self.view.shown_rows] or keys)[:_CORRELATED]
        )
