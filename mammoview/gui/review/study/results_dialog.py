"""The results of a reader study in the window."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialogButtonBox, QPlainTextEdit, QTabWidget, QWidget

from mammoview.core.outputs import OutputKind
from mammoview.figures.figure import Figure
from mammoview.figures.table import Table, cell_text
from mammoview.figures.web_page import REPORT
from mammoview.gui.common.choice import Choice
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.form_dialog import FormDialog
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.common.layouts import STRETCH, column, panel, row
from mammoview.gui.common.plots.pane import FunctionPane
from mammoview.gui.common.text_table import TextTable
from mammoview.gui.common.widgets import plain_label, push_button, show_text
from mammoview.studies.analysis import Analysis, analyse
from mammoview.studies.gathering import gather, is_study_file
from mammoview.studies.ratings import RATINGS_OUTPUT, read_ratings, write_ratings
from mammoview.studies.results import changed_calls, level_figure, level_tables, write_report


@dataclass(frozen=True)
class Request:
    """`by_place` is for readers' files, and `threshold` for a table of ratings."""

    paths: Sequence[Path]
    anonymous: bool
    by_place: bool = True
    threshold: float | None = None

    @property
    def is_table(self) -> bool:
        return len(self.paths) == 1 and not is_study_file(self.paths[0])


@dataclass(frozen=True)
class StudyResults:
    """`pages` has the figure and the tables of each level."""

    request: Request
    analysis: Analysis
    pages: Mapping[str, tuple[Figure, list[Table]]]


def work_out(request: Request) -> StudyResults:
    """All the reading and computing, for a job."""
    if request.is_table:
        analysis = analyse(read_ratings(request.paths[0], threshold=request.threshold))
    else:
        analysis = analyse(gather(request.paths, by_place=request.by_place))
    pages = {}
    for name, level in analysis.levels.items():
        changes = changed_calls(level, None if request.anonymous else analysis.study.identities)
        pages[name] = level_figure(level), [*level_tables(level), *[changes] * bool(changes.rows)]
    return StudyResults(request, analysis, pages)


class ResultsDialog(FormDialog):
    def __init__(self, parent: QWidget, context: AppContext, results: StudyResults) -> None:
        super().__init__(parent, f"Results of {results.analysis.study.name}")
        self._context, self._results, self._working = context, results, LatestJob(context, self)
        self.notes = plain_label(role="warning")
        self.level, self.threshold = Choice((name, f"By {name}") for name in results.pages), QComboBox()
        self.anywhere = QCheckBox("Count a call wherever it was marked")
        ratings = results.analysis.study.levels[results.analysis.main.name]
        self.threshold.addItem("No threshold for a recall")
        for value in sorted({rating.rating for rating in ratings}) if results.request.is_table else ():
            self.threshold.addItem(f"Recall from {value:g}", value)
        self.plot = FunctionPane(context, "Curves", lambda: self._results.pages[self.level.name][0])
        self.tabs = QTabWidget()
        self.plot.setMinimumHeight(240)
        self.tabs.setMinimumHeight(220)
        choices = row(self.level, self.threshold if results.request.is_table else self.anywhere, STRETCH, spacing=12)
        self.form.addRow(column(self.notes, choices, self.plot, self.tabs))
        for title, save in ("Save the report…", self.save_report), ("Save the ratings…", self.save_ratings):
            self.buttons.addButton(push_button(title, save), QDialogButtonBox.ButtonRole.ActionRole)
        self.end_with()
        self.resize(1100, 700)
        self.level.currentIndexChanged.connect(self._show_level)
        self.threshold.currentIndexChanged.connect(self._work_again)
        self.anywhere.toggled.connect(self._work_again)
        self.finished.connect(self._working.abandon)
        self._take(results)

    def save_report(self) -> None:
        self._save("report", ".html", REPORT, partial(write_report, self._results.analysis))

    def save_ratings(self) -> None:
        ratings = self._results.analysis.study.levels[self.level.name]
        self._save("ratings", ".csv", RATINGS_OUTPUT, lambda path: write_ratings(path, ratings))

    def _save(self, what: str, suffix: str, kind: OutputKind, write: Callable[[Path], None]) -> None:
        context, study = self._context, self._results.analysis.study
        name, filters = f"{study.name} {what}{suffix}", f"{what.capitalize()} (*{suffix})"
        context.save_in_job(context.dialogs.choose_output(f"Save the {what}", name, filters, kind, study.inputs), write)

    @Slot()
    def _work_again(self) -> None:
        choices = {"by_place": not self.anywhere.isChecked(), "threshold": self.threshold.currentData()}
        request = replace(self._results.request, **choices)
        self._working.start("Analysing the study", lambda _: work_out(request), self._take)

    def _take(self, results: StudyResults) -> None:
        self._results = results
        show_text(self.notes, " ".join(results.analysis.notes))
        self._show_level()

    @Slot()
    def _show_level(self) -> None:
        self.plot.refresh()
        while page := self.tabs.widget(0):
            self.tabs.removeTab(0)
            page.deleteLater()
        for table in self._results.pages[self.level.name][1]:
            view = TextTable(table.header, text=cell_text)
            view.show_rows(table.rows)
            self.tabs.addTab(panel(column(view, plain_label(table.caption, "muted"))), table.title.partition(",")[0])
        method = QPlainTextEdit("\n".join(self._results.analysis.study.about), readOnly=True)
        self.tabs.addTab(method, "Method")
