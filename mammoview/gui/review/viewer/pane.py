"""One image on screen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from PySide6.QtCore import QRectF, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QScrollBar, QWidget

from mammoview.gui.common import theme
from mammoview.gui.review.session import Session
from mammoview.gui.review.viewer import corner_labels
from mammoview.gui.review.viewer.backdrop import Backdrop
from mammoview.gui.review.viewer.camera import Camera, Projection
from mammoview.gui.review.viewer.drags import Drag, handles
from mammoview.gui.review.viewer.hanging import ImageRef
from mammoview.gui.review.viewer.painting import (
    RULER,
    UNCLASSED,
    DrawnRoi,
    PicturePainter,
    Tag,
    paint_guide,
    paint_handles,
    paint_mark,
    paint_specks,
    paint_tags,
    rectangle,
)
from mammoview.gui.review.viewer.viewer_state import GreyDisplay, Hung, ViewerState
from mammoview.imaging.geometry import Box, Point
from mammoview.reviews.document import LEFT, Roi
from mammoview.reviews.shapes import LINE, Shape

_LENS_SIDE = 260
_MAP_SIZE, _MAP_MARGIN = (48, 84), 8
_MAP_MILLISECONDS = 1200
_FRAME_BAR_WIDTH = 10


class PaneLayer(Protocol):
    """Something that is drawn between a pane's picture and the reader's ROIs."""

    def paint(self, painter: QPainter, ref: ImageRef, hung: Hung, projection: Projection, area: Box) -> list[Tag]:
        """Draws it, and returns its tags."""

    def lines(self, ref: ImageRef, hung: Hung) -> list[corner_labels.Line]:
        """What it adds to the pane's top corner."""


