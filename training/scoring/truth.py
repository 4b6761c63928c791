"""The held-out films of each public collection, with their lesions."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from mammoview.core.labels import DENSITIES, MALIGNANT
from mammoview.imaging.geometry import Box
from mammoview.imaging.names import MIAS_SIDE_PIXELS, mias_patient
from training.network.split import is_held_out


@dataclass(frozen=True)
class Lesion:
    box: Box | None  # mini-MIAS lists a few without a place
    malignant: bool
    calcifications: bool = False


@dataclass(frozen=True)
class Film:
    path: Path
    patient: str
    lesions: tuple[Lesion, ...]
    aspect: float | None = None
    grade: int | None = None  # of density, from 0
    outline: Path | None = None


def listed_films(folder: Path, *, held_out: bool = True) -> list[Film]:
    """Of cbis-whole or cdd-cesm: the held-out patients' films, or else the others'."""
    by_image = defaultdict(list)
    for row in _manifest(folder):
        if is_held_out(folder.name, row["patient"]) == held_out:
            by_image[row["image"]].append(row)
    return [_film(folder, rows) for rows in by_image.values()]


def mias_films(folder: Path) -> list[Film]:
    lesions = defaultdict(list)
    for line in (folder / "Info.txt").read_text("latin-1").splitlines():
        name, _, kind, severity, *place = [*line.split(), "", "", "", ""]
        if name.startswith("mdb") and severity in ("B", "M"):
            box = None
            if all(word.isdecimal() for word in place[:3]):
                x, from_bottom, radius = map(float, place[:3])
                box = Box.centred(x, MIAS_SIDE_PIXELS - from_bottom, 2 * radius, 2 * radius)
            lesions[name].append(Lesion(box, severity == "M", kind == "CALC"))
    paths = sorted(folder.glob("mdb*.pgm"))
    return [Film(path, mias_patient(int(path.stem[3:])), tuple(lesions[path.stem])) for path in paths]


def calcification_tiles(folder: Path) -> list[Film]:
    cluster = Lesion(None, malignant=True, calcifications=True)
    return [
        Film(folder / row["image"], row["patient"], () if row["content"] == "tissue" else (cluster,))
        for row in _manifest(folder)
    ]


def _manifest(folder: Path) -> list[dict[str, str]]:
    return list(csv.DictReader((folder / "manifest.csv").read_text("utf-8").splitlines()))


def _film(folder: Path, rows: list[dict[str, str]]) -> Film:
    first = rows[0]
    boxes = (Box(*(float(row[key]) for key in ("x", "y", "width", "height"))) for row in rows)
    return Film(
        folder / first["image"],
        first["patient"],
        tuple(Lesion(box, row["assessment"] == MALIGNANT) for box, row in zip(boxes, rows, strict=True)),
        float(first["aspect"]) if "aspect" in first else None,
        DENSITIES.index(first["density"]) if first["density"] else None,
        folder / first["mask"] if "mask" in first else None,
    )
