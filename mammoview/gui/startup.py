"""Starts Qt, or says what is missing in words that tell the user what to do."""

import os
import sys
from typing import TYPE_CHECKING

from mammoview.core.errors import InputError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

SYSTEM_PACKAGES = (
    "libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libxcb-cursor0 libxcb-icccm4 libxcb-image0 "
    "libxcb-keysyms1 libxcb-render-util0 libxcb-shape0 libxkbcommon-x11-0"
)
_INSTALL_ADVICE = f"On Debian or Ubuntu, install Qt's system libraries with:\n  sudo apt install {SYSTEM_PACKAGES}"
_DISPLAY_ADVICE = "Start it from a desktop session or over `ssh -X`, or work without a window: see `mammoview --help`."


def _has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def start_qt(*, offscreen_without_display: bool = False) -> "QApplication":
    if not (_has_display() or offscreen_without_display):
        raise InputError(f"there is no display to open the window on. {_DISPLAY_ADVICE}")
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise InputError(f"Qt cannot be loaded ({error}). {_INSTALL_ADVICE}") from error

    complaints: list[str] = []

    def explain_failure(kind: QtMsgType, _: object, message: str) -> None:
        complaints.append(message)
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts the process as soon as this returns
            unreachable = any("connect to display" in complaint for complaint in complaints)
            advice = _DISPLAY_ADVICE if unreachable else _INSTALL_ADVICE
            print(f"mammoview: the window cannot open ({complaints[0]}). {advice}", file=sys.stderr, flush=True)
            os._exit(2)

    qInstallMessageHandler(explain_failure)
    application = QApplication(["mammoview"] if _has_display() else ["mammoview", "-platform", "offscreen"])
    # Offscreen, Qt remarks on each thing that a real display would have done.
    qInstallMessageHandler((lambda *_: None) if application.platformName() == "offscreen" else None)
    return application
