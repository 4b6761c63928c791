"""A table whose last column offers a choice, for one row or for many at once."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QAction, QColor, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from mammoview.gui.common import theme
from mammoview.gui.common.layouts import column, row
from mammoview.gui.common.text_table import TextTable
from mammoview.gui.common.widgets import push_button

Offers = Callable[[Sequence[int]], Mapping[str, str]]  # for these rows: each choice's value and title


class ChoiceTable(TextTable):
    """A table in which a click on a row's last cell, or Space, opens a menu of choices."""

    chosen = Signal(list, str)  # the rows, and the value

    def __init__(self, header: Sequence[str], widths: Sequence[int], offers: Offers) -> None:
        last = self._last = len(header) - 1

        def colour(_: int, place: int, role: int) -> QColor | None:
            return QColor(theme.ACCENT) if place == last and role == Qt.ItemDataRole.ForegroundRole else None

        super().__init__(header, widths, extra=colour)
        self._offers, self._offered = offers, list[int]()
        self.menu = QMenu(self)
        self.menu.triggered.connect(self._choose)
        self.clicked.connect(self._offer_for_cell)

    def show_choices(self, rows: Sequence[Sequence[str]]) -> None:
        self.show_rows([(*cells, f"{choice} ▾") for *cells, choice in rows])

    def offer(self, rows: Sequence[int], place: QPoint) -> None:
        if rows:
            self._offered = list(rows)
            self.menu.clear()
            for value, title in self._offers(rows).items():
                self.menu.addAction(title).setData(value)
            self.menu.popup(place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self._offer_for_cell(self.currentIndex().siblingAtColumn(self._last))
        else:
            super().keyPressEvent(event)

    def _offer_for_cell(self, index: QModelIndex) -> None:
        if index.column() == self._last:
            self.offer(self.selected_rows, self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))

    def _choose(self, action: QAction) -> None:
        self.chosen.emit(self._offered, action.data())


class SearchableChoices(QWidget):
    """A ChoiceTable under a search field, with a button that chooses for all rows that are selected, or else found."""

    def __init__(self, table: ChoiceTable, prompt: str) -> None:
        super().__init__()
        self._table = table
        table.setSelectionMode(table.SelectionMode.ExtendedSelection)
        self.search = QLineEdit(placeholderText=prompt, clearButtonEnabled=True)
        self.button = push_button("", self._offer)
        self.button.setAutoDefault(False)
        self.setLayout(column(row((self.search, 1), self.button), table, margins=(0, 6, 0, 0)))
        self.search.textChanged.connect(self._search)
        table.selectionModel().selectionChanged.connect(self._count)
        table.model().modelReset.connect(self._count)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):  # which would close the dialog in mid-search
            super().keyPressEvent(event)

    def _search(self, text: str) -> None:
        self._table.select(None)
        self._table.search(text)

    def _count(self) -> None:
        selected, shown = len(self._table.selected_rows), len(self._table.shown_rows)
        self.button.setText(f"Set the {selected:,} selected ▾" if selected else f"Set all {shown:,} listed ▾")
        self.button.setEnabled(bool(shown))

    def _offer(self) -> None:
        rows = self._table.selected_rows or self._table.shown_rows
        self._table.offer(rows, self.button.mapToGlobal(self.button.rect().bottomLeft()))
