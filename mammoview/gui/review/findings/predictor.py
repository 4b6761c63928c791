"""Keeps each finding's prediction up to date, one finding at a time and off the GUI thread."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal, Slot

from mammoview.core.progress import Progress
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.review.session import Session
from mammoview.gui.review.thumbnails import thumbnail_of
from mammoview.gui.review.viewer.picture_loader import PictureLoader
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.tones import Floats
from mammoview.reviews.document import Exam, Finding, ImageRecord, Roi
from mammoview.reviews.editing import label_finding
from mammoview.reviews.identity import read_listed
from mammoview.reviews.prediction import Prediction


@dataclass(frozen=True)
class PredictionRequest:
    """A finding's ROIs, their images and the reader's margin and shape. An answer holds only while these stay."""

    exam: str
    rois: tuple[Roi, ...]
    images: tuple[ImageRecord, ...]
    margin_and_shape: tuple[str, str]

    @classmethod
    def about(cls, exam: Exam, finding: Finding) -> "PredictionRequest":
        images = tuple(exam.image(roi.image) for roi in finding.rois)
        return cls(exam.key, finding.rois, images, finding.margin_and_shape)


Answer = tuple[Prediction | None, tuple[Floats, ...]]  # no prediction where only the thumbnails were wanted


class Predictor(QObject):
    changed = Signal()

    def __init__(self, context: AppContext, session: Session, loader: PictureLoader, parent: QObject) -> None:
        super().__init__(parent)
        self._context, self._session, self._loader = context, session, loader
        self._answering, self._preparing = LatestJob(context, self, quiet=True), LatestJob(context, self, quiet=True)
        self._prepared: set[str] = set()
        self.thumbnails: dict[PredictionRequest, tuple[Floats, ...]] = {}
        self.problems: dict[PredictionRequest, str] = {}
        session.exam_shown.connect(self._forget)
        session.changed.connect(self._work_on)
        session.exam_shown.connect(self._prepare, Qt.ConnectionType.QueuedConnection)
        loader.changed.connect(self._work_on)
        context.jobs.changed.connect(self._prepare, Qt.ConnectionType.QueuedConnection)
        context.model_changed.connect(self._use_new_model)

    @property
    def busy(self) -> bool:
        return self._answering.busy or self._preparing.busy

    def predict_again(self) -> None:
        """Replace the predictions of the exam on show with those of the model now in use."""
        self._answering.abandon()
        self._forget()
        if exam := self._session.exam:
            for finding in exam.reading.findings:
                exam = label_finding(exam, finding, prediction=None)
            self._session.record_exams(exam)

    @Slot()
    def overrule(self) -> None:
        """Has the selected finding's images classified as mammograms, whatever they look like to the model."""
        if not ((exam := self._session.exam) and (selected := self._session.finding)):
            return
        for roi in selected.rois:
            exam = exam.with_image(exam.image(roi.image).changed(trusted=True))
        for finding in exam.reading.findings:
            if finding.prediction and finding.prediction.doubted_image:
                exam = label_finding(exam, finding, prediction=None)
        self._session.record_exams(exam)

    @Slot()
    def _use_new_model(self) -> None:
        exam = self._session.exam
        if exam and exam.blind_reading is None:  # what a study's reader was shown stays on record
            self.predict_again()
        else:
            self._forget()
            self._work_on()

    @Slot()
    def _forget(self) -> None:
        self.thumbnails, self.problems, self._prepared = {}, {}, set()

    @Slot()
    def _work_on(self) -> None:
        if self._answering.busy or not (wanted := self._most_wanted()):
            return
        exam, finding = wanted
        question = PredictionRequest.about(exam, finding)
        pictures = [self._loader.picture(exam.image(roi.image), roi.frame) for roi in finding.rois]
        if not all(pictures) and self._loader.busy:
            return  # they are probably on their way
        at_hand = [picture.mammogram if picture else None for picture in pictures]
        take, predict = partial(self._take, question), not finding.prediction
        self._answering.start("Classifying", lambda _: _answer(question, at_hand, predict=predict), take, take)

    def _most_wanted(self) -> tuple[Exam, Finding] | None:
        exam, selected = self._session.exam, self._session.finding
        wanted = [(exam, finding) for exam, finding in self._session.review.findings() if not finding.prediction]
        if (
            exam
            and selected
            and not (selected.prediction and PredictionRequest.about(exam, selected) in self.thumbnails)
        ):
            wanted.insert(0, (exam, selected))
        return next((pair for pair in wanted if PredictionRequest.about(*pair) not in self.problems), None)

    @Slot()
    def _prepare(self) -> None:
        """While the reader looks, do the part of the work that needs no ROI."""
        user_waits = self._loader.busy or any(not job.quiet for job in self._context.jobs.running)
        if self.busy or user_waits or not (exam := self._session.exam):
            return
        for image in exam.images:
            if image.key not in self._prepared and (picture := self._loader.picture(image, image.middle_frame)):
                self._prepared.add(image.key)
                self._preparing.start("Preparing", partial(_prepare, picture.mammogram), _ignore, _ignore)
                return

    def _take(self, question: PredictionRequest, answer: Answer | str) -> None:
        if isinstance(answer, str):
            self.problems[question] = answer
        else:
            prediction, self.thumbnails[question] = answer
            if prediction and (exam := self._session.review.exams.get(question.exam)):
                for finding in exam.reading.findings:
                    if PredictionRequest.about(exam, finding) == question:
                        exam = label_finding(exam, finding, prediction=prediction)
                self._session.record_exams(exam)
        self.changed.emit()
        self._work_on()


def _answer(question: PredictionRequest, at_hand: Sequence[Mammogram | None], *, predict: bool) -> Answer:
    from mammoview.models.inference.predicting import predict_finding
    from mammoview.models.library.installed import active_model

    views = [
        (_calibrated(mammogram or read_listed(image, roi.frame), image), roi.shape.box)
        for roi, image, mammogram in zip(question.rois, question.images, at_hand, strict=True)
    ]
    (margin, shape), trusted = question.margin_and_shape, all(image.trusted for image in question.images)
    prediction = (
        predict_finding(active_model(), views, margin=margin, shape=shape, trusted=trusted) if predict else None
    )
    thumbnails = (thumbnail_of(*view, image.side) for view, image in zip(views, question.images, strict=True))
    return prediction, tuple(thumbnails)


def _calibrated(mammogram: Mammogram, image: ImageRecord) -> Mammogram:
    spacing = image.readers_spacing_mm
    return replace(mammogram, header=mammogram.header.with_geometry(spacing_mm=spacing)) if spacing else mammogram


def _ignore(_: object) -> None:
    """Preparing gives nothing, and its problem is reported with the first ROI."""


def _prepare(mammogram: Mammogram, _: Progress) -> None:
    from mammoview.models.inference.predicting import prepare
    from mammoview.models.library.installed import active_model

    prepare(active_model(), mammogram)
