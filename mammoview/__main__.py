"""Picks the window or the command line."""

import multiprocessing
import sys

from mammoview.core.runtime import use_serial_libraries


def main() -> int:
    multiprocessing.freeze_support()
    use_serial_libraries()
    from mammoview.cli import main as cli

    argv = sys.argv[1:]
    if argv and (argv[0] in cli.COMMANDS or argv[0].startswith("-")):
        return cli.main(argv)
    from mammoview.gui.application import open_window

    return open_window(argv)


if __name__ == "__main__":
    sys.exit(main())
