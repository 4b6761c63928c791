"""A manifest: a row for each ROI or ready patch."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from mammoview.core.errors import InputError
from mammoview.core.progress import Progress
from mammoview.datasets.cases import NO_PATIENT, BadCell, Case, Collection, Skipped
from mammoview.datasets.checks.patient_question import ask_for_the_patient
from mammoview.datasets.importers.discovery import header_if_readable, images_by_name, patient_in, stand_in_patient
from mammoview.datasets.importers.lesions import distinct_lesions, side_of
from mammoview.datasets.importers.manifest_boxes import ManifestBoxes
from mammoview.datasets.options import DataOptions
from mammoview.datasets.tables.column_names import SIDE_NAMES, STUDY_NAMES
from mammoview.datasets.tables.column_roles import Layout, find_image, read_layout
from mammoview.datasets.tables.identities import pseudonyms
from mammoview.datasets.tables.row_labels import RowLabels
from mammoview.datasets.tables.sheets import Row
from mammoview.datasets.tables.vocabulary import is_missing
from mammoview.imaging.header import ASPECT_RANGE, MAX_FRAMES, Header

_RANGES = {"aspect": ASPECT_RANGE, "frame": (0, MAX_FRAMES), "spacing_mm": (0.005, 5)}
_FIELDS = ("patient", "density", "assessment", "lesion", "split", "source")
_Headers = Callable[[Path], Header | None]


def read_manifest(layout: Layout, options: DataOptions, progress: Progress) -> Collection:
    sheet = layout.sheet
    name = sheet.path.resolve().parent.name if sheet.path.stem.lower() == "manifest" else sheet.path.name
    images, headers, labels = _image_files(layout), cache(header_if_readable), RowLabels(layout, options)
    boxes = ManifestBoxes(layout, options, lambda: next(filter(None, map(headers, images.values())), None))
    notes = [*labels.notes, *boxes.notes]
    cases, skipped = {}, []
    for position, row in enumerate(sheet):
        progress.check()
        progress.report(position / len(sheet), "Reading the manifest")
        try:
            case = boxes.on_case(_image_case(layout, row, images), row)
        except (InputError, OSError) as error:
            skipped.append(Skipped.after(error, sheet.where(row)))
            continue
        if position in labels.faults:
            skipped.append(labels.faults[position])
        else:
            text = {name: column[position] for name, column in labels.columns.items()}
            own = {field: text.pop(field, "") for field in _FIELDS}
            own["patient"] = own["patient"] or patient_in(headers(case.image))
            own["id"] = row.cell(layout.column("id")) or case.id
            cases[position] = replace(case, carried=text, **own)  # type: ignore[arg-type]
    _check_box_sizes(layout, list(cases.values()), headers)
    if "lesion" in labels.columns:
        cases = dict(zip(cases, _with_distinct_lesions(list(cases.values()), headers, notes), strict=True))
    if unknown := {position: case for position, case in cases.items() if not case.patient}:
        cases |= _with_stand_ins(unknown, name, layout, options, headers)
    elif on_each_image := {case.image: position for position, case in cases.items()}:
        rows = sorted(on_each_image.values())
        ask_for_the_patient(layout, options, rows, [cases[position].patient for position in rows])
    return Collection(name, tuple(cases.values()), tuple(skipped), notes=tuple(notes))


def listed_images(path: Path, options: DataOptions) -> Iterator[Case]:
    """Each row's image with its aspect, frame and spacing. No box or label is read."""
    layout = read_layout(path, options)
    if "image" not in layout.roles:
        raise InputError(f"{path}: has no column 'image'.")
    images = _image_files(layout)
    return (_image_case(layout, row, images) for row in layout.sheet if row.cell(layout.column("image")))


def _image_files(layout: Layout) -> dict[str, Path]:
    """The file of each cell. If none lies where its cell says, a bare name finds the one image so named below."""
    sheet = layout.sheet
    cells = list(dict.fromkeys(filter(None, sheet.column(layout.roles.index("image")))))
    found = {cell: image for cell in cells if (image := find_image(sheet, cell))}
    if not found and not any("/" in cell or "\\" in cell for cell in cells):
        found = {name: image for name, (image, *others) in images_by_name(sheet.path.parent).items() if not others}
    # A row whose image is absent stays a case, so that predictions keep their places.
    return {cell: found.get(cell, sheet.path.parent / cell) for cell in cells}


def _image_case(layout: Layout, row: Row, images: dict[str, Path]) -> Case:
    column = layout.roles.index("image")
    if not row.cells[column]:
        raise BadCell(layout.sheet.where(row, column), "the cell is empty")
    aspect, frame, spacing = (_fact(layout, row, role) for role in _RANGES)
    name = row.cell(column).replace("\\", "/")
    return Case(name, images[row.cells[column]], aspect=aspect, frame=int(frame or 0), spacing_mm=spacing)


def _fact(layout: Layout, row: Row, role: str) -> float | None:
    column, (low, high) = layout.column(role), _RANGES[role]
    if column is None or is_missing(row.cells[column]):
        return None
    value = layout.sheet.number(row, column)
    if not low <= value <= high or (role == "frame" and not value.is_integer()):
        kind = "whole number" if role == "frame" else "number"
        raise BadCell(layout.sheet.where(row, column), f"it must be a {kind} from {low:g} to {high:g}")
    return value


def _check_box_sizes(layout: Layout, cases: Sequence[Case], headers: _Headers) -> None:
    """Refuses a width and height that are the image's, where the box's far corner has a header that is not known."""
    boxed = [(case.box, image) for case in cases[:5] if case.box and (image := headers(case.image))]
    if boxed and all((box.width, box.height) == (of.columns, of.rows) and (box.x or box.y) for box, of in boxed):
        raise InputError(
            f"{layout.sheet.path}: its width and height are the image's, not the box's. "
            "Say which columns give the box's far corner, as in --column x_end=right y_end=bottom."
        )


def _with_distinct_lesions(cases: Sequence[Case], headers: _Headers, notes: list[str]) -> list[Case]:
    def place(case: Case) -> tuple[str, str]:
        image = headers(case.image) if case.lesion else None
        side = next((side_of(case.carried[name]) for name in SIDE_NAMES if case.carried.get(name)), "")
        return side or (image and image.laterality) or "", image.study_date if image else ""

    patients, lesions = [case.patient for case in cases], [case.lesion for case in cases]
    lesions = distinct_lesions(patients, lesions, list(map(place, cases)), notes)
    return [replace(case, lesion=lesion) for case, lesion in zip(cases, lesions, strict=True)]


def _with_stand_ins(
    cases: dict[int, Case], name: str, layout: Layout, options: DataOptions, headers: _Headers
) -> dict[int, Case]:
    """Gives cases without a patient the widest group that is certain: their exam, their lesion or their image."""
    study = layout.sheet.find(*STUDY_NAMES)
    cells = [""] * len(layout.sheet) if study is None else layout.sheet.column(study)
    exams = pseudonyms(sorted({cell for cell in cells if not is_missing(cell)}))
    groups = {}
    for position, case in cases.items():
        if exam := exams.get(cells[position]):
            groups[position] = NO_PATIENT + exam
        elif case.lesion:
            groups[position] = f"{NO_PATIENT}{name}/{case.lesion}"
        else:
            groups[position] = stand_in_patient(case.image, layout.sheet.path.parent.absolute(), headers(case.image))
    ask_for_the_patient(layout, options, sorted({group: position for position, group in groups.items()}.values()))
    return {position: replace(case, patient=groups[position]) for position, case in cases.items()}
