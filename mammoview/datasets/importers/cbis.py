"""CBIS-DDSM as The Cancer Imaging Archive delivers it, or as a JPEG copy: case lists and a folder for each series."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from mammoview.core.errors import InputError
from mammoview.core.progress import Progress
from mammoview.datasets.cases import ABSENT, TEST, TRAIN, Case, Collection, Skipped
from mammoview.datasets.importers.discovery import files_in
from mammoview.datasets.importers.importer import Importer
from mammoview.datasets.importers.masks import Mask, on_film, read_masks
from mammoview.datasets.options import DataOptions
from mammoview.datasets.tables.sheets import read_sheet
from mammoview.datasets.tables.vocabulary import translate_assessments, translate_densities
from mammoview.datasets.wording import examples, name_key

CREDIT = (
    "CBIS-DDSM: R. Sawyer-Lee, F. Gimenez, A. Hoogi and D. Rubin, The Cancer Imaging Archive, 2016, "
    "doi:10.7937/K9/TCIA.2016.7O02S9CY. CC BY."
)
_CASE_LIST = r"(mass|calc)_case_description_(train|test)_set\.(csv|xlsx)"
_CARRIED = {
    "type": "abnormality type",
    "view": "image view",
    "bi-rads": "assessment",
    "subtlety": "subtlety",
    "margin": "mass margins",
    "shape": "mass shape",
}
_UID = re.compile(r"\d+(?:\.\d+){2,}")
_LOCATION = re.compile(r'\.[\\/][^,;\t"]+')
_Masks = Mapping[Path, Mask | Skipped | None]


@dataclass(frozen=True)
class _Lesion:
    """A row of a case list. `parts` are its crop and its mask, which the lists often swap."""

    case: Case
    film: Path | None
    parts: tuple[Path, ...]


def _recognises(path: Path) -> bool:
    return bool(files_in(path, _CASE_LIST)) or ((path / "CBIS-DDSM").is_dir() and (path / "metadata.csv").is_file())


def _read(path: Path, options: DataOptions, progress: Progress, jobs: int) -> Collection:
    case_lists = files_in(path, _CASE_LIST)
    if not case_lists:
        raise InputError(f"{path}: the labels are missing. Put the archive's *_case_description_*.csv files here.")
    archive, notes = _Archive(path), list[str]()
    wanted = [listing for listing in case_lists if options.wants(calcification=listing.name.lower().startswith("calc"))]
    lesions = [lesion for listing in wanted for lesion in _listed(listing, archive, options, progress, notes)]
    parts = [replace(lesion.case, image=part) for lesion in lesions for part in lesion.parts]
    masks = read_masks(parts, jobs, progress)
    readings = {
        "films": [_on_film(lesion, masks) for lesion in lesions],
        "crops": [_as_crop(lesion, masks) for lesion in lesions],
    }
    cases = {kind: tuple(case for case in results if isinstance(case, Case)) for kind, results in readings.items()}
    skipped = {kind: tuple(row for row in results if isinstance(row, Skipped)) for kind, results in readings.items()}
    # One kind for all: a crop, unlike a patch of a film, has no margin and is stretched to the full range.
    kind = max(cases, key=lambda kind: len(cases[kind])) if options.images == "auto" else options.images
    notes.append(
        f"Read from the archive's {kind}. The assessment is its pathology, with 'benign without callback' as benign."
    )
    if kind == "crops" and (unfit := [row for row in skipped["films"] if not row.reason.endswith("is not there")]):
        notes.append(f"Not usable on its film: {examples([row.where for row in unfit])} ({unfit[0].reason}).")
    return Collection("CBIS-DDSM", cases[kind], skipped[kind], CREDIT, tuple(notes), patches_confirmed=True)


class _Archive:
    """Finds the files of a path in a case list, which reads `subject/study UID/series UID/file`."""

    def __init__(self, folder: Path) -> None:
        # Copies name a folder by its series UID, and the archive's own download by its subject.
        self._folders = {
            found.name: found
            for depth in ("", "*/", "*/CBIS-DDSM/")
            for name in ("[CM]*_P_*", "[12].*.*")
            for found in folder.glob(depth + name)
        }
        for listing in files_in(folder, r"metadata\.csv"):
            # It is no valid CSV where the downloader writes a size as 15,20 MB.
            for line in listing.read_text("utf-8", "replace").splitlines():
                if location := _LOCATION.search(line):
                    series = listing.parent / location[0].strip().replace("\\", "/")
                    self._folders |= dict.fromkeys(_UID.findall(line), series)

    def files(self, listed: str) -> list[Path]:
        steps = listed.replace("\\", "/").split("/")
        folders = filter(None, map(self._folders.get, (*steps[-2:-1], steps[0])))
        return next(filter(None, (files_in(folder, r".*\.(dcm|jpe?g|png|tiff?)", 2) for folder in folders)), [])


def _listed(
    listing: Path, archive: _Archive, options: DataOptions, progress: Progress, notes: list[str]
) -> Iterator[_Lesion]:
    sheet = read_sheet(listing, ("patient_id", "pathology"))
    notes += sheet.notes
    names = "patient_id", "left or right breast", "image view", "abnormality id", "breast density", "pathology"
    columns = [
        sheet.require(name) for name in (*names, "image file path", "cropped image file path", "ROI mask file path")
    ]
    carried = {name: sheet.find(title) for name, title in _CARRIED.items()}
    rows = list(sheet)
    densities = translate_densities([*"1234", *sheet.column(columns[4])], options.densities)  # 0 is no density
    assessments = translate_assessments((row.cell(columns[5]) for row in rows), options.assessments)
    kind, split = listing.name[:4].capitalize(), TEST if "test" in listing.name.lower() else TRAIN
    for row in rows:
        progress.check()
        patient, side, view, number, density, pathology, film, crop, mask = (row.cell(column) for column in columns)
        patient, side = patient.upper(), name_key(side).upper()
        case = Case(
            id=f"{kind}_{patient}_{side}_{name_key(view).upper()}_{number}",
            image=listing,
            patient=patient,
            density=densities.get(density, ""),
            assessment=assessments.get(pathology, ""),
            lesion=f"{kind}_{patient}_{side}_{number}",
            split=split,
            carried={name: _word(name, row.cell(column)) for name, column in carried.items()},
        )
        parts = dict.fromkeys(archive.files(crop) + archive.files(mask))
        yield _Lesion(case, next(iter(archive.files(film)), None), tuple(parts))


def _word(column: str, cell: str) -> str:
    """A margin or a shape in today's BI-RADS words."""
    return cell.lower().replace("ill_defined", "indistinct") if column in ("margin", "shape") else cell


def _as_crop(lesion: _Lesion, masks: _Masks) -> Case | Skipped:
    crops = [part for part in lesion.parts if masks[part] is None]
    return replace(lesion.case, image=crops[0]) if crops else _why_not(lesion, masks, "crop")


def _on_film(lesion: _Lesion, masks: _Masks) -> Case | Skipped:
    if lesion.film is None:
        return Skipped(lesion.case.id, ABSENT)
    mask = next((mask for part in lesion.parts if isinstance(mask := masks[part], Mask)), None)
    return on_film(replace(lesion.case, image=lesion.film), mask) if mask else _why_not(lesion, masks, "mask")


def _why_not(lesion: _Lesion, masks: _Masks, wanted: str) -> Skipped:
    faults = (fault for part in lesion.parts if isinstance(fault := masks[part], Skipped))
    return next(faults, Skipped(lesion.case.id, f"the {wanted} is not there"))


IMPORTER = Importer(_recognises, _read, choices=("lesions", "images"))
