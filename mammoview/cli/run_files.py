"""The files that `evaluate` and `runs` write about a run: their flags, their guard, and the writing."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mammoview.core.errors import InputError
from mammoview.core.outputs import OutputKind, guard_output
from mammoview.core.progress import Progress
from mammoview.experiments.names import FIGURE_NAMES, TABLE_NAMES
from mammoview.figures.page import Page, figure_kind, parse_size

if TYPE_CHECKING:
    from mammoview.experiments.findings import Findings
    from mammoview.experiments.run import Run
    from mammoview.figures.figure import Figure, FigureSheet
    from mammoview.figures.table import Table


def add_file_arguments(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--report", type=Path, metavar="FILE.html", help="write a report in one file")
    group.add_argument("--csv", type=Path, metavar="FOLDER", help="write each table, and each case's predictions")
    group.add_argument(
        "--methods-text", type=Path, metavar="FILE.txt", help="write the protocol as prose, with sources"
    )
    group.add_argument(
        "--codes", type=Path, metavar="FILE.csv", help="write the best point's codes from the first fold"
    )
    for flag, meaning in (
        ("--table", f"write a table as .csv, .tex or .rtf (for Word): {', '.join(TABLE_NAMES)}"),
        ("--figure", f"draw a figure as .pdf, .png or .svg: {', '.join(FIGURE_NAMES)}"),
    ):
        group.add_argument(flag, nargs=2, action="append", default=[], metavar=("NAME", "FILE"), help=meaning)
    group.add_argument(
        "--against", nargs="+", default=[], metavar="AXIS", help="the axis of the curves, or the two of the heat map"
    )
    add_page_arguments(group)


def add_page_arguments(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--figure-size", default="170", metavar="WxH", help="in mm; the height is optional (default: 170)"
    )
    group.add_argument("--no-title", action="store_true", help="draw figures without their titles")
    group.add_argument("--hide", nargs="+", default=[], metavar="NAME", help="leave these entries of the legend out")


def page_from(arguments: argparse.Namespace) -> Page:
    if arguments.hide and not arguments.figure:
        raise InputError("--hide goes with --figure.")
    return Page(*parse_size(arguments.figure_size), titled=not arguments.no_title, hidden=frozenset(arguments.hide))


def guard_all(outputs: Sequence[tuple[Path, OutputKind]], inputs: Sequence[Path]) -> None:
    places = [path.resolve() for path, _ in outputs]
    for path, kind in outputs:
        if places.count(path.resolve()) > 1:
            raise InputError(f"{path}: this is named for two outputs.")
        guard_output(path, kind, inputs)


def guard_files(arguments: argparse.Namespace, inputs: Sequence[Path]) -> None:
    """Checks every output before the work, so that a mistake does not surface hours later."""
    from mammoview.experiments.analysis.methods_text import METHODS_TEXT
    from mammoview.experiments.execution.single_fit import CODES
    from mammoview.experiments.store import RUN_FILE
    from mammoview.figures.table import RESULTS_CSV, table_kind
    from mammoview.figures.web_page import REPORT

    page_from(arguments)
    run_file = None if arguments.output and arguments.output.is_dir() else arguments.output
    fixed = (
        (run_file, RUN_FILE),
        (arguments.report, REPORT),
        (arguments.methods_text, METHODS_TEXT),
        (arguments.codes, CODES),
    )
    outputs = [(path, kind) for path, kind in fixed if path]
    for asked, names, kind_of in (
        (arguments.table, TABLE_NAMES, table_kind),
        (arguments.figure, FIGURE_NAMES, figure_kind),
    ):
        for name, path in asked:
            if name not in names:
                raise InputError(f"There is no table or figure '{name}'. Choose from: {', '.join(names)}.")
            outputs.append((Path(path), kind_of(Path(path))))
    if (folder := arguments.csv) and folder.is_dir():
        sheets = (*TABLE_NAMES, "predictions", *_column_sheets(len(arguments.by)))
        outputs += [(folder / f"{name}.csv", RESULTS_CSV) for name in sheets if name != "moae-table-5"]
    elif folder:
        outputs.append((folder, OutputKind("a folder of tables", lambda _: False)))
    guard_all(outputs, inputs)


def require_files(arguments: argparse.Namespace, run: "Run") -> None:
    """Refuses a table or figure that the planned run cannot give, before any fit."""
    from mammoview.experiments.findings import require_output

    for name, _ in (*arguments.table, *arguments.figure):
        require_output(run, name, arguments.against)


def write_files(
    findings: "Findings", by_column: Sequence["Table"], arguments: argparse.Namespace, progress: Progress
) -> None:
    from mammoview.experiments.analysis.methods_text import save_methods_text
    from mammoview.experiments.analysis.tables import save_predictions
    from mammoview.experiments.execution.single_fit import fit_first_fold, save_codes
    from mammoview.experiments.report import write_report

    run = findings.run
    if arguments.report:
        write_report(findings, arguments.report, by_column)
    if arguments.csv:
        arguments.csv.mkdir(exist_ok=True)
        sheets = findings.tables | dict(zip(_column_sheets(len(by_column)), by_column, strict=True))
        for name, table in (sheets | ({"cases": findings.table("cases")} if findings.summary.overall else {})).items():
            table.save(arguments.csv / f"{name}.csv")
        save_predictions(run, findings.best_of_each_method, arguments.csv / "predictions.csv")
    if arguments.methods_text:
        save_methods_text(run, arguments.methods_text)
    if arguments.codes:
        ended = fit_first_fold(run, findings.best, progress, arguments.jobs)
        save_codes(run, ended.fit, ended.pipeline, arguments.codes)
    for name, path in arguments.table:
        findings.table(name).save(Path(path))
    save_figures([(findings.figure(name, arguments.against), path) for name, path in arguments.figure], arguments)


def save_figures(figures: Sequence[tuple["Figure | FigureSheet", str]], arguments: argparse.Namespace) -> None:
    """Writes each figure to its file. A name for --hide must be in one of them."""
    if figures:
        from mammoview.experiments.figures.legends import require_entries
        from mammoview.figures.drawing import save_figure

        require_entries([figure for figure, _ in figures], arguments.hide)
        for figure, path in figures:
            save_figure(figure, Path(path), page_from(arguments))


def _column_sheets(count: int) -> list[str]:
    return [f"by-column-{number + 1}" for number in range(count)]
