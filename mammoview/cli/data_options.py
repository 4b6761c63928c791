"""The arguments that say which data to read and how, shared by all commands that take DATA."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from mammoview.core.errors import InputError
from mammoview.core.parallel import default_jobs
from mammoview.core.progress import Progress
from mammoview.datasets.catalog import IMPORTERS
from mammoview.datasets.options import (
    BOX_UNITS,
    BUNDLED_TABLES,
    DECIMAL_MARKS,
    IMAGE_KINDS,
    LESION_KINDS,
    ROLES,
    DataOptions,
)
from mammoview.features.catalog import DEFAULT_SETS, FEATURE_SETS
from mammoview.imaging.recipe import Recipe

if TYPE_CHECKING:
    from mammoview.datasets.feature_table import FeatureTable
    from mammoview.datasets.loading import Data


def add_data_arguments(parser: argparse.ArgumentParser, *, features: bool = True, splits: bool = True) -> None:
    """`features` is false for a command that does not let the user choose them, and `splits` for one that predicts."""
    parser.set_defaults(needs_patients=splits)
    kinds = "; ".join([*IMPORTERS.values(), " or ".join(BUNDLED_TABLES)])
    parser.add_argument("data", nargs="+", type=Path, metavar="DATA", help=f"{kinds}. Several are pooled")
    add_jobs_argument(parser)
    if features:
        sets = parser.add_argument(
            "--set",
            nargs="+",
            dest="sets",
            type=_feature_set,
            metavar="NAME",
            help=f"features to extract from images: %(catalog)s (default: {DEFAULT_SETS[0]})",
        )
        vars(sets)["catalog"] = FEATURE_SETS  # so that only --help waits for the search for other packages' sets
        parser.add_argument("--no-normalise", action="store_true", help="keep each patch's brightness and contrast")
    group = parser.add_argument_group("reading data")
    for flag, metavar, meaning in (
        ("--column", "HEADER=ROLE", f"what a column, or all that fit a pattern with *, hold: {', '.join(ROLES)}"),
        ("--density", "LABEL=DENSITY", "what a label of the data means, such as F=I"),
        (
            "--assessment",
            "LABEL=ASSESSMENT",
            "what a label or BI-RADS category means, such as 4a=benign; 3= leaves it out",
        ),
    ):
        group.add_argument(flag, nargs="+", action="extend", type=_pair, default=[], metavar=metavar, help=meaning)
    group.add_argument(
        "--features",
        nargs="+",
        action="extend",
        default=[],
        metavar="PATTERN",
        help="use only the features whose names fit, such as 'original_*' '*_glcm_*'",
    )
    group.add_argument("--independent-rows", action="store_true", help="no person has several rows")
    group.add_argument("--worksheet", default="", metavar="NAME", help="of a workbook with several tables")
    group.add_argument(
        "--decimal", choices=DECIMAL_MARKS, default="auto", help="the decimal mark, where 1,234 is ambiguous"
    )
    group.add_argument("--box-unit", choices=BOX_UNITS, default="auto", help="of a manifest's boxes, if all end by 100")
    group.add_argument("--skip-bad-rows", action="store_true", help="leave out a feature table's faulty rows")
    group.add_argument("--lesions", choices=LESION_KINDS, default="all", help="of mini-MIAS, CBIS-DDSM or INbreast")
    group.add_argument(
        "--images",
        choices=IMAGE_KINDS,
        default="auto",
        help="of CBIS-DDSM (default: whichever has more); crops also takes whole films as patches",
    )
    group.add_argument("--only", choices=("train", "test"), default="", help="read one side of the data's own split")
    group.add_argument("--placement-seed", type=_whole, default=0, metavar="N", help="for the ROIs on normal films")


def add_jobs_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs", type=_positive, default=default_jobs(), metavar="N", help="workers (default: one a core)"
    )


def options_from(arguments: argparse.Namespace) -> DataOptions:
    """Most flags are named as the fields that they set."""
    named = {field.name: getattr(arguments, field.name, None) for field in fields(DataOptions)}
    named |= {
        "columns": {title: role.lower() for title, role in arguments.column},
        "densities": dict(arguments.density),
        "assessments": dict(arguments.assessment),
        "split": arguments.only,
        "features": tuple(arguments.features),
    }
    return DataOptions(**{name: value for name, value in named.items() if value is not None})


def data_from(arguments: argparse.Namespace, progress: Progress, paths: Sequence[Path] | None = None) -> "Data":
    """`paths` stand in for DATA."""
    from mammoview.datasets.loading import load_data

    return load_data(paths or arguments.data, options_from(arguments), progress, arguments.jobs)


def table_from(
    arguments: argparse.Namespace,
    progress: Progress,
    paths: Sequence[Path] | None = None,
    default_sets: Sequence[str] = DEFAULT_SETS,
    extract: Callable[..., "FeatureTable"] | None = None,
) -> "FeatureTable":
    """`default_sets` are extracted from images when the user names none. `extract` stands in for `to_table`."""
    from mammoview.datasets.extraction.collection_features import to_table, with_sets
    from mammoview.datasets.feature_table import FeatureTable

    data = data_from(arguments, progress.part(0, 0.4), paths)
    if isinstance(data, FeatureTable):
        if arguments.no_normalise and data.recipe and data.recipe.normalise:
            raise InputError(f"{data.name}: its features come from normalised patches. Extract them from the images.")
        return with_sets(data, arguments.sets) if arguments.sets else data
    sets, recipe = arguments.sets or default_sets, Recipe(normalise=not arguments.no_normalise)
    return (extract or to_table)(data, sets, recipe, arguments.jobs, progress.part(0.4, 1)).matching(arguments.features)


def _feature_set(name: str) -> str:
    try:
        return FEATURE_SETS[name].name
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _pair(text: str) -> tuple[str, str]:
    name, equals, meaning = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"'{text}' needs an equals sign")
    return name.strip(), meaning.strip()


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number")
    return int(text)


def _positive(text: str) -> int:
    if not _whole(text):
        raise argparse.ArgumentTypeError("at least 1 is needed")
    return int(text)
