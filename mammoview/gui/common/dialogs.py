"""The standard modal dialogs, in one object that tests can replace."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMessageBox

from mammoview.core.errors import InputError, explain
from mammoview.core.outputs import OutputKind, guard_output

_LAST_FOLDER = "dialogs/folder"


class Dialogs:
    def __init__(self, settings: QSettings) -> None:
        self._settings = settings

    def run(self, dialog: QDialog) -> bool:
        """Show any dialog modally; true if it was accepted. Its fields stay readable until the event loop runs."""
        accepted = dialog.exec() == QDialog.DialogCode.Accepted
        dialog.deleteLater()
        return accepted

    def error(self, message: str) -> None:
        self.run(self._message_box(QMessageBox.Icon.Warning, message))

    def inform(self, message: str) -> None:
        self.run(self._message_box(QMessageBox.Icon.Information, message))

    def confirm(self, question: str, action: str, decline: str = "Cancel") -> bool:
        box = self._message_box(QMessageBox.Icon.Question, question)
        proceed = box.addButton(action, QMessageBox.ButtonRole.AcceptRole)
        box.setDefaultButton(box.addButton(decline, QMessageBox.ButtonRole.RejectRole))
        self.run(box)
        return box.clickedButton() is proceed

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """Shows bad input or a full disk in a dialog, for short work on the GUI thread."""
        try:
            yield
        except (InputError, OSError) as error:
            self.error(explain(error))

    def open_files(self, title: str, filters: str = "") -> list[Path]:
        return self._choose(title, QFileDialog.FileMode.ExistingFiles, filters)

    def open_file(self, title: str, filters: str = "") -> Path | None:
        return next(iter(self._choose(title, QFileDialog.FileMode.ExistingFile, filters)), None)

    def open_folder(self, title: str) -> Path | None:
        return next(iter(self._choose(title, QFileDialog.FileMode.Directory)), None)

    def save_file(self, title: str, suggested_name: str, filters: str = "") -> Path | None:
        return next(iter(self._choose(title, QFileDialog.FileMode.AnyFile, filters, suggested_name)), None)

    def choose_output(
        self, title: str, suggested_name: str, filters: str, kind: OutputKind, inputs: Iterable[Path] = ()
    ) -> Path | None:
        """Asks where to save. None if the user cancels, or picks a file that must not be replaced."""
        if path := self.save_file(title, suggested_name, filters):
            with self.reporting_errors():
                guard_output(path, kind, inputs)
                return path
        return None

    def _choose(self, title: str, mode: QFileDialog.FileMode, filters: str = "", name: str = "") -> list[Path]:
        folder = str(self._settings.value(_LAST_FOLDER, str(Path.home())))
        dialog = QFileDialog(QApplication.activeWindow(), title, folder, filters)
        dialog.setFileMode(mode)
        if name:
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            dialog.setDefaultSuffix(Path(name).suffix)
            dialog.selectFile(name)
        paths = [Path(path) for path in dialog.selectedFiles()] if self.run(dialog) else []
        if paths:
            self._settings.setValue(_LAST_FOLDER, str(paths[0].parent))
        return paths

    @staticmethod
    def _message_box(icon: QMessageBox.Icon, text: str) -> QMessageBox:
        box = QMessageBox(icon, "MammoView", text, parent=QApplication.activeWindow())
        box.setTextFormat(Qt.TextFormat.PlainText)
        return box
