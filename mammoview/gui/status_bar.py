"""The status bar: the newest running job, its time left, and Cancel."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QStatusBar

from mammoview.gui.common.context import AppContext
from mammoview.gui.common.jobs import Job
from mammoview.gui.common.widgets import ProgressBar, plain_label, push_button, rough_duration

_MESSAGE_MILLISECONDS = 8000
_LONGEST_TEXT = 80


class StatusBar(QStatusBar):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._jobs = context.jobs
        self.job_label = plain_label(role="muted", wrap=False)
        self.bar = ProgressBar()
        self.bar.setFixedWidth(160)
        self.cancel_button = push_button("Cancel", self.cancel_job)
        for widget in (self.job_label, self.bar, self.cancel_button):
            self.addPermanentWidget(widget)
        self.setSizeGripEnabled(False)
        self.setFixedHeight(self.cancel_button.sizeHint().height() + 6)  # else the panes would jump with each job
        # Queued, since a progress bar repaints the window at once, in the middle of the work that started the job.
        self._jobs.changed.connect(self._show_job, Qt.ConnectionType.QueuedConnection)
        context.status_posted.connect(self._show_message)
        self._show_job()

    def cancel_job(self) -> None:
        if job := self._current_job():
            job.cancel()

    def _current_job(self) -> Job | None:
        return next((job for job in reversed(self._jobs.running) if not job.quiet), None)

    @Slot(str)
    def _show_message(self, message: str) -> None:
        self.showMessage(message, _MESSAGE_MILLISECONDS)

    @Slot()
    def _show_job(self) -> None:
        job = self._current_job()
        for widget in (self.job_label, self.bar, self.cancel_button):
            widget.setVisible(job is not None)
        if job is None:
            return
        text = f"{job.title}: {job.message}" if job.message and job.message != job.title else job.title
        text = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
        left = job.seconds_left()
        self.job_label.setText(text if left is None else f"{text}  ·  {rough_duration(left)} left")
        self.bar.show_fraction(job.fraction)
