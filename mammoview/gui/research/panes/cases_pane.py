"""The selection's held-out cases as a list, the worst errors first."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QImage, QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from mammoview.gui.common import theme
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.layouts import NO_MARGINS, column, row
from mammoview.gui.common.table_view import TableView
from mammoview.gui.common.thumbnails import Thumbnails
from mammoview.gui.common.widgets import plain_label
from mammoview.gui.research.control.results import Selection, ShownResults
from mammoview.gui.research.panes.gallery import open_in_review, patch_of

_SIDE = 56


class CasesPane(QWidget):
    def __init__(self, context: AppContext, results: ShownResults, thumbnails: Thumbnails) -> None:
        super().__init__()
        self._context, self._results, self._thumbnails = context, results, thumbnails
        self._shown: Selection | None = None
        self._blank = QImage(_SIDE, _SIDE, QImage.Format.Format_RGB32)
        self._blank.fill(QColor(theme.PANEL))
        self.search = QLineEdit(placeholderText="Search the cases", clearButtonEnabled=True)
        self.caption = plain_label(role="muted")
        self.view = TableView(context, self._decoration)
        self.search.textChanged.connect(self.view.search)
        self.view.opened.connect(self._open_in_review)
        heading = row(self.search, (self.caption, 3), margins=(6, 4, 6, 0))
        self.setLayout(column(heading, self.view, margins=NO_MARGINS))
        thumbnails.arrived.connect(self.view.viewport().update)
        results.selection_changed.connect(self._show)

    def showEvent(self, _: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        if not self.isVisible():
            return
        self._shown = selection = self._results.selection
        if selection is None:
            self.caption.setText("Select a point to list its held-out cases.")
            self.view.show_table(None)
            return
        from mammoview.experiments.analysis.tables import cases_table

        table, has_images = cases_table(selection.run, selection.details), bool(selection.run.table.cases)
        self.caption.setText(table.caption + " Double-click one to open its film." * has_images)
        self.view.setIconSize(QSize(_SIDE, _SIDE) * has_images)
        self.view.show_table(table)

    def _decoration(self, line: int, place: int, role: int) -> object:
        if place or role != Qt.ItemDataRole.DecorationRole or not (self._shown and self.view.table):
            return None
        table = self._shown.run.table_at(self._shown.point)
        if not table.cases:
            return None
        patch = patch_of(self._thumbnails, table, self.view.table.keys[line])
        if patch is None or patch.isNull():
            return self._blank
        return patch.scaled(_SIDE, _SIDE, mode=Qt.TransformationMode.SmoothTransformation)

    def _open_in_review(self, line: int) -> None:
        if self._shown and self.view.table:
            open_in_review(self._context, self._shown.run.table, self.view.table.keys[line])
