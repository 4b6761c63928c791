"""The window's one table: read-only rows that can be sorted, searched and selected."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableView

from mammoview.core.ordering import in_number_order
from mammoview.gui.common import theme

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_ROWS_MEASURED = 50
_WIDEST_COLUMN = 480


def plain_text(cell: object) -> str:
    return "" if cell is None else f"{cell:,}" if type(cell) is int else str(cell)


def natural_order(cell: object) -> tuple[object, ...]:
    """A sort key: missing cells first, then numbers, then text, in which `f2` comes before `f10`."""
    value = getattr(cell, "value", cell)  # an estimate sorts by its value
    if isinstance(value, int | float):
        return (0,) if math.isnan(value) else (1, value)
    return (2, in_number_order(str(value))) if value else (0,)


class _Rows(QAbstractTableModel):
    def __init__(self, parent: "TextTable") -> None:
        super().__init__(parent)
        self.header: Sequence[str] = ()
        self.rows: Sequence[Sequence[Any]] = []
        self.order: list[int] = []  # the rows on show, from the top
        self.text: Callable[[Any], str] = plain_text
        self.extra: Callable[[int, int, int], object] | None = None

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        titled = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.header[section] if titled and section < len(self.header) else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row, column = self.order[index.row()], index.column()
        if role == Qt.ItemDataRole.DisplayRole:
            return self.text(self.rows[row][column])
        return self.extra(row, column, role) if self.extra else None


class TextTable(QTableView):
    """A read-only table. Rows are always named by their place in `rows`, however the user has sorted them.

    `text` takes a cell. `extra(row, column, role)` answers Qt's other roles, such as a colour or a
    thumbnail. `widths` are in pixels, with 0 for a share of the room that is left; without them columns fit their text.
    """

    picked = Signal(int)  # the user moved to this row
    opened = Signal(int)  # by a double click or Enter

    def __init__(
        self,
        header: Sequence[str] = (),
        widths: Sequence[int] = (),
        *,
        text: Callable[[Any], str] = plain_text,
        extra: Callable[[int, int, int], object] | None = None,
    ) -> None:
        super().__init__()
        self._fits_text, self._sought, self._by_user = not widths, "", True
        self._model = _Rows(self)
        self._model.header, self._model.text, self._model.extra = tuple(header), text, extra
        self.setModel(self._model)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setStyleSheet(
            f"QTableView::item {{ padding: 0 6px; }} QTableView::item:selected {{ background: {theme.SELECTION}; }}"
        )
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        titles = self.horizontalHeader()
        titles.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        titles.setHighlightSections(False)
        titles.setResizeContentsPrecision(_ROWS_MEASURED)
        titles.setStretchLastSection(all(widths))
        titles.setSortIndicatorShown(True)
        titles.setSortIndicatorClearable(True)
        titles.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        for column, width in enumerate(widths):
            if width:
                self.setColumnWidth(column, width)
            else:
                titles.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        titles.sortIndicatorChanged.connect(self._rearrange)
        self.activated.connect(self._open)

    @property
    def rows(self) -> Sequence[Sequence[Any]]:
        return self._model.rows

    @property
    def shown_rows(self) -> Sequence[int]:
        """The rows that the search lets through, from the top."""
        return self._model.order

    @property
    def selected_rows(self) -> list[int]:
        spans = self.selectionModel().selection().toList()
        return sorted({row for span in spans for row in self._model.order[span.top() : span.bottom() + 1]})

    @property
    def selected_row(self) -> int | None:
        return next(iter(self.selected_rows), None)

    def show_rows(self, rows: Sequence[Sequence[Any]], header: Sequence[str] | None = None) -> None:
        """Replaces the rows, and clears the selection. The user's order stays, unless the header changes."""
        header = self._model.header if header is None else tuple(header)
        if header != self._model.header:
            self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._arrange(list(rows), header)
        if self._fits_text:
            self.resizeColumnsToContents()
            lines = (self._model.text(cell).count("\n") + 1 for row in self.rows[:_ROWS_MEASURED] for cell in row)
            height = max(max(lines, default=1) * self.fontMetrics().height(), self.iconSize().height())
            self.verticalHeader().setDefaultSectionSize(height + 8)

    def select(self, row: int | None) -> None:
        """Highlights a row as the user would, but `picked` is not emitted."""
        self._by_user = False
        self.clearSelection()
        if row is not None and row in self._model.order:
            self.selectRow(self._model.order.index(row))
        self._by_user = True

    def search(self, text: str, *, every_column: bool = False) -> None:
        """Shows only the rows whose first cell, or any, holds this text in any case. `*` stands for anything."""
        self._sought = ".*".join(map(re.escape, text.strip().split("*")))
        self._searched = slice(None if every_column else 1)
        self._rearrange()

    def sizeHintForColumn(self, column: int) -> int:
        return min(super().sizeHintForColumn(column), _WIDEST_COLUMN)

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        if self._by_user and (row := self.selected_row) is not None:
            self.picked.emit(row)

    def _rearrange(self) -> None:
        selected = self.selected_row
        self._arrange(self.rows, self._model.header)
        self.select(selected)

    def _arrange(self, rows: Sequence[Sequence[Any]], header: Sequence[str]) -> None:
        model, titles, scrolled = self._model, self.horizontalHeader(), self.verticalScrollBar().value()
        order = list(range(len(rows)))
        if self._sought:
            texts = ("\n".join(map(model.text, cells[self._searched])) for cells in rows)
            order = [row for row, text in enumerate(texts) if re.search(self._sought, text, re.IGNORECASE)]
        if 0 <= (column := titles.sortIndicatorSection()) < len(header):
            descending = titles.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            order.sort(key=lambda row: natural_order(rows[row][column]), reverse=descending)
        model.beginResetModel()
        model.header, model.rows, model.order = header, rows, order
        model.endResetModel()
        self.verticalScrollBar().setValue(scrolled)

    def _open(self, index: QModelIndex) -> None:
        self.opened.emit(self._model.order[index.row()])
