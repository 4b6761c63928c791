"""The flags that `train` and `evaluate` share."""

import argparse

from mammoview.classifiers.catalog import CLASSIFIERS, NEIGHBORS
from mammoview.core.catalog import Value
from mammoview.core.errors import InputError
from mammoview.models.method import SEED, parse_parameters
from mammoview.reduction.catalog import GENERATIONS, POPULATION, REDUCERS

_OWN_FLAGS = {parameter.name: parameter.help for parameter in (POPULATION, GENERATIONS, NEIGHBORS)}


def add_method_arguments(parser: argparse.ArgumentParser) -> None:
    """--reducer, --dim and --classifier are each command's own, since `evaluate` takes several of each."""
    parser.add_argument(
        "--target", default="class", help="class (the default), density, assessment, abnormal, or a column of the data"
    )
    for name, meaning in _OWN_FLAGS.items():
        parser.add_argument(f"--{name}", type=int, metavar="N", help=meaning)
    names = ", ".join(sorted({parameter.name for entry in (*REDUCERS, *CLASSIFIERS) for parameter in entry.parameters}))
    parser.add_argument(
        "--param",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME=VALUE",
        help=f"set any of: {names}. METHOD.NAME=VALUE sets it for one method alone",
    )
    parser.add_argument("--seed", type=int, default=SEED.default, help=f"{SEED.help} Default: {SEED.default}")


def parameters_from(arguments: argparse.Namespace) -> dict[str, Value]:
    given: dict[str, Value] = {name: value for name in _OWN_FLAGS if (value := getattr(arguments, name)) is not None}
    for setting in arguments.param:
        name, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--param takes NAME=VALUE, not '{setting}'.")
        given[name.strip()] = value
    return parse_parameters(given)
