"""Cases as their patches, each of which opens its film in Review."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QImage
from PySide6.QtWidgets import (
    QStackedWidget,
)

from mammoview.datasets.extraction.collection_features import case_patch
from mammoview.datasets.feature_table import FeatureTable
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.layouts import column, panel, row
from mammoview.gui.common.thumbnails import Thumbnails
from mammoview.gui.common.tiles import Tile, TileList
from mammoview.gui.common.widgets import EmptyPane, plain_label, push_button
from mammoview.imaging.recipe import Recipe

_SIDE = 92


@dataclass(frozen=True, eq=False)
class Cases:
    """Some rows of a table, with a label for each."""

    table: FeatureTable
    rows: Sequence[int]
    labels: Sequence[str]
    caption: str


def patch_of(thumbnails: Thumbnails, table: FeatureTable, number: int) -> QImage | None:
    """A case's patch: None until it has arrived, and a null image if its file can no longer be read."""
    assert table.cases
    case, recipe = table.cases[number], table.recipe or Recipe()
    return thumbnails.get((case.image, case.frame, case.aspect, case.box, recipe), partial(case_patch, case, recipe))


def open_in_review(context: AppContext, table: FeatureTable, number: int) -> None:
    """Shows the case's film, if the table has images."""
    if table.cases:
        case = table.cases[number]
        context.image_requested.emit(case.image, case.box, case.aspect)


class Gallery(QStackedWidget):
    def __init__(self, context: AppContext, thumbnails: Thumbnails, title: str, advice: str) -> None:
        super().__init__()
        self._context, self._thumbnails = context, thumbnails
        self.cases: Cases | None = None
        self.list = TileList()
        self.list.activated.connect(self._open_in_review)
        thumbnails.arrived.connect(self.list.viewport().update)
        self.caption = plain_label(role="muted")
        self.open_button = push_button("Open in Review", self._open_in_review)
        self.heading = row((self.caption, 1), self.open_button)
        self.addWidget(EmptyPane(title, advice, role="heading"))
        self.addWidget(panel(column(self.heading, self.list, margins=(6, 4, 0, 0))))

    def show_cases(self, cases: Cases | None) -> None:
        self.cases = cases
        self.setCurrentIndex(cases is not None)
        if cases:
            has_images = cases.table.cases is not None
            self.list.show_tiles(len(cases.rows), partial(self._tile, cases), _SIDE * has_images)
            self.caption.setText(cases.caption + ("" if has_images else ". A feature table has no images to show."))
            self.open_button.setVisible(has_images and bool(cases.rows))

    def _tile(self, cases: Cases, place: int) -> Tile:
        table, number, label = cases.table, cases.rows[place], cases.labels[place]
        patch = patch_of(self._thumbnails, table, number) if table.cases else None
        patient = f"\nPatient {table.patients[number]}" * table.patients_known
        return Tile(patch, label, table.ids[number], f"{table.ids[number]}{patient}\n{label}")

    def _open_in_review(self) -> None:
        if self.cases and (current := self.list.currentIndex()).isValid():
            open_in_review(self._context, self.cases.table, self.cases.rows[current.row()])
