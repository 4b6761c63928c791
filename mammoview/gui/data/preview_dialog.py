"""Shows what data holds, and lets the user say how to read it, before anything is run on it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QLayout,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QTabWidget,
    QWidget,
)

from mammoview.core.labels import ASSESSMENTS, DENSITIES, MIAS_DENSITIES
from mammoview.core.parallel import default_jobs
from mammoview.datasets.options import CARRIED, FEATURE, IGNORED, ROLES, DataOptions
from mammoview.datasets.preview import Preview, preview_data
from mammoview.gui.common import theme
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.common.layouts import STRETCH, column, row
from mammoview.gui.common.text_table import TextTable
from mammoview.gui.common.widgets import ProgressBar, plain_label, push_button, show_text
from mammoview.gui.data.choice_table import ChoiceTable, SearchableChoices
from mammoview.gui.data.option_bar import OptionBar
from mammoview.gui.data.patch_sheet import PatchSheet

_MANY_COLUMN_ROLES = {FEATURE: "feature", CARRIED: "carried along", IGNORED: "ignored"}
_ROLE_TITLES = _MANY_COLUMN_ROLES | {role: role for role in ROLES if role not in _MANY_COLUMN_ROLES}
_NO_LABEL = "no label"
_PATCHES, _COLUMNS, _LABELS, _SKIPPED = range(4)


class DataPreviewDialog(QDialog):
    """The dialog "Check the data". It deletes itself when it is closed."""

    chosen = Signal(object)  # the Collection or FeatureTable

    def __init__(self, context: AppContext, paths: Sequence[Path], parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._context = context
        self.paths, self.options = list(paths), DataOptions()
        self.preview: Preview | None = None
        self._reading = LatestJob(context, self)
        self._chosen_target = ""
        self.setWindowTitle("Check the data")
        self.resize(1080, 640)
        self.headline, self.status = plain_label("Reading the data", "title"), plain_label(role="warning")
        self.status.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._bar = ProgressBar()
        self.option_bar = OptionBar()
        self.option_bar.changed.connect(self._change)
        self.answer_buttons: list[QPushButton] = []
        self._answers = row(STRETCH)
        self.credit = plain_label(role="muted")
        body = row((self._build_overview(), 1), (self._build_tabs(), 2))
        self.setLayout(
            column(self.headline, self._bar, self.status, self._answers, (body, 1), self.credit, self._build_buttons())
        )
        self.finished.connect(self._end)
        self._read()

    def _build_overview(self) -> QLayout:
        self.target = QComboBox()
        self.target.textActivated.connect(self._set_target)
        self.classes = TextTable(("Class", "Cases", "Patients"), (0, 75, 90))
        self.notes = QPlainTextEdit(readOnly=True)
        choice = row(plain_label("Count and check by", wrap=False), (self.target, 1))
        return column(choice, (self.classes, 1), (self.notes, 1))

    def _build_tabs(self) -> QTabWidget:
        self.patches = PatchSheet()
        self.columns = ChoiceTable(("Column", "First cells", "Holds"), (0, 260, 140), _roles_for)
        self.column_search = SearchableChoices(self.columns, "Search the columns; * stands for anything")
        self.columns.chosen.connect(self._set_role)
        self.labels = ChoiceTable(("Kind", "In the data", "Means"), (140, 0, 140), self._meanings)
        self.labels.chosen.connect(self._set_meaning)
        self.skipped = TextTable(("Where", "Why"), (0, 0))
        self.tabs = QTabWidget()
        self.tabs.addTab(self.patches, "Patches")
        self.tabs.addTab(self.column_search, "Columns")
        self.tabs.addTab(self.labels, "Labels")
        self.tabs.addTab(self.skipped, "Skipped")
        return self.tabs

    def _build_buttons(self) -> QLayout:
        self.pool_button = QPushButton("Pool with")
        menu = QMenu(self.pool_button)
        menu.addAction("A folder…", self._pool_folder)
        menu.addAction("A manifest, table or review…", self._pool_files)
        self.pool_button.setMenu(menu)
        self.reset_button = push_button("Undo my choices", self._reset)
        self.use_button = push_button("Use this data", self.accept, primary=True)
        self.use_button.setDefault(True)
        cancel = push_button("Cancel", self.reject)
        return row(self.pool_button, self.option_bar, self.reset_button, STRETCH, cancel, self.use_button)

    @Slot()
    def _read(self) -> None:
        self.reset_button.setVisible(self.options != DataOptions())
        self._show_answers({})
        self.use_button.setEnabled(False)
        self._bar.show_fraction(0)
        self._bar.show()
        work = partial(preview_data, tuple(self.paths), self.options, self._chosen_target, default_jobs())
        job = self._reading.start("Reading the data", work, self._show, self._show_error)
        job.progressed.connect(self._bar.show_fraction)

    @Slot(object)
    def _change(self, changes: Mapping[str, Any]) -> None:
        self.options = self.options.answered(changes)
        self._read()

    def _reset(self) -> None:
        self.options = DataOptions()
        self._read()

    @Slot(str)
    def _show_error(self, message: str) -> None:
        self._bar.hide()
        show_text(self.status, message)
        if message:
            self.headline.setText("This data cannot be read")

    @Slot(object)
    def _show(self, preview: Preview) -> None:
        first, self.preview = self.preview is None, preview
        self._show_error(preview.error)
        self._show_answers(preview.answers)
        self._show_summary(preview)
        self.patches.show_patches(preview.patches)
        self._show_choices(preview)
        for tab, content in enumerate((preview.patches, preview.columns, preview.labels, self.skipped.rows)):
            self.tabs.setTabVisible(tab, bool(content))
        if first:
            self.tabs.setCurrentIndex(_PATCHES if preview.patches else _COLUMNS if preview.columns else _LABELS)
        self.option_bar.offer(preview.choices, self.options)
        self.use_button.setEnabled(not preview.error)

    def _show_answers(self, answers: Mapping[str, Mapping[str, Any]]) -> None:
        for button in self.answer_buttons:
            button.hide()
            button.deleteLater()
        self.answer_buttons = [
            push_button(title.replace("&", "&&"), partial(self._change, changes)) for title, changes in answers.items()
        ]
        for place, button in enumerate(self.answer_buttons):
            button.setAutoDefault(False)
            self._answers.insertWidget(place, button)
        if answers:
            self.headline.setText("This data needs your answer")

    def _show_choices(self, preview: Preview) -> None:
        left_out = set(preview.summary.left_out if preview.summary else ())

        def holds(title: str, role: str) -> str:
            return "left out" if title.lower() in left_out else _ROLE_TITLES[role]

        self.columns.show_choices([(one.title, one.first_cells, holds(one.title, one.role)) for one in preview.columns])
        titles = {None: "not known", "": _NO_LABEL}
        self.labels.show_choices(
            [(label.kind, label.word, titles.get(label.meaning, str(label.meaning))) for label in preview.labels]
        )

    def _show_summary(self, preview: Preview) -> None:
        summary = preview.summary
        classes, skipped = (summary.classes, summary.skipped) if summary else ((), ())
        header = "Class", "Cases", "Patients" if not summary or summary.patients_known else "Groups"
        self.classes.show_rows([(count.label, count.cases, count.patients) for count in classes], header)
        self.skipped.show_rows([(row.where, row.reason) for row in skipped])
        self.tabs.setTabText(_SKIPPED, f"Skipped ({len(skipped):,})")
        show_text(self.credit, summary.credit if summary else "")
        self.notes.setVisible(summary is not None)
        if summary:
            self.headline.setText(summary.headline)
            self.target.clear()
            self.target.addItems(summary.targets)
            self.target.setCurrentText(summary.target)
            self.notes.setPlainText("\n\n".join(summary.notes) or "The checks found no data leakage or confounding.")
            self.notes.setStyleSheet(f"QPlainTextEdit {{ color: {theme.WARNING if summary.notes else theme.MUTED}; }}")

    @Slot(str)
    def _set_target(self, target: str) -> None:
        self._chosen_target = target
        self._read()

    @Slot(list, str)
    def _set_role(self, rows: list[int], role: str) -> None:
        assert self.preview
        others = {title: old for title, old in self.options.columns.items() if old != role or old in _MANY_COLUMN_ROLES}
        # Choosing for many columns at once never takes the patient or a label from its role.
        columns = [self.preview.columns[row] for row in rows]
        chosen = {column.title: role for column in columns if len(rows) == 1 or column.role in _MANY_COLUMN_ROLES}
        # Many columns that were set aside come back as they were read, so that the checks still apply to them.
        back = chosen.keys() & others.keys() if role == FEATURE and len(rows) > 1 else set()
        roles = {title: its_role for title, its_role in (others | chosen).items() if title not in back}
        self.options = replace(self.options, columns=roles)
        self._read()

    def _meanings(self, rows: Sequence[int]) -> dict[str, str]:
        known = (*DENSITIES, *MIAS_DENSITIES) if self.labels.rows[rows[0]][0] == "density" else ASSESSMENTS
        return {**{label: label for label in known}, "": _NO_LABEL}

    @Slot(list, str)
    def _set_meaning(self, rows: list[int], meaning: str) -> None:
        kind, word, _ = self.labels.rows[rows[0]]
        field = "densities" if kind == "density" else "assessments"
        self._change({field: {**getattr(self.options, field), word: meaning}})

    @Slot()
    def _pool_folder(self) -> None:
        folder = self._context.dialogs.open_folder("Pool with a folder")
        self._pool([folder] if folder else [])

    @Slot()
    def _pool_files(self) -> None:
        self._pool(self._context.dialogs.open_files("Pool with a manifest, table or review"))

    def _pool(self, paths: Sequence[Path]) -> None:
        if paths:
            self.paths += paths
            self._read()

    @Slot(int)
    def _end(self, result: int) -> None:
        self._reading.abandon()
        if result == QDialog.DialogCode.Accepted and self.use_button.isEnabled() and self.preview:
            self.chosen.emit(self.preview.data)
        self.deleteLater()


def _roles_for(rows: Sequence[int]) -> dict[str, str]:
    return _ROLE_TITLES if len(rows) == 1 else _MANY_COLUMN_ROLES
