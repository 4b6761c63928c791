"""The reader's call on each breast, and the buttons that end an exam."""

from collections.abc import Callable

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from mammoview.core.labels import ASSESSMENTS, DENSITY_LETTERS
from mammoview.gui.common.layouts import row
from mammoview.gui.common.widgets import plain_label
from mammoview.gui.review.findings.fields import OptionalChoice, SuspicionField, quiet_button
from mammoview.gui.review.findings.labeller import Labeller
from mammoview.gui.review.session import Session
from mammoview.reviews.document import CATEGORIES, SIDE_NAMES, SIDES, Exam
from mammoview.reviews.report import as_signed

_COLUMNS = {"Density": 4, "BI-RADS": 4, "Suspicion": 5, "Pathology": 7}  # with their shares of the width


class BreastRow:
    def __init__(self, side: str, labeller: Labeller) -> None:
        def labelling(field: str) -> Callable[[object], object]:
            return lambda value: labeller.label_breast(side, **{field: value})

        self._side, name = side, SIDE_NAMES[side]
        self.name = plain_label(side or "–", "heading", wrap=False)
        self.density = OptionalChoice(f"{name}: density", DENSITY_LETTERS, labelling("density"))
        self.category = OptionalChoice(f"{name}: BI-RADS", CATEGORIES, labelling("category"))
        self.suspicion = SuspicionField(f"{name}: suspicion, 0 to 100", labelling("suspicion"))
        self.pathology = OptionalChoice(f"{name}: pathology", ASSESSMENTS, labelling("pathology"))
        self.fields: list[QWidget] = [self.density, self.category, self.suspicion, self.pathology]

    def show_exam(self, exam: Exam, *, hide_pathology: bool) -> None:
        breast = exam.reading.breast(self._side)
        self.density.show_value(breast.density)
        self.category.setPlaceholderText(exam.category_of(self._side) or "–")  # its findings' category stands in
        self.category.show_value(breast.category if breast.category == exam.category_of(self._side) else "")
        self.suspicion.show_value(breast.suspicion)
        self.pathology.show_value("" if hide_pathology else breast.pathology)
        for widget in (self.name, *self.fields):
            widget.setVisible(self._side in exam.sides and not (hide_pathology and widget is self.pathology))


class BreastPanel(QWidget):
    report_requested = Signal()

    def __init__(self, session: Session, labeller: Labeller, viewer: QWidget) -> None:
        super().__init__()
        self._session = session
        self.rows = {side: BreastRow(side, labeller) for side in SIDES}
        self.finish_button = quiet_button("", labeller.finish, primary=True)
        self.report_button = quiet_button("", self.report_requested.emit)
        self.report_button.setToolTip("Read, reword and sign the report (Ctrl+R)")
        self._headings = [plain_label(title, "muted", wrap=False) for title in _COLUMNS]
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 6, 0, 0)
        grid.setSpacing(4)
        for column, (heading, share) in enumerate(zip(self._headings, _COLUMNS.values(), strict=True), 1):
            grid.addWidget(heading, 0, column)
            grid.setColumnStretch(column, share)
        for number, breast in enumerate(self.rows.values(), 1):
            grid.addWidget(breast.name, number, 0)
            breast.suspicion.lineEdit().returnPressed.connect(viewer.setFocus)
            for column, field in enumerate(breast.fields, 1):
                field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                field.setFixedHeight(breast.density.sizeHint().height())
                grid.addWidget(field, number, column)
        grid.addLayout(row(self.report_button, (self.finish_button, 1)), len(SIDES) + 1, 0, 1, -1)
        session.changed.connect(self._refresh)
        self._refresh()

    @Slot()
    def _refresh(self) -> None:
        exam, review = self._session.exam, self._session.review
        self.setVisible(exam is not None)
        if not exam:
            return
        self._headings[-1].setVisible(not review.running_study)
        for breast in self.rows.values():
            breast.show_exam(exam, hide_pathology=bool(review.running_study))
        self.report_button.setVisible(not review.running_study)
        self.report_button.setText(_report_title(exam))
        title = "Record my call" if review.awaits_first_call(exam) else "Next unread" if exam.read else "Mark as read"
        self.finish_button.setText(f"{title}  (Space)")


def _report_title(exam: Exam) -> str:
    """Says how far the report has come."""
    if not exam.signatures:
        return "Report"
    return "Addendum" if as_signed(exam) is not exam else "Sent" if exam.signatures[-1].sent else "Signed"
