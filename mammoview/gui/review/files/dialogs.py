"""Dialogs for reopening a review and for sending it to Research."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

from PySide6.QtWidgets import QWidget

from mammoview.core.labels import ASSESSMENTS
from mammoview.gui.common.form_dialog import FormDialog
from mammoview.gui.common.text_table import TextTable
from mammoview.reviews.document import CATEGORIES


class RecentDialog(FormDialog):
    def __init__(self, parent: QWidget, paths: Sequence[Path]) -> None:
        super().__init__(parent, "Earlier reviews")
        self._paths = paths
        self.table = TextTable(["Review", "Last changed", "Folder"])
        changed = (f"{datetime.fromtimestamp(path.stat().st_mtime):%Y-%m-%d %H:%M}" for path in paths)
        self.table.show_rows([(path.stem, when, path.parent) for path, when in zip(paths, changed, strict=True)])
        self.table.select(0)
        self.table.opened.connect(self.accept)
        self.form.addRow(self.table)
        self.end_with("Open")
        self.resize(700, 360)

    @property
    def path(self) -> Path:
        return self._paths[self.table.selected_row or 0]


class MappingDialog(FormDialog):
    def __init__(self, parent: QWidget, proposed: Mapping[str, str]) -> None:
        advice = (
            "Some findings have no pathology. Say which label each BI-RADS category stands for. "
            "Such a label is an opinion, not a biopsy result, and the manifest records that."
        )
        super().__init__(parent, "Labels for Research", advice)
        options = {**{word: word for word in ASSESSMENTS}, "": "leave out"}
        self.choices = {
            category: self.add_choice(f"BI-RADS {category}", options, proposed.get(category, ""))
            for category in CATEGORIES
        }
        self.end_with("Use these labels")

    @property
    def mapping(self) -> dict[str, str]:
        return {category: choice.name for category, choice in self.choices.items()}
