"""From a collection to its feature table, an image at a time."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mammoview import features
from mammoview.core.errors import InputError
from mammoview.core.progress import UNWATCHED, Progress
from mammoview.core.runtime import may_start_processes
from mammoview.datasets.cases import Case, Collection, Skipped, nothing_usable
from mammoview.datasets.checks.patients import keep_patients_whole
from mammoview.datasets.checks.pictures import FINGERPRINT_VERSION, look_of
from mammoview.datasets.extraction.cache import Cache
from mammoview.datasets.extraction.film_work import Film, for_each_case, read_case
from mammoview.datasets.feature_table import FeatureTable, text_columns
from mammoview.datasets.options import Question
from mammoview.features.catalog import DEFAULT_SETS, FEATURE_SETS
from mammoview.features.deep.weights import checked_weights
from mammoview.features.extraction import describe, feature_names
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.patches import check_box, cut_patch
from mammoview.imaging.recipe import Recipe

_USUAL_RECIPE = Recipe()


class _Identity(NamedTuple):
    content: str
    fingerprint: str
    whole_film: bool
    mask: bool


class _Plan(NamedTuple):
    versions: dict[str, int]  # of each feature set
    names: tuple[str, ...]
    recipe: Recipe


def to_table(
    data: Collection | FeatureTable,
    sets: Sequence[str] = DEFAULT_SETS,
    recipe: Recipe = _USUAL_RECIPE,
    jobs: int = 1,
    progress: Progress = UNWATCHED,
) -> FeatureTable:
    """The features of a collection's cases. A table passes through. With no sets, the images are only checked."""
    if isinstance(data, FeatureTable):
        return data
    return to_tables(data, [(sets, recipe)], jobs, progress)[0]


def to_tables(
    data: Collection,
    variants: Sequence[tuple[Sequence[str], Recipe]],
    jobs: int = 1,
    progress: Progress = UNWATCHED,
) -> list[FeatureTable]:
    """A table for each choice of sets and recipe. All have the same rows, and each image is decoded once."""
    plans = [_plan(data, tuple(dict.fromkeys(sets)), recipe) for sets, recipe in variants]
    values = np.empty((len(data.cases), sum(len(plan.names) for plan in plans)))
    identities: dict[int, _Identity] = {}
    skipped = list(data.skipped)
    message = "Extracting features" if values.size else "Checking images"
    # The network keeps threads busy, and each process would load a copy of it.
    networks = [FEATURE_SETS[name].needs_weights for plan in plans for name in plan.versions]
    processes = may_start_processes() and bool(networks) and not any(networks)
    work = partial(_describe, plans)
    for row, result in for_each_case(work, data.cases, jobs, progress, message, processes=processes):
        if isinstance(result, Skipped):
            skipped.append(result)
        else:
            identities[row], values[row] = result
    no_patches = _check_patches(data, identities)
    skipped += no_patches.values()
    rows = sorted(identities.keys() - no_patches.keys())
    if not rows:
        raise nothing_usable(data.name, skipped)
    cases = tuple(data.cases[row] for row in rows)
    table = FeatureTable(
        name=data.name,
        ids=tuple(case.id for case in cases),
        patients=tuple(case.patient or case.id for case in cases),
        values=values if len(rows) == len(values) else values[rows],
        feature_names=tuple(name for plan in plans for name in plan.names),
        columns=text_columns([case.columns for case in cases]),
        cases=cases,
        credit=data.credit,
        notes=data.notes,
        skipped=tuple(skipped),
        image_hashes=tuple(identities[row].content for row in rows),
        fingerprints=tuple(identities[row].fingerprint for row in rows),
    )
    table = keep_patients_whole(table)
    parts = np.split(table.values, np.cumsum([len(plan.names) for plan in plans[:-1]], dtype=int), axis=1)
    return [
        replace(table, values=part.copy(), feature_names=plan.names, sets=tuple(plan.versions), recipe=plan.recipe)
        for plan, part in zip(plans, parts, strict=True)
    ]


