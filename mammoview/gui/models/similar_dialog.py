"""Shows the labelled cases that look most like a finding, from a collection or review that the reader chooses."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Slot
from PySide6.QtWidgets import QApplication, QDialog

from mammoview.core.labels import ASSESSMENT_COLOURS, in_reading_order
from mammoview.core.progress import Progress
from mammoview.gui.common import theme
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.common.layouts import STRETCH, column, row
from mammoview.gui.common.tiles import Tile, TileList
from mammoview.gui.common.widgets import grey_image, plain_label, push_button
from mammoview.imaging.geometry import Box
from mammoview.imaging.mammogram import Mammogram

OpenRoi = Callable[[], tuple[Mammogram, Box]]  # called in a job
Thumbnail = Callable[[Mammogram, Box], np.ndarray]  # greys from 0 to 1
_SOURCE = "similar cases/source"
_SHOWN, _SIDE = 9, 144


class SimilarCasesDialog(QDialog):
    def __init__(self, context: AppContext, open_roi: OpenRoi, thumbnail: Thumbnail) -> None:
        super().__init__(QApplication.activeWindow())
        self.setWindowTitle("Similar cases")
        self.resize(5 * (_SIDE + 8) + 50, 2 * (_SIDE + 44) + 110)
        self._context, self._find = context, partial(_find, open_roi, thumbnail)
        self._search = LatestJob(context, self, quiet=True)
        self.summary = plain_label(
            "Choose where the labelled cases are: a collection's folder, a manifest or a review."
        )
        self.cases = TileList()
        dialogs = context.dialogs
        self.folder = push_button("Choose a folder…", lambda: self._use(dialogs.open_folder("Labelled cases")))
        self.file = push_button("Choose a manifest or review…", lambda: self._use(dialogs.open_file("Labelled cases")))
        buttons = row(self.folder, self.file, STRETCH, push_button("Close", self.reject))
        self.setLayout(column(self.summary, self.cases, buttons))
        self.finished.connect(self._search.abandon)
        if source := context.settings.value(_SOURCE):
            self._use(Path(str(source)))

    def _use(self, source: Path | None) -> None:
        if source:
            self._context.settings.setValue(_SOURCE, str(source))
            self._source = source
            self._show([])
            self._show_progress(0, "")
            job = self._search.start("Similar cases", partial(self._find, source), self._show, self.summary.setText)
            job.progressed.connect(self._show_progress)

    @Slot(float, str)
    def _show_progress(self, fraction: float, _: str) -> None:
        self.summary.setText(f"Reading {self._source.name}: {fraction:.0%}. This is slow only the first time.")

    def _show(self, tiles: Sequence[Tile]) -> None:
        counts = Counter(tile.title.lower() for tile in tiles[1:])
        found = ", ".join(f"{counts[label]} {label}" for label in in_reading_order(counts))
        self.summary.setText(f"Nearest first, from other patients of {self._source.name}: {found or 'none'}.")
        self.cases.show_tiles(len(tiles), tiles.__getitem__, _SIDE)


def _find(open_roi: OpenRoi, thumbnail: Thumbnail, source: Path, progress: Progress) -> list[Tile]:
    """The finding itself, then the cases most like it."""
    from mammoview.datasets.extraction.film_work import read_case
    from mammoview.models.inference.similar_cases import most_similar, reference_cases

    def tile(image: Mammogram, box: Box, label: str, name: str) -> Tile:
        picture = grey_image(np.rint(255 * thumbnail(image, box)))
        return Tile(picture, label.capitalize(), "", name, ASSESSMENT_COLOURS.get(label, theme.TEXT))

    mammogram, box = open_roi()
    tiles = [tile(mammogram, box, "this finding", "")]
    for case in most_similar(reference_cases(source, progress), mammogram, box, _SHOWN):
        image = read_case(case)
        tiles.append(tile(image, case.box or image.bounds, case.assessment, case.id))
    return tiles
