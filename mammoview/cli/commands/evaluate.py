"""`mammoview evaluate`: compares features, reducers, values of d and classifiers on the same folds."""

import argparse
from dataclasses import replace
from datetime import timedelta
from math import ceil
from pathlib import Path

from mammoview.cli.data_options import add_data_arguments
from mammoview.cli.experiment_options import (
    add_grid_arguments,
    add_protocol_arguments,
    experiment_from,
    grid_from,
    tables_from,
)
from mammoview.cli.method_options import add_method_arguments
from mammoview.cli.output import Output
from mammoview.cli.run_files import add_file_arguments, guard_files, require_files
from mammoview.cli.run_output import add_output_arguments, add_storing_arguments, resumable, run_output
from mammoview.core.progress import Progress
from mammoview.experiments.design.presets import DEFAULT_PRESET, PRESETS, Preset, usual_dims
from mammoview.experiments.design.settings import Experiment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    add_grid_arguments(parser).add_argument(
        "--preset",
        choices=PRESETS,
        help=f"gives whatever the other flags do not (default without --reducer: {DEFAULT_PRESET})",
    )
    add_method_arguments(parser)
    parser.set_defaults(target=None)
    group = add_protocol_arguments(parser, f"the preset's, or else {Experiment.folds}")
    group.add_argument("--repeats", type=int, metavar="N", help="cross-validations with other folds (default: 1)")
    group.add_argument("--audit", action="store_true", help="also show what leaky protocols would score")
    group.add_argument("--estimate", action="store_true", help="only say how long the fits would take")
    add_storing_arguments(parser)
    add_file_arguments(add_output_arguments(parser))


def run(arguments: argparse.Namespace, progress: Progress) -> Output:
    from mammoview.datasets.loading import files_read
    from mammoview.experiments.analysis.held_out_predictions import grouping_column
    from mammoview.experiments.design.duration import estimate_seconds
    from mammoview.experiments.execution.new_runs import new_run
    from mammoview.experiments.execution.running import start_run
    from mammoview.experiments.store import runs_folder

    preset = _preset_from(arguments)
    given: list[Path] = [*arguments.data, *(arguments.test or ())]
    guard_files(arguments, files_read(given))
    table, test = tables_from(arguments, preset.experiment, preset.sets, progress)
    guard_files(arguments, files_read(given, table))
    experiment = preset.experiment
    if not arguments.dim and "set" not in experiment.swept_values:
        experiment = preset.for_features(len(table.feature_names))
    if arguments.estimate:
        shape = replace(experiment, fixed_split=experiment.fixed_split or bool(arguments.test))
        seconds = estimate_seconds(shape, len(table), len(table.feature_names), arguments.jobs)
        return Output(f"About {timedelta(seconds=ceil(seconds))} with {arguments.jobs} workers.", {"seconds": seconds})
    for column in arguments.by:
        grouping_column((test or table).columns, column)
    path, jobs = arguments.output or runs_folder(), arguments.jobs
    ready = new_run(table, experiment, test, path, progress, title=arguments.title or "", jobs=jobs)
    require_files(arguments, ready)
    with resumable():
        finished = start_run(ready, progress, overwrite=arguments.overwrite, jobs=jobs, scheduler=arguments.scheduler)
    return run_output(finished, arguments, progress)


def _preset_from(arguments: argparse.Namespace) -> Preset:
    """The chosen preset, with the flags' changes."""
    preset = PRESETS[arguments.preset or DEFAULT_PRESET]
    usual = Experiment(dims=preset.experiment.dims) if arguments.reducer and not arguments.preset else preset.experiment
    changes = {"dims": usual_dims(arguments.reducer or (), usual.dims), **grid_from(arguments)}
    changes |= {"repeats": arguments.repeats, "audit": arguments.audit}
    return replace(preset, experiment=experiment_from(arguments, usual, **changes))
