"""What every benchmark shares. A benchmark is a module with `measure(scale) -> Iterator[Measurement]`."""

import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Measurement:
    """With a peer, `target` is the least ratio of its figure to ours; without one, the most that ours may be."""

    work: str
    ours: float
    unit: str = "s"
    peer: str = ""
    theirs: float | None = None
    target: float | None = None


def seconds(work: Callable[[], object], repeats: int = 5, *, warm_up: bool = True) -> float:
    """The median time of a call."""
    if warm_up:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def real_data() -> Path:
    if "MAMMOVIEW_DATA" not in os.environ:
        raise SystemExit("This benchmark needs the public mammograms: set MAMMOVIEW_DATA to their folder.")
    return Path(os.environ["MAMMOVIEW_DATA"])
