"""The envelope of our own files: a kind, a version, JSON and arrays. Nothing in one can run or be unpacked to disk."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from mammoview.core.errors import InputError
from mammoview.core.files import atomic_write, write_text
from mammoview.core.outputs import OutputKind, opening_of

MAX_UNPACKED_BYTES = 2**30
MAX_JSON_BYTES = 2**27
_DOCUMENT = "document.json"
_ARRAY_KEY = "$array"
_SIGNS_OF_DAMAGE = (
    AttributeError,
    EOFError,
    LookupError,
    OSError,  # zipfile seeks to whatever offset it reads
    OverflowError,
    RuntimeError,
    TypeError,
    ValueError,
    msgspec.ValidationError,
    zipfile.BadZipFile,
    zlib.error,
)

Document = dict[str, Any]
T = TypeVar("T")


def as_document(value: object) -> Any:
    """Dataclasses as dictionaries and lists that `FileFormat` can save. Arrays stay arrays, and paths become text."""
    return msgspec.to_builtins(value, builtin_types=(np.ndarray,), enc_hook=_as_plain)


def from_document(kind: type[T], document: object) -> T:
    """The value that `as_document` made this of, checked against the annotations of `kind`."""
    return msgspec.convert(document, kind, dec_hook=lambda wanted, value: Path(value) if wanted is Path else value)


def _as_plain(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Path):
        return str(value)
    raise TypeError(f"{type(value).__name__} is not plain data")


@dataclass(frozen=True)
class FileFormat:
    """`build` turns a loaded document into a value; whatever it trips over is reported as damage to the file."""

    kind: str
    version: int

    @property
    def output(self) -> OutputKind:
        """What `guard_output` needs to tell a file of this format."""
        return OutputKind(f"a {self.kind} file", self._recognises)

    def save_json(self, path: Path, document: Mapping[str, Any]) -> None:
        write_text(path, json.dumps(self._wrap(document)))

    def load_json(self, path: Path, build: Callable[[Document], T]) -> T:
        check_bytes(path, path.stat().st_size, MAX_JSON_BYTES, self.kind)
        with path.open("rb") as stream, self._reporting_damage(path):
            return build(self._unwrap(path, json.load(stream)))

    def save_archive(self, path: Path, document: Mapping[str, Any]) -> None:
        """A zip file of the document as JSON, with each array that it holds as a .npy member."""
        with atomic_write(path) as stream, zipfile.ZipFile(stream, "w") as archive:

            def store(name: str, content: bytes) -> None:
                # ZipInfo's fixed date makes equal content give equal bytes.
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)

            def encode(value: object) -> object:
                if not isinstance(value, np.ndarray):
                    return _as_plain(value)
                name, buffer = f"{len(archive.filelist)}.npy", io.BytesIO()
                np.lib.format.write_array(buffer, value, version=(1, 0), allow_pickle=False)
                store(name, buffer.getvalue())
                return {_ARRAY_KEY: name}

            store(_DOCUMENT, json.dumps(self._wrap(document), default=encode).encode())
            self._check_archive(path, archive)  # what could not be opened again must not replace the old file

    def load_archive(self, path: Path, build: Callable[[Document], T], *, arrays: bool = True) -> T:
        """Without `arrays`, for listings, each array is None."""
        with path.open("rb") as stream, self._reporting_damage(path), zipfile.ZipFile(stream) as archive:
            self._check_archive(path, archive)
            unread = set(archive.namelist())

            def decode(node: Document) -> object:
                if _ARRAY_KEY not in node:
                    return node
                unread.remove(node[_ARRAY_KEY])  # a member read many times would get round the size limit
                return _read_array(archive.read(node[_ARRAY_KEY])) if arrays else None

            return build(self._unwrap(path, json.loads(archive.read(_DOCUMENT), object_hook=decode)))

    def _recognises(self, path: Path) -> bool:
        opening = opening_of(path)
        if opening.startswith(b"PK"):
            with suppress(*_SIGNS_OF_DAMAGE), zipfile.ZipFile(path) as archive, archive.open(_DOCUMENT) as document:
                opening = document.read(len(opening))
        return opening.startswith(f'{{"format": "mammoview-{self.kind}"'.encode())

    def _wrap(self, document: Mapping[str, Any]) -> Document:
        return {"format": f"mammoview-{self.kind}", "version": self.version, **document}

    def _unwrap(self, path: Path, document: Document) -> Document:
        if document.pop("format", None) != f"mammoview-{self.kind}":
            raise InputError(f"{path}: not a MammoView {self.kind} file.")
        if document.pop("version") > self.version:
            raise InputError(f"{path}: this {self.kind} was saved by a newer MammoView. Upgrade to open it.")
        return document

    def _check_archive(self, path: Path, archive: zipfile.ZipFile) -> None:
        check_bytes(path, unpacked_bytes(archive), MAX_UNPACKED_BYTES, self.kind)
        check_bytes(path, archive.getinfo(_DOCUMENT).file_size, MAX_JSON_BYTES, self.kind)

    @contextmanager
    def _reporting_damage(self, path: Path) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except _SIGNS_OF_DAMAGE as error:
            raise InputError(f"{path}: damaged, or not a MammoView {self.kind} file ({error}).") from error


def check_bytes(path: Path, size: int, limit: int, kind: str) -> None:
    if size > limit:
        raise InputError(f"{path}: holds {size >> 20:,} MB; the limit for a {kind} is {limit >> 20:,} MB.")


def unpacked_bytes(archive: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in archive.filelist)


def _read_array(content: bytes) -> np.ndarray:
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    if math.prod(shape) * dtype.itemsize > len(content):  # numpy allocates what the header claims
        raise ValueError("an array is shorter than its header says")
    stream.seek(0)
    return np.lib.format.read_array(stream, allow_pickle=False)
