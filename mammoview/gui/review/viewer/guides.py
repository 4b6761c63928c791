"""What places the selected finding: each view's nipple, and the band where the finding should lie in other views."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from PySide6.QtCore import QObject, Qt, Slot

from mammoview.gui.review.session import Session
from mammoview.gui.review.viewer.hanging import ImageRef
from mammoview.gui.review.viewer.picture_loader import PictureLoader
from mammoview.gui.review.viewer.viewer_state import Guide, Hung, ViewerState
from mammoview.imaging.breast import BreastMask
from mammoview.imaging.geometry import Point
from mammoview.imaging.landmarks import Band, Landmarks
from mammoview.reviews.document import Exam, Finding
from mammoview.reviews.location import landmarks_of


def guides_for(exam: Exam, finding: Finding, state: ViewerState) -> Mapping[ImageRef, Guide]:
    """The guides in each hung view of the finding's breast."""
    guides = {}
    for ref, hung in state.hung.items():
        its_breast = ref.exam == exam.key and hung.record.side == exam.side_of(finding)
        if its_breast and (landmarks := landmarks_of(exam, ref.image, state.found_landmarks(ref))):
            guides[ref] = Guide(landmarks.nipple, _band_edges(exam, finding, hung, landmarks))
    return guides


def with_nipple(exam: Exam, image_key: str, nipple: Point | None) -> Exam:
    """The exam with an image's nipple where the reader puts it; None puts it back where it was found."""
    nipples = {key: at for key, at in {**exam.reading.nipples, image_key: nipple}.items() if at}
    return replace(exam, reading=replace(exam.reading, nipples=nipples))


def _band_edges(exam: Exam, finding: Finding, hung: Hung, target: Landmarks) -> tuple[tuple[Point, ...], ...]:
    """The parts of the band's edges that lie in the breast. A view in which the finding is drawn needs none."""
    here = hung.record
    sources = [(roi, source) for roi in finding.rois if (source := landmarks_of(exam, roi.image))]
    if not (sources and here.side) or any(roi.image == here.key for roi in finding.rois):
        return ()
    roi, source = sources[0]
    spacing = exam.image(roi.image).spacing_mm
    scale = spacing[1] / here.spacing_mm[1] if spacing and here.spacing_mm else 1.0
    return _edges_within(hung.first.mammogram.breast, Band.matching(roi.shape.box.centre, source, target, scale))


@lru_cache(maxsize=8)  # every change of the review asks again
def _edges_within(breast: BreastMask, band: Band) -> tuple[tuple[Point, ...], ...]:
    (height, width), (rows, columns) = breast.cell, breast.mask.shape

    def in_breast(point: Point) -> bool:
        row, column = int(point[1] // height), int(point[0] // width)
        return 0 <= row < rows and 0 <= column < columns and bool(breast.mask[row, column])

    return tuple(tuple(points) for edge in band.edges() for inside, points in groupby(edge, in_breast) if inside)


class LandmarkRecorder(QObject):
    """Stores the landmarks of each image that has a finding, so that reports can place it without the pixels."""

    def __init__(self, session: Session, state: ViewerState, loader: PictureLoader, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._state, self._loader = session, state, loader
        session.changed.connect(self._record, Qt.ConnectionType.QueuedConnection)
        loader.changed.connect(self._record, Qt.ConnectionType.QueuedConnection)

    @Slot()
    def _record(self) -> None:
        if not (exam := self._session.exam):
            return
        landmarks = dict(exam.landmarks)
        for roi in (roi for finding in exam.reading.findings for roi in finding.rois):
            image, mirrored = exam.image(roi.image), ImageRef(exam.key, roi.image) in self._state.mirrored
            picture = self._loader.picture(image, image.middle_frame)
            if picture and (found := picture.landmarks(image, mirrored=mirrored)):
                landmarks[image.key] = found
        if landmarks != exam.landmarks:
            self._session.record_exams(replace(exam, landmarks=landmarks), urgent=False)
