"""The same rows with other features: one table for each swept feature set and recipe."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mammoview.core.errors import InputError
from mammoview.core.progress import Progress
from mammoview.datasets.cases import Collection
from mammoview.datasets.extraction.collection_features import to_tables, with_sets
from mammoview.datasets.feature_table import FeatureTable
from mammoview.datasets.wording import examples
from mammoview.experiments.design.plan import plan_points
from mammoview.experiments.design.settings import Experiment
from mammoview.experiments.design.sweeps import RECIPE_AXES, SET, Swept, named_sets, parameter_of, swept_text
from mammoview.features.catalog import FEATURE_SETS, with_settings
from mammoview.imaging.recipe import Recipe


def variant_settings(sets: Sequence[str], recipe: Recipe, variant: Swept) -> tuple[tuple[str, ...], Recipe]:
    """The feature sets and the recipe once the variant's changes are made."""
    changes = dict(variant)
    sets = named_sets(changes.pop(SET.name, "")) or tuple(sets)
    recipe = replace(recipe, **{name: changes.pop(name) for name in RECIPE_AXES if name in changes})  # type: ignore[arg-type]
    for name in changes:
        if not any(parameter_of(FEATURE_SETS[one], name) for one in sets):
            raise InputError(f"The features in use ({', '.join(sets) or 'a table'}) have no parameter {name} to sweep.")
    return tuple(with_settings(sets, {name.rpartition(".")[2]: value for name, value in changes.items()})), recipe


def variants_of(experiment: Experiment) -> list[Swept]:
    return list(dict.fromkeys(point.variant for point in plan_points(experiment, lambda _: 0)))


def first_table(
    experiment: Experiment,
    patterns: Sequence[str],
    collection: Collection,
    sets: Sequence[str],
    recipe: Recipe,
    jobs: int,
    progress: Progress,
) -> FeatureTable:
    """The table of the first variant, with only the cases that all variants can describe. The others get cached.

    With `patterns`, it has only the features that fit them.
    """
    variants = variants_of(experiment)
    if patterns and variants != [()]:
        raise InputError("--features cannot be combined with a sweep of the images' features. Use --sweep set PATTERN.")
    settings = dict.fromkeys(variant_settings(sets, recipe, variant) for variant in variants)
    return to_tables(collection, list(settings), jobs, progress)[0].matching(patterns)


def variant_tables(
    table: FeatureTable, variants: Sequence[Swept], jobs: int, progress: Progress
) -> dict[Swept, FeatureTable]:
    """Takes each variant's features from the table where it has them, and else extracts them from its images."""
    own = table.sets, table.recipe or Recipe()
    settings = {variant: variant_settings(*own, variant) for variant in variants}
    lacking = list(dict.fromkeys(one for one in settings.values() if one != own)) if table.cases else []
    extracted = dict(zip(lacking, _extracted(table, lacking, jobs, progress), strict=True)) if lacking else {}
    return {variant: _part(extracted.get(settings[variant], table), variant) for variant in variants}


def _part(table: FeatureTable, variant: Swept) -> FeatureTable:
    if not table.cases and any(name != SET.name for name, _ in variant):
        raise InputError(f"{table.name}: {swept_text(variant)} needs the images, and this is a table of features.")
    if table.cases and "margin" in dict(variant) and not any(case.box for case in table.cases):
        raise InputError(f"{table.name}: these are ready patches without boxes, so a margin changes nothing.")
    chosen = dict(variant).get(SET.name)
    if chosen is None or (table.cases and named_sets(chosen)):
        return table
    if named_sets(chosen):
        return with_sets(table, named_sets(chosen))
    return table.matching(str(chosen).split("+"), f", and no feature set is so named ({FEATURE_SETS})")


def _extracted(
    table: FeatureTable, settings: Sequence[tuple[Sequence[str], Recipe]], jobs: int, progress: Progress
) -> list[FeatureTable]:
    assert table.cases
    tables = to_tables(Collection(table.name, table.cases, patches_confirmed=True), settings, jobs, progress)
    if skipped := tables[0].skipped:
        raise InputError(
            f"{table.name}: all points need the same cases, but {len(skipped):,} cannot be given the swept features. "
            f"The first: {skipped[0].reason}"
        )
    if table.image_hashes and len(changed := np.flatnonzero(np.array(tables[0].image_hashes) != table.image_hashes)):
        raise InputError(f"{table.name}: the images of {examples([table.ids[row] for row in changed])} have changed.")
    return [
        replace(table, values=new.values, feature_names=new.feature_names, sets=new.sets, recipe=new.recipe)
        for new in tables
    ]
