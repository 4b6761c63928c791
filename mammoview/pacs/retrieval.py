"""Retrieving studies: by C-GET, and by C-MOVE where that is missing or leaves something out."""

import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from pydicom import Dataset
from pydicom.uid import UID
from pynetdicom import AE, build_context, evt, sop_class
from pynetdicom.events import Event

from mammoview.core.errors import InputError, explain
from mammoview.core.outputs import OutputKind, guard_output
from mammoview.core.paths import cache_folder
from mammoview.core.progress import Progress
from mammoview.pacs.connection import LARGEST_PDU, Connection, PacsError, connect, describe_status, tls_context
from mammoview.pacs.inbox import Inbox
from mammoview.pacs.query import FIND, FoundStudy, count_objects, look_up, make_query, priors_of
from mammoview.pacs.sending import is_dicom_file
from mammoview.pacs.servers import Server
from mammoview.pacs.storage_kinds import SYNTAXES, storage_contexts

GET = sop_class.StudyRootQueryRetrieveInformationModelGet  # type: ignore[attr-defined]
MOVE = sop_class.StudyRootQueryRetrieveInformationModelMove  # type: ignore[attr-defined]
DICOM_FILE = OutputKind("a DICOM file", is_dicom_file)
_UNKNOWN_DESTINATION = 0xA801


@dataclass(frozen=True)
class Retrieved:
    """A study of which every object has arrived. It is published too."""

    study: FoundStudy
    paths: tuple[Path, ...]


def retrieved_folder() -> Path:
    """Where exams go unless the user names a folder."""
    return cache_folder("retrieved")


def clear_retrieved() -> int:
    """Deletes the retrieved exams, and gives the number of their files."""
    count = sum(1 for _ in retrieved_folder().rglob("*.dcm"))
    shutil.rmtree(retrieved_folder())
    return count


def retrieve(server: Server, study_uid: str, folder: Path, progress: Progress, *, priors: bool) -> list[Retrieved]:
    """Writes each study to a folder of its own in `folder`, file by file. A failure leaves what has arrived."""
    if not re.fullmatch(r"[\w.-]{1,64}", study_uid, re.ASCII):  # anything else could match many studies
        raise InputError(f"'{study_uid}' is not a study's UID.")
    with connect(server, [build_context(service) for service in (FIND, GET, MOVE)], progress) as connection:
        studies = [look_up(connection, study_uid)]
        studies += priors_of(connection, studies[0]) if priors else []
        studies = [replace(study, objects=count_objects(connection, study)) for study in studies]
        gets, moves = connection.accepts(GET), connection.accepts(MOVE)
    if not (gets or moves):
        raise PacsError(f"{server} does not let {server.our_title} retrieve exams.")
    if not (gets or server.move_port):
        raise PacsError(f"{server} has no C-GET. For C-MOVE, give the port on which it knows {server.our_title}.")
    retrieved = []
    for place, study in enumerate(studies):
        part = progress.part(place / len(studies), (place + 1) / len(studies))
        retrieved.append(_Transfer(server, Inbox(study, folder, part), progress).run(gets=gets, moves=moves))
        progress.publish(retrieved[-1])
    return retrieved


