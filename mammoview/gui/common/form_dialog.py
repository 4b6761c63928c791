"""A small dialog of labelled fields."""

from collections.abc import Mapping

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from mammoview.gui.common.choice import Choice
from mammoview.gui.common.widgets import plain_label

_WIDTH = 460


class FormDialog(QDialog):
    """A dialog of labelled fields. `end_with` adds its buttons: an action and Cancel, or Close alone."""

    def __init__(self, parent: QWidget | None, title: str, advice: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(_WIDTH)
        self.form = QFormLayout(self)
        self.form.setVerticalSpacing(8)
        self.buttons = QDialogButtonBox()
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        if advice:
            self.form.addRow(plain_label(advice, "muted"))

    def end_with(self, action: str = "") -> None:
        if action:
            self.buttons.addButton(action, QDialogButtonBox.ButtonRole.AcceptRole).setProperty("primary", True)
        self.buttons.addButton("Cancel" if action else "Close", QDialogButtonBox.ButtonRole.RejectRole)
        self.form.addRow(self.buttons)
        self.resize(_WIDTH, self.heightForWidth(_WIDTH) if self.hasHeightForWidth() else self.sizeHint().height())

    def add_choice(self, title: str, options: Mapping[str, str], chosen: str) -> Choice:
        """Adds a drop-down list. `options` gives the text for each value."""
        choice = Choice(options.items())
        choice.choose(chosen)
        self.form.addRow(title, choice)
        return choice
