"""The PACS search beside the worklist."""

from html import escape
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QWidget

from mammoview.core.progress import Progress
from mammoview.gui.common.choice import Choice
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.common.layouts import column, row
from mammoview.gui.common.widgets import plain_label, push_button
from mammoview.gui.review.pacs.retriever import Retriever
from mammoview.gui.review.pacs.sender import obstacle_to_sending, send_report
from mammoview.gui.review.pacs.server_dialog import ServerDialog
from mammoview.gui.review.session import Session
from mammoview.pacs.address_book import saved_servers
from mammoview.pacs.servers import Server
from mammoview.reviews.wording import counted

if TYPE_CHECKING:
    from mammoview.pacs.query import FoundStudy

_SERVER, _ADD = "pacs/server", "Add a server…"
_FIELDS = {  # what to search by: its title, and a hint
    "patient": ("Patient id", "Patient id, in full"),
    "name": ("Name", "Family^Given"),
    "accession": ("Accession", "Accession number, in full"),
    "date": ("Date", "2024-03-01, or from..to"),
}


class PacsPanel(QWidget):
    wanted = Signal()  # its dock is to be shown

    def __init__(self, context: AppContext, session: Session, retriever: Retriever) -> None:
        super().__init__()
        self._context, self.session, self.retriever = context, session, retriever
        self._searching, self._anonymous = LatestJob(context, self), False
        self._servers: dict[str, Server] = {}
        self._found: list[FoundStudy] = []
        self.servers, self.text, self.results = Choice(), QLineEdit(), QListWidget()
        self.by = Choice((name, title) for name, (title, _) in _FIELDS.items())
        self.results.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(21 * self.fontMetrics().lineSpacing())
        self.results.setMinimumHeight(1)  # it gives way to a long message
        self.results.setSpacing(2)
        self.priors, self.status = QCheckBox("With priors"), plain_label(role="muted")
        self.priors.setChecked(True)
        self.edit_button, self.find_button = push_button("Edit…", self.edit_server), push_button("Find", self.search)
        self.get_button, self.stop_button = push_button("Retrieve", self.retrieve), push_button("Stop", self.stop)
        server, search = row((self.servers, 1), self.edit_button), row((self.by, 1), self.find_button)
        retrieval = row((self.priors, 1), self.get_button, self.stop_button)
        rows = server, self.text, search, self.results, retrieval, self.status
        self.setLayout(column(*rows, margins=(4, 2, 2, 4), spacing=4))
        self.servers.activated.connect(self._choose_server)
        self.by.currentIndexChanged.connect(self._update)
        self.text.returnPressed.connect(self.search)
        self.results.currentRowChanged.connect(self._update)
        self.results.activated.connect(self.retrieve)
        self._searching.changed.connect(self._update)
        retriever.job.changed.connect(self._update)
        retriever.said.connect(self.status.setText)
        session.changed.connect(self._keep_blind)
        self._update()

    @property
    def server(self) -> Server | None:
        return self._servers.get(self.servers.name)

    def showEvent(self, _: object) -> None:
        self._list_servers()

    def reveal(self) -> None:
        """Shows the panel, ready to type in. Without a saved server it first asks for one."""
        self.wanted.emit()
        self._list_servers()
        if not self._servers:
            self.edit_server()
        self.text.setFocus()
        self.text.selectAll()

    def edit_server(self) -> None:
        dialog = ServerDialog(self, self._context, self.servers.name, self.server)
        if self._context.dialogs.run(dialog):
            self._remember(dialog.saved_name)
        self._list_servers()

    @Slot()
    def search(self) -> None:
        if server := self.server:
            by, text = self.by.name, self.text.text().strip()
            self._show_found([])
            self.status.setText("Searching…")
            job = self._searching.start(
                "Searching", lambda progress: _find(server, by, text, progress), self._take_found, self.status.setText
            )
            job.cancelled.connect(self._say_stopped)

    @Slot()
    def retrieve(self) -> None:
        if (server := self.server) and self.get_button.isEnabled():
            study = self._found[self.results.currentRow()]
            self.retriever.start(server, study.study_uid, priors=self.priors.isChecked())

    def stop(self) -> None:
        self._searching.stop()
        self.retriever.job.stop()

    def send_report(self) -> None:
        if obstacle := obstacle_to_sending(self.session):
            self._context.dialogs.inform(obstacle)
            return
        self._list_servers()
        if not self._servers:
            self.edit_server()
        if server := self.server:
            send_report(self._context, self.session, self.servers.currentText(), server)

    def _list_servers(self) -> None:
        with self._context.dialogs.reporting_errors():
            self._servers = saved_servers()
        self.servers.offer([*((name, name) for name in self._servers), ("", _ADD)])
        self.servers.choose(str(self._context.settings.value(_SERVER, "")) or next(iter(self._servers), ""))
        self._update()

    @Slot()
    def _choose_server(self) -> None:
        if self.server:
            self._remember(self.servers.name)
        else:
            self.edit_server()

    def _remember(self, name: str) -> None:
        """What another server found cannot be retrieved from this one."""
        self._context.settings.setValue(_SERVER, name)
        self._searching.abandon()
        self._show_found([])
        self.status.clear()

    def _take_found(self, studies: "list[FoundStudy]") -> None:
        self._show_found(studies)
        found = f"Found {counted(len(studies), 'study', 'studies')}. Enter retrieves the one selected."
        self.status.setText(found if studies else "No mammography study matches.")
        if studies:
            self.results.setFocus()

    def _show_found(self, studies: "list[FoundStudy]") -> None:
        self.results.clear()
        self._found = studies
        for number, study in enumerate(studies, 1):
            lines = [f"{study.patient}  {study.name.replace('^', ' ')}", f"{study.date}  {study.accession}"]
            self.results.addItem(f"Study {number}" if self._anonymous else "\n".join(lines))
            if not self._anonymous:
                born = f"Born {study.birth_date}" * bool(study.birth_date)
                self.results.item(number - 1).setToolTip(_plain_tip(*lines, born, study.description))
        self.results.setCurrentRow(0)

    @Slot()
    def _say_stopped(self) -> None:
        if not self._searching.busy:
            self.status.setText("Stopped.")

    @Slot()
    def _keep_blind(self) -> None:
        self.setEnabled(not self.session.review.blinded)
        if self._anonymous != self.session.anonymous:
            self._anonymous = self.session.anonymous
            self.text.clear()
            self._show_found(self._found)

    @Slot()
    def _update(self) -> None:
        busy = self._searching.busy or self.retriever.job.busy
        self.text.setPlaceholderText(_FIELDS[self.by.name][1])
        self.find_button.setEnabled(bool(self.server))
        self.get_button.setEnabled(self.results.currentRow() >= 0 and not busy)
        (self.get_button if busy else self.stop_button).hide()  # first, or the two together would widen the dock
        (self.stop_button if busy else self.get_button).show()


def _plain_tip(*lines: str) -> str:
    """A tool tip reads HTML, and a server's text must stay text."""
    return "<qt>" + "<br>".join(map(escape, filter(None, lines)))


def _find(server: Server, by: str, text: str, progress: Progress) -> "list[FoundStudy]":
    from mammoview.pacs.query import StudyQuery, find_studies, parse_days

    first_day, last_day = parse_days(text if by == "date" else "")
    patient, name, accession = (text * (by == field) for field in ("patient", "name", "accession"))
    return find_studies(server, StudyQuery(patient, name, accession, first_day, last_day), progress)
