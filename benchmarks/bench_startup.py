"""How soon the program answers, from source and, if it has been built, frozen. The window needs an X display."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Measurement, seconds

SOURCE = [sys.executable, "-m", "mammoview"]
FROZEN = [str(Path(__file__).parent.parent / "dist" / "MammoView" / "mammoview")]
_WINDOW_SHOWS = ["xdotool", "search", "--onlyvisible", "--name", "^MammoView$"]


def _run(program: list[str], *arguments: str) -> None:
    subprocess.run([*program, *arguments], check=True, stdout=subprocess.DEVNULL)


def _until_window(program: list[str]) -> float:
    start = time.perf_counter()
    with subprocess.Popen(program) as process:
        while subprocess.run(_WINDOW_SHOWS, stdout=subprocess.DEVNULL).returncode:
            if process.poll() is not None:
                raise SystemExit("The window did not open.")
            time.sleep(0.01)
        shown = time.perf_counter() - start
        time.sleep(1)
        process.terminate()
    return shown


def _training(program: list[str], generations: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        budget = ["--dim", "21", "--generations", str(generations), "-o", f"{folder}/a.mvmodel"]
        return seconds(lambda: _run(program, "train", "sample", "--reducer", "moae", *budget), repeats=2)


def measure(scale: int) -> Iterator[Measurement]:
    if scale != 1:
        return
    yield Measurement("`mammoview --help`", seconds(lambda: _run(SOURCE, "--help")), target=0.2)
    frozen = Path(FROZEN[0]).exists()
    if os.environ.get("DISPLAY") and shutil.which("xdotool"):
        yield Measurement("Start to the window", sorted(_until_window(SOURCE) for _ in range(5))[2], target=1.5)
        if frozen:
            yield Measurement("The same, standalone", sorted(_until_window(FROZEN) for _ in range(5))[2], target=3)
    if frozen:
        work = "`mammoview train`, 30 generations of `moae` on the sample, standalone"
        yield Measurement(work, _training(FROZEN, 30), peer="from source", theirs=_training(SOURCE, 30))
