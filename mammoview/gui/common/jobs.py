"""Runs plain functions in QThreads and relays what they report on the GUI thread.

A worker never touches Qt. It leaves its news in a mailbox that a timer empties, so it can neither flood the event
loop nor wait for it.
"""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, QThread, QTimer, Signal, Slot

from mammoview.core.errors import Cancelled, InputError, explain
from mammoview.core.progress import Progress
from mammoview.gui.common.faults import describe_fault

Result = TypeVar("Result")
Work = Callable[[Progress], object]
_RELAY_MILLISECONDS = 50


class _Mailbox:
    def __init__(self) -> None:
        self.fraction = 0.0
        self.message = ""
        self.partial_results: deque[object] = deque()
        self.result: object = None
        self.error: BaseException | None = None

    def report(self, fraction: float, message: str) -> None:
        self.fraction, self.message = fraction, message or self.message


class _Worker(QThread):
    def __init__(self, work: Work, progress: Progress, mailbox: _Mailbox, parent: QObject) -> None:
        super().__init__(parent)
        self._work, self._progress, self._mailbox = work, progress, mailbox
        self.setStackSize(16 * 2**20)  # compiling and BLAS overflow macOS's default of 512 kB

    def run(self) -> None:
        try:
            self._progress.check()
            self._mailbox.result = self._work(self._progress)
        except BaseException as error:
            self._mailbox.error = error


class Job(QObject):
    """Work on a thread. It emits one of `done`, `failed` and `cancelled`, then `ended`, all on the GUI thread.

    Work that returns is `done`, even after a request to stop: that is how Stop leaves a usable result.
    """

    progressed = Signal(float, str)
    published = Signal(list)  # all partial results since the last emission, oldest first
    done = Signal(object)
    failed = Signal(str)
    cancelled = Signal()
    ended = Signal()

    def __init__(self, title: str, work: Work, quiet: bool) -> None:
        super().__init__()
        self.title, self.quiet = title, quiet
        self.running = True
        self.fraction, self.message = 0.0, ""
        self._abandoned = False
        self._started = time.monotonic()
        self._mailbox = _Mailbox()
        self._progress = Progress(self._mailbox.report, self._mailbox.partial_results.append)
        self._worker = _Worker(work, self._progress, self._mailbox, self)
        self._worker.setObjectName(title)
        self._worker.finished.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        self._timer = QTimer(self, interval=_RELAY_MILLISECONDS)
        self._timer.timeout.connect(self._relay)

    def start(self) -> None:
        self._timer.start()
        self._worker.start()

    @Slot()
    def cancel(self) -> None:
        """Ask the work to stop, and still hear what it ends with."""
        self._progress.cancel()

    def abandon(self) -> None:
        """Stop a request that a newer one replaces: whatever it ends with, it counts as cancelled."""
        self._abandoned = True
        self.cancel()

    def wait(self) -> None:
        """Block until the work has ended, and emit its ending now."""
        if self.running:
            self._worker.wait()
            self._finish()

    def seconds_left(self) -> float | None:
        elapsed = time.monotonic() - self._started
        return elapsed * (1 - self.fraction) / self.fraction if self.fraction > 0 and elapsed > 1 else None

    @Slot()
    def _relay(self) -> None:
        if self._abandoned:
            return
        mailbox = self._mailbox
        if (mailbox.fraction, mailbox.message) != (self.fraction, self.message):
            self.fraction, self.message = mailbox.fraction, mailbox.message
            self.progressed.emit(self.fraction, self.message)
        if waiting := len(mailbox.partial_results):
            self.published.emit([mailbox.partial_results.popleft() for _ in range(waiting)])

    @Slot()
    def _finish(self) -> None:
        if not self.running:
            return
        self._timer.stop()
        self._worker.wait()
        self._relay()
        self.running = False
        result, error = self._mailbox.result, self._mailbox.error
        self._mailbox.result = self._mailbox.error = None
        if self._abandoned or isinstance(error, Cancelled):
            self.cancelled.emit()
        elif error is None:
            self.done.emit(result)
        else:
            self.failed.emit(explain(error) if isinstance(error, InputError | OSError) else describe_fault(error))
        self.ended.emit()


class JobManager(QObject):
    """Owns every running job, so that no thread outlives the window."""

    changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running: list[Job] = []
        self._ending: list[QObject] = []
        self._closing = False

    def start(self, title: str, work: Work, *, quiet: bool = False) -> Job:
        """Starts a job. Connect to its signals afterwards: none comes before the event loop runs again.

        A quiet job stays out of the status bar.
        """
        job = Job(title, work, quiet)
        job.progressed.connect(self.changed)
        for ending in (job.done, job.failed, job.cancelled):
            ending.connect(self._forget_ended)  # first, so that it has left the status bar when a dialog opens
        job.ended.connect(self._release)
        self.running.append(job)
        if self._closing:
            job.abandon()
        job.start()
        self.changed.emit()
        return job

    def abandon_all(self) -> None:
        """Stops every job, for closing. Jobs that start after this never run their work."""
        self._closing = True
        for job in self.running:
            job.abandon()

    def shut_down(self) -> None:
        self.abandon_all()
        while self.running:
            self.running[0].wait()

    @Slot()
    def _forget_ended(self) -> None:
        self._ending += [job for job in self.running if not job.running]
        self.running = [job for job in self.running if job.running]
        self.changed.emit()

    @Slot()
    def _release(self) -> None:
        """Lets go of a job, but only after its own emission of `ended`."""
        QTimer.singleShot(0, self, partial(self._ending.remove, self.sender()))
