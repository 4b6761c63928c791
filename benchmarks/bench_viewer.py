"""The reading room on the two 12-megapixel exams, beside a plain pyqtgraph ImageItem.

Each part runs in a new process, so that none profits from what another has loaded, and peak memory is the viewer's own.
The ten-fold scale lists ten times the files and reads ten times the exams.
"""

import multiprocessing
import os
import resource
import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.harness import Measurement, real_data
from mammoview.features.deep.weights import find_weights, install_weights

FILES, EXAMS = 2000, 10
_NOTCHES = ([1] * 3 + [-1] * 3) * 3


def measure(scale: int) -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as scratch:
        files, exams = Path(scratch, "files"), Path(scratch, "exams")
        _write_small_files(files, FILES * scale)
        _link_exams(exams, EXAMS * scale)
        parts = [
            (part, real_data())
            for part in (_opening_at_start, _opening_beside_warm_up, _opening, _frames, _classifying, _searching)
            if scale == 1
        ]
        for part, folder in (*parts, (_listing, files), (_reading_on, exams)):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                yield from process.submit(_in_window, part, folder).result()


def _in_window(part, folder: Path) -> list[Measurement]:
    from benchmarks.viewer_window import ViewerWindow
    from mammoview.imaging.warm_up import warm_up

    weights = find_weights()
    with tempfile.TemporaryDirectory() as home:
        os.environ["MAMMOVIEW_HOME"] = home
        if weights:
            install_weights(weights)
        room = ViewerWindow()
        if part not in (_opening_at_start, _opening_beside_warm_up):
            warm_up()  # as the application does while the user picks a folder
        try:
            return list(part(room, folder))
        finally:
            room.close()


def _opening_at_start(room, data: Path) -> Iterator[Measurement]:
    start = room.open(data / "cbis-exams")
    seconds = room.when(lambda: room.viewer.state.hung) - start
    yield Measurement("Viewer: first picture, asked for before any library is loaded", seconds)


def _opening_beside_warm_up(room, data: Path) -> Iterator[Measurement]:
    """As in a real start, where the kernels load meanwhile."""
    from mammoview.gui.warm_up import start_warm_up

    start = room.open(data / "cbis-exams")
    start_warm_up(room.context)
    seconds = room.when(lambda: room.viewer.state.hung) - start
    yield Measurement("Viewer: first picture, asked for as the window opens", seconds, target=0.3)


def _opening(room, data: Path) -> Iterator[Measurement]:
    hung = room.viewer.state
    start = room.open(data / "cbis-exams")
    yield Measurement("Viewer: first picture of a 12 MP exam", room.when(lambda: hung.hung) - start, target=0.5)
    yield Measurement("Viewer: its four views", room.when(lambda: len(hung.hung) == 4) - start, target=1.5)
    room.idle()
    start = time.perf_counter()
    room.workspace.commands["next-exam"].trigger()
    yield Measurement("Viewer: the next exam, prefetched", room.when(lambda: len(hung.hung) == 4) - start, target=0.1)


def _frames(room, data: Path) -> Iterator[Measurement]:
    """At the fit, beside the peer; then at each notch of the wheel up to 1:1, where the image fills its pane."""
    from PySide6.QtCore import Qt

    room.open(data / "cbis-exams" / "sfm-malign-0")
    room.idle()
    state, pane, slowest = room.viewer.state, room.viewer.panes[0], 0.0
    for hanging, title in ("overview", "four views"), ("single", "one view"):
        if hanging != room.viewer.hanger.name:
            room.viewer.hang(hanging)
        room.workspace.commands["fit"].trigger()
        views = [
            (shown.hung.picture.mammogram.pixels, shown.size()) for shown in room.viewer.panes if shown.isVisible()
        ]
        peer = _peer_frames(room, views, state.magnification(pane.ref))
        ours = {
            "window drag": room.drag_seconds(pane, Qt.MouseButton.RightButton),
            "zoom": room.frame_seconds(partial(room.wheel, pane, notch) for notch in _NOTCHES),
            "pan": room.drag_seconds(pane, Qt.MouseButton.MiddleButton),
        }
        for gesture, seconds in ours.items():
            work = f"Viewer: a frame of {gesture}, {title}"
            yield Measurement(work, seconds, peer="pyqtgraph, anti-aliased", theirs=peer[gesture], target=5)
        while state.magnification(pane.ref) < 1:
            room.wheel(pane, 1)
            slowest = max(slowest, *ours.values(), room.drag_seconds(pane, Qt.MouseButton.RightButton))
    yield Measurement("Viewer: a frame at the slowest zoom", slowest, target=0.016)


def _peer_frames(room, views, magnification: float) -> dict[str, float]:
    """An ImageItem for each pane, of the same size and at the same magnification."""
    import pyqtgraph

    widgets, items, boxes = [], [], []
    for pixels, size in views:
        widgets.append(pyqtgraph.GraphicsView())
        boxes.append(pyqtgraph.ViewBox(lockAspect=True, invertY=True, defaultPadding=0))
        items.append(pyqtgraph.ImageItem(pixels, levels=(0, 65535), autoDownsample=True, axisOrder="row-major"))
        widgets[-1].setCentralItem(boxes[-1])
        boxes[-1].addItem(items[-1])
        widgets[-1].resize(size)
        widgets[-1].show()
        (rows, columns), across, down = pixels.shape, size.width() / magnification, size.height() / magnification
        boxes[-1].setRange(
            xRange=((columns - across) / 2, (columns + across) / 2), yRange=((rows - down) / 2, (rows + down) / 2)
        )
    room.application.processEvents()
    gestures = {
        "window drag": lambda n: [item.setLevels((100 * n, 65535)) for item in items],
        "pan": lambda _: [box.translateBy(x=1 / magnification, y=1 / magnification) for box in boxes],
        "zoom": lambda n: [box.scaleBy((1.25 ** -_NOTCHES[n],) * 2) for box in boxes],
    }
    seconds = {
        name: room.frame_seconds(lambda n=n, change=change: change(n) for n in range(len(_NOTCHES)))
        for name, change in gestures.items()
    }
    for widget in widgets:
        widget.close()
    return seconds


