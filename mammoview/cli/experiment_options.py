"""The flags that describe an experiment, and the data that it needs."""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from mammoview.classifiers.catalog import CLASSIFIERS
from mammoview.cli.data_options import table_from
from mammoview.cli.method_options import parameters_from
from mammoview.core.errors import InputError
from mammoview.core.progress import Progress
from mammoview.experiments.design.settings import METRIC_NAMES, Experiment, parse_dims
from mammoview.experiments.design.sweeps import SAMPLE, Sweep
from mammoview.reduction.catalog import REDUCERS

if TYPE_CHECKING:
    from mammoview.datasets.feature_table import FeatureTable


def add_grid_arguments(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("what to compare")
    for flag, names in (("--reducer", REDUCERS.names), ("--classifier", CLASSIFIERS.names)):
        group.add_argument(flag, nargs="+", action="extend", choices=names, metavar="NAME", help=", ".join(names))
    group.add_argument("--dim", nargs="+", action="extend", metavar="D", help="values of d, or ranges such as 1-70")
    group.add_argument(
        "--sweep",
        nargs="+",
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="vary a parameter of a method or a feature set, or set, margin, size or normalise. Repeat it for a grid",
    )
    group.add_argument("--sample", type=int, metavar="N", help=SAMPLE.help)
    add_metric_argument(group, "accuracy, or auroc if a class is rare")
    group.add_argument("--positive", metavar="CLASS", help="the one of two classes that sensitivity and ROC are about")
    return group


def add_metric_argument(group: argparse._ArgumentGroup, default: str) -> None:
    group.add_argument("--metric", choices=METRIC_NAMES, help=f"what methods are judged by (default: {default})")


def add_protocol_arguments(parser: argparse.ArgumentParser, usual_folds: str) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("protocol")
    group.add_argument("--folds", type=int, metavar="N", help=f"default: {usual_folds}")
    fixed = group.add_mutually_exclusive_group()
    fixed.add_argument("--split", action="store_true", help="train and test as the data's `split` column says")
    fixed.add_argument("--test", nargs="+", type=Path, metavar="DATA", help="train on all of DATA and test on this")
    group.add_argument(
        "--unseen-only", action="store_true", help="leave out the patients that the bundled network was trained on"
    )
    return group


def grid_from(arguments: argparse.Namespace) -> dict[str, object]:
    """The fields of an `Experiment` that the grid's flags give."""
    if any(len(sweep) < 2 for sweep in arguments.sweep):
        raise InputError("--sweep takes a parameter's name and then its values, such as: --sweep neighbors 1 5 15")
    given = {
        "reducers": arguments.reducer and tuple(arguments.reducer),
        "classifiers": arguments.classifier and tuple(arguments.classifier),
        "dims": arguments.dim and parse_dims(" ".join(arguments.dim)),
        "sweeps": tuple(Sweep(name, tuple(values)) for name, *values in arguments.sweep) or None,
        "sample": arguments.sample,
        "metric": arguments.metric,
        "positive": arguments.positive,
    }
    return {name: value for name, value in given.items() if value is not None}


def experiment_from(arguments: argparse.Namespace, usual: Experiment, **changes: object) -> Experiment:
    """`usual` with the changes that the method's and the protocol's flags ask for."""
    given = {
        "target": arguments.target,
        "parameters": {**usual.parameters, **parameters_from(arguments)},
        "folds": arguments.folds,
        "seed": arguments.seed,
        "fixed_split": arguments.split,
        "unseen_only": arguments.unseen_only,
        **changes,
    }
    return replace(usual, **{name: value for name, value in given.items() if value is not None})


def tables_from(
    arguments: argparse.Namespace, experiment: Experiment, sets: tuple[str, ...], progress: Progress
) -> tuple["FeatureTable", "FeatureTable | None"]:
    """The table and the test set. `sets` are extracted from images when the user names none."""
    from mammoview.experiments.design.variants import first_table

    extract = partial(first_table, experiment, arguments.features)
    table = table_from(arguments, progress, None, sets, extract)
    return table, arguments.test and table_from(arguments, progress, arguments.test, table.sets or sets, extract)
