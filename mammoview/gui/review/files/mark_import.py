"""Brings the marks of DICOM presentation states and reports into the open review."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from mammoview.gui.common.context import AppContext
from mammoview.gui.review.session import Session
from mammoview.reviews.document import Review

if TYPE_CHECKING:
    from mammoview.reviews.dicom_marks import ReadMark


def import_marks(context: AppContext, session: Session) -> None:
    if paths := context.dialogs.open_files("Open presentation states or reports", "DICOM (*)"):
        review = session.review
        context.start_job("Reading marks", lambda _: _read(paths, review), partial(_add, context, session))


def _add(context: AppContext, session: Session, marks: list["ReadMark"]) -> None:
    from mammoview.reviews.dicom_marks import with_marks

    before = session.review
    exams = with_marks(before, [mark for mark in marks if mark.exam in before.exams])
    added = sum(len(exam.reading.rois()) - len(before.exams[key].reading.rois()) for key, exam in exams.items())
    if not exams:
        context.status_posted.emit("These marks are in the review already.")
    elif session.edit_exams("reading marks", exams):
        if not (session.exam and session.exam.key in exams):
            session.show(next(iter(exams)))
        context.status_posted.emit(f"Added {added} of {len(marks)} marks as findings and rulers.")


def _read(paths: list[Path], review: Review) -> list["ReadMark"]:
    from mammoview.reviews.dicom_marks import read_marks  # its libraries are slow to import

    return read_marks(paths, review)
