"""What the main window asks of Review and Research."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from mammoview.gui.common.commands import CommandSet
from mammoview.gui.common.context import AppContext


class Workspace(QMainWindow):
    """A page of the main window with docks and toolbars of its own, whose places the main window remembers.

    Its `commands` fill the menus, and their shortcuts work, only while it is shown.
    """

    commands: CommandSet
    gestures: Sequence[tuple[str, str]] = ()  # for the help sheet: what the mouse and held keys do

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.context = context

    @staticmethod
    def preload() -> None:
        """Does the slow part of building the workspace. A job calls it, so it must not touch Qt."""

    def add_dock(self, title: str, content: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(title, self)
        dock.setObjectName(title)
        dock.setWidget(content)
        # A floating dock would stay on screen over the other workspace.
        dock.setFeatures(dock.features() & ~QDockWidget.DockWidgetFeature.DockWidgetFloatable)
        self.addDockWidget(area, dock)
        return dock

    def open_paths(self, paths: Sequence[Path]) -> None:
        raise NotImplementedError

    def prepare_to_close(self) -> bool:
        """Save what is unsaved, before jobs are stopped. False keeps the window open."""
        return True