def with_sets(table: FeatureTable, sets: Sequence[str]) -> FeatureTable:
    """The part of a table that these sets make, as GLCM is part of the MOAE paper's."""
    part = table.select(tuple(dict.fromkeys(feature_names(sets))))
    return replace(part, sets=tuple(dict.fromkeys(sets)), recipe=table.recipe) if table.recipe else part


def case_patch(case: Case, recipe: Recipe) -> np.ndarray:
    return cut_patch(read_case(case), case.box, recipe)


def _check_patches(data: Collection, identities: dict[int, _Identity]) -> dict[int, Skipped]:
    """By position, the images without a box that are no ready patches. Asks if that leaves next to none."""
    bare = {row: identity for row, identity in identities.items() if data.cases[row].box is None}
    bare = {} if data.patches_confirmed else bare
    reasons = {row: "it is a mask, not a picture" for row, identity in bare.items() if identity.mask}
    if 10 * len(reasons) < len(bare):  # a few tiles show only air and a label
        reasons = {}
    films = [row for row, identity in bare.items() if identity.whole_film and not identity.mask]
    if 2 * len(films) <= len(bare) - len(reasons):  # a few patches lie at the skin
        films = []
    if films and len(bare) == len(identities):
        raise Question(
            f"{data.name}: {len(films):,} images look like whole films, but no box or mask says where to look.",
            "Give a manifest with boxes, or --images crops to take each whole image as a patch.",
            {"Take each whole image as a patch": {"images": "crops"}},
        )
    reasons |= dict.fromkeys(films, "it is a whole film without a box, not a ready patch")
    return {row: Skipped(data.cases[row].id, reason) for row, reason in sorted(reasons.items())}


def _plan(data: Collection, sets: Sequence[str], recipe: Recipe) -> _Plan:
    """What to compute for each case. What would fail for every image is said once, before the first."""
    for entry in (FEATURE_SETS[name] for name in sets):
        if entry.input == "breast" and not any(case.box for case in data.cases):
            raise InputError(f"{data.name}: holds ready patches, but the set {entry.name} needs the whole breast.")
        if entry.needs_weights:
            checked_weights()
    versions, names = _versions_and_names(sets)
    if len(set(names)) < len(names):
        raise InputError(f"The sets {', '.join(sets)} overlap: one holds another's features. Leave that other one out.")
    return _Plan(versions, names, recipe)


def _versions_and_names(sets: Sequence[str]) -> tuple[dict[str, int], tuple[str, ...]]:
    """Each set's version, and all columns' names. Cached, as importing the sets takes longer than a cached table."""

    def ask() -> bytes:
        return json.dumps([{name: FEATURE_SETS[name].load().version for name in sets}, feature_names(sets)]).encode()

    code = sorted((module.name, module.stat().st_mtime_ns) for module in Path(features.__path__[0]).rglob("*.py"))
    with Cache() as cache:
        versions, names = json.loads(cache.remember("sets", sets, code, compute=ask))
    return versions, tuple(names)


def _describe(plans: Sequence[_Plan], film: Film, case: Case) -> tuple[_Identity, np.ndarray]:
    def compute(name: str, recipe: Recipe) -> bytes:
        if case.box:
            check_box(film.mammogram, case.box)
        row = describe(film.mammogram, [case.box], [name], recipe).astype(np.float64)
        if not np.isfinite(row).all():
            raise InputError(f"{case.image}: the set {name} gives a value that is not a finite number.")
        return row.tobytes()

    identity = _Identity(*film.remember(_Identity._fields, FINGERPRINT_VERSION, compute=_identify))
    parts = [
        film.cache.remember(film.key, case.box, recipe, name, version, compute=partial(compute, name, recipe))
        for versions, _, recipe in plans
        for name, version in versions.items()
    ]
    if (box := case.box) and not parts:
        film.remember("inside", box, compute=lambda mammogram: check_box(mammogram, box))
    return identity, np.frombuffer(b"".join(parts))


def _identify(mammogram: Mammogram) -> _Identity:
    return _Identity(mammogram.content_hash, *look_of(mammogram))
