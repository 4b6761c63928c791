"""The choices on how data is read, each shown only where it applies."""

from collections.abc import Collection

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from mammoview.datasets.options import DataOptions
from mammoview.gui.common.layouts import NO_MARGINS, row

_CHOICES: dict[str, dict[object, str]] = {
    "lesions": {"all": "All lesions", "masses": "Masses only", "calcifications": "Calcifications only"},
    "images": {"auto": "Films or crops, whichever are more", "films": "Films with masks", "crops": "Crops"},
    "split": {"": "Both sides of the split", "train": "Training side only", "test": "Test side only"},
    "decimal": {"auto": "Decimal mark from the file", "point": "Decimal point", "comma": "Decimal comma"},
    "skip_bad_rows": {False: "Stop at a bad row of features", True: "Skip bad rows of features"},
}


class OptionBar(QWidget):
    changed = Signal(object)  # a field of DataOptions and its new value, as a dictionary

    def __init__(self) -> None:
        super().__init__()
        self.boxes = {field: QComboBox() for field in _CHOICES}
        for field, box in self.boxes.items():
            for value, title in _CHOICES[field].items():
                box.addItem(title, value)
            box.activated.connect(self._report)
        self.setLayout(row(*self.boxes.values(), margins=NO_MARGINS))
        self.offer((), DataOptions())

    def offer(self, fields: Collection[str], options: DataOptions) -> None:
        for field, box in self.boxes.items():
            box.setVisible(field in fields)
            box.setCurrentIndex(box.findData(getattr(options, field)))

    def _report(self) -> None:
        self.changed.emit({field: box.currentData() for field, box in self.boxes.items() if box is self.sender()})
