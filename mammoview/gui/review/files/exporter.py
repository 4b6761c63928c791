"""The ways in which a review leaves the window."""

from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QObject, Slot
from PySide6.QtWidgets import QWidget

from mammoview.core.outputs import OutputKind
from mammoview.core.paths import data_folder
from mammoview.core.progress import Progress
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.jobs import Result
from mammoview.gui.review.files.dialogs import MappingDialog
from mammoview.gui.review.session import Session
from mammoview.gui.review.viewer.viewer import Viewer
from mammoview.reviews.document import Review
from mammoview.reviews.exports import kinds
from mammoview.reviews.exports.labelling import DEFAULT_MAPPING, needs_mapping
from mammoview.reviews.exports.manifest import write_manifest
from mammoview.reviews.exports.release import without_identities
from mammoview.reviews.exports.tables import write_breasts_csv, write_findings_csv
from mammoview.reviews.report import as_signed

_FILTERS = {".csv": "CSV table (*.csv)", ".dcm": "DICOM (*.dcm)", ".pdf": "PDF (*.pdf)", ".png": "PNG image (*.png)"}
_UNSIGNED_CHANGES = "What you changed after signing is not in this export. Sign an addendum to include it."

Writer = Callable[[Path, Progress], list[Path] | None]  # gives the files written, if there may be several


class Exporter(QObject):
    """Exports are made from the review as it stands when they are asked for, and several may run at once."""

    def __init__(self, context: AppContext, session: Session, viewer: Viewer, window: QWidget) -> None:
        super().__init__(window)
        self._context, self._session, self._viewer, self._window = context, session, viewer, window

    def exam_report(self) -> None:
        if exam := self._session.exam:
            self._report([exam.key])

    def review_report(self) -> None:
        session = self._session
        worked_on = [key for key, exam in session.review.exams.items() if exam.holds_work]
        if keys := [key for case in session.cases for key in worked_on if session.entry_of(key) == case]:
            self._report(keys)
        else:
            self._context.dialogs.inform("No exam in the worklist has been read or marked yet.")

    def findings_table(self) -> None:
        review, aliases = self._session.review, self._session.aliases()
        self._export("findings.csv", kinds.FINDINGS_TABLE, lambda path, _: write_findings_csv(review, path, aliases))

    def breasts_table(self) -> None:
        review, aliases = self._session.review, self._session.aliases()
        self._export("breasts.csv", kinds.BREASTS_TABLE, lambda path, _: write_breasts_csv(review, path, aliases))

    def structured_report(self) -> None:
        self._dicom("report.dcm", kinds.STRUCTURED_REPORT)

    def presentation_state(self) -> None:
        self._dicom("marks.dcm", kinds.PRESENTATION_STATE)

    def key_image(self) -> None:
        """Saves the views of the selected finding, or else the active one, in the greys on screen."""
        from mammoview.gui.review.files.snapshots import ExamSnapshots

        session, state = self._session, self._viewer.state
        if not (exam := session.exam):
            return
        if session.finding:
            frames = {roi.image: roi.frame for roi in session.finding.rois}
        elif state.active and state.active.exam == exam.key:
            frames = {state.active.image: state.frame_of(state.active, exam.image(state.active.image))}
        else:
            self._context.dialogs.inform("Select a finding, or point at one of this exam's views.")
            return
        snapshots, caption = ExamSnapshots(exam, state.look, state.mirrored), session.heading_of(exam)
        self._export("key image.png", kinds.KEY_IMAGE, lambda path, _: snapshots.save_key_image(frames, caption, path))

    def send_to_research(self) -> None:
        review, aliases, mapping = self._session.review, self._session.aliases(), dict(DEFAULT_MAPPING)
        if not any(review.findings()):
            self._context.dialogs.inform("There are no findings to send. Draw round a lesion and label it first.")
            return
        if needs_mapping(review):
            dialog = MappingDialog(self._window, mapping)
            if not self._context.dialogs.run(dialog):
                return
            mapping = dialog.mapping
        self._start(
            "Writing the manifest",
            lambda progress: _manifest(without_identities(review, aliases), mapping, progress),
            self._hand_over,
        )

    def _report(self, keys: list[str]) -> None:
        from mammoview.gui.review.files.pdf_report import write_report

        review, aliases, mirrored = self._session.review, self._session.aliases(), set(self._viewer.state.mirrored)
        headings = {key: self._session.heading_of(review.exams[key]) for key in keys}
        if self._export(
            "report.pdf",
            kinds.PDF_REPORT,
            lambda path, progress: write_report(review, headings, path, progress, aliases=aliases, mirrored=mirrored),
        ):
            self._mention_unsigned(keys)

    def _dicom(self, name: str, kind: OutputKind) -> None:
        if not (exam := self._session.exam):
            return
        review, alias = self._session.review, self._session.aliases().get(exam.key, "")

        def write(path: Path, _: Progress) -> list[Path]:
            from mammoview.reviews.exports.presentation_state import write_presentation_states  # slow to import
            from mammoview.reviews.exports.structured_report import write_sr

            writer = write_sr if kind is kinds.STRUCTURED_REPORT else write_presentation_states
            return writer(review, exam, path, alias=alias)

        if self._export(name, kind, write):
            self._mention_unsigned([exam.key])

    def _mention_unsigned(self, keys: list[str]) -> None:
        exams = (self._session.review.exams[key] for key in keys)
        if any(as_signed(exam) is not exam for exam in exams):
            self._context.dialogs.inform(_UNSIGNED_CHANGES)

    def _export(self, name: str, kind: OutputKind, write: Writer) -> bool:
        """Asks where to, and starts writing. False if the user gives no usable place."""
        images = self._session.review.image_paths()
        if not (path := self._context.dialogs.choose_output("Export", name, _FILTERS[Path(name).suffix], kind, images)):
            return False

        def work(progress: Progress) -> str:
            others = len(write(path, progress) or [path]) - 1
            return f"Saved {path}" + f", and {others} more beside it" * bool(others)

        self._start(f"Writing {path.name}", work, self._context.status_posted.emit)
        return True

    def _start(self, title: str, work: Callable[[Progress], Result], on_done: Callable[[Result], object]) -> None:
        job = self._context.jobs.start(title, work)
        job.done.connect(on_done)
        job.failed.connect(self._report_failure)

    @Slot(str)
    def _report_failure(self, message: str) -> None:
        """Shows the message. With identity hidden it leaves out the images' paths, which may name the patient."""
        for exam in self._session.review.exams.values() if self._session.anonymous else ():
            for image in exam.images:
                message = message.replace(str(image.path), f"{self._session.title_of(exam)}, {image.title}")
        self._context.dialogs.error(message)

    @Slot(object)
    def _hand_over(self, written: tuple[Path, str]) -> None:
        path, summary = written
        self._context.status_posted.emit(summary)
        self._context.research_requested.emit(path)


def _manifest(review: Review, mapping: Mapping[str, str], progress: Progress) -> tuple[Path, str]:
    path = data_folder("manifests") / f"Findings {datetime.now():%Y-%m-%d %H.%M.%S}.csv"
    return path, write_manifest(review, path, mapping, progress)
