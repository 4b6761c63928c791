"""The `deep` set beside PyTorch, one thread each, and the bundled models' times for an ROI and for a manifest.

MAMMOVIEW_TORCH_PYTHON names a Python that has torch and transformers. Most of the lead over the network as published
(224 pixels, 12 blocks) comes from computing less (112 pixels, 6 blocks), so PyTorch is also timed on that.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.harness import Measurement, real_data, seconds
from mammoview.core.spreadsheets import write_csv
from mammoview.features.deep import patch
from mammoview.features.deep.weights import checked_weights
from mammoview.imaging.discovery import find_images
from mammoview.imaging.patches import cut_patch, default_box
from mammoview.imaging.reading import read_mammogram
from mammoview.imaging.recipe import Recipe
from mammoview.models.inference.predicting import predict_finding, prepare
from mammoview.models.library.installed import find_model

PATCHES, BOXES = 16, 120


def measure(scale: int) -> Iterator[Measurement]:
    yield from _patches(PATCHES * scale)
    name, folder = ("1 MP", "mias") if scale == 1 else ("12 MP", "cbis-exams")
    image = next(find_images([real_data() / folder]))
    for key, target in (("network", 0.15), ("light", 0.03), ("deep", 0.3)):
        yield from _roi_to_class(key, target, name, image)
    yield _manifest(BOXES * scale)


def _manifest(boxes: int) -> Measurement:
    films = real_data().resolve() / "cbis-whole"
    with tempfile.TemporaryDirectory() as folder, (films / "manifest.csv").open(newline="") as listed:
        header, *rows = csv.reader(listed)
        write_csv(
            manifest := Path(folder, "boxes.csv"), header, [(films / name, *rest) for name, *rest in rows[:boxes]]
        )
        command = [sys.executable, "-m", "mammoview", "predict", manifest, "--model"]
        ours, theirs = (
            seconds(partial(subprocess.run, [*command, key], check=True, capture_output=True), repeats=1, warm_up=False)
            for key in ("network", "deep")
        )
    return Measurement(f"`predict`, a box of {boxes}", ours / boxes, peer="`deep`", theirs=theirs / boxes, target=2)


def _patches(number: int) -> Iterator[Measurement]:
    paths = sorted((real_data() / "cbis-patches").glob("*.png"))[:number]
    patches = np.stack([cut_patch(read_mammogram(path), None, Recipe()) for path in paths])
    ours = seconds(lambda: patch.DEEP.compute(patches), repeats=3) / number
    work = f"`deep`, a patch of {number}"
    if "MAMMOVIEW_TORCH_PYTHON" not in os.environ:
        yield Measurement(f"{work} (no peer: set MAMMOVIEW_TORCH_PYTHON)", ours)
        return
    with tempfile.TemporaryDirectory() as folder:
        np.save(patches_file := Path(folder, "patches.npy"), patches)
        script = Path(__file__).with_name("torch_peer.py")
        command = (
            os.environ["MAMMOVIEW_TORCH_PYTHON"],
            script,
            checked_weights(),
            patches_file,
            patch.SIDE,
            patch.BLOCKS,
        )
        theirs = json.loads(subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout)
    yield Measurement(work, ours, peer="PyTorch, as published: 224 px, 12 blocks", theirs=theirs["published"], target=3)
    yield Measurement(work, ours, peer="PyTorch, cut down as ours is: 112 px, 6 blocks", theirs=theirs["same"])


def _roi_to_class(key: str, target: float, size: str, image: Path) -> Iterator[Measurement]:
    model, mammogram, steps = find_model(key), read_mammogram(image), count()
    prepare(model)
    first = seconds(lambda: prepare(model, mammogram), repeats=1, warm_up=False)
    x, y = mammogram.breast.box.centre

    def classify() -> None:
        assert predict_finding(model, [(mammogram, default_box(mammogram, x + next(steps), y))]).label

    yield Measurement(f"ROI to class, {key} model, {size}", seconds(classify, repeats=11), target=target)
    yield Measurement(f"Breast mask and density, once an image, {key} model, {size}", first)
