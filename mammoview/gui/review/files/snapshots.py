"""Pictures of an exam for paper and for key images, hung and marked as on screen."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QFont, QImage, QImageWriter, QPainter

from mammoview.core.errors import InputError
from mammoview.core.files import atomic_write
from mammoview.gui.review.viewer import hanging
from mammoview.gui.review.viewer.camera import Camera
from mammoview.gui.review.viewer.corner_labels import Line, paint_lines
from mammoview.gui.review.viewer.hanging import ImageRef
from mammoview.gui.review.viewer.painting import (
    RULER,
    UNCLASSED,
    DrawnRoi,
    PicturePainter,
    paint_mark,
    paint_tags,
    rectangle,
)
from mammoview.gui.review.viewer.picture import Picture
from mammoview.gui.review.viewer.viewer_state import GreyDisplay, ViewerState
from mammoview.imaging.geometry import Box
from mammoview.reviews.document import Exam, ImageRecord, Roi
from mammoview.reviews.exports.kinds import KEY_IMAGE_SOFTWARE
from mammoview.reviews.identity import read_listed

_SHARPNESS = 2.5  # pixels to a dot of the page
_CLOSE_UP_SPAN = 2.2  # of the ROI's size
_KEY_VIEW, _CAPTION_HEIGHT = (400, 600), 20

_Label = Callable[[Roi], str]


class ExamSnapshots:
    """`mirrored` holds the views that the reader has turned round."""

    def __init__(self, exam: Exam, look: GreyDisplay | None = None, mirrored: Collection[ImageRef] = ()) -> None:
        self._exam, self._look = exam, look or GreyDisplay()
        self._mirrored = {ImageRef(exam.key, ref.image) for ref in mirrored}
        self._pictures: dict[tuple[str, int], Picture] = {}

    def overview(self, width: int, height: int) -> QImage:
        """The first hanging, in one row. A stack shows its first marked frame."""
        keys = [ref.image for row in hanging.overview(self._exam) for ref in row if ref]
        marked = {roi.image: roi.frame for roi in reversed(self._exam.reading.rois())}
        with _canvas(width, height) as (image, painter):
            number = partial(self._exam.label_of, brief=True)
            self._paint_row(painter, keys, marked, (width // len(keys), height), number)
        return image

    def close_up(self, roi: Roi, side: int) -> QImage:
        state = self._hung([roi.image], {roi.image: roi.frame}, (side, side))
        if (ref := state.refs[0]) in state.hung:
            box = state.placements[ref].from_wall(roi.shape.box)
            state.view = Camera(side / (_CLOSE_UP_SPAN * max(box.width, box.height, 1)), *box.centre)
        with _canvas(side, side) as (image, painter):
            self._paint(painter, state, ref, [roi], lambda _: "")
        return image

    def save_key_image(self, frames: Mapping[str, int], caption: str, path: Path) -> None:
        """Writes a PNG of a frame of each of these images, side by side. Refuses an image that cannot be read."""
        for key, frame in frames.items():
            self._pictures[key, frame] = Picture.of(read_listed(self._exam.image(key), frame))
        width, height = _KEY_VIEW[0] * len(frames), _KEY_VIEW[1]
        with _canvas(width, height + _CAPTION_HEIGHT) as (image, painter):
            painter.setPen(Qt.GlobalColor.lightGray)
            painter.drawText(QRectF(0, height, width, _CAPTION_HEIGHT), Qt.AlignmentFlag.AlignCenter, caption)
            self._paint_row(painter, list(frames), frames, _KEY_VIEW, self._exam.label_of)
        image.setText("Software", KEY_IMAGE_SOFTWARE)
        buffer = QBuffer()
        QImageWriter(buffer, b"png").write(image)
        with atomic_write(path) as stream:
            stream.write(buffer.data().data())

    def _paint_row(
        self, painter: QPainter, keys: list[str], frames: Mapping[str, int], pane: tuple[int, int], label: _Label
    ) -> None:
        state = self._hung(keys, frames, pane)
        for ref in state.refs:
            self._paint(painter, state, ref, self._exam.reading.rois(), label)
            painter.translate(pane[0], 0)

    def _hung(self, keys: list[str], frames: Mapping[str, int], pane: tuple[int, int]) -> ViewerState:
        state = ViewerState()
        state.pane, state.look, state.mirrored = pane, self._look, self._mirrored
        state.frames = {ImageRef(self._exam.key, key): frame for key, frame in frames.items()}
        state.hang((tuple(ImageRef(self._exam.key, key) for key in keys),))
        state.fill(lambda ref: self._exam.image(ref.image), self._picture)
        return state

    def _picture(self, image: ImageRecord, frame: int) -> Picture | None:
        if (image.key, frame) not in self._pictures:
            with suppress(InputError, OSError):  # the report says so in its place
                self._pictures[image.key, frame] = Picture.of(read_listed(image, frame))
        return self._pictures.get((image.key, frame))

    def _paint(self, painter: QPainter, state: ViewerState, ref: ImageRef, rois: Sequence[Roi], label: _Label) -> None:
        area, record = Box(0, 0, *state.pane), self._exam.image(ref.image)
        painter.setClipRect(rectangle(area))
        lines = [Line(record.title, "white")]
        if hung := state.hung.get(ref):
            projection = state.projection(ref)
            PicturePainter(hung.first, state.look).paint(painter, hung.picture, projection, area, _SHARPNESS)
            tags = []
            for roi in (roi for roi in rois if (roi.image, roi.frame) == (ref.image, hung.frame)):
                colour = UNCLASSED if self._exam.reading.owner_of(roi) else RULER
                tags += paint_mark(painter, DrawnRoi(roi.shape, colour, label(roi)), projection, area)
            if record.frames > 1:
                lines.append(Line(f"Frame {hung.frame + 1}", "white"))
            title_height = (painter.fontMetrics().height() + 4) * len(lines) + 4
            paint_tags(painter, tags, Box(0, title_height, area.width, area.height - title_height))
        else:
            lines.append(Line("Image not available", "white"))
        right = hung is not None and state.placements[ref].wall_on_left
        paint_lines(painter, lines, QRectF(0, 0, *state.pane), right=right, bottom=False)


@contextmanager
def _canvas(width: int, height: int) -> Iterator[tuple[QImage, QPainter]]:
    image = QImage(round(width * _SHARPNESS), round(height * _SHARPNESS), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_SHARPNESS)
    image.fill(Qt.GlobalColor.black)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(QFont(QFont().family(), 8))
        yield image, painter
