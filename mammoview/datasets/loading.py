"""From the paths that a user gives to one collection or table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from mammoview.core.errors import InputError
from mammoview.core.progress import UNWATCHED, Progress
from mammoview.datasets.cases import NO_PATIENT, OWN_PATIENTS, Case, Collection, distinct_ids, nothing_usable
from mammoview.datasets.catalog import IMPORTERS
from mammoview.datasets.checks.patients import keep_patients_whole, settle_split, unify_ids
from mammoview.datasets.feature_table import FeatureTable
from mammoview.datasets.importers.discovery import files_in
from mammoview.datasets.importers.importer import Importer
from mammoview.datasets.options import BUNDLED_TABLES, DataOptions, sample_table_path
from mammoview.datasets.pooling import pool
from mammoview.datasets.tables.table_file import recipe_path
from mammoview.datasets.wording import examples

Data = Collection | FeatureTable
_NO_CHOICES = DataOptions()


def load_data(
    paths: Sequence[Path], options: DataOptions = _NO_CHOICES, progress: Progress = UNWATCHED, jobs: int = 1
) -> Data:
    """Reads what each path holds, and pools them if they are several."""
    paths = list({path.resolve(): path for path in map(located, paths)}.values())
    shares = [progress.part(index / len(paths), (index + 1) / len(paths)) for index in range(len(paths))]
    data = pool([_load(path, options, share, jobs) for path, share in zip(paths, shares, strict=True)])
    if isinstance(data, FeatureTable):
        data = keep_patients_whole(replace(data, ids=tuple(distinct_ids(data.ids))))
    else:
        ids = distinct_ids(case.id for case in data.cases)
        patients, joined = unify_ids([case.patient for case in data.cases])
        sides, moved = settle_split(patients, [case.split for case in data.cases])
        rows = zip(data.cases, ids, patients, sides, strict=True)
        cases = tuple(replace(case, id=id, patient=patient, split=side) for case, id, patient, side in rows)
        data = replace(data, cases=cases, notes=(*data.notes, *joined, *moved))
        data = replace(data, patches_confirmed=data.patches_confirmed or options.images == "crops")
    return _one_side(data, options.split) if options.split else data


def files_read(paths: Sequence[Path], data: Data | None = None) -> list[Path]:
    """The files that no output may replace. Once the data is loaded, its images are among them."""
    given = [located(path) for path in paths]
    recipes = [recipe_path(path) for path in given if path.is_file()]
    return [*given, *recipes, *dict.fromkeys(case.image for case in (data.cases or () if data is not None else ()))]


def located(path: Path) -> Path:
    """A bundled table for its name, and the manifest for a folder that has one."""
    if str(path) in BUNDLED_TABLES and not path.exists():
        return sample_table_path(str(path))
    return next(iter(files_in(path, r"manifest\.(csv|tsv|xlsx|xls|ods)", depth=0)), path)


def importer_for(path: Path) -> Importer:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    for name in IMPORTERS:
        importer: Importer = import_module(f"mammoview.datasets.importers.{name}").IMPORTER
        if importer.recognises(path):
            return importer
    raise InputError(f"{path}: not data that can be read. Give {'; '.join(IMPORTERS.values())}.")


def _load(path: Path, options: DataOptions, progress: Progress, jobs: int) -> Data:
    data = importer_for(path).read(path, options, progress, jobs)
    if not (data.ids if isinstance(data, FeatureTable) else data.cases):
        raise nothing_usable(path, data.skipped)
    return data if isinstance(data, FeatureTable) else replace(data, notes=(*data.notes, *_notes_on(data.cases)))


def _notes_on(cases: Sequence[Case]) -> Iterator[str]:
    if rescaled := examples([case.id for case in cases if case.rescaled]):
        yield f"Boxes or masks drawn on an image of another size, but the same shape, are scaled to fit: {rescaled}."
    if unknown := sum(case.patient.startswith(NO_PATIENT) for case in cases):
        yield OWN_PATIENTS.format(unknown)


def _one_side(data: Data, side: str) -> Data:
    sides = data.columns.get("split", ()) if isinstance(data, FeatureTable) else [case.split for case in data.cases]
    rows = [row for row, its_side in enumerate(sides) if its_side == side]
    if not rows:
        raise InputError(f"{data.name}: no row is on the {side} side of a split.")
    if isinstance(data, FeatureTable):
        return data.take(rows)
    return replace(data, cases=tuple(data.cases[row] for row in rows))
