"""The viewer's dialogs: an image's side and view, its header, its calibration, and the reading protocol."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from mammoview.gui.common.form_dialog import FormDialog
from mammoview.gui.common.layouts import row
from mammoview.gui.common.text_table import TextTable
from mammoview.gui.common.widgets import push_button
from mammoview.reviews.document import LEFT, RIGHT, UNKNOWN_SIDE, ImageRecord

_VIEWS = ("CC", "MLO", "ML", "LM", "XCCL")


class ImageLabelsDialog(FormDialog):
    def __init__(self, parent: QWidget, image: ImageRecord) -> None:
        super().__init__(
            parent, "Side and view", "The correction is kept in the review. The image file is not changed."
        )
        self.side = self.add_choice("Breast", {RIGHT: "Right", LEFT: "Left", UNKNOWN_SIDE: "Unknown"}, image.side)
        self.view = self.add_choice("View", {view: view or "Unknown" for view in (*_VIEWS, image.view, "")}, image.view)
        self.end_with("Correct")


class CalibrationDialog(FormDialog):
    def __init__(self, parent: QWidget, others: int) -> None:
        advice = "Sizes will be in millimetres, labelled as your calibration. The image file is not changed."
        super().__init__(parent, "Calibrate", advice)
        self.length = QDoubleSpinBox(suffix=" mm", minimum=0.1, maximum=450, decimals=1, value=10)
        self.length.selectAll()
        self.form.addRow("The ruler's true length", self.length)
        self.whole_exam = QCheckBox("The exam's other images without a spacing were scanned alike")
        if others:
            self.form.addRow(self.whole_exam)
        self.end_with("Calibrate")


class ProtocolDialog(FormDialog):
    """Lists the steps in use, ticked and in their order, and then the others."""

    def __init__(self, parent: QWidget, titles: Mapping[str, str], chosen: Sequence[str]) -> None:
        super().__init__(parent, "Reading protocol", "Page Down goes through the ticked steps from the top.")
        self._steps = {title: step for step, title in titles.items()}
        self.list = QListWidget()
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        for step in dict.fromkeys((*chosen, *titles)):
            item = QListWidgetItem(titles[step], self.list)
            item.setCheckState(Qt.CheckState.Checked if step in chosen else Qt.CheckState.Unchecked)
        self.list.setCurrentRow(0)
        earlier, later = (
            push_button("Earlier", lambda: self.move_step(-1)),
            push_button("Later", lambda: self.move_step(1)),
        )
        self.form.addRow(self.list)
        self.form.addRow(row(earlier, later))
        self.end_with("Use")

    def move_step(self, places: int) -> None:
        if 0 <= (goal := self.list.currentRow() + places) < self.list.count():
            self.list.insertItem(goal, self.list.takeItem(goal - places))
            self.list.setCurrentRow(goal)

    def chosen(self) -> list[str]:
        items = map(self.list.item, range(self.list.count()))
        return [self._steps[item.text()] for item in items if item.checkState() == Qt.CheckState.Checked]


class HeaderDialog(FormDialog):
    def __init__(self, parent: QWidget, title: str, rows: Sequence[tuple[str, str, str]]) -> None:
        super().__init__(parent, f"Header of {title}")
        self.table = TextTable(["Tag", "Name", "Value"])
        self.table.show_rows(rows)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.textChanged.connect(lambda text: self.table.search(text, every_column=True))
        self.form.addRow(self.search)
        self.form.addRow(self.table)
        self.end_with()
        self.resize(820, 560)
