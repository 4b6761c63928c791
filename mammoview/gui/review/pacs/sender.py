"""Sends the signed report of the exam on show, with its marks, to the PACS."""

import tempfile
from functools import partial
from pathlib import Path

from mammoview.core.paths import cache_folder
from mammoview.core.progress import Progress
from mammoview.gui.common.context import AppContext
from mammoview.gui.review.session import Session
from mammoview.pacs.servers import Server
from mammoview.reviews.document import Exam, Review
from mammoview.reviews.report import as_sent, as_signed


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
    if not (exam := session.exam):
        return

    def record(_: object) -> None:
        if now := session.review.exams.get(exam.key):
            session.record_exams(as_sent(now, exam))
        context.status_posted.emit(f"Sent the report and its marks to {name}.")

    question = f"Send the signed report and its marks to {name} ({server})?\n\n{session.heading_of(exam)}"
    if context.dialogs.confirm(question, "Send"):
        context.start_job("Sending the report", partial(_send, session.review, exam, server), record)


def _send(review: Review, exam: Exam, server: Server, progress: Progress) -> None:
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
        send_files(server, list(objects), progress)
