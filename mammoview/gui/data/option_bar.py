"""The choices on how data is read, each shown only where it applies."""

from collections.abc import Collection
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

_CHOICES: dict[str, dict[object, str]] = {
    "lesions": {"all": "All lesions", "masses": "Masses only", "calcifications": "Calcifications only"},
    "images": {"auto": "Films or crops, whichever are more", "films": "Films with masks", "crops": "Crops"},
    "split": {"": "Both sides of the split", "train": "Training side only", "test": "Test side only"},
    "decimal": {"auto": "Decimal mark from the file", "point": "Decimal point", "comma": "Decimal comma"},
    "skip_bad_rows": {False: "Stop at a bad row of features", True: "Skip bad rows of features"},
}


class OptionBar(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        self.boxes = {field: QComboBox() for field in _CHOICES}
        for field, box in self.boxes.items():
            for value, title in _CHOICES[field].items():
                box.addItem(title, value)
            box.currentIndexChanged.connect(self.changed)
            layout.addWidget(box)
        self.offer(())

    def offer(self, fields: Collection[str]) -> None:
        """A choice that was changed stays, so that it can be changed back."""
        for field, box in self.boxes.items():
            box.setVisible(field in fields or box.currentIndex() > 0)

    def values(self) -> dict[str, Any]:
        """By field of DataOptions."""
        return {field: box.currentData() for field, box in self.boxes.items()}
