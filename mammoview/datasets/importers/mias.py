"""mini-MIAS: its films, and the list of their lesions."""

import re
from pathlib import Path

from mammoview.core.labels import BENIGN, MALIGNANT, MIAS_DENSITIES, NORMAL
from mammoview.core.progress import Progress
from mammoview.datasets.cases import ABSENT, Case, Collection, Skipped, distinct_ids
from mammoview.datasets.importers.finding import files_in
from mammoview.datasets.importers.importer import Importer
from mammoview.datasets.normals import lesions_on_breast, place_normals
from mammoview.datasets.options import DataOptions
from mammoview.datasets.vocabulary import Translation, translate_densities
from mammoview.imaging.geometry import Box
from mammoview.imaging.names import MIAS_SIDE_PIXELS, mias_patient

CREDIT = (
    'mini-MIAS: J. Suckling et al., "The Mammographic Image Analysis Society Digital Mammogram Database", 1994. '
    "Truth data by C. R. M. Boggis and I. Hutt. For research use only."
)
_MAX_LIST_BYTES = 2**17
_ROW = re.compile(
    r"(?P<film>MDB\d{3})\W+(?P<density>[FGD])\W+(?P<type>NORM|CALC|CIRC|SPIC|MISC|ARCH|ASYM)\b"
    r"(\W+(?P<severity>[BM])\b(\W+(?P<x>\d+)(\.0+)?\W+(?P<y>\d+)(\.0+)?\W+(?P<radius>\d+))?)?"
)
_ASSESSMENTS = {"B": BENIGN, "M": MALIGNANT}


def _read(path: Path, options: DataOptions, progress: Progress, jobs: int) -> Collection:
    films, densities = _films(path), _densities(options)
    rows = [row for row in _rows(path) if row["type"] == "NORM" or options.wants(calcification=row["type"] == "CALC")]
    cases, skipped = [], []
    for name, row in zip(distinct_ids(row["film"].lower() for row in rows), rows, strict=True):
        if row["film"] not in films:
            skipped.append(Skipped(name, ABSENT))
        elif row["type"] != "NORM" and not row["radius"]:
            skipped.append(Skipped(name, "the list gives no centre for the lesion"))
        else:
            box, assessment = (None, NORMAL) if row["type"] == "NORM" else (_box(row), _ASSESSMENTS[row["severity"]])
            patient, density = mias_patient(int(row["film"][3:])), densities[row["density"]]
            cases.append(
                Case(name, films[row["film"]], box, patient, density, assessment, carried={"type": row["type"]})
            )
    lesions, off_breast = lesions_on_breast([case for case in cases if case.box], jobs, progress.part(0, 0.4))
    normal_films = [case for case in cases if case.assessment == NORMAL]
    normals, unplaced = place_normals(normal_films, lesions, options.placement_seed, jobs, progress.part(0.4, 1))
    usable = {case.id: case for case in lesions + normals}
    in_order = tuple(usable[case.id] for case in cases if case.id in usable)
    return Collection("mini-MIAS", in_order, (*skipped, *off_breast, *unplaced), CREDIT)


def _rows(path: Path) -> list[re.Match[str]]:
    """Of the fullest list. The original has prose above its rows, and copies are CSV with a header."""
    listings = files_in(path, r".*\.(txt|csv|tsv)") if path.is_dir() else [path]
    texts = (listing.read_text("ascii", "replace") for listing in listings if listing.stat().st_size < _MAX_LIST_BYTES)
    return max(([*filter(None, map(_ROW.search, text.upper().splitlines()))] for text in texts), key=len, default=[])


def _films(path: Path) -> dict[str, Path]:
    films = files_in(path if path.is_dir() else path.parent, r"mdb\d{3}\.(pgm|png|tiff?|jpe?g|dcm)", depth=2)
    return {film.stem.upper(): film for film in films}


def _densities(options: DataOptions) -> Translation:
    return translate_densities(MIAS_DENSITIES, options.densities)


def _box(row: re.Match[str]) -> Box:
    side = 2 * int(row["radius"])
    return Box.centred(int(row["x"]), MIAS_SIDE_PIXELS - int(row["y"]), side, side)  # its y counts from the bottom


IMPORTER = Importer(
    recognises=lambda path: bool(_rows(path) and _films(path)),
    read=_read,
    labels=lambda path, options: {"density": _densities(options)},
    choices=("lesions",),
)
