"""Brings image files into the open review's worklist."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Slot

from mammoview.core.errors import InputError
from mammoview.core.paths import data_folder
from mammoview.core.progress import Progress
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.review.files.review_files import ReviewFiles
from mammoview.gui.review.session import Session
from mammoview.gui.review.viewer.viewer import Viewer
from mammoview.imaging.geometry import Box
from mammoview.imaging.reading import read_header
from mammoview.reviews.document import Exam, Review
from mammoview.reviews.listing import ListedImage, list_images, with_aspect, with_images
from mammoview.reviews.wording import counted

_MOST_PROBLEMS_SHOWN = 8
_FIRST_ROWS = 100  # images that are shown as they come; later ones come in batches, which lists them sooner
_BATCH_SECONDS = 0.5


@dataclass
class _Listing:
    """Files on their way into the worklist. `on_first` is called with the first image, once it is there.

    `opened` is the exam that the listing has put on show, which gives way to a newer one of the same patient.
    """

    paths: Callable[[], Sequence[Path]]
    on_first: Callable[[ListedImage], None] | None = None
    only_moved: bool = False
    opened: str = ""
    taken: int = 0
    waiting: list[ListedImage] = field(default_factory=list)
    taken_at: float = 0.0


class ImageLister(QObject):
    def __init__(self, context: AppContext, session: Session, files: ReviewFiles, viewer: Viewer) -> None:
        super().__init__(viewer)
        self._context, self._session, self._files, self._viewer = context, session, files, viewer
        self._naming = LatestJob(context, self, quiet=True)
        files.switched.connect(self._learn_names)

    def open(self, paths: Sequence[Path]) -> None:
        self._add(_Listing(lambda: paths, self._show))

    def open_phantom(self) -> None:
        self._add(_Listing(_phantom_exam, self._show))

    def point_out(self, path: Path, box: Box | None, aspect: float | None) -> None:
        def show(listed: ListedImage) -> None:
            self._session.record(with_aspect(self._session.review, listed.keys, aspect))
            self._show(listed)
            self._viewer.point_out(listed.keys[1], box)

        self._add(_Listing(lambda: [path], show))

    def choose_images(self) -> None:
        if paths := self._context.dialogs.open_files("Open images or a DICOMDIR"):
            self.open(paths)

    def choose_folder(self) -> None:
        if folder := self._context.dialogs.open_folder("Open a folder of images"):
            self.open([folder])

    def find_moved(self) -> None:
        if folder := self._context.dialogs.open_folder("Choose the folder that now holds the images"):
            self._start(_Listing(lambda: [folder], only_moved=True))

    def when_ready(self, action: Callable[[], None]) -> None:
        """Call `action` once a review that can take more exams is open. A running study is first put aside."""

        def go_on() -> None:
            question = "A reader study is open, and its cases are fixed. Keep it for later and start a new review?"
            if not self._session.review.running_study or (
                self._context.dialogs.confirm(question, "New review") and self._files.start_new()
            ):
                action()

        self._files.resume(unnamed_only=True)  # earlier findings on these images come back with them
        self._files.when_open(go_on)

    def _add(self, listing: _Listing) -> None:
        self.when_ready(lambda: self._start(listing))

    def _start(self, listing: _Listing) -> None:
        job = self._context.start_job(
            "Listing images", partial(_list, listing, self._session.review), partial(self._report, listing)
        )
        job.published.connect(partial(self._collect, listing))
        self._files.switched.connect(job.abandon)

    def _show(self, listed: ListedImage) -> None:
        self._session.search("")
        self._session.show(listed.keys[0])

    def _collect(self, listing: _Listing, images: list[ListedImage]) -> None:
        listing.waiting += [listed for listed in images if listed.known_as or not listing.only_moved]
        if listing.taken < _FIRST_ROWS or time.monotonic() - listing.taken_at > _BATCH_SECONDS:
            self._take(listing)

    def _take(self, listing: _Listing) -> None:
        session, images, listing.waiting, listing.taken_at = self._session, listing.waiting, [], time.monotonic()
        session.record_listed(with_images(session.review, images), images, urgent=False)
        if images and listing.on_first and not listing.taken:
            listing.on_first(images[0])
            listing.opened = images[0].keys[0]
        listing.taken += len(images)
        self._show_newest(listing, images)

    def _show_newest(self, listing: _Listing, images: Sequence[ListedImage]) -> None:
        """Move on to the patient's newest exam among these, unless the reader has begun on the one on show."""
        session = self._session
        if not (exam := session.exam) or exam.key != listing.opened:
            return
        edited = bool(session.history.done) and exam.key in session.history.done[-1].after
        arrived = (session.review.exams.get(listed.keys[0]) for listed in images)
        later = [other for other in arrived if other and exam.is_prior_of(other)]
        if later and not edited:
            listing.opened = max(later, key=lambda other: other.date).key
            session.show(listing.opened)

    def _report(self, listing: _Listing, problems: list[str]) -> None:
        self._take(listing)
        if listing.only_moved:
            self._viewer.try_again()
            self._context.dialogs.inform(f"Found {counted(listing.taken, 'image')} of this review in that folder.")
        elif problems:
            more = len(problems) - _MOST_PROBLEMS_SHOWN
            lines = [*problems[:_MOST_PROBLEMS_SHOWN], *([f"…and {more:,} more."] if more > 0 else [])]
            others = [f"The other images ({listing.taken:,}) are in the worklist."] if listing.taken else []
            self._context.dialogs.error("\n\n".join((*lines, *others)))
        elif not listing.taken:
            self._context.dialogs.error("No DICOM, PGM, PNG, TIFF or JPEG image was found there.")

    @Slot()
    def _learn_names(self) -> None:
        self._naming.abandon()
        if exams := self._session.review.exams.values():
            self._naming.start("Names", lambda progress: _names(exams, progress), self._session.learn_names)


def _list(listing: _Listing, review: Review, progress: Progress) -> list[str]:
    return list_images(listing.paths(), review, progress)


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
