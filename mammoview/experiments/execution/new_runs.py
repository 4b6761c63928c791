"""Makes runs: draws the folds, gets the swept features, and takes over the fits that an earlier run has done."""

import platform
import secrets
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
import scipy
import sklearn

from mammoview import __version__
from mammoview.classifiers.catalog import CLASSIFIERS
from mammoview.core.errors import InputError
from mammoview.core.progress import UNWATCHED, Progress
from mammoview.datasets.feature_table import FeatureTable
from mammoview.experiments.design.plan import Point, method_at, plan_points
from mammoview.experiments.design.settings import Experiment, positive_class
from mammoview.experiments.design.splitting import split_table
from mammoview.experiments.design.variants import variant_tables, variants_of
from mammoview.experiments.run import Run
from mammoview.experiments.store import RUN_SUFFIX
from mammoview.models.method import settings_of
from mammoview.models.seen_rows import has_network_features, refuse_seen_rows
from mammoview.reduction.catalog import REDUCERS

_UNSEEN_ONLY = "Leave them out with --unseen-only, or with 'Only patients new to the network' in the window."


def new_run(
    table: FeatureTable,
    experiment: Experiment,
    test: FeatureTable | None = None,
    path: Path | None = None,
    progress: Progress = UNWATCHED,
    *,
    title: str = "",
    jobs: int = 1,
) -> Run:
    """A run that is ready to start. It will be stored at `path`, which may be a folder, or nowhere if that is None."""
    table, classes, split = split_table(table, experiment, test)
    experiment = replace(experiment, metric=experiment.metric or ("accuracy" if split.rare_class is None else "auroc"))
    empty = Run(
        **_identity(path),
        data_hash=table.content_hash(),
        experiment=experiment,
        table=table,
        classes=classes,
        split=split,
        variants={},
        points=(),
        title=title,
    )
    return _planned(empty, experiment, jobs, progress)


def repeated(run: Run, path: Path | None) -> Run:
    """A new run of the same experiment on the same rows and folds."""
    return replace(run, **_identity(path), results={}, marks={})


def extended(run: Run, experiment: Experiment, progress: Progress, jobs: int = 1) -> Run:
    """The run with another experiment on the same folds. It keeps every fit that this one shares."""
    wider = _planned(replace(run, id=secrets.token_hex(4), results={}, marks={}), experiment, jobs, progress)
    wider, lost = with_fits_of(wider, run)
    if lost:
        raise InputError(f"That would drop {len(lost):,} finished points, such as {lost[0].title}. Add their values.")
    return wider


def with_audit(run: Run) -> Run:
    """Resuming this adds the leakage audit to the run."""
    return replace(run, experiment=replace(run.experiment, audit=True))


def with_fits_of(run: Run, earlier: Run) -> tuple[Run, list[Point]]:
    """The run with each result of `earlier` that it would compute again; and the points that it has no place for."""
    ours, theirs = run.split, earlier.split
    alike = (run.experiment.seed, run.classes) == (earlier.experiment.seed, earlier.classes) and all(
        np.array_equal(getattr(ours, name), getattr(theirs, name)) for name in ("folds", "truth", "patients")
    )
    wanted = {work: point for point, work in _work_of(run).items()} if alike else {}
    names = {point: wanted[work] for point, work in _work_of(earlier).items() if work in wanted}
    results = filter(None, (result.renamed(names) for result in earlier.results.values()))
    return run.with_results(results), [point for point in earlier.marks if point not in names]


def versions() -> dict[str, str]:
    return {
        "MammoView": __version__,
        "Python": platform.python_version(),
        "numpy": np.__version__,
        "scipy": scipy.__version__,
        "scikit-learn": sklearn.__version__,
        "numba": numba.__version__,
    }


def _planned(run: Run, experiment: Experiment, jobs: int, progress: Progress) -> Run:
    positive_class(run.classes, experiment.positive)  # refuses a wrong name before any fit
    wanted = variants_of(experiment)
    new = variant_tables(run.table, [variant for variant in wanted if variant not in run.variants], jobs, progress)
    variants = {variant: {**run.variants, **new}[variant] for variant in wanted}
    for table in filter(has_network_features, new.values()):
        refuse_seen_rows(table.take(run.split.scored_rows), _UNSEEN_ONLY)
    points = plan_points(experiment, lambda variant: len(variants[variant].feature_names))
    return replace(run, experiment=experiment, variants=variants, points=points)


def _work_of(run: Run) -> Mapping[Point, object]:
    """What decides each point's result on given folds, however the experiment happens to spell it."""
    content = cache(lambda variant: run.variants[variant].content_hash())

    def work(point: Point) -> object:
        parameters = method_at(run.experiment, point).parameters
        entries = REDUCERS[point.reducer], CLASSIFIERS[point.classifier]
        return *point[:3], content(point.variant), *(tuple(settings_of(one, parameters).items()) for one in entries)

    return {point: work(point) for point in run.points}


def _identity(path: Path | None) -> dict[str, Any]:
    now, unique = datetime.now().astimezone(), secrets.token_hex(4)
    return {
        "id": unique,
        "path": path / f"{now:%Y%m%d-%H%M%S}-{unique[:4]}{RUN_SUFFIX}" if path and path.is_dir() else path,
        "created": now.isoformat(timespec="seconds"),
        "versions": versions(),
    }
