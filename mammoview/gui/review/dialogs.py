"""The Review workspace's small dialogs."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QSortFilterProxyModel, Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QTreeView,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from mammoview.core.labels import ASSESSMENTS
from mammoview.gui.widgets import plain_label
from mammoview.reviews.document import CATEGORIES, LEFT, RIGHT, UNKNOWN_SIDE, ImageRecord

_WIDTH = 460
_VIEWS = ("CC", "MLO", "ML", "LM", "XCCL")


class FormDialog(QDialog):
    """With an `action` it can be accepted or cancelled; without one it is only closed."""

    def __init__(self, parent: QWidget, title: str, advice: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(_WIDTH)
        self.form = QFormLayout(self)
        self.form.setVerticalSpacing(8)
        self.buttons = QDialogButtonBox()
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        if advice:
            self.form.addRow(plain_label(advice, "muted"))

    def end_with(self, action: str = "") -> None:
        if action:
            self.buttons.addButton(action, QDialogButtonBox.ButtonRole.AcceptRole).setProperty("primary", True)
        self.buttons.addButton("Cancel" if action else "Close", QDialogButtonBox.ButtonRole.RejectRole)
        self.form.addRow(self.buttons)
        self.resize(_WIDTH, self.heightForWidth(_WIDTH) if self.hasHeightForWidth() else self.sizeHint().height())

    def add_choice(self, title: str, options: Mapping[str, str], chosen: str) -> QComboBox:
        """`options` gives the text for each value."""
        choice = QComboBox()
        for value, text in options.items():
            choice.addItem(text, value)
        choice.setCurrentIndex(choice.findData(chosen))
        self.form.addRow(title, choice)
        return choice


class ImageLabelsDialog(FormDialog):
    def __init__(self, parent: QWidget, image: ImageRecord) -> None:
        super().__init__(
            parent, "Side and view", "The correction is kept in the review. The image file is not changed."
        )
        self.side = self.add_choice("Breast", {RIGHT: "Right", LEFT: "Left", UNKNOWN_SIDE: "Unknown"}, image.side)
        self.view = self.add_choice("View", {view: view or "Unknown" for view in (*_VIEWS, image.view, "")}, image.view)
        self.end_with("Correct")


class HeaderDialog(FormDialog):
    def __init__(self, parent: QWidget, title: str, rows: Sequence[tuple[str, str, str]]) -> None:
        super().__init__(parent, f"Header of {title}")
        model = QStandardItemModel(self)
        model.setHorizontalHeaderLabels(["Tag", "Name", "Value"])
        for row in rows:
            model.appendRow([QStandardItem(cell) for cell in row])
        self.matching = QSortFilterProxyModel(self)
        self.matching.setSourceModel(model)
        self.matching.setFilterKeyColumn(-1)
        self.matching.setFilterCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.textChanged.connect(self.matching.setFilterFixedString)
        table = QTreeView(rootIsDecorated=False, uniformRowHeights=True)
        table.setModel(self.matching)
        table.setEditTriggers(QTreeView.EditTrigger.NoEditTriggers)
        for column in (0, 1):
            table.resizeColumnToContents(column)
        self.form.addRow(self.search)
        self.form.addRow(table)
        self.end_with()
        self.resize(820, 560)


class RecentDialog(FormDialog):
    def __init__(self, parent: QWidget, paths: Sequence[Path]) -> None:
        super().__init__(parent, "Earlier reviews")
        self._paths = paths
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setHeaderLabels(["Review", "Last changed", "Folder"])
        for path in paths:
            changed = f"{datetime.fromtimestamp(path.stat().st_mtime):%Y-%m-%d %H:%M}"
            self.table.addTopLevelItem(QTreeWidgetItem([path.stem, changed, str(path.parent)]))
        self.table.setCurrentIndex(self.table.model().index(0, 0))
        for column in (0, 1):
            self.table.resizeColumnToContents(column)
        self.table.itemDoubleClicked.connect(self.accept)
        self.form.addRow(self.table)
        self.end_with("Open")
        self.resize(700, 360)

    @property
    def path(self) -> Path:
        return self._paths[self.table.currentIndex().row()]


class StudyDialog(FormDialog):
    def __init__(self, parent: QWidget, cases: int, with_truth: int, reader: str) -> None:
        advice = (
            f"Cases: the {cases:,} in the worklist, of which {with_truth:,} have a known pathology. "
            "The study is a review of its own, with no earlier marks. The present review stays as it is."
        )
        super().__init__(parent, "New reader study", advice)
        self.reader = QLineEdit(reader, placeholderText="Name or initials")
        self.shuffled = QCheckBox("Shuffle the cases")
        self.blinded = QCheckBox("Blinded")
        self.form.addRow("Reader", self.reader)
        for option in (self.shuffled, self.blinded):
            option.setChecked(True)
            self.form.addRow("", option)
        meaning = "Hides identity, paths and pathology, and shows the model's answers only after your call is recorded."
        self.form.addRow("", plain_label(meaning, "muted"))
        self.end_with("Start")
        self.reader.textChanged.connect(self._require_reader)
        self._require_reader()

    def _require_reader(self) -> None:
        self.buttons.buttons()[0].setEnabled(bool(self.reader.text().strip()))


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
        return {category: choice.currentData() for category, choice in self.choices.items()}
