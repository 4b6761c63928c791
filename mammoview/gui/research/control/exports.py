"""Saving what is on show: figures, tables, predictions, codes, features, the methods text and the report."""

from collections.abc import Callable
from pathlib import Path

from mammoview.core.outputs import OutputKind
from mammoview.core.progress import Progress
from mammoview.datasets.tables.table_file import FEATURE_TABLE, save_table
from mammoview.figures.figure import Figure
from mammoview.figures.table import RESULTS_CSV
from mammoview.figures.web_page import REPORT, Part
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.plots.export import export_figure
from mammoview.gui.common.table_view import export_table
from mammoview.gui.research.control.results import ShownResults
from mammoview.gui.research.panes.result_area import ResultArea
from mammoview.gui.research.setup.data_panel import DataPanel

_FILTERS = {".csv": "CSV files (*.csv)", ".txt": "Text files (*.txt)", ".html": "Web pages (*.html)"}


class Exports:
    def __init__(self, context: AppContext, results: ShownResults, area: ResultArea, data: DataPanel) -> None:
        self._context, self._results, self._area, self._data = context, results, area, data

    def paper_figure(self, name: str) -> None:
        if scores := self._results.scores:
            export_figure(self._context, self._area, name, lambda: scores.figure(name), frozenset())

    def paper_table(self, suffix: str) -> None:
        if scores := self._results.scores:
            export_table(self._context, scores.table("moae-table-5"), suffix)

    def predictions(self) -> None:
        """Saves the predictions of each method's best point, and of the selected point."""
        from mammoview.experiments.analysis.tables import save_predictions

        scores, selected = self._results.scores, self._results.selected_point
        if scores:
            points = dict.fromkeys([*([selected] if selected else []), *scores.best_of_each_method])
            self._save("predictions.csv", RESULTS_CSV, lambda path: save_predictions(scores.run, points, path))

    def codes(self) -> None:
        from mammoview.experiments.execution.single_fit import CODES, fit_first_fold, save_codes

        selection = self._results.selection
        path = self._context.dialogs.choose_output("Export the codes", "codes.csv", _FILTERS[".csv"], CODES)
        if not (selection and path):
            return

        def work(progress: Progress) -> None:
            network = selection.network
            ended = network.ended if network else fit_first_fold(selection.run, selection.point, progress)
            progress.check()
            save_codes(selection.run, ended.fit, (network or ended).pipeline, path)

        self._context.start_job(f"Saving {path.name}", work, lambda _: self._context.announce_saved(path))

    def features(self) -> None:
        if (table := self._data.table) is not None:
            target = self._data.target.name
            self._save("features.csv", FEATURE_TABLE, lambda path: save_table(table, path, target))

    def methods_text(self) -> None:
        from mammoview.experiments.analysis.methods_text import METHODS_TEXT, save_methods_text

        importance = self._area.features().importance is not None
        if run := self._results.run:
            self._save("methods.txt", METHODS_TEXT, lambda path: save_methods_text(run, path, importance=importance))

    def report(self) -> None:
        """Saves the run's report, with the scores by column and the importance that are on show."""
        from mammoview.experiments.report import write_report

        scores, features, on_show = self._results.scores, self._area.features(), self._area.scores().view.table
        if scores is None:
            return
        more: list[Part] = [on_show] if on_show and on_show not in scores.tables.values() else []
        ranking = features.ranking.figure() if self._results.selected_point else ""
        ranked: list[Part] = [ranking, *features.tables.values()] if isinstance(ranking, Figure) else []
        self._save(
            "report.html", REPORT, lambda path: write_report(scores, path, [*more, *ranked], importance=bool(ranked))
        )

    def _save(self, name: str, kind: OutputKind, write: Callable[[Path], object]) -> None:
        title, filters = f"Export the {Path(name).stem}", _FILTERS[Path(name).suffix]
        path = self._context.dialogs.choose_output(title, name, filters, kind, self._data.files)
        self._context.save_in_job(path, write)
