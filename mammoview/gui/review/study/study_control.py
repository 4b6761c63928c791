"""A reader's side of a study: its clock, its sittings and its end; and a review's pathology and summary."""

import time
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Slot
from PySide6.QtGui import QGuiApplication

from mammoview.gui.common.context import AppContext
from mammoview.gui.review.files.review_files import ReviewFiles
from mammoview.gui.review.session import Session
from mammoview.gui.review.study.organiser import Organiser, import_with_plots
from mammoview.gui.review.viewer.viewer import Viewer
from mammoview.reviews.document import Review
from mammoview.reviews.study import Study
from mammoview.reviews.wording import counted
from mammoview.studies.sittings import begin_second_sitting, finish_sitting, is_sitting_read, second_sitting_from

if TYPE_CHECKING:
    from mammoview.studies.pathology_table import JoinedPathology

_TICK_MILLISECONDS = 250
_LONGEST_TICK_SECONDS = 2  # a longer one means that the computer slept
_FINISHED = "You have read every case, and your calls are frozen. Return your .mvreview file to the study's organiser."
_BLINDED = (
    "A blinded study is open, and has unread cases. Finish it, or start a new review, before you look at results."
)


class StudyControl(QObject):
    def __init__(self, context: AppContext, session: Session, files: ReviewFiles, viewer: Viewer) -> None:
        super().__init__(viewer)
        self._context, self.session, self._viewer = context, session, viewer
        self.organiser = Organiser(context, session, files, viewer)
        self._last_tick = 0.0
        self._clock = QTimer(self, interval=_TICK_MILLISECONDS)
        self._clock.timeout.connect(self._tick)
        session.exam_shown.connect(self._restart_clock)
        self.organiser.scored.connect(self.freeze_read_cases)
        # Queued, so that whoever finished the last case or opened the file is done before the study changes.
        session.changed.connect(self._close_sitting, Qt.ConnectionType.QueuedConnection)
        files.switched.connect(self.offer_sitting, Qt.ConnectionType.QueuedConnection)

    @property
    def washout_end(self) -> date | None:
        study = self.session.review.study
        return second_sitting_from(study) if study else None

    def open_design(self, path: Path) -> None:
        if self.session.review.withholds_truth:
            self._context.dialogs.error(_BLINDED)
        else:
            self.organiser.analyse([path])

    @Slot()
    def offer_sitting(self) -> None:
        if not ((study := self.session.review.study) and (first_day := self.washout_end)):
            return
        if date.today() < first_day:
            self._context.dialogs.inform(f"The first sitting is done. The second can begin on {first_day}.")
        elif self._context.dialogs.confirm("The wash-out is over. Begin the second sitting?", "Begin"):
            self._record(begin_second_sitting(study))
            self.session.show(study.later_cases[0])

    def end(self) -> None:
        question = "End the study? Its calls are kept and frozen, the blinding is lifted, and it cannot be resumed."
        if self._context.dialogs.confirm(question, "End the study") and (study := self.session.review.running_study):
            self._record(replace(study, ended=True))

    @Slot()
    def freeze_read_cases(self) -> None:
        """For when the reader is about to see a score against the pathology."""
        review = self.session.review
        if study := review.running_study:
            self._record(replace(study, scored=tuple(key for key in study.cases if review.exams[key].read)))

    def summarise(self) -> None:
        self._context.start_job("Summing up", lambda _: import_with_plots("summary_dialog"), self._show_summary)

    def join_pathology(self) -> None:
        if path := self._context.dialogs.open_file("Open a table of pathology", "Tables (*.csv *.tsv *.xls *.xlsx)"):
            review = self.session.review
            self._context.start_job("Reading the table", lambda _: _read_results(path, review), self._take_results)

    def _show_summary(self, _: object) -> None:
        from mammoview.gui.review.study.summary_dialog import SummaryDialog

        dialog = SummaryDialog(self._viewer, self._context, self.session.review, self.freeze_read_cases)
        self._context.dialogs.run(dialog)

    @Slot(object)
    def _take_results(self, results: "JoinedPathology") -> None:
        from mammoview.studies.pathology_table import with_results

        dialogs, sole = self._context.dialogs, results.sole_findings(self.session.review)
        question = (
            f"In {counted(len(sole), 'breast')} with a result, one finding is marked. Give that finding the result? "
            "That is right only if the ROI is round the lesion that was sampled."
        )
        passed_on = sole if sole and not self.session.review.blinded and dialogs.confirm(question, "Give it") else {}
        self.session.edit_exams("joining pathology", with_results(self.session.review, results.pathology | passed_on))
        dialogs.inform(results.text)

    @Slot()
    def _close_sitting(self) -> None:
        if not (is_sitting_read(self.session.review) and (study := self.session.review.study)):
            return
        self._record(finish_sitting(study, date.today()))
        if study.later_cases:
            self.session.show("")
            self.offer_sitting()
        else:
            self._context.dialogs.inform(_FINISHED)

    def _record(self, study: Study) -> None:
        self.session.record(replace(self.session.review, study=study))

    @Slot()
    def _restart_clock(self) -> None:
        self._last_tick = time.monotonic()
        if self.session.review.running_study:
            self._clock.start()
        else:
            self._clock.stop()

    @Slot()
    def _tick(self) -> None:
        """Time counts while an unread case is on screen in the active window."""
        now, exam = time.monotonic(), self.session.exam
        elapsed, self._last_tick = now - self._last_tick, now
        watched = (
            self._viewer.isVisible() and QGuiApplication.applicationState() == Qt.ApplicationState.ApplicationActive
        )
        if watched and self.session.review.running_study and exam and not exam.read and self._viewer.settled:
            self.session.add_seconds(min(elapsed, _LONGEST_TICK_SECONDS))


def _read_results(path: Path, review: Review) -> "JoinedPathology":
    from mammoview.studies.pathology_table import read_results

    return read_results(path, review)
