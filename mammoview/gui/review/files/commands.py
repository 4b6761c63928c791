"""The commands that open, save, report on and export a review."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtWidgets import QWidget

from mammoview.gui.common.commands import Command, section
from mammoview.gui.common.context import AppContext
from mammoview.gui.review.files.exporter import Exporter
from mammoview.gui.review.files.mark_import import import_marks
from mammoview.gui.review.files.report_dialog import copy_report, show_report
from mammoview.gui.review.files.review_files import ReviewFiles
from mammoview.gui.review.session import Session

_NEW_TIP = "Start an empty worklist; this one is kept"


def file_commands(
    context: AppContext, session: Session, files: ReviewFiles, exporter: Exporter, window: QWidget
) -> Iterator[Command]:
    def outside_study() -> bool:
        return bool(session.exam and not session.review.running_study)

    def unblinded() -> bool:
        """An export would show a blinded reader who the patient is, what the model says, or what the truth is."""
        study = session.review.running_study
        return bool(session.exam) and not (study and (study.blinded or study.aids))

    def has_exams() -> object:
        return session.review.exams

    export = partial(Command, menu="File/Export", section="export", possible=unblinded)
    marks = partial(import_marks, context, session)
    yield from section(
        "review",
        Command("new", "File", "New review", files.start_new, "Ctrl+N", _NEW_TIP, possible=has_exams),
        Command("open-review", "File", "Open a review…", files.choose, possible=lambda: True),
        Command("recent", "File", "Earlier reviews…", files.choose_recent, possible=lambda: True),
        Command("save-as", "File", "Save review as…", files.save_as, "Ctrl+S", possible=has_exams),
        Command("read-marks", "File", "Read marks from DICOM…", marks, possible=outside_study),
    )
    yield export("pdf", title="PDF report of this exam…", run=exporter.exam_report, shortcut="Ctrl+P")
    yield export("pdf-all", title="PDF report of all read exams…", run=exporter.review_report)
    yield export("key-image", title="Key image…", run=exporter.key_image, shortcut="Ctrl+K")
    yield export("findings-csv", title="CSV of findings…", run=exporter.findings_table)
    yield export("breasts-csv", title="CSV of breasts…", run=exporter.breasts_table)
    yield export("sr", title="DICOM SR of this exam…", run=exporter.structured_report)
    yield export("presentation-state", title="DICOM presentation state…", run=exporter.presentation_state)
    yield export("research", menu="File", title="Send to Research", run=exporter.send_to_research)
    show, copy = partial(show_report, context, session, window), partial(copy_report, context, session)
    yield from section(
        "report",
        Command("report", "Exam", "Report…", show, "Ctrl+R", "Read, reword and sign it", possible=outside_study),
        Command("copy-report", "Exam", "Copy the report", copy, "Ctrl+Shift+C", possible=outside_study),
    )
