"""`mammoview importance`: how far a method's held-out score falls when each feature is shuffled."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mammoview.classifiers.catalog import CLASSIFIERS
from mammoview.cli.data_options import add_data_arguments
from mammoview.cli.experiment_options import add_metric_argument, add_protocol_arguments, experiment_from, tables_from
from mammoview.cli.method_options import add_method_arguments
from mammoview.cli.output import Output
from mammoview.cli.run_files import add_page_arguments, guard_all, page_from, save_figures
from mammoview.cli.run_output import table_text, without_nan
from mammoview.core.catalog import Parameter
from mammoview.core.errors import InputError
from mammoview.core.progress import Progress
from mammoview.experiments.design.settings import Experiment
from mammoview.features.catalog import DEFAULT_SETS
from mammoview.reduction.catalog import NO_REDUCTION, REDUCERS

if TYPE_CHECKING:
    from mammoview.validation.intervals import Estimate

_FOLDS, _DIM, _PRINTED_ROWS = 5, 5, 25
_SHUFFLES = Parameter("shuffles", "Shuffles", "times that each feature is shuffled", 5, 1, 100)
_TOGETHER = Parameter("together", "Together", "shuffle features together if they correlate above this", 0.8, 0, 1)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    group = parser.add_argument_group("method")
    group.add_argument("--reducer", choices=REDUCERS.names, default=NO_REDUCTION, metavar="NAME", help="default: none")
    group.add_argument("--dim", type=int, metavar="D", help=f"default: {_DIM}, or as many as the reducer can give")
    group.add_argument(
        "--classifier", choices=CLASSIFIERS.names, default="softmax", metavar="NAME", help="default: softmax"
    )
    add_method_arguments(parser)
    group = add_protocol_arguments(parser, str(_FOLDS))
    add_metric_argument(group, "auroc")
    for one in (_SHUFFLES, _TOGETHER):
        group.add_argument(
            f"--{one.name}", default=one.default, metavar="N", help=f"{one.help} (default: {one.default})"
        )
    group = parser.add_argument_group("results")
    group.add_argument("--all", action="store_true", help="print every feature")
    group.add_argument("-o", "--output", type=Path, metavar="FILE", help="write the table as .csv, .tex or .rtf")
    group.add_argument(
        "--figure",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "FILE"),
        help="draw importance, families, correlations, or the named feature by class, as .pdf, .png or .svg",
    )
    add_page_arguments(group)


def run(arguments: argparse.Namespace, progress: Progress) -> Output:
    from mammoview.datasets.loading import files_read
    from mammoview.experiments.analysis.importance import largest_point, permutation_importance
    from mammoview.experiments.analysis.methods_text import describe_data
    from mammoview.experiments.analysis.tables import importance_tables
    from mammoview.experiments.execution.new_runs import new_run
    from mammoview.experiments.figures.features import feature_figure
    from mammoview.figures.page import figure_kind
    from mammoview.figures.table import table_kind

    shuffles, together = int(_SHUFFLES.parse(arguments.shuffles)), float(_TOGETHER.parse(arguments.together))
    page_from(arguments)
    outputs = [(Path(path), figure_kind(Path(path))) for _, path in arguments.figure]
    outputs += [(arguments.output, table_kind(arguments.output))] if arguments.output else []
    given = [*arguments.data, *(arguments.test or ())]
    guard_all(outputs, files_read(given))
    dims = (arguments.dim,) if arguments.dim is not None else tuple(range(1, _DIM + 1))
    usual = Experiment(reducers=(arguments.reducer,), classifiers=(arguments.classifier,), dims=dims, folds=_FOLDS)
    experiment = experiment_from(arguments, usual, metric=arguments.metric or "auroc")
    table, test = tables_from(arguments, experiment, DEFAULT_SETS, progress)
    planned = new_run(table, experiment, test)
    known = ("importance", "families", "correlations", *planned.table.feature_names)
    if unknown := [name for name, _ in arguments.figure if name not in known]:
        raise InputError(f"Unknown figure '{unknown[0]}'. Choose importance, families, correlations or a feature.")
    point = largest_point(planned, progress)
    found = permutation_importance(planned, point, progress, arguments.jobs, shuffles=shuffles, together_above=together)
    tables = importance_tables(planned, found)
    if arguments.output:
        tables["features"].save(arguments.output)
    save_figures([(feature_figure(name, planned, found), path) for name, path in arguments.figure], arguments)

    names = found.feature_names
    document = {
        "metric": experiment.metric,
        "dim": point.dim,
        "score": vars(found.score),
        "features": [
            {**_row(names[column], group.fall), "together_with": [names[one] for one in group.columns if one != column]}
            for column, group in found.features()
        ],
        "families": [_row(family.name, family.fall) for family in found.families],
        "notes": planned.table.notes,
    }
    heading = "\n".join([describe_data(planned, progress=False), *planned.table.notes])
    texts = (table_text(one, None if arguments.all else _PRINTED_ROWS) for one in tables.values())
    return Output("\n\n".join([heading, *texts]), without_nan(document))


def _row(name: str, fall: "Estimate") -> dict[str, Any]:
    return {"name": name, "importance": fall.value, "low": fall.low, "high": fall.high}
