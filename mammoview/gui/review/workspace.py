"""The Review workspace, which puts its parts together."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, Slot
from PySide6.QtGui import QHideEvent, QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QDockWidget, QMenu

from mammoview.gui.common.commands import Command, CommandSet
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.layouts import NO_MARGINS, column, panel
from mammoview.gui.common.widgets import EmptyPane, push_button
from mammoview.gui.common.workspace import Workspace
from mammoview.gui.review.files.autosave import Autosave
from mammoview.gui.review.files.commands import file_commands
from mammoview.gui.review.files.exporter import Exporter
from mammoview.gui.review.files.review_files import ReviewFiles
from mammoview.gui.review.files.save_banner import SaveBanner
from mammoview.gui.review.findings.breast_panel import BreastPanel
from mammoview.gui.review.findings.commands import edit_commands, label_commands
from mammoview.gui.review.findings.finding_panel import FindingPanel
from mammoview.gui.review.findings.labeller import Labeller
from mammoview.gui.review.findings.predictor import Predictor
from mammoview.gui.review.marks.click_fitter import ClickFitter
from mammoview.gui.review.marks.commands import mark_commands
from mammoview.gui.review.marks.layer import MarkLayer
from mammoview.gui.review.marks.second_reader import SecondReader
from mammoview.gui.review.pacs.commands import pacs_commands
from mammoview.gui.review.pacs.panel import PacsPanel
from mammoview.gui.review.pacs.retriever import Retriever
from mammoview.gui.review.session import Session
from mammoview.gui.review.study.commands import study_commands
from mammoview.gui.review.study.study_control import StudyControl
from mammoview.gui.review.thumbnails import ExamThumbnails
from mammoview.gui.review.viewer.commands import screen_commands, tool_commands, view_commands
from mammoview.gui.review.viewer.monitors import Monitors
from mammoview.gui.review.viewer.picture_loader import PictureLoader
from mammoview.gui.review.viewer.pointer import GESTURES
from mammoview.gui.review.viewer.toolbar import Toolbar
from mammoview.gui.review.viewer.viewer import Viewer
from mammoview.gui.review.worklist.commands import image_commands, worklist_commands
from mammoview.gui.review.worklist.image_lister import ImageLister
from mammoview.gui.review.worklist.worklist import Worklist
from mammoview.imaging.geometry import Box
from mammoview.reviews.review_file import REVIEW_SUFFIX
from mammoview.studies.design import DESIGN_SUFFIX

_WORKLIST_WIDTH, _PANEL_WIDTH = 204, 312
_POINTER_MENU = (
    ("accept-mark", "dismiss-mark"),
    ("delete", "join", "split"),
    ("fit", "life-size", "reset-tone"),
    ("nipple", "mirror", "correct", "header"),
)


class ReviewWorkspace(Workspace):
    gestures = GESTURES

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.session = session = Session(self)
        self.autosave = Autosave(context.jobs, session, self)
        self.files = ReviewFiles(context, session, self.autosave, self)
        self.loader = PictureLoader(context.jobs, self)
        self.viewer = viewer = Viewer(context, session, self.loader)
        self.predictor = Predictor(context, session, self.loader, self)
        self.second_reader = SecondReader(context, session, viewer, self.loader, self.predictor)
        self.monitors = Monitors(context, viewer)
        self.labeller = Labeller(context, session, viewer)
        self.lister = ImageLister(context, session, self.files, viewer)
        self.study = StudyControl(context, session, self.files, viewer)
        self.exporter = Exporter(context, session, viewer, self)
        self.pacs = PacsPanel(context, session, Retriever(context, session, self.files, self.lister, viewer))
        self.worklist = Worklist(session, ExamThumbnails(context, self.loader, self), viewer)
        self.findings = FindingPanel(context, session, viewer, self.labeller, self.predictor)
        self.breasts = BreastPanel(session, self.labeller, viewer)
        self.banner = SaveBanner(self.autosave, self.files.save_as)
        self.commands = CommandSet(self._list_commands(), self)
        self.toolbar = Toolbar(self.commands, session, viewer, self.autosave)
        self.welcome = self._make_welcome()
        self._lay_out()
        self._hidden_docks: list[QDockWidget] = []

        viewer.layers.append(MarkLayer(session, self.second_reader))
        ClickFitter(context, session, viewer.pointer)
        for name in ("undo", "redo"):
            self.commands[name].setIconText(self.commands[name].text())  # the help sheet's name for it, which stays
        viewer.changed.connect(self._refresh_commands)
        self.second_reader.changed.connect(self._refresh_commands)
        self._refresh_commands()
        self.worklist.set_remark(self.second_reader.remark, self.second_reader.changed)
        self.monitors.actions = [self.commands[command.id] for command in self.commands.commands]
        self.monitors.spread_changed.connect(self.commands["monitors"].setChecked)
        session.exam_shown.connect(self._show_page)
        self.breasts.report_requested.connect(self.commands["report"].trigger)
        viewer.pointer.menu_requested.connect(self._show_pointer_menu)

    def resume(self) -> None:
        self.files.resume()

    def open_paths(self, paths: Sequence[Path]) -> None:
        reviews = [path for path in paths if path.suffix.lower() == REVIEW_SUFFIX]
        if reviews:
            self.files.open(reviews[-1])
        designs = [path for path in paths if path.suffix.lower() == DESIGN_SUFFIX]
        if designs:
            self.study.open_design(designs[-1])
        if images := [path for path in paths if path not in (*reviews, *designs)]:
            self.lister.open(images)

    def show_image(self, path: Path, box: Box | None, aspect: float | None = None) -> None:
        self.lister.point_out(path, box, aspect)

    def prepare_to_close(self) -> bool:
        if may_close := self.files.may_leave():
            self.monitors.gather()
            self.autosave.release()
        return may_close

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:  # out of a text field; a click on an image would draw
            self._show_page()

    def showEvent(self, event: QShowEvent) -> None:
        self._show_page()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # another workspace is on show, or the window closes
            self.monitors.gather()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.welcome.setGeometry(self.rect())

    def _list_commands(self) -> list[Command]:
        """A command that does not say when it is possible needs an exam on show."""
        commands = [
            *image_commands(self.lister),
            *file_commands(self.context, self.session, self.files, self.exporter, self),
            *pacs_commands(self.pacs),
            *edit_commands(self.session, self.labeller, self.predictor),
            *view_commands(self.context, self.session, self.viewer),
            *screen_commands(self.monitors, self._toggle_panels),
            *tool_commands(self.viewer),
            *label_commands(self.session, self.labeller, self.findings),
            *mark_commands(self.session, self.second_reader),
            *worklist_commands(self.session, self.worklist, self.labeller),
            *study_commands(self.study),
        ]
        return [replace(command, possible=command.possible or (lambda: self.session.exam)) for command in commands]

    @Slot()
    def _refresh_commands(self) -> None:
        self.commands.refresh()
        for name, steps in ("undo", self.session.history.done), ("redo", self.session.history.undone):
            self.commands[name].setText(f"{name.capitalize()} {steps[-1].title if steps else ''}".strip())

    def _toggle_panels(self) -> None:
        """Hide the panels, or show those that were hidden. Where the images cover the window, bring it forward."""
        docks = self.findChildren(QDockWidget)
        if self.monitors.covers_main_window:
            self.monitors.swap_front()
        elif shown := [dock for dock in docks if not dock.isHidden()]:
            self._hidden_docks = shown
            for dock in shown:
                dock.hide()
        else:
            for dock in self._hidden_docks or [dock for dock in docks if dock.objectName() != "PACS"]:
                dock.show()

    def _make_welcome(self) -> EmptyPane:
        return EmptyPane(
            "Open a mammogram",
            "Drop images, a folder or a DICOMDIR here. Then draw round anything to see its predicted class.\n"
            "Research software, not a medical device.\n",
            push_button("Open a folder…", self.lister.choose_folder, primary=True),
            push_button("Open images…", self.lister.choose_images),
            push_button("Search a PACS…", self.pacs.reveal),
            push_button("Try a synthetic exam", self.lister.open_phantom),
            push_button("Watch MOAE train on real data", self.context.demo_requested.emit),
        )

    def _lay_out(self) -> None:
        self.welcome.setParent(self)  # it covers the panels, which so keep the places that the user gave them
        self.welcome.setAutoFillBackground(True)
        self.addToolBar(self.toolbar)
        self.setCentralWidget(panel(column(self.banner, self.viewer, margins=NO_MARGINS, spacing=2)))
        calls = panel(column(self.findings, self.breasts, margins=(4, 0, 8, 6), spacing=2))
        calls.setMinimumWidth(_PANEL_WIDTH)
        self.worklist.setMinimumWidth(_WORKLIST_WIDTH)
        left = self.add_dock("Worklist", self.worklist, Qt.DockWidgetArea.LeftDockWidgetArea)
        self._pacs_dock = self.add_dock("PACS", self.pacs, Qt.DockWidgetArea.LeftDockWidgetArea)
        self._pacs_dock.hide()
        self._pacs_dock.visibilityChanged.connect(self._show_page)
        self.pacs.wanted.connect(self._pacs_dock.show)
        right = self.add_dock("Findings", calls, Qt.DockWidgetArea.RightDockWidgetArea)
        self.resizeDocks([left, right], [_WORKLIST_WIDTH, _PANEL_WIDTH], Qt.Orientation.Horizontal)

    @Slot()
    def _show_page(self) -> None:
        self.welcome.setVisible(not self.session.review.exams and self._pacs_dock.isHidden())
        self.welcome.raise_()
        (self.viewer if self.session.review.exams else self.welcome).setFocus()

    @Slot(QPoint)
    def _show_pointer_menu(self, at: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for names in _POINTER_MENU:
            menu.addSeparator()
            menu.addActions([self.commands[name] for name in names if self.commands[name].isEnabled()])
        menu.popup(at)
