"""Which column of a sheet is which, judged by the whole column. What cannot be told is asked."""

import re
import shlex
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mammoview.core.errors import InputError
from mammoview.core.progress import UNWATCHED, Progress
from mammoview.datasets.feature_table import MAX_CLASSES
from mammoview.datasets.options import (
    BOX_ROLES,
    CARRIED,
    CORNERS,
    FEATURE,
    IGNORED,
    MANIFEST_ROLES,
    ROLES,
    SHARED_ROLES,
    DataOptions,
    Question,
    box_form,
)
from mammoview.datasets.tables import column_names as names
from mammoview.datasets.tables.column_kinds import all_whole, holds_numbers, is_measured
from mammoview.datasets.tables.identities import holds_full_names, is_category, is_personal
from mammoview.datasets.tables.sheets import Sheet, read_sheet
from mammoview.datasets.tables.vocabulary import is_missing
from mammoview.datasets.wording import about_columns, matching, name_key
from mammoview.imaging.discovery import IMAGE_SUFFIXES

_MANY_FEATURES = 20
_PADDED = re.compile(r"0\d+")
_MANY = (FEATURE, CARRIED, IGNORED)  # the roles that several columns may have
_ORANGE_ROLES = {"c": CARRIED, "i": IGNORED, "w": IGNORED}


@dataclass(frozen=True)
class Layout:
    """A sheet with a role for each column. `question` must be answered before it is read."""

    sheet: Sheet
    roles: tuple[str, ...]
    notes: tuple[str, ...] = ()
    question: Question | None = None

    def column(self, role: str) -> int | None:
        return self.roles.index(role) if role in self.roles else None

    def columns(self, role: str) -> list[int]:
        return [column for column, its_role in enumerate(self.roles) if its_role == role]

    def name(self, column: int) -> str:
        """A column's name in a table: in lower case, so that a file means the same in any case."""
        role = self.roles[column]
        return self.sheet.header[column].lower() if role in (FEATURE, CARRIED) else role


def read_layout(path: Path, options: DataOptions, progress: Progress = UNWATCHED) -> Layout:
    """Reads a manifest, in which one column has the role `image`, or else a feature table."""
    expected = [*options.columns, *names.LABEL_NAMES, *(name for role in names.NAMES.values() for name in role)]
    sheet = read_sheet(path, expected, options.decimal, options.worksheet, progress)
    if not len(sheet):
        raise InputError(f"{path}: has a header but no rows.")
    roles, notes, question = _roles_by_name(sheet, options)
    owner = next((column for role in ("patient", "image") for column in roles if roles[column] == role), None)
    patients = len(sheet) if owner is None else len(set(sheet.column(owner)))
    wanted = set().union(*(matching(sheet.header, pattern) for pattern in options.features))
    manifest = "image" in roles.values()
    reasons = {"left out, as chosen": [sheet.header[column] for column in sorted(roles) if roles[column] == IGNORED]}
    for column, title in enumerate(sheet.header):
        progress.check()
        if column not in roles:
            role, reason = _role_by_content(sheet, column, patients, manifest=manifest)
            if role == FEATURE and options.features and column not in wanted:
                role, reason = IGNORED, "left out, as chosen"
            roles[column] = role
            reasons.setdefault(reason, []).append(title)
    notes += [about_columns(titles, reason) for reason, titles in reasons.items() if reason and titles]
    layout = Layout(sheet, tuple(role for _, role in sorted(roles.items())), tuple(notes), question)
    _check_distinct(layout)
    return layout


def is_our_export(sheet: Sheet) -> bool:
    """Whether the sheet begins as our feature tables do. Their ids are text, whatever they look like."""
    return tuple(sheet.header[:4]) == ("id", "patient", "density", "assessment")


def find_image(sheet: Sheet, cell: str) -> Path | None:
    """The file that a cell names. Windows writes backslashes, and macOS writes an accent apart from its letter."""
    written = cell.replace("\\", "/")
    for name in written, unicodedata.normalize("NFD", written):
        with suppress(OSError):  # a name may be too long
            if (image := sheet.path.parent / name).is_file():
                return image.absolute()
    return None


def _roles_by_name(sheet: Sheet, options: DataOptions) -> tuple[dict[int, str], list[str], Question | None]:
    """The roles that the user chose or a header tells. A pattern never takes a column from those; a later one wins."""
    if unknown := set(options.columns.values()) - set(ROLES):
        raise InputError(f"'{min(unknown)}' is not a role of a column. Choose from: {', '.join(ROLES)}.")
    chosen = {column: role for title, role in options.columns.items() if (column := sheet.find(title)) is not None}
    roles, question = _roles_by_header(sheet, chosen)
    if options.target and (target := sheet.find(options.target)) is not None:
        roles.setdefault(target, CARRIED)
    by_pattern, notes = dict[int, str](), list(sheet.notes)
    for title, role in options.columns.items():
        if sheet.find(title) is not None:
            continue
        if role in _MANY:
            by_pattern |= dict.fromkeys(columns := matching(sheet.header, title), role)
            notes += [] if columns else [f"{sheet.path.name} has no column '{title}'."]
        elif role not in roles.values():  # pooled sheets share their choices, so another column may fill the role
            raise InputError(f"{sheet.path}: has no column '{title}' to take as the {role}.")
    return by_pattern | roles, notes, question


