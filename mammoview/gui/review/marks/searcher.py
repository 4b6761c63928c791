"""Searches exams in the background, ahead of the reader, and stores what it finds in the review."""

import importlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot

from mammoview.core.parallel import default_jobs
from mammoview.core.progress import Progress
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.review.session import Session
from mammoview.gui.review.viewer.picture import Picture
from mammoview.gui.review.viewer.picture_loader import PictureLoader, PictureRequest
from mammoview.reviews.document import Exam, ImageRecord
from mammoview.reviews.identity import read_listed
from mammoview.reviews.marks import SearchRecord

if TYPE_CHECKING:  # the search's libraries take long to import, so that happens in a job
    from mammoview.detection.marks import HeatMap, Search

_MOST_AT_ONCE = 2


class Searcher(QObject):
    """Works through the exams that `wanted` gives, in that order. Nothing starts while `must_wait` is true.

    A breast's marks are stored once all its views are searched, since joining them changes their scores.
    """

    searched = Signal(str)  # the exam's key, once a breast's marks are stored
    heat_arrived = Signal()

    def __init__(
        self,
        context: AppContext,
        session: Session,
        loader: PictureLoader,
        wanted: Callable[[], Iterable[str]],
        must_wait: Callable[[], bool],
    ) -> None:
        super().__init__(session)
        self._context, self._session, self._loader = context, session, loader
        self._wanted, self._must_wait = wanted, must_wait
        self._model = ""
        self._naming = LatestJob(context, self, quiet=True)
        self._results: dict[PictureRequest, Search | str] = {}  # or why there is none
        self._running: set[PictureRequest] = set()
        self._finished: dict[str, tuple[ImageRecord, ...]] = {}  # by exam, its images when nothing was left to do
        self._wants_heat = False
        session.exam_shown.connect(self._try_again)
        for signal in session.changed, context.jobs.changed:
            signal.connect(self._work_on, Qt.ConnectionType.QueuedConnection)

    def heat_map(self, image: ImageRecord) -> "HeatMap | None":
        result = self._results.get(_request(image), "")
        return None if isinstance(result, str) else result.heat

    def want_heat(self, wanted: bool) -> None:
        """Ask for the heat maps of the exam on show. A review stores none, so that may mean searching it again."""
        self._wants_heat = wanted
        self._try_again()
        QTimer.singleShot(0, self, self._work_on)  # after the panes have asked for their pictures

    @Slot()
    def _work_on(self) -> None:
        at_once = min(max(default_jobs() - 1, 1), _MOST_AT_ONCE)  # a core stays free for frames and classes
        if len(self._running) >= at_once or self._naming.busy or self._must_wait():
            return
        for key in self._wanted():
            exam = self._session.review.exams[key]
            if self._finished.get(key) is exam.images and exam.searches:
                continue
            if not self._model:
                self._naming.start("Loading the search", _model_name, self._take_name, lambda _: self._take_name("?"))
                return
            breasts = list(map(exam.images_of, exam.sides))
            lacking = [image for images in breasts for image in self._lacking(exam, images)]
            for images in breasts:
                self._store(key, images)
            if not lacking:
                self._finished[key] = exam.images
            elif image := next((image for image in lacking if _request(image) not in self._running), None):
                self._start(image)
                return

    def _lacking(self, exam: Exam, images: Sequence[ImageRecord]) -> list[ImageRecord]:
        """Those of one breast's images that must still be searched."""
        if self._are_stored(exam, images) and not (self._wants_heat and exam is self._session.exam):
            return []
        return [image for image in images if _request(image) not in self._results]

    def _are_stored(self, exam: Exam, images: Sequence[ImageRecord]) -> bool:
        """Whether these images have this network's marks; in a study, any network's, as the reader saw those."""
        searches = [exam.searches.get(image.key) for image in images]
        in_study = self._session.review.study is not None
        return all(search and not search.problem and (in_study or search.model == self._model) for search in searches)

    def _start(self, image: ImageRecord) -> None:
        request = _request(image)
        picture = self._loader.picture(image, request.frame)
        job = self._context.jobs.start("Searching", lambda progress: _search(request, picture, progress), quiet=True)
        for ending in job.done, job.failed:
            ending.connect(partial(self._keep, request))
        self._running.add(request)

    def _store(self, exam_key: str, images: Sequence[ImageRecord]) -> None:
        """Join one breast's searches and put them in the review, if all have ended."""
        review = self._session.review
        exam = review.exams[exam_key]
        if (review.study and self._are_stored(exam, images)) or any(_request(i) not in self._results for i in images):
            return
        searches = {**exam.searches, **_records(self._model, {i: self._results[_request(i)] for i in images})}
        if searches != exam.searches:
            self._session.record_exams(replace(exam, searches=searches), urgent=False)
            self.searched.emit(exam_key)

    def _take_name(self, name: str) -> None:
        self._model = name

    def _keep(self, request: PictureRequest, result: "Search | str") -> None:
        self._running.remove(request)
        self._results[request] = result.replace(str(request.path), "This image") if isinstance(result, str) else result
        if self._wants_heat:
            self.heat_arrived.emit()

    @Slot()
    def _try_again(self) -> None:
        """Forget the failures of the exam on show: a file that could not be read may be back."""
        if exam := self._session.exam:
            self._finished.pop(exam.key, None)
            for request in map(_request, exam.images):
                if isinstance(self._results.get(request), str):
                    del self._results[request]


def _request(image: ImageRecord) -> PictureRequest:
    return PictureRequest.of(image, image.middle_frame)


def _model_name(_: Progress) -> str:
    from mammoview.detection.searching import searcher_name

    importlib.import_module("mammoview.studies.model_reader")  # or `_records` would, on the GUI thread
    return searcher_name()


def _search(request: PictureRequest, picture: Picture | None, progress: Progress) -> "Search":
    from mammoview.detection.searching import search

    return search(picture.mammogram if picture else read_listed(request.image, request.frame), progress)


def _records(model: str, results: "dict[ImageRecord, Search | str]") -> dict[str, SearchRecord]:
    """One breast's results as the review stores them."""
    from mammoview.studies.model_reader import search_records

    records = {i.key: SearchRecord(model, problem=result) for i, result in results.items() if isinstance(result, str)}
    for key, record in search_records({i: found for i, found in results.items() if not isinstance(found, str)}).items():
        # Of the hidden marks, the most suspicious gives the breast its score, and a paired one shows with its partner.
        worst = max(record.marks, key=lambda mark: mark.suspicion, default=None)
        kept = (mark for mark in record.marks if mark.shown or mark is worst or mark.pair is not None)
        records[key] = replace(record, model=model, marks=tuple(kept))
    return records
