"""Sending DICOM files to a server (C-STORE)."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import pydicom
from pydicom import uid
from pydicom.dataelem import RawDataElement
from pynetdicom import build_context

from mammoview.core.errors import InputError
from mammoview.core.outputs import opening_of
from mammoview.core.progress import Progress
from mammoview.pacs.connection import Connection, PacsError, connect, describe_status
from mammoview.pacs.servers import Server

_PLAIN_SYNTAXES = uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian
_MOST_CONTEXTS, _UNDEFINED_LENGTH = 128, 0xFFFFFFFF
_STORED = 0x0000, 0xB000, 0xB006, 0xB007  # the warnings mean that the server changed some tags


def send_files(server: Server, paths: Sequence[Path], progress: Progress) -> list[Path]:
    """Sends these files, and the DICOM files in these folders. Gives what was sent; the first failure stops it."""
    files = list(dict.fromkeys(_dicom_files(paths)))
    if not files:
        raise InputError("There is no DICOM file to send.")
    kinds = dict.fromkeys(map(_kind, files))
    if len(kinds) > _MOST_CONTEXTS:
        raise InputError(f"These files are of more than {_MOST_CONTEXTS} kinds. Send fewer at a time.")
    with connect(server, [build_context(kind, list(syntaxes)) for kind, syntaxes in kinds], progress) as connection:
        for count, path in enumerate(files):
            progress.report(count / len(files), f"Sending {count + 1} of {len(files)}")
            try:
                _send(connection, path)
            except PacsError as error:
                raise PacsError(f"{error} Files sent: {count} of {len(files)}.") from error
    return files


def _send(connection: Connection, path: Path) -> None:
    server, dataset = connection.server, pydicom.dcmread(path)
    purpose = f"store {path} ({dataset.SOPClassUID.name}, {dataset.file_meta.TransferSyntaxUID.name})"
    connection.require(dataset.SOPClassUID, purpose)
    try:
        status = connection.association.send_c_store(dataset)
    except ValueError:
        raise PacsError(f"{server} does not let {server.our_title} {purpose}.") from None
    if connection.status_code(status, f"while {path.name} was being sent") not in _STORED:
        raise PacsError(f"{server} refused {path} ({describe_status(status)}).")


def _dicom_files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            inside = (file for file in sorted(path.rglob("*")) if file.is_file() and file.name != "DICOMDIR")
            yield from filter(is_dicom_file, inside)
        elif is_dicom_file(path):
            yield path
        else:
            raise InputError(f"{path}: not a DICOM file.")


def is_dicom_file(path: Path) -> bool:
    return opening_of(path)[128:132] == b"DICM"


def _kind(path: Path) -> tuple[str, tuple[str, ...]]:
    """The file's SOP class, and the syntaxes in which it can go. Refuses one that would spoil the archive."""
    try:
        with warnings.catch_warnings(action="ignore"):  # pydicom only warns of compressed pixels that end early
            dataset = pydicom.dcmread(path)
        last = max(dataset.values(), key=lambda element: element.tag)
        if isinstance(last, RawDataElement) and len(last.value or b"") < last.length < _UNDEFINED_LENGTH:
            raise EOFError
        kind, syntax = dataset.SOPClassUID, dataset.file_meta.TransferSyntaxUID
        if not (kind and dataset.SOPInstanceUID):
            raise KeyError
    except Exception as error:  # pydicom raises many kinds for a damaged file
        raise InputError(f"{path}: cut short or damaged, or lacks the UIDs that a server needs.") from error
    return kind, _PLAIN_SYNTAXES if syntax in _PLAIN_SYNTAXES else (syntax,)