class Pane(QWidget):
    """Paints one image with its ROIs and corner labels."""

    first_painted = Signal(object, object)  # the ImageRef and the Mammogram, once each time that an exam is opened

    def __init__(self, session: Session, state: ViewerState, layers: Sequence[PaneLayer], parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._state, self._layers = session, state, layers
        self._painter: PicturePainter | None = None
        self._backdrop = Backdrop()
        self._mapped: Camera | None = None
        self._map_timer = QTimer(self, singleShot=True, interval=_MAP_MILLISECONDS)
        self._map_timer.timeout.connect(self.update)
        self.ref: ImageRef | None = None
        self.message = ""  # shown in place of a picture
        self.drag: Drag | None = None
        self.held_nipple: Point | None = None  # where it is being dragged to, in stored pixels
        self.lens: Point | None = None
        self.frame_bar = QScrollBar(Qt.Orientation.Horizontal, self)
        self.frame_bar.setCursor(Qt.CursorShape.ArrowCursor)
        self.frame_bar.setPageStep(1)
        self.frame_bar.setStyleSheet(f"QScrollBar::handle {{ background: {theme.ACCENT}; }}")
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        self.setFont(font)

    @property
    def hung(self) -> Hung | None:
        return self._state.hung.get(self.ref) if self.ref else None

    def rois(self) -> list[Roi]:
        """The ROIs and rulers on the frame on show."""
        if not (self.ref and self.hung and self._state.shows_overlays):
            return []
        rois = self._session.review.exams[self.ref.exam].reading.rois()
        return [roi for roi in rois if (roi.image, roi.frame) == (self.ref.image, self.hung.frame)]

    def specks(self) -> list[Point]:
        """The calcifications that the model found in the selected finding's ROI here, if its answer may be shown."""
        exam, finding = self._session.exam, self._session.finding
        found = finding.prediction.calcifications if finding and finding.prediction else None
        if not (exam and finding and found) or self._session.review.hides_predictions(exam):
            return []
        views = zip(finding.rois, found.places, strict=False)
        return [place for roi, places in views if roi in self.rois() for place in places]

    def show_image(self, ref: ImageRef | None, message: str) -> None:
        if ref != self.ref:
            self.drag, self.held_nipple, self._painter, self._backdrop = None, None, None, Backdrop()
        self.ref, self.message = ref, message
        hung = self.hung
        self.frame_bar.setVisible(bool(hung and hung.record.frames > 1))
        if ref and hung:
            with QSignalBlocker(self.frame_bar):
                self.frame_bar.setRange(0, hung.record.frames - 1)
                self.frame_bar.setValue(self._state.frame_of(ref, hung.record))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.frame_bar.setGeometry(0, self.height() - _FRAME_BAR_WIDTH, self.width(), _FRAME_BAR_WIDTH)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            ref, hung = self.ref, self.hung
            if ref and hung:
                self._paint_picture(painter, ref, hung)
                if ref not in self._state.painted:
                    self._state.painted.add(ref)
                    self.first_painted.emit(ref, hung.picture.mammogram)
            else:
                painter.fillRect(self.rect(), Qt.GlobalColor.black)
            if self.message:
                painter.setPen(QColor(theme.MUTED))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(16, 16, -16, -16), flags, self.message)
            if ref:
                self._paint_corners(painter, ref)
            if ref and hung and ref == self._state.active:
                self._paint_map(painter, ref, hung)
            if ref and hung and self.lens:
                self._paint_lens(painter, ref, hung, self.lens)

    def _paint_picture(self, painter: QPainter, ref: ImageRef, hung: Hung) -> None:
        area, projection = Box(0, 0, self.width(), self.height()), self._state.projection(ref)
        greys = self._picture_painter(hung)
        painter.drawPixmap(0, 0, self._backdrop.pixmap(greys, hung.picture, projection, self.size(), self._state.ratio))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        layers, tags = self._layers if self._state.shows_overlays else (), []
        layer_tags = [tag for layer in layers for tag in layer.paint(painter, ref, hung, projection, area)]
        if self._state.shows_overlays and (guide := self._state.guides.get(ref)):
            paint_guide(painter, replace(guide, nipple=self.held_nipple) if self.held_nipple else guide, projection)
        if specks := self.specks():
            paint_specks(painter, specks, projection)
        for mark in self._marks(ref, hung):
            tags += paint_mark(painter, mark, projection, area)
            if mark.selected or mark.shape.kind == LINE:
                paint_handles(painter, handles(mark.shape, projection).values(), mark.colour)
        if tags or layer_tags:
            paint_tags(painter, tags + layer_tags, area)

    def _picture_painter(self, hung: Hung) -> PicturePainter:
        if not self._painter or (self._painter.first, self._painter.look) != (hung.first, self._state.look):
            self._painter = PicturePainter(hung.first, self._state.look)
        return self._painter

    def _marks(self, ref: ImageRef, hung: Hung) -> list[DrawnRoi]:
        session, drag, spacing = self._session, self.drag, hung.record.spacing_mm
        exam, dragged = session.review.exams[ref.exam], drag.shape() if drag else None
        marks = []
        if (pointed_out := self._state.pointed_out) and pointed_out[0] == ref and self._state.shows_overlays:
            marks.append(DrawnRoi(Shape.filling(pointed_out[1]), theme.TEXT, below="from Research", dashed=True))
        for roi in self.rois():
            shape = dragged if dragged and drag and drag.roi == roi else roi.shape
            selected = exam is session.exam and roi == session.selected
            if finding := exam.reading.owner_of(roi):  # tagged with the reader's call, never with the model's answer
                category = finding.category and f"BI-RADS {finding.category}"
                call = "  ".join(filter(None, (str(finding.number), finding.lesion_type, category)))
                marks.append(DrawnRoi(shape, UNCLASSED, call, shape.size_text(spacing) * selected, selected))
            else:
                marks.append(DrawnRoi(shape, RULER, below=shape.size_text(spacing), selected=selected))
        if dragged and drag and not drag.roi:
            colour = RULER if dragged.kind == LINE else UNCLASSED
            marks.append(DrawnRoi(dragged, colour, below=dragged.size_text(spacing)))
        return marks

    def _paint_corners(self, painter: QPainter, ref: ImageRef) -> None:
        placement, pane = self._state.placements.get(ref), QRectF(self.rect())
        side = self._session.review.exams[ref.exam].image(ref.image).side
        right = placement.wall_on_left if placement else side == LEFT
        lines = corner_labels.top_lines(self._session, self._state, ref)
        if self.hung and self._state.shows_overlays:
            lines += [line for layer in self._layers for line in layer.lines(ref, self.hung)]
        corner_labels.paint_lines(painter, lines, pane, right=right, bottom=False)
        if placement:
            lines = corner_labels.bottom_lines(self._state, ref)
            corner_labels.paint_lines(painter, lines, pane, right=right, bottom=True)

    def _paint_map(self, painter: QPainter, ref: ImageRef, hung: Hung) -> None:
        """Draws a small map of where a close view lies. It hides tissue, so it goes soon after the view rests."""
        if self._state.camera != self._mapped:
            self._mapped = self._state.camera
            self._map_timer.start()
        small = self._state.overlook(ref, _MAP_SIZE)
        if not (small and self._map_timer.isActive() and self._state.shows_overlays):
            return
        area, pane = Box(0, 0, *_MAP_SIZE), Box(0, 0, self.width(), self.height())
        x = pane.width - area.width - _MAP_MARGIN if self._state.placements[ref].wall_on_left else _MAP_MARGIN
        painter.save()
        painter.translate(x, (pane.height - area.height) // 2)
        self._paint_inset(painter, PicturePainter(hung.first, GreyDisplay()), hung, small, area)
        painter.setClipRect(rectangle(area))
        painter.setPen(QColor(theme.ACCENT))
        painter.drawRect(rectangle(small.box_to_pane(self._state.projection(ref).box_to_image(pane))))
        painter.restore()

    def _paint_inset(
        self, painter: QPainter, greys: PicturePainter, hung: Hung, projection: Projection, area: Box
    ) -> None:
        painter.setClipRect(rectangle(area))
        painter.fillRect(rectangle(area), Qt.GlobalColor.black)
        greys.paint(painter, hung.picture, projection, area, self._state.ratio)
        painter.setClipping(False)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QColor(theme.DISABLED))
        painter.drawRect(rectangle(area))

    def _paint_lens(self, painter: QPainter, ref: ImageRef, hung: Hung, at: Point) -> None:
        """Draws the magnifier, which shows every stored pixel and at least doubles what is on screen."""
        factor = max(1 / self._state.magnification(ref), 2)
        lens, projection = Box.centred(*at, _LENS_SIDE, _LENS_SIDE), self._state.projection(ref).magnified(factor, *at)
        self._paint_inset(painter, self._picture_painter(hung), hung, projection, lens)
