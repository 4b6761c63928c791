"""The dialog that adds, changes, tests or forgets a PACS server."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QLineEdit, QSpinBox, QStyle, QWidget

from mammoview.core.errors import InputError
from mammoview.core.progress import Progress
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.form_dialog import FormDialog
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.common.widgets import plain_label, push_button
from mammoview.pacs.address_book import save_servers, saved_servers
from mammoview.pacs.servers import OUR_TITLE, TIMEOUT_SECONDS, Server, Tls


class ServerDialog(FormDialog):
    """Saves what is entered when it is accepted. `name` is that of a saved server, or empty for a new one."""

    def __init__(self, parent: QWidget, context: AppContext, name: str, server: Server | None) -> None:
        advice = "Ask the PACS administrator for its address, and to register MammoView's AE title there."
        super().__init__(parent, "PACS server", advice)
        self._context, self._old_name, self._testing = context, name, LatestJob(context, self)
        tls = server.tls if server else None
        self.address = self._add_text("Address", str(server or ""), "AET@HOST:PORT")
        self.name = self._add_text("Name", name, "Optional")
        self.our_title = self._add_text("MammoView's AE title", server.our_title if server else OUR_TITLE)
        self.move_port = QSpinBox(maximum=2**16 - 1)
        self.move_port.setSpecialValueText("None: C-GET only")
        self.move_port.setValue((server.move_port or 0) if server else 0)
        self.form.addRow("Port for C-MOVE", self.move_port)
        self.timeout = QSpinBox(minimum=1, maximum=3600, suffix=" s")
        self.timeout.setValue(round(server.timeout if server else TIMEOUT_SECONDS))
        self.form.addRow("Time-out", self.timeout)
        self.tls = QCheckBox("Use TLS")
        self.tls.setChecked(bool(tls))
        tls = tls or Tls()
        self.form.addRow("", self.tls)
        self.files = [
            self._add_file("CA certificate", tls.authority, "The system's list"),
            self._add_file("Client certificate", tls.certificate, "None"),
            self._add_file("Private key", tls.key, "In the certificate's file"),
        ]
        self.verdict = plain_label()
        self.verdict.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.form.addRow(self.verdict)
        self.buttons.addButton(push_button("Test", self.test), QDialogButtonBox.ButtonRole.ActionRole)
        if server:
            self.buttons.addButton(push_button("Forget", self.forget), QDialogButtonBox.ButtonRole.ResetRole)
        self.end_with("Save")
        self.finished.connect(self._testing.abandon)

    @property
    def server(self) -> Server:
        files = (Path(text).expanduser().absolute() if (text := one.text().strip()) else None for one in self.files)
        return replace(
            Server.at(self.address.text()),
            our_title=self.our_title.text().strip(),
            move_port=self.move_port.value() or None,
            timeout=self.timeout.value(),
            tls=Tls(*files) if self.tls.isChecked() else None,
        )

    @property
    def saved_name(self) -> str:
        return self.name.text().strip() or self.address.text().partition("@")[0].strip()

    def test(self) -> None:
        with self._context.dialogs.reporting_errors():
            server, say = self.server, self.verdict.setText
            say("Connecting…")
            self._testing.start("Testing the server", lambda progress: _echo(server, progress), say, say)

    def forget(self) -> None:
        with self._context.dialogs.reporting_errors():
            save_servers(self._others())
            super().accept()

    @Slot()
    def accept(self) -> None:
        with self._context.dialogs.reporting_errors():
            if self.saved_name in (others := self._others()):
                raise InputError(f"Another server is saved as '{self.saved_name}'. Choose another name.")
            save_servers(others | {self.saved_name: self.server})
            super().accept()

    def _others(self) -> dict[str, Server]:
        return {name: server for name, server in saved_servers().items() if name != self._old_name}

    def _add_text(self, title: str, text: str, hint: str = "") -> QLineEdit:
        self.form.addRow(title, field := QLineEdit(text, placeholderText=hint))
        return field

    def _add_file(self, title: str, path: Path | None, hint: str) -> QLineEdit:
        def choose() -> None:
            field.setText(str(self._context.dialogs.open_file(f"{title}: a PEM file") or field.text()))

        field, icon = self._add_text(title, str(path or ""), hint), QStyle.StandardPixmap.SP_DirOpenIcon
        browse = field.addAction(self.style().standardIcon(icon), QLineEdit.ActionPosition.TrailingPosition)
        browse.triggered.connect(choose)
        field.setEnabled(self.tls.isChecked())
        self.tls.toggled.connect(field.setEnabled)
        return field


def _echo(server: Server, progress: Progress) -> str:
    from mammoview.pacs.connection import echo

    echo(server, progress)
    return f"{server} answers."
