"""A table of results in the window, with its export."""

from collections.abc import Callable
from functools import partial
from textwrap import fill

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtWidgets import QApplication

from mammoview.figures.table import TABLE_KINDS, Cell, Table, cell_text
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.text_table import TextTable

TABLE_FORMATS = {".csv": "CSV", ".tex": "LaTeX", ".rtf": "Word (RTF)"}
_HEADER_LETTERS = 13


class TableView(TextTable):
    def __init__(self, context: AppContext, extra: Callable[[int, int, int], object] | None = None) -> None:
        super().__init__(text=_two_lines, extra=extra)
        self._context = context
        self.table: Table | None = None
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction("Copy the table").triggered.connect(self.copy)
        for suffix, title in TABLE_FORMATS.items():
            self.addAction(f"Export as {title}…").triggered.connect(partial(self.export, suffix))

    def show_table(self, table: Table | None) -> None:
        if table is not self.table:
            self.table = table
            header = [fill(title, _HEADER_LETTERS) for title in table.header] if table else []
            self.show_rows(table.rows if table else [], header)

    def mark(self, key: object) -> None:
        """Highlights that key's row, unless the row that the user picked is about it too."""
        keys, row = self.table.keys if self.table else (), self.selected_row
        if row is None or not keys or keys[row] != key:
            self.select(keys.index(key) if key in keys else None)

    def copy(self) -> None:
        """Copies the table, so that both Word and spreadsheets paste it as one."""
        if self.table:
            content = QMimeData()
            content.setHtml(self.table.as_html())
            content.setText(self.table.as_text())
            QApplication.clipboard().setMimeData(content)

    def export(self, suffix: str, *_: object) -> None:
        if self.table:
            export_table(self._context, self.table, suffix)


def export_table(context: AppContext, table: Table, suffix: str) -> None:
    name, filters = "-".join(table.title.lower().split()[:4]) + suffix, f"{TABLE_FORMATS[suffix]} (*{suffix})"
    context.save_in_job(
        context.dialogs.choose_output("Export the table", name, filters, TABLE_KINDS[suffix]), table.save
    )


def _two_lines(cell: Cell) -> str:
    return cell if isinstance(cell, str) else cell_text(cell).replace(" [", "\n[")
