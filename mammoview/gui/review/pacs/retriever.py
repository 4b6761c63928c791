"""Brings a study from the PACS into the open review, image by image. Until all has come, its exam says so."""

from dataclasses import dataclass, replace
from typing import cast

from PySide6.QtCore import QObject, Signal, Slot

from mammoview.core.errors import InputError
from mammoview.core.progress import Progress
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.review.files.review_files import ReviewFiles
from mammoview.gui.review.session import Session
from mammoview.gui.review.viewer.viewer import Viewer
from mammoview.gui.review.worklist.image_lister import ImageLister
from mammoview.pacs.servers import Server
from mammoview.reviews.document import Review
from mammoview.reviews.listing import ListedImage, list_images, with_images
from mammoview.reviews.wording import counted


@dataclass(frozen=True)
class _Whole:
    """Published once every image of these exams has arrived."""

    keys: frozenset[str]


class Retriever(QObject):
    said = Signal(str)

    def __init__(
        self, context: AppContext, session: Session, files: ReviewFiles, lister: ImageLister, viewer: Viewer
    ) -> None:
        super().__init__(session)
        self._context, self._session, self._lister, self._viewer = context, session, lister, viewer
        self.job = LatestJob(context, self)
        self._shown = False
        files.switched.connect(self.job.abandon)

    def start(self, server: Server, study_uid: str, *, priors: bool) -> None:
        def begin() -> None:
            review, self._shown = self._session.review, False
            self.said.emit("Connecting…")
            job = self.job.start(
                "Retrieving", lambda progress: _retrieve(server, study_uid, priors, review, progress), self.said.emit
            )
            job.published.connect(self._take)
            job.progressed.connect(self._say_progress)
            job.failed.connect(self.said)
            job.cancelled.connect(self._say_stopped)

        self._lister.when_ready(begin)

    def clear(self) -> None:
        question = (
            "Delete the exams that were retrieved from a PACS? Reviews keep their marks and reports, "
            "and show the images again once they are retrieved again."
        )
        if self.job.busy:
            self._context.dialogs.inform("Stop the retrieval first, or wait for it.")
        elif self._context.dialogs.confirm(question, "Delete"):
            self.job.start("Deleting", _clear, self._context.dialogs.inform)

    @Slot(list)
    def _take(self, news: list[ListedImage | _Whole]) -> None:
        session = self._session
        review, images = session.review, [one for one in news if isinstance(one, ListedImage)]
        for one in news:
            if isinstance(one, _Whole):
                whole = (review.exams[key] for key in one.keys if key in review.exams)
                review = review.with_exams(*(replace(exam, incomplete=False) for exam in whole))
            else:
                before, review = review.exams.get(one.keys[0]), with_images(review, [one])
                if (exam := review.exams.get(one.keys[0])) and len(exam.images) > len(before.images if before else ()):
                    review = review.with_exams(replace(exam, incomplete=True))
        session.record_listed(review, images, urgent=True)
        if images and not self._shown:
            self._shown = True
            session.search("")
            session.show(images[0].keys[0])
        if any(listed.known_as for listed in images):
            self._viewer.try_again()  # they may have been deleted and are now back

    @Slot(float, str)
    def _say_progress(self, _: float, message: str) -> None:
        self.said.emit(message)

    @Slot()
    def _say_stopped(self) -> None:
        self.said.emit("Stopped." + " Retrieve an incomplete exam again before you read it." * self._shown)


def _retrieve(server: Server, study_uid: str, priors: bool, review: Review, progress: Progress) -> str:
    from mammoview.pacs.inbox import Arrival
    from mammoview.pacs.retrieval import retrieve, retrieved_folder

    keys: set[str] = set()
    problems: list[str] = []

    def list_image(listed: object) -> None:
        nonlocal review
        image = cast(ListedImage, listed)
        review = with_images(review, [image])
        keys.add(image.keys[0])
        progress.publish(image)

    def take(news: object) -> None:
        if isinstance(news, Arrival):
            problems.extend(list_images([news.path] * news.is_image, review, Progress(on_publish=list_image)))
        elif problems:
            raise InputError(f"The exam is incomplete: an image that arrived cannot be read. {problems[0]}")
        else:
            progress.publish(_Whole(frozenset(keys)))
            keys.clear()

    studies = retrieve(server, study_uid, retrieved_folder(), replace(progress, on_publish=take), priors=priors)
    if len(studies) > 1:
        return f"Retrieved the exam and {counted(len(studies) - 1, 'prior')}."
    return "Retrieved the exam." + " The PACS has no priors." * priors


def _clear(_: Progress) -> str:
    from mammoview.pacs.retrieval import clear_retrieved

    return f"Deleted {counted(clear_retrieved(), 'retrieved file')}."
