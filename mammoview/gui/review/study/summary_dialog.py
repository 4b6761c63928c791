"""The summary of a reader's calls."""

from collections.abc import Callable
from functools import partial
from math import isnan

import numpy as np
from PySide6.QtCore import Slot
from PySide6.QtWidgets import QComboBox, QWidget

from mammoview.figures.colours import nth_style
from mammoview.figures.figure import Figure, Series
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.form_dialog import FormDialog
from mammoview.gui.common.layouts import column
from mammoview.gui.common.plots.pane import FunctionPane
from mammoview.gui.common.text_table import TextTable
from mammoview.gui.common.widgets import plain_label
from mammoview.gui.review.files.review_files import FILTER
from mammoview.reviews.document import Review
from mammoview.reviews.review_file import load_review
from mammoview.studies.results import ROC_AXES
from mammoview.studies.summary import Agreement, comparisons, model_calls, progress_text, reader_calls, true_calls

TRUTH, MODEL, OTHER_READER = "the pathology", "the model", "another reader…"
_COLUMNS = ("", "Breasts", "Positive", "Agreement", "Kappa", "Sensitivity", "Specificity", "AUC")
_METHOD = (
    "BI-RADS 0, 4, 5 and 6 are positive calls, and only malignant is positive pathology. The ROC uses the suspicion "
    "scores if every breast has one, or else the categories. The model is counted only on breasts with an ROI."
)


class SummaryDialog(FormDialog):
    def __init__(self, parent: QWidget, context: AppContext, review: Review, freeze: Callable[[], None]) -> None:
        """`freeze` is called before any score against the pathology is shown."""
        super().__init__(parent, "Summary", progress_text(review))
        self._context, self._review, self._freeze = context, review, freeze
        self.reference = QComboBox()
        self.reference.addItems([MODEL] if review.withholds_truth else [TRUTH, MODEL, OTHER_READER])
        self.reference.setCurrentText(TRUTH if true_calls(review) else MODEL)
        self.table = TextTable(_COLUMNS)
        self.table.setFixedHeight(4 * self.fontMetrics().height() + 48)
        self.plot = FunctionPane(context, "ROC", lambda: self._figure)
        self.plot.setMinimumHeight(240)
        self.form.addRow("Compare with", self.reference)
        self.form.addRow(column(self.table, self.plot, plain_label(_METHOD, "muted")))
        self.end_with()
        self.resize(840, 600)
        self.reference.activated.connect(self.compare)
        self.compare()

    @Slot()
    def compare(self) -> None:
        review, name = self._review, self.reference.currentText()
        self._show([], name)
        if name == TRUTH:
            if true_calls(review):
                self._freeze()
            self._show(comparisons(review, true_calls(review), with_model=True), name)
        elif name == MODEL:
            self._show(comparisons(review, model_calls(review), with_model=False), name)
        elif path := self._context.dialogs.open_file("Open the other reader's review", FILTER):
            with self._context.dialogs.reporting_errors():
                other = load_review(path)
                self._show(comparisons(review, reader_calls(other), with_model=False), other.reader or path.stem)

    def _show(self, rows: list[Agreement], reference: str) -> None:
        self.table.show_rows(list(map(_cells, rows)))
        self._figure = _roc_figure(rows, reference)
        self.plot.refresh()


def _cells(row: Agreement) -> list[str]:
    figures = (row.agreement, ".0%"), (row.kappa, ".2f"), (row.sensitivity, ".0%"), (row.specificity, ".0%")
    texts = ("–" if isnan(value) else format(value, style) for value, style in (*figures, (row.auc, ".2f")))
    return [row.name, f"{row.breasts:,}", f"{row.positives:,}", *texts]


def _roc_figure(rows: list[Agreement], reference: str) -> Figure | str:
    curves = [
        Series(*row.roc, nth_style(number), row.name, tip=partial(_tip, row.name, *row.roc))
        for number, row in enumerate(rows)
        if row.roc
    ]
    if not curves:
        return "A curve needs both positive and negative breasts."
    return Figure("ROC", f"against {reference}", *ROC_AXES, curves)


def _tip(name: str, false_rates: np.ndarray, true_rates: np.ndarray, point: int) -> str:
    return f"{name}\nSensitivity {true_rates[point]:.0%}\nSpecificity {1 - false_rates[point]:.0%}"
