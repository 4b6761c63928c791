"""Saves a feature table as CSV, with a JSON file beside it for the recipe and all else that is no feature."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from mammoview.core.errors import InputError
from mammoview.core.formats import FileFormat, as_document, from_document
from mammoview.core.outputs import OutputKind, guard_output, opening_of
from mammoview.core.spreadsheets import write_csv
from mammoview.datasets.feature_table import FeatureTable
from mammoview.datasets.options import WORKBOOK_SUFFIXES
from mammoview.datasets.tables.column_names import LABEL_KEYS
from mammoview.datasets.wording import examples, name_key
from mammoview.imaging.recipe import Recipe

_RECIPE_FILE = FileFormat("recipe", 1)
_LABELS = ("density", "assessment")


@dataclass(frozen=True)
class _RecipeFile:
    """`image_hashes` and each of `columns` follow the order of `ids`."""

    name: str
    credit: str
    notes: tuple[str, ...]
    sets: tuple[str, ...]
    recipe: Recipe | None
    features: tuple[str, ...]
    ids: tuple[str, ...]
    image_hashes: tuple[str, ...]
    columns: dict[str, tuple[str, ...]]

    def __post_init__(self) -> None:
        if any(len(column) != len(self.ids) for column in (self.image_hashes or self.ids, *self.columns.values())):
            raise ValueError("its columns differ in length")


def recipe_path(table_path: Path) -> Path:
    return table_path.with_suffix(".recipe.json")


def _is_saved_table(path: Path) -> bool:
    return opening_of(path).startswith(b"id,patient,density,assessment,") and recipe_path(path).is_file()


FEATURE_TABLE = OutputKind("a feature table", _is_saved_table)


def guard_table_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuses a path at which the table, or the recipe file beside it, would replace anything but an earlier one."""
    if path.suffix.lower() in (*WORKBOOK_SUFFIXES, ".json"):
        raise InputError(f"{path}: a feature table is written as CSV. Give it a name that ends in .csv.")
    inputs = list(inputs)
    guard_output(path, FEATURE_TABLE, inputs)
    guard_output(recipe_path(path), _RECIPE_FILE.output, inputs)


def save_table(table: FeatureTable, path: Path, target: str = "") -> None:
    """Writes the CSV, which holds the table's labels and `target` among them, and then the recipe file."""
    guard_table_output(path)
    labels = (*_LABELS, *_own_labels(table, target))
    rows = zip(table.ids, table.patients, *map(table.labels, labels), table.values, strict=True)
    columns = {name: column for name, column in table.columns.items() if name not in _LABELS}
    about = table.name, table.credit, table.notes, table.sets, table.recipe
    recipe = _RecipeFile(*about, table.feature_names, table.ids, table.image_hashes, columns)

    def cells() -> Iterator[list[object]]:
        yield from ([*text, *np.where(np.isnan(row), "", row.astype(object)).tolist()] for *text, row in rows)
        # Only once the new table is all but in place: a kill must never leave it beside an older table's recipe.
        recipe_path(path).unlink(missing_ok=True)

    write_csv(path, ["id", "patient", *labels, *table.feature_names], cells())
    _RECIPE_FILE.save_json(recipe_path(path), as_document(recipe))


def _own_labels(table: FeatureTable, target: str) -> list[str]:
    """The columns that are labels, but neither density nor assessment. Without an assessment, any might be."""
    usual = [list(replace(table, columns=_only(table, _LABELS)).labels(name)) for name in ("class", "assessment")]
    possible = () if any(usual[1]) else table.targets()
    return [
        name
        for name, column in table.columns.items()
        if (name_key(name) in (name_key(target), *LABEL_KEYS) or name in possible)
        and name not in _LABELS
        and any(column)
        and list(column) not in usual
    ]


def _only(table: FeatureTable, names: Iterable[str]) -> dict[str, tuple[str, ...]]:
    return {name: tuple(table.labels(name)) for name in names}


def with_recipe_file(table: FeatureTable, path: Path) -> FeatureTable:
    """A table that was read from `path`, with what its recipe file adds. It may have been sorted or edited since."""
    if not recipe_path(path).is_file():
        return table
    saved = _RECIPE_FILE.load_json(recipe_path(path), partial(from_document, _RecipeFile))
    saved_names = {name_key(name): name for name in saved.features}
    coded = [name for name in table.feature_names if name in saved.columns and name_key(name) not in saved_names]
    own_columns = {**table.columns, **_only(table, coded)}
    table = table.select([name for name in table.feature_names if name not in coded])
    names = tuple(saved_names.get(name_key(name), name) for name in table.feature_names)
    saved_rows = {row_id: row for row, row_id in enumerate(saved.ids)}
    rows = [saved_rows.get(row_id) for row_id in table.ids]

    def in_order(column: tuple[str, ...]) -> tuple[str, ...]:
        return tuple("" if row is None else column[row] for row in rows)

    table = replace(
        table,
        name=table.name if saved.name == path.stem else f"{saved.name} ({table.name})",
        credit=saved.credit,
        feature_names=names,
        columns={name: in_order(column) for name, column in saved.columns.items()} | own_columns,
        image_hashes=saved.image_hashes and in_order(saved.image_hashes),
    ).noting(*saved.notes)
    if not saved.recipe:
        return table
    table = replace(table, unchecked=tuple(name for name in table.unchecked if name_key(name) not in saved_names))
    if changed := sorted(set(names) ^ set(saved.features)):
        return table.noting(
            f"Its features are no longer its recipe's ({examples(changed)}), so models of it take tables only."
        )
    return replace(table.select(saved.features), sets=saved.sets, recipe=saved.recipe)
