"""Research through the real window: how soon answers come, and the longest stall during each kind of job."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial

from benchmarks.harness import Measurement, real_data
from mammoview.core.runtime import use_serial_libraries

_LONGEST_STALL = 0.05


def measure(scale: int) -> Iterator[Measurement]:
    """Each part has a process of its own, so that it starts as cold as a user's window, but with compiled kernels."""
    for part in (_compile, _first_click, _jobs) if scale == 1 else (_compile, _jobs):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            yield from process.submit(_in_window, part, scale).result()


def _in_window(part, scale: int) -> list[Measurement]:
    use_serial_libraries()
    from benchmarks.research_window import ResearchWindow

    window = ResearchWindow()
    try:
        return list(part(window, scale))
    finally:
        window.close()


def _stall(during: str, seconds: float) -> Measurement:
    return Measurement(f"Research: longest stall {during}", seconds, target=_LONGEST_STALL)


def _compile(window, _: int) -> Iterator[Measurement]:
    window.watch(lambda: None)
    yield from ()


def _first_click(window, _: int) -> Iterator[Measurement]:
    seconds, stall = window.watch(
        window.context.demo_requested.emit, lambda: window.workspace and window.workspace.results.front
    )
    yield Measurement("Research: from a click just after the start to a live front", seconds)
    yield _stall("from that click, while the workspace is built and libraries load", stall)
    rest, _ = window.watch(lambda: None, lambda: window.workspace.results.scores)
    yield Measurement("Research: from that click to the first run's scores", seconds + rest, target=10)

    # Imported any sooner, these would do the click's work before it is timed.
    from mammoview.experiments.design.presets import PRESETS
    from mammoview.gui.research.setup.setup_panel import COMPARE

    window.watch(window.workspace.commands["sample"].trigger)
    window.watch(partial(window.workspace.setup.take_settings, PRESETS["quick"].experiment))
    seconds, stall = window.watch(partial(window.workspace.setup.start, COMPARE))
    yield Measurement("Research: the Quick preset on the sample table, to its scores", seconds, target=60)
    yield _stall("during the Quick preset", stall)


def _jobs(window, scale: int) -> Iterator[Measurement]:
    from mammoview.experiments.design.settings import Experiment
    from mammoview.gui.research.setup.setup_panel import COMPARE, TRAIN
    from mammoview.models.method import Method

    window.watch(lambda: None)
    collection = _mias(scale)
    size = f"{len(collection.cases):,} cases"
    opening = window.watch(window.window.commands["research"].trigger)[1]
    if scale == 1:
        yield _stall("on first opening it", opening)
    workspace = window.workspace
    setup = workspace.setup
    yield _stall(f"during extraction, {size}", window.watch(partial(workspace.data.use, collection))[1])

    window.watch(partial(setup.take_method, Method("moae", parameters={"generations": 60 // scale})))
    yield _stall(f"while `moae` trains with its live front, {size}", window.watch(partial(setup.start, TRAIN))[1])

    window.watch(partial(setup.take_method, Method("moae")))
    window.watch(partial(setup.start, TRAIN), lambda: workspace.results.front)
    seconds, _ = window.watch(setup.stop, lambda: workspace.results.selection)
    yield Measurement(f"Research: from Stop to a chosen network of `moae`, {size}", seconds, target=0.5)

    sweep = Experiment(reducers=("pca", "isomap", "lle"), dims=tuple(range(1, 71)), folds=10 if scale == 1 else 3)
    window.watch(partial(setup.take_settings, sweep))
    yield _stall(
        f"during a sweep of d = 1..70 with three reducers, {size}", window.watch(partial(setup.start, COMPARE))[1]
    )
    tabs = workspace.area.tabs
    stalls = [window.watch(partial(tabs.setCurrentIndex, tab))[1] for tab in range(tabs.count())]
    yield _stall(f"on turning to each tab of results, {size}", max(stalls))


def _mias(scale: int):
    """Its cases, and as many more as the scale asks for, in boxes moved by a few pixels."""
    from mammoview.datasets.loading import load_data

    mias = load_data([real_data() / "mias"])
    cases = [
        replace(case, id=f"{case.id}-{shift}", box=replace(case.box, y=case.box.y + shift))
        for shift in range(scale)
        for case in mias.cases
    ]
    return replace(mias, cases=tuple(cases))
