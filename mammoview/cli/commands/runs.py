"""`mammoview runs`: the stored runs."""

import argparse
from dataclasses import asdict, replace

from mammoview.cli.data_options import add_jobs_argument
from mammoview.cli.experiment_options import add_grid_arguments, grid_from
from mammoview.cli.output import Output, format_table
from mammoview.cli.run_files import add_file_arguments, guard_files, require_files
from mammoview.cli.run_output import add_output_arguments, add_storing_arguments, resumable, run_output
from mammoview.core.errors import InputError
from mammoview.core.progress import Progress

_ACTIONS = {
    "list": "lists your runs (the default)",
    "show": "prints or exports a run's results",
    "resume": "does the fits that it lacks",
    "extend": "adds methods or values, or changes the metric or the positive class, and computes only what is new",
    "audit": "adds the leakage audit",
    "repeat": "does it all again, as a new run",
    "rename": "gives it the --name",
    "delete": "deletes it",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    meanings = "; ".join(f"{action} {meaning}" for action, meaning in _ACTIONS.items())
    parser.add_argument("action", nargs="?", default="list", choices=_ACTIONS, metavar="ACTION", help=meanings)
    parser.add_argument("name", nargs="?", metavar="RUN", help="a run's file, or its name in the list")
    add_jobs_argument(parser)
    add_grid_arguments(parser).title = "what `extend` adds"
    add_storing_arguments(parser)
    add_file_arguments(add_output_arguments(parser))


def run(arguments: argparse.Namespace, progress: Progress) -> Output:
    action, added = arguments.action, grid_from(arguments)
    if action == "list":
        return _list()
    if not arguments.name:
        raise InputError(f"`runs {action}` needs a run's file or name. `mammoview runs` lists them.")
    if bool(added) != (action == "extend"):
        raise InputError(
            "--reducer, --classifier, --dim, --sweep, --sample, --metric and --positive go with `runs extend`."
        )
    if arguments.output and action != "repeat":
        raise InputError("-o goes with `runs repeat`. The other actions work on the run's own file.")
    if action == "rename" and arguments.title is None:
        raise InputError("`runs rename` needs --name.")

    from mammoview.experiments import store
    from mammoview.experiments.execution import new_runs, running

    path = store.find_run(arguments.name)
    if action == "delete":
        store.delete_run(path)
        return Output(f"Deleted {path}", {"deleted": str(path)})
    stored, workers = store.load_run(path), {"jobs": arguments.jobs, "scheduler": arguments.scheduler}
    guard_files(arguments, [path, *(case.image for case in stored.table.cases or ())])
    stored = stored if arguments.title is None else replace(stored, title=arguments.title.strip())
    if action == "rename":
        store.save_run(stored)
        return Output(f"Named {path} {stored.name}", {"run": str(path), "name": stored.name})
    if action == "extend":
        stored = new_runs.extended(stored, stored.experiment.adding(**added), progress, arguments.jobs)
    elif action == "audit":
        stored = new_runs.with_audit(stored)
    require_files(arguments, stored)
    with resumable():
        if action == "repeat":
            again = new_runs.repeated(stored, arguments.output or store.runs_folder())
            stored = running.start_run(again, progress, overwrite=arguments.overwrite, **workers)
        elif action != "show":
            stored = running.resume_run(stored, progress, changed=action == "extend", **workers)
    return run_output(stored, arguments, progress)


def _list() -> Output:
    from mammoview.experiments.store import list_runs

    listings = list_runs()
    rows = [
        (
            *(run.name, run.data_name, " ".join(run.sets) or None, run.experiment.target),
            *(" ".join(run.experiment.reducers), f"{run.fits_done}/{run.fit_count}"),
        )
        for run in listings
    ]
    documents = [{**asdict(run), "name": run.name, "path": str(run.path), "finished": run.finished} for run in listings]
    header = ("Run", "Data", "Features", "Target", "Reducers", "Fits")
    return Output(format_table(header, rows) if rows else "No runs are stored yet.", {"runs": documents})
