"""The strip that says when the reader's work is not being saved where they expect."""

from collections.abc import Callable

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QFrame

from mammoview.gui.common import theme
from mammoview.gui.common.layouts import row
from mammoview.gui.common.widgets import plain_label
from mammoview.gui.review.files.autosave import Autosave
from mammoview.gui.review.findings.fields import quiet_button


class SaveBanner(QFrame):
    def __init__(self, autosave: Autosave, save_as: Callable[[], None]) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.hide()
        self._autosave = autosave
        self.label = plain_label(role="warning")
        self.dismiss = quiet_button("OK", autosave.dismiss_notice)
        self.setStyleSheet(f"#banner {{ background: {theme.RAISED}; border-left: 3px solid {theme.WARNING}; }}")
        self.setLayout(row((self.label, 1), quiet_button("Save as…", save_as), self.dismiss, margins=(10, 4, 6, 4)))
        autosave.changed.connect(self._refresh)

    @Slot()
    def _refresh(self) -> None:
        problem, notice = self._autosave.problem, self._autosave.notice
        self.label.setText(
            f"Not saved: {problem}. Your work is still here, and saving is retried." if problem else notice
        )
        self.dismiss.setVisible(not problem)
        self.setVisible(bool(problem or notice))
