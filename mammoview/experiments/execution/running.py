"""Carries a run out, storing each fit as it finishes."""

from contextlib import closing, nullcontext, suppress
from dataclasses import replace

from mammoview import __version__
from mammoview.core.errors import Cancelled, InputError
from mammoview.core.outputs import guard_output
from mammoview.core.progress import Progress
from mammoview.experiments.execution.cluster import cluster_at
from mammoview.experiments.execution.new_runs import versions, with_fits_of
from mammoview.experiments.execution.run_progress import Watcher
from mammoview.experiments.execution.workers import local_results
from mammoview.experiments.run import Run
from mammoview.experiments.store import RUN_FILE, has_loose_fits, load_run, save_fit, save_run
from mammoview.reduction.catalog import NO_REDUCTION, REDUCERS
from mammoview.reduction.manifold.graph import require_quadratic_size

MAX_RUN_BYTES = 800 * 2**20
MAX_FITS = 100_000
_REMADE = "moae-seeded"
_REMADE_NOTE = f"All fits of {_REMADE} were done again, since that method has changed since MammoView 0.1.0."


def start_run(run: Run, progress: Progress, *, overwrite: bool = False, jobs: int = 1, scheduler: str = "") -> Run:
    """Carries out a new run. One that is stored in its place is carried on or extended, if none of its fits is lost."""
    if run.path:
        guard_output(run.path, RUN_FILE)
    if run.path and run.path.is_file() and run.path.stat().st_size and not overwrite:
        earlier = load_run(run.path)
        run, lost = with_fits_of(replace(run, title=run.title or earlier.title), earlier)
        if lost or (earlier.results and earlier.versions != run.versions):
            raise InputError(
                f"{run.path}: holds a run with other settings, data or versions. "
                "Choose another name, or give --overwrite to replace it."
            )
    return resume_run(run, progress, jobs=jobs, scheduler=scheduler, changed=True)


def resume_run(run: Run, progress: Progress, *, jobs: int = 1, scheduler: str = "", changed: bool = False) -> Run:
    """Does the fits that the run lacks. When stopped, it returns the run so far. A `changed` run is always saved.

    It publishes the `Run` at the start and after each fit, and `LiveFront` and `LiveFitEnded` for one fit at a time.
    """
    _check_limits(run)
    progress.publish(run)
    if run.finished:
        if changed or has_loose_fits(run):  # a kill came during the last save
            save_run(run)
        return run
    run = _noting_other_versions(run)
    watcher = Watcher(run, [*run.scoring_fits, *run.closing_fits], progress)
    with suppress(Cancelled), cluster_at(scheduler, run, progress) if scheduler else nullcontext() as cluster:
        save_run(run)
        while fits := run.scoring_fits or run.closing_fits:
            with closing(cluster.results(fits) if cluster else local_results(run, watcher, jobs, fits)) as results:
                for result in results:
                    save_fit(run, result)
                    run = run.with_results([result])
                    watcher.finished(result.fit)
                    progress.publish(run)
        save_run(run)
    return run


def _noting_other_versions(run: Run) -> Run:
    changed = ", ".join(f"{name} {now}" for name, now in versions().items() if run.versions.get(name) != now)
    if not changed:
        return run
    remade = any(fit.reducer == _REMADE for fit in (*run.scoring_fits, *run.closing_fits))
    if remade and run.versions.get("MammoView") == "0.1.0" != __version__ and _REMADE_NOTE not in run.table.notes:
        kept = [result for fit, result in run.results.items() if fit.reducer != _REMADE]
        run = replace(run, table=run.table.noting(_REMADE_NOTE), results={}, marks={}).with_results(kept)
    return replace(run, table=run.table.noting(f"Some fits were added later, with {changed}."))


def _check_limits(run: Run) -> None:
    experiment, split, rows = run.experiment, run.split, len(run.table)
    features = max(len(table.feature_names) for table in run.variants.values())
    if experiment.reducers != (NO_REDUCTION,) and experiment.dims[0] > features:
        raise InputError(f"{run.table.name}: d = {experiment.dims[0]} is above its {features} features.")
    for entry in map(REDUCERS.__getitem__, experiment.reducers):
        if entry.quadratic:
            training = max(int((~split.held_out(0, fold)).sum()) for fold in range(split.fold_count))
            require_quadratic_size(entry.name, rows if experiment.audit else training)
    size = sum(table.values.nbytes for table in run.variants.values())
    size += len(run.points) * 8 * (rows + split.repeats * len(split.scored_rows) * split.class_count)
    advice = "Choose fewer methods, values or repeats."
    if size > MAX_RUN_BYTES:
        raise InputError(f"This run would hold {size >> 20:,} MB; the limit is {MAX_RUN_BYTES >> 20} MB. {advice}")
    if run.fit_count > MAX_FITS:
        raise InputError(f"This run would need {run.fit_count:,} fits; the limit is {MAX_FITS:,}. {advice}")
