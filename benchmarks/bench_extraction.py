"""From images to a saved feature table through the command line, start-up included."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

from benchmarks.harness import Measurement, real_data
from mammoview.features.warm_up import warm_up

PATCHES = 2_000
_MEGABYTE = 2**20


def measure(scale: int) -> Iterator[Measurement]:
    warm_up()
    with tempfile.TemporaryDirectory() as scratch:
        folder, count = Path(scratch), PATCHES * scale
        if scale == 1:
            home = folder / "mias"
            yield Measurement("MIAS folder to table", _extract(real_data() / "mias", home, 2)[0], target=5)
            cached = np.median([_extract(real_data() / "mias", home, 2)[0] for _ in range(5)])
            yield Measurement("MIAS folder to table, from the cache", cached, target=0.5)
        manifest = _write_patches(folder, count)
        (alone, memory), (together, _) = (_extract(manifest, folder / f"home{jobs}", jobs) for jobs in (1, 2))
        yield Measurement(f"{count:,} patches to table, two workers", together, "s", "one worker", alone, 1.8)
        _, least = _extract(_write_patches(folder, 10), folder / "few", 1)
        table = count * 70 * 8 / _MEGABYTE
        yield Measurement(
            f"Memory for {count:,} patches beyond that for 10 (table: {table:.0f} MB)", memory - least, "MB"
        )


def _extract(data: Path, home: Path, jobs: int) -> tuple[float, float]:
    """Seconds, and the peak of resident megabytes."""
    home.mkdir(exist_ok=True)
    command = [sys.executable, "-m", "mammoview", "features", data, "-o", home / "table.csv", "--jobs", str(jobs)]
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, env={**os.environ, "MAMMOVIEW_HOME": str(home)}, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    if process.returncode:
        raise SystemExit(f"mammoview features failed on {data}.")
    return time.perf_counter() - start, peak / _MEGABYTE


def _write_patches(folder: Path, count: int) -> Path:
    """Real patches, each rolled by another distance so that none comes from the cache."""
    sources = sorted((real_data() / "cbis-patches").glob("*.png"))
    manifest = folder / f"{count}.csv"
    with manifest.open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["image", "patient", "assessment"])
        for index in range(count):
            turn, source = divmod(index, len(sources))
            with Image.open(sources[source]) as image:
                Image.fromarray(np.roll(image, turn, axis=0)).save(folder / f"{index}.png", compress_level=1)
            writer.writerow([f"{index}.png", index // 2, ("benign", "malignant")[index % 2]])
    return manifest
