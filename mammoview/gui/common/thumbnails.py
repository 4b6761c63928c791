"""Small pictures for lists and galleries, made in the background as they come into view."""

import time
from collections.abc import Callable, Hashable

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal, Slot
from PySide6.QtGui import QImage

from mammoview.core.errors import InputError
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.common.widgets import grey_image

Maker = Callable[[], np.ndarray]  # gives brightness in 0..1, on a worker's thread
_MOST_KEPT = 3000
_BATCH_SECONDS = 0.05


class Thumbnails(QObject):
    """A cache of small pictures. Views call `get` as they paint, and repaint on `arrived`.

    Nothing starts while `must_wait` is true; call `resume` when that may have changed.
    """

    arrived = Signal()

    def __init__(self, context: AppContext, parent: QObject, must_wait: Callable[[], bool] = bool) -> None:
        super().__init__(parent)
        self._must_wait = must_wait
        self._images: dict[Hashable, QImage] = {}
        self._wanted: dict[Hashable, Maker] = {}
        self._job = LatestJob(context, self, quiet=True)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self.resume)

    def get(self, key: Hashable, make: Maker) -> QImage | None:
        """The picture kept under `key`: None until it has arrived, and a null image if its file cannot be read."""
        if key not in self._images and not self._job.busy:
            self._wanted[key] = make
            self._soon.start()
        return self._images.get(key)

    @Slot()
    def resume(self) -> None:
        if self._wanted and not self._must_wait():
            wanted, self._wanted = self._wanted, {}
            self._job.start("Thumbnails", lambda _: _make_some(wanted), self._keep)

    def _keep(self, made: dict[Hashable, QImage]) -> None:
        self._images |= made
        for oldest in list(self._images)[:-_MOST_KEPT]:
            del self._images[oldest]
        self.arrived.emit()


def _make_some(wanted: dict[Hashable, Maker]) -> dict[Hashable, QImage]:
    made, deadline = {}, time.monotonic() + _BATCH_SECONDS
    for key, make in wanted.items():
        try:
            made[key] = grey_image(255 * make())
        except (InputError, OSError):
            made[key] = QImage()
        if time.monotonic() > deadline:
            break
    return made
