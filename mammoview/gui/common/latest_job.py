"""One job at a time for each purpose."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal, Slot

from mammoview.core.progress import Progress
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.jobs import Job, Result


class LatestJob(QObject):
    """Runs one job at a time: a new one replaces the last, whose result is dropped. A failure gets a dialog."""

    changed = Signal()

    def __init__(self, context: AppContext, parent: QObject, *, quiet: bool = False) -> None:
        super().__init__(parent)
        self._context, self._quiet = context, quiet
        self._job: Job | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None and self._job.running

    def start(
        self,
        title: str,
        work: Callable[[Progress], Result],
        on_done: Callable[[Result], object],
        on_failed: Callable[[str], object] | None = None,
    ) -> Job:
        if self._job:
            self._job.abandon()
        job = self._job = self._context.jobs.start(title, work, quiet=self._quiet)
        job.done.connect(on_done)
        if on_failed:
            job.failed.connect(on_failed)
        else:
            job.failed.connect(self._report, Qt.ConnectionType.QueuedConnection)  # once the job has left the status bar
        job.ended.connect(self._forget)
        self.changed.emit()
        return job

    def stop(self) -> None:
        if self._job:
            self._job.cancel()

    def abandon(self) -> None:
        if self._job:
            self._job.abandon()
            self._job = None
            self.changed.emit()

    @Slot(str)
    def _report(self, message: str) -> None:
        self._context.dialogs.error(message)

    def _forget(self) -> None:
        if self._job and not self.busy:
            self._job = None
            self.changed.emit()
