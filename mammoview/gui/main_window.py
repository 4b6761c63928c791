"""The frame round the two workspaces: switching, routing opened files, remembering places and closing safely."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from time import sleep
from typing import Any

from PySide6.QtCore import QByteArray, Qt, QTimer, Slot
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QStackedWidget, QTabBar

from mammoview.datasets.options import SHEET_SUFFIXES
from mammoview.gui.common.commands import Command, CommandSet
from mammoview.gui.common.context import AppContext
from mammoview.gui.help import ABOUT, ShortcutSheet
from mammoview.gui.menus import fill_menu_bar
from mammoview.gui.models.dialogs import import_model_file, show_model_card, show_model_manager
from mammoview.gui.status_bar import StatusBar

REVIEW, RESEARCH = "Review", "Research"
# Each is imported and built when first shown, which keeps Research out of start-up.
_WORKSPACES = {
    REVIEW: "mammoview.gui.review.workspace:ReviewWorkspace",
    RESEARCH: "mammoview.gui.research.workspace:ResearchWorkspace",
}
_FIRST_PAINT_SECONDS = 0.1
_SHOWN = "window/workspace"
_RESEARCH_SUFFIXES = (*SHEET_SUFFIXES, ".mvrun")


class MainWindow(QMainWindow):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.context = context
        self.workspaces: dict[str, Any] = {}  # those that have been built
        self._default_layouts: dict[str, QByteArray] = {}
        self._shown, self._last_shown = "", str(context.settings.value(_SHOWN, REVIEW))
        self._closing = False
        self.setWindowTitle("MammoView")
        self.setAcceptDrops(True)
        self._pages = QStackedWidget()
        self.setCentralWidget(self._pages)
        self.status = StatusBar(context)
        self.setStatusBar(self.status)
        self.tabs = QTabBar(drawBase=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for name in _WORKSPACES:
            self.tabs.addTab(name)
        self.menuBar().setNativeMenuBar(False)  # the workspace tabs sit in its corner
        self.menuBar().setCornerWidget(self.tabs)
        self.commands = CommandSet(self._own_commands(), self)

        self.tabs.currentChanged.connect(lambda index: self.go_to(self.tabs.tabText(index)))
        # Methods, since the context outlives the window and would keep it alive through a lambda.
        context.review_requested.connect(self._show_review)
        context.image_requested.connect(self._show_image)
        context.research_requested.connect(self._load_in_research)
        context.demo_requested.connect(self._start_demo)
        context.jobs.changed.connect(self._close_once_idle, Qt.ConnectionType.QueuedConnection)

        if not self.restoreGeometry(self._remembered("geometry")):
            self.resize(self.screen().availableSize())
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.show_workspace(REVIEW)

    def go_to(self, name: str, then: Callable[[Any], object] = lambda _: None) -> None:
        """Shows a workspace and passes it to `then`. The first time, a job imports it, which would stall the window."""
        title = f"Opening {name}"

        def build(_: object) -> None:
            self._build(name)
            QTimer.singleShot(0, self, partial(self.go_to, name))  # the window answers in between
            # Beside a job that `then` starts, the first layout and paint would take five times as long.
            self.context.start_job(title, lambda _: sleep(_FIRST_PAINT_SECONDS), lambda _: then(self.workspaces[name]))

        if name in self.workspaces:
            then(self.show_workspace(name))
        else:
            self.context.start_job(title, lambda _: resolve_name(_WORKSPACES[name]).preload(), build)

    def show_workspace(self, name: str) -> Any:
        """Shows a workspace at once, however long that takes."""
        self._build(name)
        workspace = self.workspaces[name]
        if name != self._shown:
            self._shown = name
            self.context.settings.setValue(_SHOWN, name)  # at once, so that it outlasts a crash
            self._pages.setCurrentWidget(workspace)
            self.tabs.setCurrentIndex(list(_WORKSPACES).index(name))
            window_menu = fill_menu_bar(self.menuBar(), (workspace.commands, self.commands))["Window"]
            window_menu.addSeparator()
            window_menu.addActions([dock.toggleViewAction() for dock in workspace.findChildren(QDockWidget)])
        return workspace

    def resume(self) -> None:
        """Goes back to the last review, and to the workspace that was last on show."""
        self.workspaces[REVIEW].resume()
        if self._last_shown in _WORKSPACES:
            self.go_to(self._last_shown)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Opens each file in the workspace for its kind, and a folder in the workspace on show."""
        destinations: dict[str, list[Path]] = {}
        for path in paths:
            if path.suffix.lower() == ".mvmodel":
                import_model_file(self.context, path)
            else:
                name = RESEARCH if path.suffix.lower() in _RESEARCH_SUFFIXES else REVIEW
                destinations.setdefault(self._shown if path.is_dir() else name, []).append(path)
        for name, its_paths in destinations.items():
            self._open_in(name, its_paths)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closing:
            if not all(workspace.prepare_to_close() for workspace in self.workspaces.values()):
                event.ignore()
                return
            self._closing = True
            self._remember_places()
            self.context.jobs.abandon_all()
        if self.context.jobs.running:  # destroying a running thread would abort the process
            self._pages.setEnabled(False)
            self.menuBar().setEnabled(False)
            self.status.showMessage("Stopping…")
            event.ignore()

    def _build(self, name: str) -> None:
        if name not in self.workspaces:
            workspace = self.workspaces[name] = resolve_name(_WORKSPACES[name])(self.context)
            self._pages.addWidget(workspace)
            self._default_layouts[name] = workspace.saveState()
            workspace.restoreState(self._remembered(name))

    def _own_commands(self) -> list[Command]:
        context = self.context
        return [
            Command("quit", "File", "Quit", self.close, "Ctrl+Q"),
            Command("models", "Model", "Models…", partial(show_model_manager, context), "Ctrl+M"),
            Command("review", "Window", REVIEW, partial(self.go_to, REVIEW), "Ctrl+1"),
            Command("research", "Window", RESEARCH, partial(self.go_to, RESEARCH), "Ctrl+2"),
            Command("cancel", "Window", "Cancel the running job", self.status.cancel_job, "Ctrl+.", section="job"),
            Command("reset", "Window", "Reset the panels", self._reset_layout, section="job"),
            Command("shortcuts", "Help", "Keys and mouse", self._show_shortcuts, "F1"),
            Command("card", "Help", "The model's card", partial(show_model_card, context), "Shift+F1"),
            Command("about", "Help", "About MammoView", lambda: context.dialogs.inform(ABOUT), section="about"),
        ]

    def _show_shortcuts(self) -> None:
        workspace = self.workspaces[self._shown]
        self.context.dialogs.run(ShortcutSheet(self, (workspace.commands, self.commands), workspace.gestures))

    def _reset_layout(self) -> None:
        self.workspaces[self._shown].restoreState(self._default_layouts[self._shown])

    def _remembered(self, key: str) -> QByteArray:
        value = self.context.settings.value(f"window/{key}")
        return value if isinstance(value, QByteArray) else QByteArray()

    def _remember_places(self) -> None:
        self.context.settings.setValue("window/geometry", self.saveGeometry())
        for name, workspace in self.workspaces.items():
            self.context.settings.setValue(f"window/{name}", workspace.saveState())
        self.context.settings.sync()

    def _open_in(self, name: str, paths: Sequence[Path]) -> None:
        self.go_to(name, lambda workspace: workspace.open_paths(paths))

    @Slot()
    def _show_review(self) -> None:
        self.go_to(REVIEW)

    @Slot(object)
    def _load_in_research(self, path: Path) -> None:
        self._open_in(RESEARCH, [path])

    @Slot()
    def _start_demo(self) -> None:
        self.go_to(RESEARCH, lambda research: research.start_demo())

    @Slot(object, object, object)
    def _show_image(self, path: Path, box: object, aspect: float | None) -> None:
        self.show_workspace(REVIEW).show_image(path, box, aspect)

    @Slot()
    def _close_once_idle(self) -> None:
        if self._closing and not self.context.jobs.running:
            self.close()
