"""What a study's organiser does in the window: design it, and analyse what the readers hand back."""

import importlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtWidgets import QWidget

from mammoview.core.progress import Progress
from mammoview.gui.common.context import AppContext
from mammoview.gui.review.files.review_files import ReviewFiles
from mammoview.gui.review.session import Session
from mammoview.reviews.document import Review
from mammoview.studies.design import DESIGN_SUFFIX, Design, describe_truth, design_study
from mammoview.studies.handouts import guard_study, hand_out

if TYPE_CHECKING:
    from mammoview.gui.review.study.results_dialog import StudyResults

_FILES = f"Studies, readers' files and ratings (*{DESIGN_SUFFIX} *.mvreview *.csv *.tsv *.xls *.xlsx)"


class Organiser(QObject):
    scored = Signal()  # results are about to be shown

    def __init__(self, context: AppContext, session: Session, files: ReviewFiles, window: QWidget) -> None:
        super().__init__(window)
        self._context, self._session, self._files, self._window = context, session, files, window

    def design(self) -> None:
        from mammoview.gui.review.study.design_dialog import DesignDialog

        session, dialogs = self._session, self._context.dialogs
        listed = set(session.cases)
        exams = (exam for exam in session.review.exams.values() if session.entry_of(exam.key) in listed)
        if not dialogs.run(dialog := DesignDialog(self._window, self._context, Review().with_exams(*exams))):
            return
        with dialogs.reporting_errors():
            design, with_model = design_study(dialog.material, dialog.plan), dialog.with_model.isChecked()
            if path := dialogs.save_file("Save the study", f"Study{DESIGN_SUFFIX}", f"Studies (*{DESIGN_SUFFIX})"):
                guard_study(path)
                self._context.start_job(
                    "Making the study", partial(_make, design, path, with_model), self._offer_reader
                )

    def choose_files(self) -> None:
        if paths := self._context.dialogs.open_files("Open a study, its readers' files or a table of ratings", _FILES):
            self.analyse(paths)

    def analyse(self, paths: Sequence[Path]) -> None:
        self._files.may_leave()  # the open review may be one of them, and must be up to date on disk
        anonymous = self._session.anonymous
        self._context.start_job("Analysing the study", lambda _: _analyse(paths, anonymous), self._show_results)

    @Slot(object)
    def _offer_reader(self, made: tuple[Design, Path, list[Path]]) -> None:
        design, path, reader_paths = made
        trained = f"The model was trained on {len(design.trained_on):,} of them, which flatters the aided arm."
        lines = (
            " ".join((describe_truth(list(design.truths.values())), *[trained] * bool(design.trained_on))),
            f"Give the readers the folder “{reader_paths[0].parent.name}”, which holds no truth. Keep {path.name} "
            "from them; when they have finished, open it with Study › Analyse a study.",
            *design.notes,
        )
        if self._context.dialogs.confirm("\n\n".join(lines), "Open the first reader's file", decline="Close"):
            self._files.open(reader_paths[0])

    @Slot(object)
    def _show_results(self, results: "StudyResults") -> None:
        from mammoview.gui.review.study.results_dialog import ResultsDialog

        self.scored.emit()
        self._context.dialogs.run(ResultsDialog(self._window, self._context, results))


def import_with_plots(module: str) -> None:
    """For a job: the statistics and the plotting library would stall the window."""
    importlib.import_module(f"{__package__}.{module}")
    importlib.import_module("mammoview.gui.common.plots.pane").load_plotting()


def _make(design: Design, path: Path, with_model: bool, progress: Progress) -> tuple[Design, Path, list[Path]]:
    if with_model:
        from mammoview.studies.model_reader import with_searches

        design = with_searches(design, progress.part(0, 0.9))
    return design, path, hand_out(design, path, progress.part(0.9 * with_model, 1))


def _analyse(paths: Sequence[Path], anonymous: bool) -> "StudyResults":
    import_with_plots("results_dialog")
    from mammoview.gui.review.study.results_dialog import Request, work_out

    return work_out(Request(paths, anonymous))
