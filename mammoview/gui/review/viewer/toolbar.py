"""The row of tools above the panes."""

from functools import partial
from html import escape

from PySide6.QtCore import QSize, Qt, Slot
from PySide6.QtGui import QColor, QIcon, QPainter
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton

from mammoview.core.paths import resource
from mammoview.gui.common import theme
from mammoview.gui.common.commands import CommandSet
from mammoview.gui.common.widgets import plain_label
from mammoview.gui.review.files.autosave import Autosave
from mammoview.gui.review.session import Session
from mammoview.gui.review.viewer.hanging import CC, MLO, OVERVIEW, PRIOR, SINGLE, ImageRef, in_order
from mammoview.gui.review.viewer.viewer import Viewer
from mammoview.reviews.shapes import BOX, ELLIPSE, FREEHAND, LINE
from mammoview.reviews.wording import counted

# Each command has an icon of its own name.
_GROUPS = (
    ("open-folder", "undo", "redo"),
    (BOX, ELLIPSE, FREEHAND, LINE),
    (OVERVIEW, CC, MLO, SINGLE, PRIOR, "flick", "protocol"),
    ("fit", "life-size", "quadrant"),
    ("invert", "enhance", "peaks", "identity"),
    ("show-marks", "heat", "next-mark", "accept-mark", "dismiss-mark"),
)
_ICON_SIZE = QSize(20, 20)


class Toolbar(QToolBar):
    def __init__(self, commands: CommandSet, session: Session, viewer: Viewer, autosave: Autosave) -> None:
        super().__init__("Tools")
        self._session, self._viewer, self._autosave = session, viewer, autosave
        self.setObjectName("Tools")
        self.setMovable(False)
        self.setIconSize(_ICON_SIZE)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        for group in _GROUPS:
            for name in group:
                commands[name].setIcon(_icon(name))
                commands[name].setIconVisibleInMenu(False)
                self.addAction(commands[name])
            self.addSeparator()
        self.tones, self.views = self._menu_button("LUT or window"), self._menu_button("Every image of this exam")
        self._tones_action, self._views_action = self.addWidget(self.tones), self.addWidget(self.views)
        self.tones.menu().aboutToShow.connect(self._list_tones)
        self.views.menu().aboutToShow.connect(self._list_views)
        self.note = plain_label(role="muted", wrap=False)
        self.note.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.note.setContentsMargins(0, 0, 6, 0)
        self.note.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.note.setMinimumWidth(1)
        self.addWidget(self.note)
        viewer.changed.connect(self._refresh)
        session.changed.connect(self._name_review)
        autosave.changed.connect(self._name_review)
        self._refresh()

    def _menu_button(self, tip: str) -> QToolButton:
        button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setToolTip(tip)
        button.setMenu(QMenu(button))
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setStyleSheet("QToolButton::menu-indicator { image: none; }")
        return button

    @Slot()
    def _refresh(self) -> None:
        """Show each menu only where the exam gives it something to offer."""
        exam, state, names = self._session.exam, self._viewer.state, self._viewer.tone_names()
        self._tones_action.setVisible(len(names) > 1)
        if names:
            self.tones.setText(f"Window: {_literal(state.look.tone if state.look.tone in names else names[0])} ▾")
        unseen = sum(ImageRef(exam.key, image.key) not in state.refs for image in exam.images) if exam else 0
        self._views_action.setVisible(bool(unseen))
        self.views.setText(f"{counted(unseen, 'more view')} ▾")

    @Slot()
    def _name_review(self) -> None:
        review, path = self._session.review, self._autosave.path
        self.note.setToolTip("")
        if review.running_study:
            self.note.setText(f"{'Blinded study' if review.blinded else 'Study'}, read by {review.reader}")
        elif path and not self._autosave.problem:
            self.note.setText("Saved")
            self.note.setToolTip("" if self._session.anonymous else f"<p>{escape(str(path))}</p>")
        else:
            self.note.clear()

    @Slot()
    def _list_tones(self) -> None:
        self.tones.menu().clear()
        for name in self._viewer.tone_names():
            self.tones.menu().addAction(_literal(name), partial(self._viewer.set_tone, name))

    @Slot()
    def _list_views(self) -> None:
        self.views.menu().clear()
        for image in in_order(self._session.exam) if self._session.exam else ():
            self.views.menu().addAction(_literal(image.title), partial(self._viewer.show_alone, image.key))


def _icon(name: str) -> QIcon:
    """A command's icon, with its own disabled look: the style's is too like these grey drawings."""
    drawing, icon = QIcon(str(resource("icons", "review", f"{name.lower()}.svg"))), QIcon()
    for ratio in (1, 2):
        icon.addPixmap(pixmap := drawing.pixmap(_ICON_SIZE * ratio, 1))
        with QPainter(pixmap) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(pixmap.rect(), QColor(theme.DISABLED))
        icon.addPixmap(pixmap, QIcon.Mode.Disabled)
    return icon


def _literal(text: str) -> str:
    return text.replace("&", "&&")
