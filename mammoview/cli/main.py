"""Parses the command line, runs one command and turns its ending into an exit code."""

import argparse
import atexit
import gc
import importlib
import json
import os
import sys
from collections.abc import Sequence

from mammoview import __version__
from mammoview.cli.terminal import terminal_progress
from mammoview.core.errors import Cancelled, InputError, explain

# Each is a module of mammoview.cli.commands with `add_arguments(parser)` and `run(arguments, progress) -> Output`.
COMMANDS = {
    "info": "show what was read from an image",
    "render": "write an image as an 8-bit PNG, as it is first displayed",
    "inspect": "show a collection's cases, skipped rows and anything that would fake a result",
    "features": "extract a feature table from a collection",
    "train": "train a model",
    "evaluate": "compare methods, with patients kept apart",
    "runs": "list, show, resume, repeat or export stored runs",
    "predict": "classify ROIs, patches or rows with a model",
    "detect": "search whole images for masses and calcifications",
    "importance": "rank features by how much a method's held-out score needs them",
    "study": "analyse a reader study, from its readers' files or a table of ratings",
    "pacs": "find, retrieve and send exams over the DICOM network",
    "models": "list, import, export or switch models, or show a model's card",
    "weights": "fetch the pretrained network",
    "selftest": "decode, extract, train, save, reload and draw a window",
}
USER_MISTAKE, INTERRUPTED = 2, 130


def build_parser(chosen: str | None) -> argparse.ArgumentParser:
    """Only the chosen command's module is imported, so that help comes at once."""
    parser = argparse.ArgumentParser(
        prog="mammoview",
        usage="mammoview [PATH ...]\n       mammoview COMMAND ...",
        description="Without a command, opens the window on the given images, folders or MammoView files.",
        epilog="MammoView is research software, not a medical device.",
    )
    parser.add_argument("--version", action="version", version=f"MammoView {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True, prog="mammoview")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name == chosen:
            module = importlib.import_module(f"mammoview.cli.commands.{name}")
            module.add_arguments(command)
            command.add_argument("--json", action="store_true", help="print one JSON document instead of a table")
            command.set_defaults(run=module.run)
    return parser


def report_mistake(error: InputError | OSError) -> int:
    print(f"mammoview: {explain(error)}", file=sys.stderr)
    return USER_MISTAKE


def main(argv: Sequence[str], **from_window: object) -> int:
    """`from_window` adds arguments that only the entry point can supply, as this layer never imports the window."""
    atexit.register(gc.freeze)  # or Python would spend up to 0.2 s on collecting the libraries as it exits
    arguments = build_parser(argv[0] if argv else None).parse_args(argv, argparse.Namespace(**from_window))
    try:
        with terminal_progress() as progress:
            output = arguments.run(arguments, progress)
    except (InputError, OSError) as error:
        return report_mistake(error)
    except (Cancelled, KeyboardInterrupt):
        print("mammoview: stopped.", file=sys.stderr)
        return INTERRUPTED
    try:
        print(json.dumps(output.document, indent=1, allow_nan=False) if arguments.json else output.text, flush=True)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return int(output.exit_code)
