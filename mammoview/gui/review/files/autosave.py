"""Keeps the open review's file up to date as the reader works."""

import secrets
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal, Slot

from mammoview.core.errors import InputError, explain
from mammoview.core.paths import data_folder
from mammoview.gui.common.jobs import Job, JobManager
from mammoview.gui.review.session import Session
from mammoview.reviews.document import Review
from mammoview.reviews.review_file import REVIEW_SUFFIX
from mammoview.reviews.store import Place, unused_paths

_RESCUED = "Rescued"
_DELAY_MILLISECONDS = 200
_LEISURE_MILLISECONDS = 2000


def reviews_folder() -> Path:
    """Where a review is kept until the reader gives it a place."""
    return data_folder("reviews")


class Autosave(QObject):
    """Saves the open review. A lock beside its file makes other windows work on a copy."""

    changed = Signal()

    def __init__(self, jobs: JobManager, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs, self._session = jobs, session
        self._place: Place | None = None
        self._lock: QLockFile | None = None
        self._saved = self._saving = session.review
        self._job: Job | None = None
        self._folder, self._stem = reviews_folder(), ""
        self.rescue = _rescue_path()
        self.problem = ""  # why the work is not saved
        self.notice = ""  # why it is saved elsewhere
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._save_in_background)
        session.modified.connect(self._schedule)

    @property
    def path(self) -> Path | None:
        return self._place.path if self._place else None

    @property
    def up_to_date(self) -> bool:
        return self._saved is self._session.review

    def start_new(self, review: Review, stem: str = "") -> None:
        """Starts on a review without a file. It gets one in the reviews folder once there is something to keep."""
        self._start(review, None, reviews_folder(), stem)
        if review.exams:
            self._saved = Review()
            self._schedule(urgent=True)

    def start_on(self, review: Review, place: Place) -> None:
        self._start(review, place, place.path.parent, f"{place.path.stem} copy")
        if not self._claim(place.path):
            self._place = None
            self.notice = f"{place.path.name} is open in another window. What you change here is saved as a copy."
        elif any(path.stat().st_mtime > place.path.stat().st_mtime for path in reviews_folder().glob(f"{_RESCUED} *")):
            self.notice = "Work that could not be saved has been rescued: see File › Earlier reviews."
        self.changed.emit()

    def save_as(self, path: Path) -> None:
        """Saves to `path` from now on. If that cannot be written, it raises and keeps the old place."""
        self._wait()
        if path != self.path and is_taken(path):
            raise InputError(f"{path.name} is open in another window. Choose another name.")
        self._take_place(Place.replacing(path).save(self._session.review), self._session.review)
        self.notice = ""
        self.rescue.unlink(missing_ok=True)
        self.changed.emit()

    def flush(self) -> bool:
        """Save now. False if work remains unsaved."""
        self._wait()
        if not self.up_to_date:
            try:
                self._saving = self._session.review
                self._take_saved(self._next_place().save_or_rescue(self._saving, self.rescue))
            except OSError as error:
                self._report(explain(error))
        return self.up_to_date

    def dismiss_notice(self) -> None:
        self.notice = ""
        self.changed.emit()

    def release(self) -> None:
        self._timer.stop()
        self._lock = None

    def _start(self, review: Review, place: Place | None, folder: Path, stem: str) -> None:
        self._wait()
        self.release()
        self._place, self._saved, self._folder, self._stem = place, review, folder, stem
        self.problem = self.notice = ""
        self.rescue = _rescue_path()
        self.changed.emit()

    def _wait(self) -> None:
        if self._job:
            self._job.wait()

    def _next_place(self) -> Place:
        if not self._place:
            stem = self._stem or f"Review {datetime.now():%Y-%m-%d %H.%M}"
            self._place = Place(next(path for path in unused_paths(self._folder, stem) if self._claim(path)))
        return self._place

    def _claim(self, path: Path) -> bool:
        """Locks the file; false if another window has it. A folder that can hold no lock fails the first save."""
        if self._lock and self._lock.fileName() == _lock_name(path):
            return True
        if lock := _try_lock(path):
            self._lock = lock  # the old one unlocks as it is dropped
        return lock is not None

    @Slot(bool)
    def _schedule(self, urgent: bool) -> None:
        """Saving after each batch of a long listing would slow it to a crawl, so only the reader's work is urgent."""
        delay = _DELAY_MILLISECONDS if urgent else _LEISURE_MILLISECONDS
        if not self._timer.isActive() or self._timer.remainingTime() > delay:
            self._timer.start(delay)

    @Slot()
    def _save_in_background(self) -> None:
        if busy := self._job and self._job.running:
            self._timer.start(_DELAY_MILLISECONDS // 4)
        if busy or self.up_to_date:
            return
        place, rescue = self._next_place(), self.rescue
        review = self._saving = self._session.review
        self._job = self._jobs.start("Saving", lambda _: place.save_or_rescue(review, rescue), quiet=True)
        self._job.done.connect(self._take_saved)
        self._job.failed.connect(self._report)

    @Slot(object)
    def _take_saved(self, place: Place) -> None:
        if self._place and place.path != self._place.path:
            self.notice = f"{self._place.path.name} was changed elsewhere, so your work is saved as {place.path.name}."
        self._take_place(place, self._saving)

    def _take_place(self, place: Place, review: Review) -> None:
        self._claim(place.path)
        self._place, self._saved, self.problem = place, review, ""
        self.changed.emit()

    @Slot(str)
    def _report(self, problem: str) -> None:
        self.problem = problem
        self._schedule(urgent=False)
        self.changed.emit()


def _rescue_path() -> Path:
    return reviews_folder() / f"{_RESCUED} {datetime.now():%Y-%m-%d} {secrets.token_hex(3)}{REVIEW_SUFFIX}"


def is_taken(path: Path) -> bool:
    """Whether a window has this review open."""
    return _try_lock(path) is None


def _try_lock(path: Path) -> QLockFile | None:
    """Locks the review for as long as the result is kept. None if another window has it."""
    lock = QLockFile(_lock_name(path))
    lock.setStaleLockTime(0)  # stale only once its process has gone
    return lock if lock.tryLock(0) or lock.error() != QLockFile.LockError.LockFailedError else None


def _lock_name(path: Path) -> str:
    return str(path.with_name(f".{path.name}.lock"))
