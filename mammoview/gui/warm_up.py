"""Readies the compiled kernels in the background, so that the first click does not wait for them."""

import importlib
import multiprocessing
import os
import zlib
from pathlib import Path

from mammoview.core.paths import kernel_folder
from mammoview.core.progress import Progress
from mammoview.gui.common.context import AppContext
from mammoview.imaging import warm_up as imaging

_FIRST_PICTURE_SECONDS = 0.5
_LAYERS = ("features", "detection", "reduction", "classifiers", "validation")


def start_warm_up(context: AppContext) -> None:
    context.jobs.start("Setting up (first start only)", _warm_up, quiet=_marker().exists())


def _warm_up(progress: Progress) -> None:
    """Loads what a picture needs, and the rest only when an exam that was opened at the start has had time to show."""
    imaging.warm_up()
    progress.stop.wait(_FIRST_PICTURE_SECONDS)
    progress.check()
    if not _marker().exists():
        _compile_kernels(progress)
    _load_kernels(progress)


def _load_kernels(progress: Progress) -> None:
    for layer in _LAYERS:
        progress.check()
        importlib.import_module(f"mammoview.{layer}.warm_up").warm_up()


def _compile_kernels(progress: Progress) -> None:
    """Fill the cache from another process: here the compiler would hold the GIL, and closing would wait for it."""
    compiler = multiprocessing.get_context("spawn").Process(target=_fill_cache, daemon=True)
    compiler.start()
    try:
        while compiler.is_alive():
            progress.check()
            compiler.join(0.1)
    finally:
        compiler.kill()
        compiler.join()


def _fill_cache() -> None:
    if hasattr(os, "nice"):
        os.nice(5)
    _load_kernels(Progress())
    _marker().touch()


def _marker() -> Path:
    # numba keeps each install's kernels apart.
    return kernel_folder() / f"complete-{zlib.crc32(os.fsencode(__file__)):x}"
