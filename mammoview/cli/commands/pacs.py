"""`mammoview pacs`: find, retrieve and send exams."""

import argparse
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from mammoview.cli.output import Output, format_table
from mammoview.core.errors import InputError
from mammoview.core.progress import Progress
from mammoview.pacs.servers import OUR_TITLE, TIMEOUT_SECONDS, Server, Tls
from mammoview.reviews.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    def add(name: str, act: Callable[..., Output], summary: str, *, server: bool = True) -> argparse.ArgumentParser:
        action = actions.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        action.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON document")
        action.set_defaults(act=act)
        if server:
            _add_server_arguments(action)
        return action

    add("echo", _echo, "test the connection")
    find = add("find", _find, "list mammography studies")
    find.add_argument("--patient", default="", type=str.strip, metavar="ID", help="the whole patient id")
    find.add_argument("--name", default="", type=str.strip, metavar="FAMILY^GIVEN", help="the start of her name")
    find.add_argument("--accession", default="", type=str.strip, metavar="NUMBER", help="the whole accession number")
    find.add_argument("--date", default="", metavar="DAY[..DAY]", help="such as 2024-03-01 or 2024-01-01..2024-06-30")
    find.add_argument("--any-modality", action="store_true", help="also list studies that have no MG series")
    get = add("get", _get, "retrieve a study, whole or not at all")
    get.add_argument("study_uid", metavar="STUDY_UID", help="as `find` lists it")
    get.add_argument("-o", "--output", type=Path, metavar="FOLDER", help="(default: a private folder of MammoView's)")
    get.add_argument("--priors", action="store_true", help="also retrieve the patient's earlier mammography studies")
    send = add("send", _send, "send DICOM files, such as reports")
    send.add_argument("paths", nargs="+", type=Path, metavar="FILE", help="a DICOM file, or a folder of them")
    add("save", _save, "save a server and its options under a name").add_argument("name", metavar="NAME")
    add("forget", _forget, "delete a saved server", server=False).add_argument("name", metavar="NAME")
    add("servers", _list_servers, "list the saved servers", server=False)
    add("clear", _clear, "delete the exams in MammoView's own folder of retrieved exams", server=False)


def _add_server_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the server").add_argument
    add("--server", required=True, metavar="AET@HOST:PORT", help="its address, or a saved name")
    add("--our-title", metavar="AET", help=f"the AE title by which it knows us (default: {OUR_TITLE})")
    add("--move-port", type=int, metavar="PORT", help="the port to which it sends us exams by C-MOVE")
    add("--timeout", type=float, metavar="SECONDS", help=f"the longest silence (default: {TIMEOUT_SECONDS:g})")
    add("--tls", action="store_true", help="encrypt, and check the server's certificate")
    add("--authority", type=Path, metavar="PEM", help="who signed that certificate (default: the system's list)")
    add("--certificate", type=Path, metavar="PEM", help="our own certificate, for TLS")
    add("--key", type=Path, metavar="PEM", help="its private key, if that is a separate file")


def run(arguments: argparse.Namespace, progress: Progress) -> Output:
    output: Output = arguments.act(arguments, progress)
    return output


def _server(arguments: argparse.Namespace) -> Server:
    from mammoview.pacs.address_book import saved_servers

    server = saved_servers().get(arguments.server) or Server.at(arguments.server)
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    files = {name: given[name].absolute() for name in ("authority", "certificate", "key") if name in given}
    if files or arguments.tls:
        server = replace(server, tls=replace(server.tls or Tls(), **files))
    return replace(server, **{name: given[name] for name in ("our_title", "move_port", "timeout") if name in given})


def _echo(arguments: argparse.Namespace, progress: Progress) -> Output:
    from mammoview.pacs.connection import echo

    echo(server := _server(arguments), progress)
    return Output(f"{server} answers.", {"server": str(server), "ok": True})


def _find(arguments: argparse.Namespace, progress: Progress) -> Output:
    from mammoview.pacs.query import StudyQuery, find_studies, parse_days

    first_day, last_day = parse_days(arguments.date)
    search = StudyQuery(
        arguments.patient, arguments.name, arguments.accession, first_day, last_day, arguments.any_modality
    )
    studies = find_studies(_server(arguments), search, progress)
    rows = [(s.patient, s.name, s.date, s.accession, " ".join(s.modalities), s.objects, s.study_uid) for s in studies]
    table = format_table(("Patient", "Name", "Date", "Accession", "Modalities", "Objects", "Study UID"), rows)
    nothing = "No study matches." if search.any_modality else "No mammography study matches."
    return Output(table if rows else nothing, {"studies": [asdict(study) for study in studies]})


def _get(arguments: argparse.Namespace, progress: Progress) -> Output:
    from mammoview.pacs.retrieval import retrieve_whole, retrieved_folder

    server, folder = _server(arguments), arguments.output or retrieved_folder()
    retrieved = retrieve_whole(server, arguments.study_uid, folder, progress, priors=arguments.priors)
    rows = [(done.study.date, len(done.paths), done.paths[0].parent) for done in retrieved]
    studies = [
        {"study_uid": done.study.study_uid, "date": done.study.date, "files": list(map(str, done.paths))}
        for done in retrieved
    ]
    return Output(format_table(("Date", "Files", "Folder"), rows), {"folder": str(folder), "studies": studies})


def _send(arguments: argparse.Namespace, progress: Progress) -> Output:
    from mammoview.pacs.sending import send_files

    sent = send_files(server := _server(arguments), arguments.paths, progress)
    text = f"Sent {counted(len(sent), 'file')} to {server}."
    return Output(text, {"server": str(server), "sent": list(map(str, sent))})


def _clear(arguments: argparse.Namespace, progress: Progress) -> Output:
    from mammoview.pacs.retrieval import clear_retrieved

    count = clear_retrieved()
    return Output(f"Deleted {counted(count, 'retrieved file')}.", {"deleted": count})


def _save(arguments: argparse.Namespace, progress: Progress) -> Output:
    from mammoview.pacs.address_book import save_servers, saved_servers

    save_servers(saved_servers() | {arguments.name: _server(arguments)})
    return _list_servers(arguments, progress)


def _forget(arguments: argparse.Namespace, progress: Progress) -> Output:
    from mammoview.pacs.address_book import save_servers, saved_servers

    servers = saved_servers()
    if not servers.pop(arguments.name, None):
        raise InputError(f"No server is saved as '{arguments.name}'.")
    save_servers(servers)
    return _list_servers(arguments, progress)


def _list_servers(arguments: argparse.Namespace, progress: Progress) -> Output:
    from mammoview.pacs.address_book import saved_servers

    servers = saved_servers()
    rows = [(name, str(s), s.our_title, s.move_port, bool(s.tls)) for name, s in servers.items()]
    keys = "name", "server", "our_title", "move_port", "tls"
    table = format_table(("Name", "Server", "Our title", "C-MOVE port", "TLS"), rows)
    return Output(
        table if rows else "No server is saved.", {"servers": [dict(zip(keys, row, strict=True)) for row in rows]}
    )
