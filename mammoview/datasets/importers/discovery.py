"""Finding a collection's files, and the patients of its images."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mammoview.core.errors import InputError
from mammoview.datasets.cases import NO_PATIENT
from mammoview.datasets.tables.identities import pseudonyms
from mammoview.datasets.wording import without_side_and_view
from mammoview.imaging.discovery import find_images
from mammoview.imaging.header import Header
from mammoview.imaging.names import with_named_facts
from mammoview.imaging.reading import read_header

_ROBOFLOW_COPY = re.compile(r"(?:_([A-Za-z]{3,4}))?\.rf\.\w+\.\w+$")


def files_in(folder: Path, pattern: str, depth: int = 1) -> list[Path]:
    """Files whose names match in any case, in the folder or up to `depth` folders down."""
    if not folder.is_dir():
        return []
    wanted, found = re.compile(pattern, re.IGNORECASE), []
    with os.scandir(folder) as listing:
        entries = sorted((entry for entry in listing if not entry.name.startswith(".")), key=lambda entry: entry.name)
    for entry in entries:
        if wanted.fullmatch(entry.name) and entry.is_file():
            found.append(Path(entry.path).absolute())
        elif depth and entry.is_dir():
            with suppress(PermissionError):
                found += files_in(Path(entry.path), pattern, depth - 1)
    return found


def header_if_readable(image: Path) -> Header | None:
    with suppress(InputError, OSError):  # extraction reports an unreadable image
        return read_header(image)
    return None


def patient_in(image: Header | None) -> str:
    """The patient that an image's header or its name gives, before any export renamed it; empty if neither does."""
    if image is None:
        return ""
    return image.patient or with_named_facts(replace(image, path=Path(original_name(image.path)))).patient or ""


def original_name(image: Path) -> str:
    """The name of the image of which this is a copy: Roboflow exports `a.png` as `a_png.rf.<hash>.jpg`."""
    return _ROBOFLOW_COPY.sub(r".\1", image.name)


def stand_in_patient(image: Path, root: Path, header: Header | None) -> str:
    """A name for an unknown patient.

    It is shared by an image's exported copies, by names that differ in side and view, or else by one exam's images.
    """
    if header and header.patient_name and header.birth_date:
        person = f"{header.patient_name} {header.birth_date}"
        return NO_PATIENT + pseudonyms([person])[person]
    name = original_name(image)
    if name != image.name:  # an export spreads the copies over its folders, which may be given one by one
        return NO_PATIENT + without_side_and_view(name)
    if header and header.study_uid and without_side_and_view(name) == name:
        return NO_PATIENT + header.study_uid
    return NO_PATIENT + without_side_and_view(f"{root.resolve().name}/{relative_name(image, root)}")


def relative_name(file: Path, root: Path) -> str:
    return (file.relative_to(root) if file.is_relative_to(root) else file).as_posix()


def images_by_name(folder: Path) -> dict[str, list[Path]]:
    """The images in and below a folder by their names, with and without the ending."""
    images: dict[str, list[Path]] = {}
    for image in find_images([folder.absolute()]):
        for name in {image.name, image.stem}:
            images.setdefault(name, []).append(image)
    return images