def _classifying(room, data: Path) -> Iterator[Measurement]:
    """From the release of the button to the painted class, for boxes of 6 to 15 per cent of the breast's height."""
    from PySide6.QtCore import QPoint, QPointF, Qt
    from PySide6.QtTest import QTest

    from mammoview.models.library.installed import choose_model

    room.open(data / "cbis-exams" / "sfm-malign-0")
    for model, target in ("network", 0.15), ("light", 0.03), ("deep", 0.3):
        if model == "deep" and not find_weights():
            continue
        choose_model(model)
        room.context.model_changed.emit()
        room.idle()
        times = []
        for number in range(12):
            pane = room.viewer.panes[number % 4]
            breast = room.viewer.state.projection(pane.ref).box_to_pane(pane.hung.picture.breast)
            centre, half = QPointF(*breast.centre).toPoint(), round(breast.height * (0.03 + 0.004 * number))
            QTest.mousePress(pane, Qt.MouseButton.LeftButton, pos=centre - QPoint(half, half))
            QTest.mouseMove(pane, centre + QPoint(half, half))
            room.application.processEvents()
            start = time.perf_counter()
            QTest.mouseRelease(pane, Qt.MouseButton.LeftButton, pos=centre + QPoint(half, half))
            times.append(room.when(lambda: room.workspace.findings.prediction.prediction) - start)
            assert room.session.finding.prediction.label
            room.workspace.commands["delete"].trigger()
            room.idle()
        yield Measurement(
            f"Viewer: from releasing an ROI to its class, `{model}`", statistics.median(times), target=target
        )


def _searching(room, data: Path) -> Iterator[Measurement]:
    """The second reader's search of the exam on show, while the window is dragged all the while."""
    from PySide6.QtCore import Qt

    room.open(data / "cbis-exams" / "sfm-malign-0")
    room.idle()
    pane, means, start = room.viewer.panes[0], [], time.perf_counter()
    room.workspace.commands["show-marks"].trigger()
    while len(room.session.exam.searches) < 4:
        means.append(room.drag_seconds(pane, Qt.MouseButton.RightButton))
    yield Measurement("Viewer: the marks of a 12 MP exam not searched ahead", time.perf_counter() - start)
    yield Measurement("Viewer: a frame during that search", statistics.median(means), target=0.016)
    room.idle()
    yield Measurement("Viewer: a frame with marks", room.drag_seconds(pane, Qt.MouseButton.RightButton), target=0.016)


def _listing(room, folder: Path) -> Iterator[Measurement]:
    count = sum(1 for _ in folder.rglob("*.dcm"))
    start = room.open(folder)
    first = room.when(lambda: room.session.cases) - start
    whole = room.when(lambda: all(job.quiet for job in room.context.jobs.running)) - start
    assert sum(len(exam.images) for exam in room.session.review.exams.values()) == count
    yield Measurement(f"Worklist: the first rows of {count:,} DICOM files", first)
    yield Measurement(f"Worklist: all {count:,} files", whole, target=3 * count / FILES)


def _reading_on(room, folder: Path) -> Iterator[Measurement]:
    room.open(folder)
    room.idle()
    for _ in room.session.cases:
        room.when(lambda: room.viewer.settled)
        room.workspace.commands["negative"].trigger()
    assert all(exam.read for exam in room.session.review.exams.values())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    yield Measurement(f"Viewer: peak memory after {len(room.session.cases)} exams", peak, unit="MB", target=1500)


def _write_small_files(folder: Path, count: int) -> None:
    """Listing reads headers alone, so these have a mammogram's header and few pixels."""
    import numpy as np

    from mammoview.imaging.dicom.writing import mammogram_dataset, write_dicom

    folder.mkdir()
    for view, (side, name) in enumerate((side, name) for side in "RL" for name in ("CC", "MLO")):
        dataset = mammogram_dataset(np.zeros((256, 192), np.uint16), side, name, (0.9, 0.9))
        dataset.PatientID, dataset.StudyInstanceUID, dataset.SOPInstanceUID = (
            "P9876543",
            "1.9876543",
            f"1.9876543.{view}",
        )
        write_dicom(folder / "pattern", dataset)
        content = (folder / "pattern").read_bytes()
        for patient in range(1_000_000, 1_000_000 + count // 4):
            (folder / f"{patient}-{view}.dcm").write_bytes(content.replace(b"9876543", str(patient).encode()))
    (folder / "pattern").unlink()


def _link_exams(folder: Path, count: int) -> None:
    """One real exam under many patients' names. Links keep it off the disk; the viewer takes each path for new."""
    from PIL import Image

    from mammoview.imaging.reading import read_mammogram

    folder.mkdir()
    for path in (real_data() / "cbis-exams" / "sfm-malign-0").iterdir():
        mammogram = read_mammogram(path)
        source = folder.parent / f"{path.stem}.tif"
        Image.fromarray(mammogram.pixels).save(source)
        side, view = {"L": "LEFT", "R": "RIGHT"}[mammogram.header.laterality], mammogram.header.view
        for patient in range(count):
            (folder / f"Mass-Test_P_{patient:05}_{side}_{view}.tif").hardlink_to(source)
