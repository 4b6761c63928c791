"""Decodes images in the background, most wanted first, and keeps the latest within a budget of memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from mammoview.core.parallel import default_jobs
from mammoview.gui.common.jobs import JobManager
from mammoview.gui.review.viewer.picture import Picture
from mammoview.reviews.document import ImageRecord
from mammoview.reviews.identity import read_listed

BUDGET_BYTES = 520 * 2**20  # three exams of four 12 MP views: this one, its prior and the next
_MOST_AT_ONCE = 4


@dataclass(frozen=True)
class PictureRequest:
    """One frame of an image. Requests are equal for the same pixels, however the reader has relabelled the image."""

    key: str
    path: Path
    aspect: float | None
    frame: int
    image: ImageRecord = field(compare=False)

    @classmethod
    def of(cls, image: ImageRecord, frame: int) -> "PictureRequest":
        return cls(image.key, image.path, image.aspect, frame, image)


class PictureLoader(QObject):
    changed = Signal()

    def __init__(self, jobs: JobManager, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._kept: dict[PictureRequest, Picture] = {}  # the longest unwanted first
        self._problems: dict[PictureRequest, str] = {}
        self._running: set[PictureRequest] = set()
        self._needed: Sequence[PictureRequest] = ()
        self._foreseen: Sequence[PictureRequest] = ()

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def picture(self, image: ImageRecord, frame: int) -> Picture | None:
        return self._kept.get(PictureRequest.of(image, frame))

    def problem(self, image: ImageRecord, frame: int) -> str:
        return self._problems.get(PictureRequest.of(image, frame), "")

    def want(self, needed: Sequence[PictureRequest], foreseen: Sequence[PictureRequest]) -> None:
        """Replaces earlier wishes. What is only foreseen waits until all that is needed has arrived."""
        self._needed, self._foreseen = needed, foreseen
        for request in (*foreseen, *needed):
            if request in self._kept:
                self._kept[request] = self._kept.pop(request)
        self._start_next()

    def forget_problems(self) -> None:
        self._problems.clear()

    def _start_next(self) -> None:
        needed = self._lacking(self._needed)
        wanted = {*self._needed, *self._foreseen}
        has_room = sum(self._kept[request].nbytes for request in wanted & self._kept.keys()) < BUDGET_BYTES
        at_once = min(default_jobs(), _MOST_AT_ONCE) if needed else int(has_room)
        for request in needed or self._lacking(self._foreseen):
            if len(self._running) < at_once and request not in self._running:
                self._start(request)

    def _lacking(self, requests: Sequence[PictureRequest]) -> list[PictureRequest]:
        return [request for request in requests if request not in self._kept and request not in self._problems]

    def _start(self, request: PictureRequest) -> None:
        job = self._jobs.start("Reading", lambda _: Picture.of(read_listed(request.image, request.frame)), quiet=True)
        for ending in job.done, job.failed:
            ending.connect(partial(self._keep, request))
        self._running.add(request)

    def _keep(self, request: PictureRequest, result: Picture | str) -> None:
        self._running.remove(request)
        if isinstance(result, str):
            self._problems[request] = result
        else:
            self._kept[request] = result
        excess = sum(kept.nbytes for kept in self._kept.values()) - BUDGET_BYTES
        for old in list(self._kept):
            if excess > 0 and old not in self._needed and old not in self._foreseen:
                excess -= self._kept.pop(old).nbytes
        self._start_next()
        self.changed.emit()