def retrieve_whole(
    server: Server, study_uid: str, folder: Path, progress: Progress, *, priors: bool
) -> list[Retrieved]:
    """Like `retrieve`, but nothing appears in `folder` until everything has arrived."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".part", ".", folder) as staging:
        studies = retrieve(server, study_uid, Path(staging), progress, priors=priors)
        places = {path: folder / path.relative_to(staging) for study in studies for path in study.paths}
        for place in places.values():
            place.parent.mkdir(mode=0o700, exist_ok=True)
            guard_output(place, DICOM_FILE)
        return [Retrieved(done.study, tuple(path.replace(places[path]) for path in done.paths)) for done in studies]


class _Transfer:
    """Asks for one study in one way after another, until all its objects have arrived."""

    def __init__(self, server: Server, inbox: Inbox, progress: Progress) -> None:
        self._server, self._inbox, self._progress = server, inbox, progress
        self._query = make_query("STUDY", {"StudyInstanceUID": inbox.study.study_uid})
        self._whole, self._last_status = False, Dataset()

    def run(self, *, gets: bool, moves: bool) -> Retrieved:
        inbox, port = self._inbox, self._server.move_port if moves else None
        try:
            if gets:
                self._get_all(may_move=bool(port))
            for their_choice in (True, False):
                if port and not self._whole:
                    self._move(port, their_choice=their_choice)
            if not self._whole:
                raise PacsError(f"{self._server} did not send the rest ({describe_status(self._last_status)}).")
        except PacsError as error:
            self._progress.check()
            exam = f"The exam of {inbox.study.date}" if inbox.study.date else "The exam"
            arrived = f"{len(inbox.paths)} of its {inbox.expected} objects arrived"
            raise PacsError(f"{exam} is incomplete: {arrived}. {error}") from error
        return Retrieved(inbox.study, tuple(inbox.paths.values()))

    def _get_all(self, *, may_move: bool) -> None:
        try:
            accepted = self._get()
        except PacsError:
            if may_move and not self._inbox.paths:  # Orthanc hangs up on a caller that may only use C-MOVE
                return
            raise
        # dcmtk's server sends only in the first syntax that it accepted, so each compression gets a turn alone.
        # A server that then sends an object again can convert, and lacks the rest for another reason.
        for syntax in accepted[1:]:
            if syntax.is_compressed and not (self._whole or self._inbox.repeats):
                self._get(syntax)

    def _get(self, only_syntax: str = "") -> list[UID]:
        """Gives the syntaxes that the server accepted."""
        receiving, handlers = storage_contexts(only_syntax), [(evt.EVT_C_STORE, self._inbox.store)]
        with connect(
            self._server, [build_context(GET)], self._progress, receiving=receiving, handlers=handlers
        ) as link:
            accepted = {context.transfer_syntax[0] for context in link.association.accepted_contexts if context.as_scp}
            link.require(GET, "retrieve exams")
            self._follow(link, link.association.send_c_get(self._query, GET))
        return [syntax for syntax in SYNTAXES if syntax in accepted]

    def _move(self, port: int, *, their_choice: bool) -> None:
        with (
            connect(self._server, [build_context(MOVE)], self._progress) as link,
            _listening(link, port, self._inbox, their_choice=their_choice),
        ):
            link.require(MOVE, "retrieve exams")
            self._follow(link, link.association.send_c_move(self._query, self._server.our_title, MOVE))

    def _follow(self, connection: Connection, responses: Iterable[tuple[Dataset, object]]) -> None:
        server, inbox = self._server, self._inbox
        for status, _ in responses:
            self._last_status, code = status, connection.status_code(status, "during the transfer")
            counts = (f"NumberOf{kind}Suboperations" for kind in ("Remaining", "Completed", "Failed", "Warning"))
            inbox.expected = max(inbox.expected, sum(status.get(count) or 0 for count in counts))
        if inbox.disk_error:
            raise PacsError(f"It could not be saved: {explain(inbox.disk_error)}.")
        if code == _UNKNOWN_DESTINATION:
            raise PacsError(f"{server} does not know where to send to {server.our_title}. Ask its administrator.")
        self._whole = len(inbox.paths) >= max(inbox.expected, 1) and bool(inbox.study.objects or not code)


@contextmanager
def _listening(connection: Connection, port: int, inbox: Inbox, *, their_choice: bool) -> Iterator[None]:
    """Opens the port for C-MOVE, on the one address through which we reach the server.

    Of the syntaxes that the server proposes, it takes the server's first choice, or else ours.
    """
    server = connection.server
    if server.tls and not server.tls.certificate:
        raise PacsError("C-MOVE over TLS needs a certificate of our own.")

    def accept_proposals(event: Event) -> None:
        proposed: dict[str, list[str]] = {}
        for context in event.assoc.requestor.requested_contexts:
            proposed.setdefault(str(context.abstract_syntax), [] if their_choice else [*SYNTAXES]).extend(
                context.transfer_syntax
            )
        event.assoc.acceptor.supported_contexts = [build_context(*proposal) for proposal in proposed.items()]

    receiver = AE(server.our_title)
    receiver.require_called_aet, receiver.maximum_pdu_size = True, LARGEST_PDU
    receiver.acse_timeout = receiver.network_timeout = server.timeout
    try:
        receiver.start_server(
            (connection.local_address, port),
            block=False,
            ssl_context=tls_context(server.tls, listening=True) if server.tls else None,
            contexts=storage_contexts(SYNTAXES[0]),
            evt_handlers=[
                (evt.EVT_REQUESTED, accept_proposals),
                (evt.EVT_C_STORE, inbox.store),
                (evt.EVT_DATA_RECV, connection.note_traffic),
            ],
        )
    except OSError as error:
        raise PacsError(f"Port {port} cannot be opened for C-MOVE: {explain(error)}.") from error
    try:
        yield
    finally:
        receiver.shutdown()
