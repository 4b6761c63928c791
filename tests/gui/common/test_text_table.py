from PySide6.QtCore import Qt

from mammoview.gui.common.text_table import TextTable


def test_rows_keep_their_numbers_when_sorted_and_searched(qtbot):
    table, picked = TextTable(("Name", "Count")), []
    qtbot.addWidget(table)
    table.picked.connect(picked.append)
    table.show_rows([("f10", 1200), ("g1", None), ("F2", 30)])
    table.select(0)
    table.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    assert (table.shown_rows, table.selected_row, picked) == ([2, 0, 1], 0, [])
    table.sortByColumn(1, Qt.SortOrder.DescendingOrder)
    assert [table.model().index(row, 1).data() for row in range(3)] == ["1,200", "30", ""]
    table.search("f*2")
    table.selectRow(0)
    assert (table.shown_rows, picked) == ([2], [2])
    table.search("1,2", every_column=True)
    assert table.shown_rows == [0]
    table.search("")
    table.show_rows([("b",), ("a",)], ("Other",))
    assert (table.shown_rows, table.selected_row) == ([0, 1], None)
