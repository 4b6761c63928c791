"""Brings image files into the open review's worklist."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from PySide6.QtCore import QObject, Slot

from mammoview.core.errors import InputError
from mammoview.core.paths import data_folder
from mammoview.core.progress import Progress
from mammoview.gui.context import AppContext
from mammoview.gui.jobs import Job
from mammoview.gui.review.review_files import ReviewFiles
from mammoview.gui.review.session import Session
from mammoview.gui.review.viewer import Viewer
from mammoview.imaging.geometry import Box
from mammoview.imaging.reading import read_header
from mammoview.reviews.document import Exam
from mammoview.reviews.listing import Listed, list_images, with_images

_MOST_PROBLEMS_SHOWN = 8


class Purpose(Enum):
    READ = auto()
    POINT_OUT = auto()
    FIND_MOVED = auto()


@dataclass
class _Listing:
    job: Job
    purpose: Purpose
    box: Box | None
    taken: int = 0


class ImageLister(QObject):
    def __init__(self, context: AppContext, session: Session, files: ReviewFiles, viewer: Viewer) -> None:
        super().__init__(viewer)
        self._context, self._session, self._files, self._viewer = context, session, files, viewer
        self._listings: dict[QObject, _Listing] = {}
        self._naming: Job | None = None
        files.switched.connect(self._start_afresh)

    def open(self, paths: Sequence[Path]) -> None:
        self._add(lambda: paths, Purpose.READ)

    def open_phantom(self) -> None:
        self._add(_phantom_exam, Purpose.READ)

    def point_out(self, path: Path, box: Box | None) -> None:
        self._add(lambda: [path], Purpose.POINT_OUT, box)

    def choose_images(self) -> None:
        if paths := self._context.dialogs.open_files("Open images or a DICOMDIR"):
            self.open(paths)

    def choose_folder(self) -> None:
        if folder := self._context.dialogs.open_folder("Open a folder of images"):
            self.open([folder])

    def find_moved(self) -> None:
        if folder := self._context.dialogs.open_folder("Choose the folder that now holds the images"):
            self._list(lambda: [folder], Purpose.FIND_MOVED)

    def _add(self, paths: Callable[[], Sequence[Path]], purpose: Purpose, box: Box | None = None) -> None:
        def add() -> None:
            question = "A reader study is open, and its cases are fixed. Keep it for later and start a new review?"
            if not self._session.review.running_study or (
                self._context.dialogs.confirm(question, "New review") and self._files.start_new()
            ):
                self._list(paths, purpose, box)

        self._files.resume(unnamed_only=True)  # earlier findings on these images come back with them
        self._files.when_open(add)

    def _list(self, paths: Callable[[], Sequence[Path]], purpose: Purpose, box: Box | None = None) -> None:
        review = self._session.review
        job = self._context.jobs.start("Listing images", lambda progress: list_images(paths(), review, progress))
        self._listings[job] = _Listing(job, purpose, box)
        job.published.connect(self._take)
        job.done.connect(self._report)
        job.failed.connect(self._context.dialogs.error)
        job.ended.connect(self._forget)

    @Slot(list)
    def _take(self, images: list[Listed]) -> None:
        listing, session = self._listings[self.sender()], self._session
        if listing.purpose is Purpose.FIND_MOVED:
            images = [listed for listed in images if listed.known_as]
        session.record(with_images(session.review, images))
        session.learn_names({listed.keys[0]: listed.patient_name for listed in images if listed.patient_name})
        if images and not listing.taken and listing.purpose is not Purpose.FIND_MOVED:
            exam, image = images[0].keys
            session.show(exam)
            if listing.purpose is Purpose.POINT_OUT:
                self._viewer.point_out(image, listing.box)
        listing.taken += len(images)

    @Slot(object)
    def _report(self, problems: list[str]) -> None:
        listing = self._listings[self.sender()]
        if listing.purpose is Purpose.FIND_MOVED:
            self._viewer.try_again()
            self._context.dialogs.inform(f"Images of this review found in that folder: {listing.taken:,}.")
        elif problems:
            more = len(problems) - _MOST_PROBLEMS_SHOWN
            lines = [*problems[:_MOST_PROBLEMS_SHOWN], *([f"…and {more:,} more."] if more > 0 else [])]
            others = [f"The other images ({listing.taken:,}) are in the worklist."] if listing.taken else []
            self._context.dialogs.error("\n\n".join((*lines, *others)))
        elif not listing.taken:
            self._context.dialogs.error("No DICOM, PGM, PNG, TIFF or JPEG image was found there.")

    @Slot()
    def _forget(self) -> None:
        del self._listings[self.sender()]

    @Slot()
    def _start_afresh(self) -> None:
        for job in (*(listing.job for listing in self._listings.values()), self._naming):
            if job:
                job.abandon()
        if (review := self._session.review).exams:
            exams = review.exams.values()
            self._naming = self._context.jobs.start("Names", lambda progress: _names(exams, progress), quiet=True)
            self._naming.done.connect(self._session.learn_names)


def _names(exams: Iterable[Exam], progress: Progress) -> dict[str, str]:
    names = {}
    for exam in exams:
        progress.check()
        with suppress(InputError, OSError):  # its pane says so when the exam is opened
            names[exam.key] = read_header(exam.images[0].path).patient_name
    return names


def _phantom_exam() -> list[Path]:
    from mammoview.imaging.phantom import write_phantom_exam

    return write_phantom_exam(data_folder("phantom"))
