"""The real window on Research, with a heartbeat that shows how long its event loop is ever kept waiting."""

import os
import time
from collections.abc import Callable
from itertools import pairwise

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from mammoview.gui.application import prepare
from mammoview.gui.main_window import RESEARCH, MainWindow
from mammoview.gui.warm_up import start_warm_up

_PATIENCE_SECONDS = 900


class ResearchWindow:
    def __init__(self) -> None:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        self._application = QApplication([])
        self.context = prepare(self._application)
        self._failures: list[str] = []
        self.context.dialogs.error = self._failures.append
        self.window = MainWindow(self.context)
        self.window.resize(1366, 740)
        self.window.show()
        self._application.processEvents()
        start_warm_up(self.context)

    @property
    def workspace(self):
        """None until it has been opened."""
        return self.window.workspaces.get(RESEARCH)

    def close(self) -> None:
        self.window.close()
        self.context.jobs.shut_down()

    def watch(self, action: Callable[[], object], until: Callable[[], object] | None = None) -> tuple[float, float]:
        """The seconds until the condition holds, or else until all jobs have ended; and the longest stall."""
        loop, heart = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        beats = [time.perf_counter()]
        reached = 0.0

        def beat() -> None:
            nonlocal reached
            beats.append(now := time.perf_counter())
            reached = (reached or now) if (until() if until else not self.context.jobs.running) else 0.0
            if (reached and now > reached + 0.25) or now > beats[0] + _PATIENCE_SECONDS or self._failures:
                loop.quit()  # a little late, since the last drawing comes after the last job

        heart.timeout.connect(beat)
        action()
        heart.start()
        loop.exec()
        heart.stop()
        if self._failures or not reached:
            raise RuntimeError(self._failures or "the window never got there")
        return reached - beats[0], max(later - earlier for earlier, later in pairwise(beats))
