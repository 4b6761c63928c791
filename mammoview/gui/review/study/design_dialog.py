"""The dialog in which an organiser designs a reader study."""

import secrets
from pathlib import Path

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QSpinBox, QWidget

from mammoview.core.errors import InputError
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.form_dialog import FormDialog
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.common.layouts import row
from mammoview.gui.common.widgets import plain_label, push_button
from mammoview.reviews.document import Review
from mammoview.studies.design import ARMS, StudyPlan, candidate_cases, describe_truth
from mammoview.studies.truth import Material, read_material, truth_in

_SOURCES = "Reviews and tables (*.mvreview *.csv *.tsv *.txt *.xls *.xlsx *.json)"
_SEEDS = 10**6


class DesignDialog(FormDialog):
    def __init__(self, parent: QWidget, context: AppContext, worklist: Review) -> None:
        cases = "the exams in the worklist" if worklist.exams else "the exams of the review, manifest or collection"
        super().__init__(parent, "Design a reader study", f"The cases are {cases} that have a known pathology.")
        self._context, self._worklist = context, worklist
        self._reading = LatestJob(context, self)
        self.material = Material(worklist, truth_in(worklist))

        from_file = push_button("A review or manifest…", self.choose_file)
        from_folder = push_button("A collection's folder…", self.choose_folder)
        for button in from_file, from_folder:
            button.setAutoDefault(False)
        self.form.addRow("Truth from", row(from_file, from_folder, spacing=6))
        self.truth = plain_label(role="muted")
        self.truth.setMinimumHeight(4 * self.fontMetrics().lineSpacing())
        self.form.addRow(self.truth)
        self.arms = self.add_choice("Arms", {str(name): title for name, title in ARMS.items()}, StudyPlan.arms)
        self.washout = self._add_number("Wash-out", StudyPlan.washout_days, 365, suffix=" days")
        self.readers = QPlainTextEdit(placeholderText="One name or code per line", tabChangesFocus=True)
        self.readers.setFixedHeight(5 * self.fontMetrics().lineSpacing())
        self.form.addRow("Readers", self.readers)
        self.cases = self._add_number("Cases to score", 0, 100_000)
        self.cases.setSpecialValueText("All")
        self.practice = self._add_number("Practice cases", 0, 100)
        self.seed = self._add_number("Seed", secrets.randbelow(_SEEDS), _SEEDS)
        self.with_model = QCheckBox("Let the model read the cases too (about a second per image)")
        self.with_model.setChecked(True)
        self.form.addRow(self.with_model)
        self.end_with("Make the readers' files…")

        self.arms.currentIndexChanged.connect(self._update)
        self.readers.textChanged.connect(self._update)
        self._reading.changed.connect(self._update)
        self.finished.connect(self._reading.abandon)
        self._update()

    @property
    def plan(self) -> StudyPlan:
        readers = tuple(filter(None, map(str.strip, self.readers.toPlainText().splitlines())))
        numbers = (field.value() for field in (self.cases, self.practice, self.washout, self.seed))
        return StudyPlan(readers, self.arms.currentData(), *numbers)

    def choose_file(self) -> None:
        self._read(self._context.dialogs.open_file("Open a review or manifest with the truth", _SOURCES))

    def choose_folder(self) -> None:
        self._read(self._context.dialogs.open_folder("Open a collection with the truth"))

    def _read(self, source: Path | None) -> None:
        if source:
            worklist = self._worklist
            self._reading.start("Reading the truth", lambda handle: read_material(source, worklist, handle), self._take)

    def _take(self, material: Material) -> None:
        self.material = material

    def _add_number(self, title: str, value: int, most: int, suffix: str = "") -> QSpinBox:
        field = QSpinBox(maximum=most, suffix=suffix)
        field.setValue(value)
        self.form.addRow(title, field)
        return field

    @Slot()
    def _update(self) -> None:
        truths = [self.material.truths[key] for key in candidate_cases(self.material)]
        text = describe_truth(truths) if truths else "No exam has a known pathology yet. Choose where the truth is."
        try:
            ready = bool(self.plan and truths)
        except InputError as error:
            ready, text = False, f"{text} {error}"
        self.truth.setText("Reading the truth…" if self._reading.busy else text)
        self.truth.setToolTip("\n".join(self.material.notes))
        self.washout.setEnabled(self.arms.currentData() == "crossed")
        self.buttons.buttons()[0].setEnabled(ready and not self._reading.busy)
