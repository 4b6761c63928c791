"""The panel that shows a model's answer about one finding."""

from collections.abc import Iterator, Mapping

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolButton, QWidget

from mammoview.core.labels import ASSESSMENT_COLOURS, DENSITY_LETTERS, MALIGNANT
from mammoview.gui.common import theme
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.layouts import NO_MARGINS, STRETCH, column, row
from mammoview.gui.common.widgets import grey_image, plain_label, push_button, show_text
from mammoview.gui.models.dialogs import show_model_card
from mammoview.gui.models.suspicion_scale import SuspicionScale
from mammoview.reviews.prediction import Prediction
from mammoview.reviews.suspicion import level_of, percent

_PATCH_SIDE = 84
_MOST_BARS = 6
_NOT_HER_RISK = "Half of the masses that the model learned from were cancers. This is not the patient's risk of cancer."


class ProbabilityBars(QWidget):
    """A titled bar for each class; of many classes, only the likeliest."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = title
        self.probabilities: dict[str, float] = {}
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.hide()

    def show_probabilities(self, probabilities: Mapping[str, float] | None) -> None:
        given = probabilities or {}
        likeliest = sorted(given, key=given.__getitem__)[-_MOST_BARS:]
        self.probabilities = {label: share for label, share in given.items() if label in likeliest}
        self.setAccessibleName(", ".join(f"{label} {percent(share)}" for label, share in self.probabilities.items()))
        self.setVisible(bool(given))
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(180, (self.fontMetrics().height() + 2) * (len(self.probabilities) + 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, align = self.fontMetrics(), Qt.AlignmentFlag
        line, figures = metrics.height() + 2, metrics.horizontalAdvance(" >99%")
        names = min(max(map(metrics.horizontalAdvance, ("malignant", *self.probabilities))) + 8, self.width() // 2)
        highest = max(self.probabilities.values(), default=0)
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.MUTED))
            painter.drawText(QRectF(0, 0, self.width(), line), align.AlignVCenter, self.title)
            for number, (label, share) in enumerate(self.probabilities.items(), start=1):
                text = QRectF(0, number * line, self.width(), line)
                painter.setPen(QColor(theme.TEXT if share == highest else theme.MUTED))
                painter.drawText(
                    text, align.AlignVCenter, metrics.elidedText(label, Qt.TextElideMode.ElideRight, names)
                )
                painter.drawText(text, align.AlignVCenter | align.AlignRight, percent(share))
                bar = text.adjusted(names, 4, -figures, -4)
                painter.fillRect(bar, QColor(theme.RAISED))
                bar.setWidth(bar.width() * share)
                painter.fillRect(bar, QColor(ASSESSMENT_COLOURS.get(label, theme.MUTED)))


class PredictionView(QWidget):
    overruled = Signal()  # the reader says that the image is a mammogram after all
    similar_requested = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.prediction: Prediction | None = None
        self.patch = QLabel()
        self.patch.setFixedSize(_PATCH_SIDE, _PATCH_SIDE)
        self.patch.setScaledContents(True)
        self.label, self.meaning = plain_label(role="heading"), plain_label()
        self.scale, self.detail = SuspicionScale(), plain_label(role="muted")
        self.meaning.setToolTip(_NOT_HER_RISK)
        self.classes = ProbabilityBars("Probability")
        self.fold = QToolButton(autoRaise=True, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.fold.setCheckable(True)
        self.fold.setStyleSheet(
            f"QToolButton {{ color: {theme.WARNING}; background: none; border: none; padding: 0; }}"
        )
        self.fold.toggled.connect(self._show_warnings)
        self.warnings = plain_label(role="warning")
        self.overrule = push_button("It is a mammogram: classify it", self.overruled.emit)
        self.reliability = push_button("How reliable?", lambda: show_model_card(context))
        self.similar = push_button("Similar cases", self.similar_requested.emit)
        self._lay_out()
        self.clear()

    def show_prediction(self, prediction: Prediction, patch: np.ndarray | None = None) -> None:
        self.prediction, answered = prediction, prediction.label is not None
        self.patch.setVisible(patch is not None)
        if patch is not None:
            self.patch.setPixmap(QPixmap.fromImage(grey_image(np.rint(patch * 255))))
        show_text(self.label, prediction.headline)
        show_text(self.meaning, _meaning(prediction))
        from_image = (prediction.image_assessment or {}).get(MALIGNANT)
        self.scale.point_at(prediction.suspicion if prediction.level else None, from_image)
        show_text(self.detail, "\n".join(_details(prediction)))
        self.classes.show_probabilities(prediction.probabilities if prediction.suspicion is None else None)
        self._show_warnings()
        self.overrule.setVisible(prediction.doubted_image)
        self.reliability.setVisible(answered)
        self.similar.setVisible(answered)

    def show_message(self, text: str) -> None:
        """Shows text in place of a prediction."""
        self.show_prediction(Prediction(None))
        self.prediction = None
        self.label.hide()
        show_text(self.detail, text)

    def clear(self) -> None:
        self.show_message("")

    def _show_warnings(self) -> None:
        """Shows the warnings folded into one line, unless they say why there is no class."""
        warnings = self.prediction.warnings if self.prediction else ()
        folds = bool(warnings and self.prediction and self.prediction.label)
        self.fold.setVisible(folds)
        self.fold.setArrowType(Qt.ArrowType.DownArrow if self.fold.isChecked() else Qt.ArrowType.RightArrow)
        self.fold.setText(f"{len(warnings)} warning{'s' * (len(warnings) > 1)}")
        self.fold.setToolTip("\n".join(warnings))
        show_text(self.warnings, "\n".join(warnings) if self.fold.isChecked() or not folds else "")

    def _lay_out(self) -> None:
        words = column(self.label, self.scale, self.meaning, STRETCH, spacing=3)
        top = row(column(self.patch, STRETCH), (words, 1))
        below = (self.detail, self.classes, self.fold, self.warnings, self.overrule)
        self.setLayout(column(top, *below, row(self.reliability, self.similar), margins=NO_MARGINS, spacing=4))


def _meaning(prediction: Prediction) -> str:
    if prediction.calcifications and prediction.has_cluster:
        return prediction.calcifications.text
    if prediction.sees_no_mass:
        return "Looks like normal tissue. This is said of the ROI, not the exam."
    return f"{prediction.track_record.text}." if prediction.track_record else ""


def _details(prediction: Prediction) -> Iterator[str]:
    if prediction.image_assessment:
        chance = prediction.image_assessment[MALIGNANT]
        yield f"With your description: {', '.join(prediction.description)}."
        yield f"From the image alone: {level_of(chance)}, {percent(chance)}."
    if prediction.appearance:
        yield f"The model sees: {', '.join(prediction.appearance)}."
    if density := prediction.density:
        grade = max(density, key=density.__getitem__)
        yield f"Breast density: {DENSITY_LETTERS.get(grade, grade)} ({percent(density[grade])})."
    yield f"Model: {prediction.model_name}" + (f", from {prediction.views} views" if prediction.views > 1 else "")
