"""mini-MIAS: its films, and the list of their lesions."""

import re
from pathlib import Path

from mammoview.core.labels import BENIGN, MALIGNANT, NORMAL
from mammoview.core.progress import Progress
from mammoview.datasets.cases import Case, Collection, Skipped, distinct_ids
from mammoview.datasets.importers.finding import ABSENT, files_in
from mammoview.datasets.normals import lesions_on_breast, place_normals
from mammoview.datasets.options import DataOptions
from mammoview.datasets.vocabulary import translate_densities
from mammoview.imaging.geometry import Box
from mammoview.imaging.names import MIAS_SIDE_PIXELS, mias_patient

CREDIT = (
    'mini-MIAS: J. Suckling et al., "The Mammographic Image Analysis Society Digital Mammogram Database", 1994. '
    "Truth data by C. R. M. Boggis and I. Hutt. For research use only."
)
_MAX_LIST_BYTES = 2**20
_FILM = re.compile(r"MDB\d{3}")
_KINDS = ("NORM", "CALC", "CIRC", "SPIC", "MISC", "ARCH", "ASYM")
_ASSESSMENTS = {"B": BENIGN, "M": MALIGNANT}


def read(path: Path, options: DataOptions, progress: Progress, jobs: int) -> Collection | None:
    lists = files_in(path, r".*\.(txt|csv|tsv)") if path.is_dir() else [path]
    listing, rows = max(
        ((listing, _rows(listing)) for listing in lists), key=lambda pair: len(pair[1]), default=(path, {})
    )
    folder = path if path.is_dir() else path.parent
    films = (
        {film.stem.upper(): film for film in files_in(folder, r"mdb\d{3}\.(pgm|png|tiff?|jpe?g|dcm)", 2)}
        if rows
        else {}
    )
    if not films:
        return None
    densities = translate_densities("FGD", options.densities)
    cases, skipped = [], []
    for name, (line, words) in zip(
        distinct_ids(words[0].lower() for words in rows.values()), rows.items(), strict=True
    ):
        if not options.wants(calcification=words[2] == "CALC") and words[2] != "NORM":
            continue
        if words[0] not in films:
            skipped.append(Skipped(name, ABSENT))
        elif words[1] not in densities or (words[2] != "NORM" and words[3] not in _ASSESSMENTS):
            skipped.append(Skipped(f"{listing}, row {line}", "the density or the severity is missing"))
        elif (box := _box(words[4:7])) or words[2] == "NORM":
            film = films[words[0]]
            assessment = NORMAL if words[2] == "NORM" else _ASSESSMENTS[words[3]]
            patient = mias_patient(int(words[0][3:]))
            cases.append(Case(name, film, box, patient, densities[words[1]], assessment, carried={"type": words[2]}))
        else:
            skipped.append(Skipped(name, "the list gives no centre for the lesion"))
    lesions, off_breast = lesions_on_breast([case for case in cases if case.box], jobs, progress.part(0, 0.4))
    normal_films = [case for case in cases if case.assessment == NORMAL]
    normals, unplaced = place_normals(normal_films, lesions, options.placement_seed, jobs, progress.part(0.4, 1))
    usable = {case.id: case for case in lesions + normals}
    in_order = tuple(usable[case.id] for case in cases if case.id in usable)
    return Collection("mini-MIAS", in_order, (*skipped, *off_breast, *unplaced), CREDIT)


def _rows(listing: Path) -> dict[int, list[str]]:
    """By line, the words from a film's name on. The original has prose above them, and copies are CSV with a header."""
    if listing.stat().st_size > _MAX_LIST_BYTES:
        return {}
    rows = {}
    for number, line in enumerate(listing.read_text("ascii", "replace").upper().splitlines(), 1):
        words = re.findall(r"[A-Z]\w*|\d+", re.sub(r"(?<=\d)\.0+\b", "", line))
        start = next((index for index, word in enumerate(words[:2]) if _FILM.fullmatch(word)), len(words))
        words = words[start:] + [""] * 7
        if words[2] in _KINDS:
            rows[number] = words
    return rows


def _box(words: list[str]) -> Box | None:
    if not all(word.isdigit() for word in words):
        return None
    x, y_from_bottom, radius = map(int, words)
    return Box.centred(x, MIAS_SIDE_PIXELS - y_from_bottom, 2 * radius, 2 * radius)
