"""What the two workspaces share, and the signals by which they hand work to each other."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Signal

from mammoview.core.paths import data_folder
from mammoview.core.progress import Progress
from mammoview.gui.common.dialogs import Dialogs
from mammoview.gui.common.jobs import Job, JobManager, Result


class AppContext(QObject):
    status_posted = Signal(str)
    model_changed = Signal()  # the model library's active model is now another
    review_requested = Signal()
    image_requested = Signal(object, object, object)  # a Path to open in Review; a Box and an aspect, or None
    research_requested = Signal(object)  # the Path of a collection, manifest or table to load in Research
    demo_requested = Signal()  # show Research training on the sample table

    def __init__(self) -> None:
        super().__init__()
        self.settings = QSettings(str(data_folder() / "settings.ini"), QSettings.Format.IniFormat, self)
        self.jobs = JobManager(self)
        self.dialogs = Dialogs(self.settings)

    def start_job(self, title: str, work: Callable[[Progress], Result], on_done: Callable[[Result], object]) -> Job:
        """Starts a job whose failure gets a dialog."""
        job = self.jobs.start(title, work)
        job.done.connect(on_done)
        job.failed.connect(self.dialogs.error)
        return job

    def save_in_job(self, path: Path | None, write: Callable[[Path], object]) -> None:
        """Writes a file and says so. Does nothing without a path, as after a cancelled dialog."""
        if path:
            self.start_job(f"Saving {path.name}", lambda _: write(path), lambda _: self.announce_saved(path))

    def announce_saved(self, path: Path) -> None:
        self.status_posted.emit(f"Saved {path}")