def _roles_by_header(sheet: Sheet, chosen: Mapping[int, str]) -> tuple[dict[int, str], Question | None]:
    """The roles as in a manifest or as in a feature table, and a question if the sheet could be either.

    A feature table may name its images too, but has many more numbers.
    """
    as_manifest = _with_named_roles(sheet, chosen, (*MANIFEST_ROLES, *SHARED_ROLES))
    if "image" in chosen.values():
        return as_manifest, None
    as_table = _with_named_roles(sheet, chosen, SHARED_ROLES)
    headed = next((column for column, role in as_manifest.items() if role == "image"), None)
    image = _column_of_images(sheet, as_manifest) if headed is None else headed
    if image is None or any(map(names.is_pyradiomics_record, sheet.header)):
        return as_table, None
    as_manifest[image] = "image"
    numeric = [c for c in range(len(sheet.header)) if c not in as_manifest and holds_numbers(sheet, c)]
    if len(numeric) >= _MANY_FEATURES:
        return as_table, None
    if len(numeric) <= (0 if headed is None else 1) or box_form(as_manifest.values()):
        return as_manifest, None
    if not any(find_image(sheet, cell) for cell in sheet.column(image)[:500]):
        return as_table, None
    if headed is not None and sum(is_measured(sheet, column) for column in numeric) <= 2:
        return as_manifest, None
    title = sheet.header[image]
    return as_manifest, Question(
        f"{sheet.path}: lists images, and holds measurements too. Which are to be used?",
        f"For the images give --column {shlex.quote(title)}=image, and for the measurements {shlex.quote(title)}=id.",
        {"The images": {"columns": {title: "image"}}, "The measurements": {"columns": {title: "id"}}},
    )


def _with_named_roles(sheet: Sheet, chosen: Mapping[int, str], wanted: Sequence[str]) -> dict[int, str]:
    roles = dict(chosen)
    for role in wanted:
        named = (column for column in map(sheet.find, names.NAMES[role]) if column is not None and column not in roles)
        free = (column for column in named if role != "id" or _may_name_rows(sheet, column))
        if role not in roles.values() and (column := next(free, None)) is not None:
            roles[column] = role
    found = set(roles.values())
    if found.issuperset(CORNERS) and "image" not in found:  # a list of boxes may name its images by an id
        roles |= {column: "image" for column in roles if column == sheet.find("image id") and column not in chosen}
    # Unless they are part of a box, columns such as `radius` and `x1` are measurements.
    form = box_form(found)
    doubtful = {column for column in roles if roles[column] == "radius" or sheet.header[column][-1].isdigit()}
    unused = {column for column in doubtful - chosen.keys() if roles[column] in BOX_ROLES and roles[column] not in form}
    return {column: role for column, role in roles.items() if column not in unused}


def _may_name_rows(sheet: Sheet, column: int) -> bool:
    """Whether a column can give the rows' ids, which are stored. GLCM has an `Id`, and a `case` may be a person."""
    return (is_our_export(sheet) or not is_measured(sheet, column)) and not holds_full_names(sheet.column(column))


def _column_of_images(sheet: Sheet, taken: Mapping[int, str]) -> int | None:
    """The first free column whose first cell names an image that is there."""
    free = ((column, cell) for column, cell in enumerate(next(iter(sheet)).cells) if column not in taken)
    return next((c for c, cell in free if cell.lower().endswith(IMAGE_SUFFIXES) and find_image(sheet, cell)), None)


def _role_by_content(sheet: Sheet, column: int, patients: int, *, manifest: bool) -> tuple[str, str]:
    """The role of a column that has none by its name, and the words for a note if one is due."""
    title, numbers = sheet.header[column], sheet.numbers(column)
    if names.is_pyradiomics_record(title):
        return IGNORED, "left out as pyradiomics' record of its inputs"
    if role := _ORANGE_ROLES.get(flag := "".join(sheet.flags[column : column + 1])):
        return role, "left out, as the file says" if role == IGNORED else ""
    coded = flag or name_key(title) in names.CATEGORY_KEYS or is_personal(title, ())
    measured = not coded and holds_numbers(sheet, column)
    if measured and not all_whole(numbers.values):
        return CARRIED if manifest else FEATURE, ""
    values = {cell.casefold() for cell in set(sheet.column(column)) if not is_missing(cell)}
    if not values:
        return IGNORED, "" if title.startswith("unnamed ") else "empty"
    if is_personal(title, values):
        return IGNORED, "left out, as names and dates are not stored"
    if measured and not names.names_an_id(title) and not any(map(_PADDED.fullmatch, values)):
        if not manifest:
            return FEATURE, ""
        if max(map(len, values)) <= 3:  # an age, say; a longer number may be a record's
            return CARRIED, ""
    if is_category(values, patients) or (name_key(title) in names.KEPT_KEYS and len(values) <= MAX_CLASSES):
        is_label = name_key(title) in names.LABEL_KEYS
        return CARRIED, "" if manifest or is_label else "kept as a category, not as a feature"
    return (
        IGNORED,
        "not used as a feature, and not stored: so many different values may be ids or names",
    )


def _check_distinct(layout: Layout) -> None:
    first: dict[str, int] = {}
    for column, role in enumerate(layout.roles):
        if role != IGNORED and (earlier := first.setdefault(layout.name(column), column)) != column:
            where = f"{layout.sheet.path}: columns {earlier + 1} and {column + 1}"
            raise InputError(f"{where} are both '{layout.name(column)}'. Rename or ignore one of them.")
