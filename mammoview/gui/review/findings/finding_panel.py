"""The exam's findings, and for the selected one the model's answer and the reader's own call."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QMenu, QScrollArea, QWidget

from mammoview.core.labels import ASSESSMENTS
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.layouts import NO_MARGINS, STRETCH, column, panel
from mammoview.gui.common.widgets import plain_label, show_text
from mammoview.gui.models.prediction_view import PredictionView
from mammoview.gui.review.findings.descriptor_form import DescriptorForm
from mammoview.gui.review.findings.fields import ChoiceBar, OptionalChoice, quiet_button
from mammoview.gui.review.findings.finding_list import FindingList
from mammoview.gui.review.findings.labeller import Labeller
from mammoview.gui.review.findings.predictor import PredictionRequest, Predictor
from mammoview.gui.review.session import Session
from mammoview.gui.review.thumbnails import thumbnail_of
from mammoview.gui.review.viewer.hanging import ImageRef
from mammoview.gui.review.viewer.viewer import Viewer
from mammoview.reviews.document import CATEGORIES
from mammoview.reviews.editing import partners
from mammoview.reviews.identity import read_listed
from mammoview.reviews.location import locate
from mammoview.reviews.prediction import Prediction

_ADVICE = (
    "Drag round anything that catches your eye, or click on it, to mark a finding and have it classified.\n\n"
    "The keys 0 to 6 give its BI-RADS; with nothing selected, that of the breast under the pointer. F1 lists all keys."
)
_STUDY_ADVICE = (
    "Draw round each lesion that you would recall, and give it a BI-RADS category with the keys 0 to 6.\n\n"
    "Then press Shift+Space, which gives BI-RADS 1 to a breast with nothing marked and goes on. F1 lists all keys."
)
_LEAST_ANSWER_HEIGHT = 150
_PATIENCE_MILLISECONDS = 120  # an answer that comes sooner replaces the last one without a flicker between


def _scrolling(answer: QWidget) -> QScrollArea:
    """Scrolls the model's answer. A long list of findings leaves it the room for the answer's first lines."""
    area = QScrollArea(widgetResizable=True)
    area.setMinimumHeight(_LEAST_ANSWER_HEIGHT)
    area.setWidget(panel(column(answer, STRETCH, margins=(0, 2, 2, 2))))
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


class FindingPanel(QWidget):
    def __init__(
        self, context: AppContext, session: Session, viewer: Viewer, labeller: Labeller, predictor: Predictor
    ) -> None:
        super().__init__()
        self._session, self._viewer, self._labeller, self._predictor = session, viewer, labeller, predictor
        self._context = context
        self._shown: tuple[Prediction, np.ndarray | None, bool] | str = ""  # an answer, or a message
        self.findings = FindingList()
        self.location = plain_label(role="muted")
        self.prediction = PredictionView(context)
        for button in self.prediction.findChildren(QAbstractButton):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # or Space would press it
        self.join_button = quiet_button("", self._join)
        self.category = ChoiceBar("BI-RADS", CATEGORIES, lambda word: labeller.label_finding(category=word))
        self.pathology = OptionalChoice(
            "Pathology", ASSESSMENTS, lambda word: labeller.label_finding(pathology=word), hint="Pathology"
        )
        self.note = QLineEdit(placeholderText="Note")
        self.note.setSizePolicy(self.pathology.sizePolicy())
        self.descriptors = DescriptorForm(session, labeller, self.pathology, self.note)
        self.heading = plain_label(role="muted")
        self._form = panel(column(self.heading, self.category, self.descriptors, margins=NO_MARGINS, spacing=4))
        self._waiting = QTimer(self, singleShot=True, interval=_PATIENCE_MILLISECONDS)

        answer = _scrolling(self.prediction), 1
        self.setLayout(column(self.findings, self.location, self.join_button, answer, self._form, margins=NO_MARGINS))
        self.findings.clicked.connect(self._reveal_clicked)
        self.note.textEdited.connect(lambda text: labeller.label_finding(note=text))
        self.note.returnPressed.connect(viewer.setFocus)
        self._waiting.timeout.connect(lambda: self._show_message("Classifying…"))
        self.prediction.overruled.connect(predictor.overrule)
        self.prediction.similar_requested.connect(self._show_similar)
        session.changed.connect(self._refresh)
        predictor.changed.connect(self._show_answer)
        self._refresh()

    def edit_note(self) -> None:
        if self._session.finding:
            self.note.setFocus()

    @Slot()
    def _refresh(self) -> None:
        exam, finding = self._session.exam, self._session.finding
        self.findings.show_findings(exam, finding)
        location = locate(exam, finding) if exam and finding else None
        show_text(self.location, location.text.capitalize() if location else "")
        self._show_answer()
        others = partners(exam, finding) if exam and finding else []
        self.join_button.setVisible(bool(others))
        self.join_button.setText(f"Same lesion as {f'finding {others[0].number}' if len(others) == 1 else '…'}")
        if self.note.hasFocus() and not finding:
            self._viewer.setFocus()
        self._form.setVisible(finding is not None)
        self.pathology.setVisible(not self._session.review.running_study)
        if finding:
            self.heading.setText(f"Your BI-RADS for finding {finding.number}")
            self.category.show_value(finding.category)
            self.descriptors.refresh()
            self.pathology.show_value(finding.pathology)
            if self.note.text() != finding.note:
                self.note.setText(finding.note)
                self.note.setCursorPosition(0)

    @Slot()
    def _show_answer(self) -> None:
        exam, finding = self._session.exam, self._session.finding
        if not (exam and finding):
            self._show_message("" if not exam else _STUDY_ADVICE if self._session.review.running_study else _ADVICE)
            return
        question = PredictionRequest.about(exam, finding)
        if self._session.review.awaits_first_call(exam):
            self._show_message("The model's answer is shown once you have recorded your own call.")
        elif self._session.review.hides_predictions(exam):
            self._show_message("This case is read without the model.")
        elif finding.prediction:
            self._show_prediction(finding.prediction, question)
        elif problem := self._predictor.problems.get(question):
            self._show_message("No class could be given." if self._session.anonymous else problem)
        elif not self._waiting.isActive():
            self._waiting.start()

    def _show_prediction(self, prediction: Prediction, question: PredictionRequest) -> None:
        self._waiting.stop()
        roi = self._session.selected or question.rois[0]
        picture = dict(zip(question.rois, self._predictor.thumbnails.get(question, ()), strict=False)).get(roi)
        mirrored = ImageRef(question.exam, roi.image) in self._viewer.state.mirrored
        shown = prediction, picture, mirrored
        if isinstance(self._shown, str) or any(old is not new for old, new in zip(self._shown, shown, strict=True)):
            self._shown = shown
            self.prediction.show_prediction(
                prediction, picture[:, ::-1] if picture is not None and mirrored else picture
            )
        if self._session.review.running_study:  # the labelled cases may be the study's own
            self.prediction.similar.hide()

    def _show_message(self, text: str) -> None:
        self._waiting.stop()
        if not isinstance(self._shown, str) or self._shown != text:
            self._shown = text
            self.prediction.show_message(text)

    @Slot()
    def _reveal_clicked(self) -> None:
        if exam := self._session.exam:
            self._viewer.reveal(exam.reading.findings[self.findings.currentRow()].rois[0])

    @Slot()
    def _show_similar(self) -> None:
        from mammoview.gui.models.similar_dialog import SimilarCasesDialog

        if (exam := self._session.exam) and (roi := self._session.selected):
            image, box = exam.image(roi.image), roi.shape.box
            dialog = SimilarCasesDialog(self._context, lambda: (read_listed(image, roi.frame), box), thumbnail_of)
            self._context.dialogs.run(dialog)

    def _join(self) -> None:
        exam, finding = self._session.exam, self._session.finding
        if not (exam and finding) or len(others := partners(exam, finding)) < 2:
            self._labeller.join()
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for other in others:
            menu.addAction(f"Finding {other.number}", partial(self._labeller.join, other))
        menu.popup(self.join_button.mapToGlobal(self.join_button.rect().bottomLeft()))
