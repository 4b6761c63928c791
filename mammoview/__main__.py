"""Picks the window or the command line, and joins both for `selftest`."""

import io
import sys
from pathlib import Path
from typing import Any

from mammoview.cli import main as cli
from mammoview.core.errors import InputError
from mammoview.core.runtime import use_serial_libraries


def main() -> int:
    use_serial_libraries()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot spell must not end a run
    argv = sys.argv[1:]
    if argv and (argv[0] in cli.COMMANDS or argv[0].startswith("-")):
        return cli.main(argv, draw_window=_draw_window)
    try:
        return _open_window([Path(argument) for argument in argv])
    except (InputError, OSError) as error:
        return cli.report_mistake(error)


def _open_window(paths: list[Path]) -> int:
    from mammoview.gui.startup import start_qt

    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file, folder or command. `mammoview --help` lists the commands.")
    application = start_qt()
    from mammoview.gui.application import run_window

    return run_window(application, [path.absolute() for path in paths])


def _draw_window(image: Path, box: Any) -> str:
    from mammoview.gui.startup import start_qt

    application = start_qt(offscreen_without_display=True)
    from mammoview.gui.selftest import draw_window

    return draw_window(application, image, box)


if __name__ == "__main__":
    sys.exit(main())
