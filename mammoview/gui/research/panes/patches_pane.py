"""The data's patches, class by class."""

from collections import Counter

from PySide6.QtGui import QShowEvent

from mammoview.core.labels import in_reading_order
from mammoview.gui.common.choice import Choice
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.thumbnails import Thumbnails
from mammoview.gui.research.panes.gallery import Cases, Gallery
from mammoview.gui.research.setup.data_panel import DataPanel


class PatchesPane(Gallery):
    def __init__(self, context: AppContext, thumbnails: Thumbnails, data: DataPanel) -> None:
        advice = "A collection's patches show here once its features are extracted. A table has none."
        super().__init__(context, thumbnails, "Patches", advice)
        self._data = data
        self.label = Choice()
        self.label.setMinimumWidth(190)
        self.heading.insertWidget(0, self.label)
        self.label.activated.connect(self._show_class)
        data.changed.connect(self._show_class)

    def showEvent(self, _: QShowEvent) -> None:
        self._show_class()

    def _show_class(self) -> None:
        if not self.isVisible():
            return
        table = self._data.table
        if table is None or table.cases is None:
            self.show_cases(None)
            return
        labels = table.labels(self._data.target.name)
        counts = Counter(labels)
        self.label.offer((label, f"{label or 'No label'} ({counts[label]:,})") for label in in_reading_order(counts))
        rows = [row for row, label in enumerate(labels) if label == self.label.name]
        caption = "The features are measured on these patches. Double-click one to open its film."
        self.show_cases(Cases(table, rows, [self.label.name] * len(rows), caption))
