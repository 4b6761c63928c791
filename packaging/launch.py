"""The frozen app's entry script."""

import multiprocessing
import os
import sys

from mammoview.__main__ import main

if __name__ == "__main__":
    multiprocessing.freeze_support()
    if sys.stdout is None:  # a windowed program on Windows has no console
        sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: PTH123, SIM115
    sys.exit(main())
