"""Sends the signed report of the exam on show, with its marks, to the PACS."""

import tempfile
from pathlib import Path

from mammoview.core.paths import cache_folder
from mammoview.core.progress import Progress
from mammoview.gui.common.context import AppContext
from mammoview.gui.review.session import Session
from mammoview.pacs.servers import Server
from mammoview.reviews.document import Exam, Review
from mammoview.reviews.report import as_signed


def obstacle_to_sending(session: Session) -> str:
    """What the reader must do first; empty if nothing."""
    if not ((exam := session.exam) and exam.signatures):
        return "Sign the report before you send it."
    if as_signed(exam) is not exam:
        return "The entries have changed since the report was signed. Sign an addendum, or undo the changes."
    if session.anonymous:
        return "A PACS files a report under the patient's identity, which is hidden. Show it before you send."
    return ""


def send_report(context: AppContext, session: Session, name: str, server: Server) -> None:
    review, exam = session.review, session.exam
    if exam and context.dialogs.confirm(
        f"Send the signed report and marks of {session.title_of(exam)} {exam.date} to {name} ({server})?", "Send"
    ):
        context.start_job(
            "Sending the report",
            lambda progress: _send(review, exam, server, progress),
            lambda count: context.status_posted.emit(f"{name} has stored the report: {count} objects."),
        )


def _send(review: Review, exam: Exam, server: Server, progress: Progress) -> int:
    from mammoview.imaging.dicom.writing import write_dicom
    from mammoview.pacs.sending import send_files
    from mammoview.reviews.exports.dicom_objects import dicom_objects

    with tempfile.TemporaryDirectory(dir=cache_folder()) as folder:
        # The report goes last, so that the archive never holds one that refers to what it lacks.
        objects = {
            Path(folder, f"{one.Modality}-{n}.dcm"): one for n, one in enumerate(dicom_objects(review, exam)[::-1])
        }
        for path, dataset in objects.items():
            write_dicom(path, dataset)
        return len(send_files(server, list(objects), progress))
