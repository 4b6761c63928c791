"""The tables of the run on show."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from mammoview.core.progress import Progress
from mammoview.figures.table import Table
from mammoview.gui.common.choice import Choice
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.common.layouts import NO_MARGINS, column, panel, row
from mammoview.gui.common.table_view import TableView
from mammoview.gui.common.widgets import EmptyPane, plain_label, push_button
from mammoview.gui.research.control.results import ShownResults
from mammoview.gui.research.control.runner import Runner

_AUDIT = "audit"
_BY = "by "


class ScoresPane(QWidget):
    def __init__(self, context: AppContext, results: ShownResults, runner: Runner) -> None:
        super().__init__()
        self._context, self._results, self._runner = context, results, runner
        self._latest_job = LatestJob(context, self)
        self.choice = Choice()
        self.choice.setMinimumWidth(200)
        self.caption = plain_label(role="muted")
        self.conclusion = plain_label()
        self.conclusion.setContentsMargins(8, 5, 6, 0)
        self.conclusion.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.notes_button = push_button("", self._show_notes)
        self.view = TableView(context)
        self.empty = EmptyPane("Scores", "", role="heading")
        self.audit_button = push_button("Run the leakage audit", self.audit)
        self._unaudited = EmptyPane(
            "Leakage audit",
            "See what each method would score if fitted before the split, if split by row, and with shuffled labels.",
            self.audit_button,
            role="heading",
        )
        self._heading = panel(row(self.choice, (self.caption, 1), self.notes_button, margins=(6, 4, 6, 0)))
        self._pages = QStackedWidget()
        for page in (self.empty, self._unaudited, self.view):
            self._pages.addWidget(page)
        self.setLayout(column(self.conclusion, self._heading, (self._pages, 1), margins=NO_MARGINS, spacing=2))

        self.choice.activated.connect(self._show_chosen)
        self.view.picked.connect(self._pick)
        results.scores_changed.connect(self._offer_tables)
        results.selection_changed.connect(self._follow_selection)
        for job in (runner.latest_job, runner.scoring, self._latest_job):
            job.changed.connect(self._advise)
        results.run_changed.connect(self._advise)
        self._offer_tables()

    def audit(self) -> None:
        if self._results.run:
            self.choice.choose(_AUDIT)
            self._runner.add_audit(self._results.run)

    def _offer_tables(self) -> None:
        run, scores = self._results.run, self._results.scores
        self._heading.setVisible(scores is not None)
        self.conclusion.setVisible(scores is not None)
        if run and scores:
            from mammoview.experiments.analysis.held_out_predictions import grouping_columns
            from mammoview.experiments.analysis.tables import conclusion

            self.conclusion.setText(conclusion(run, scores.summary))
            titles = {name: table.title for name, table in scores.tables.items()}
            if scores.summary.methods:
                titles.setdefault(_AUDIT, "Leakage audit")
                titles |= {_BY + column: f"Scores by {column}" for column in grouping_columns(run.table.columns)}
            self.choice.offer(titles.items())
            self.notes_button.setText(f"Notes ({len(run.table.notes)})")
            self.notes_button.setVisible(bool(run.table.notes))
        self._show_chosen()

    def _show_chosen(self) -> None:
        scores, name = self._results.scores, self.choice.name
        self._latest_job.abandon()
        self._show(scores.tables.get(name) if scores else None)
        if scores and name.startswith(_BY):
            self._score_by(name.removeprefix(_BY))
        elif scores and self.view.table is None:
            self._pages.setCurrentWidget(self._unaudited)

    def _score_by(self, column: str) -> None:
        """Scores the selected point, or else the best, for each value of a column."""
        run, scores, point = self._results.run, self._results.scores, self._results.selected_point
        assert run
        assert scores
        scored = point if point and run.is_scored(point) else scores.best

        def score(progress: Progress) -> Table:
            from mammoview.experiments.analysis.held_out_predictions import scores_by
            from mammoview.experiments.analysis.tables import group_table

            return group_table(run, scored, column, scores_by(run, scored, column, progress))

        self._latest_job.start("Scoring", score, self._show)

    def _show(self, table: Table | None) -> None:
        self.view.show_table(table)
        self.caption.setText(table.caption if table else "")
        self._pages.setCurrentWidget(self.view if table else self.empty)
        self._advise()
        self.view.mark(self._results.selected_point)

    def _advise(self) -> None:
        busy = self._runner.latest_job.busy
        self.audit_button.setEnabled(not busy)
        if self._runner.scoring.busy or self._latest_job.busy:
            advice = "Scoring…"
        elif self._results.run is None:
            advice = "Compare methods to see their scores, with intervals and paired comparisons."
        elif busy:
            advice = "The scores appear when the run ends or is stopped. Meanwhile, click a point of a curve."
        else:
            advice = "Scoring was stopped. Open the run again from the Runs tab."
        self.empty.advice.setText(advice)

    def _follow_selection(self) -> None:
        if self.choice.name.startswith(_BY):
            self._show_chosen()
        else:
            self.view.mark(self._results.selected_point)

    def _pick(self, row: int) -> None:
        if self._results.run and self.view.table and self.view.table.keys:
            self._runner.pick_point(self._results.run, self.view.table.keys[row])

    def _show_notes(self) -> None:
        if self._results.run:
            self._context.dialogs.inform("\n\n".join(self._results.run.table.notes))
