"""Draws pictures and the marks on them, for the screen and for reports."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from mammoview.gui.common import theme
from mammoview.gui.review.viewer.camera import Projection
from mammoview.gui.review.viewer.picture import CROP_GRID, Picture
from mammoview.gui.review.viewer.viewer_state import GreyDisplay, Guide
from mammoview.imaging.geometry import Box, Point
from mammoview.reviews.label_layout import place_labels
from mammoview.reviews.shapes import LINE, Shape

UNCLASSED = "#f0e442"
RULER = "#cc79a7"
GUIDE = "#7fd1b9"
_OVERLAY_PLANE = 0xFFB8D8FF  # tinted, so that a dot of it cannot pass for a calcification
_NIPPLE_RADIUS = 4
_SPECK_RADIUS = 9  # stored pixels
_SHADE = QColor(0, 0, 0, 170)
_RGB_GREYS = np.arange(256, dtype=np.uint32) * 0x010101 | 0xFF000000


class PicturePainter:
    """Draws one picture in one look. Only the visible part of one pyramid level is ever turned into greys."""

    def __init__(self, first: Picture, look: GreyDisplay) -> None:
        self.first, self.look = first, look
        self._greys = look.tone_among(first.tones).table(invert=look.inverted)
        self._colours = _RGB_GREYS.take(self._greys, mode="wrap")  # Qt scales RGB three times as fast as grey

    def paint(self, painter: QPainter, picture: Picture, projection: Projection, area: Box, ratio: float) -> None:
        """Fills `area` with the picture. `ratio` is the device's own pixels to one of the painter's."""
        scales = abs(projection.x_scale) * ratio, abs(projection.y_scale) * ratio
        crop = picture.crop(projection.box_to_image(area), min(scales), peaks=self.look.peaks)
        if crop is None:
            return
        if self.look.enhanced:
            colours = _RGB_GREYS.take(_local_contrast(self._greys.take(crop.values)))
        else:
            # The table has every value that a pixel can hold, so none wraps; checking that would add a third.
            colours = self._colours.take(crop.values, mode="wrap")
        if self.look.overlay_planes and crop.overlay is not None:
            colours[crop.overlay > 0] = _OVERLAY_PLANE
        rows, columns = colours.shape
        step = crop.area.width / columns
        x, y = (round(offset * ratio) / ratio for offset in (projection.x_offset, projection.y_offset))
        painter.save()
        painter.setTransform(QTransform(projection.x_scale, 0, 0, projection.y_scale, x, y), combine=True)
        # Blending would dim the specks that the view of peaks, and the view at 1:1, are there to show.
        exact = all(math.isclose(scale, 1) for scale in scales) or (self.look.peaks and step > 1)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not exact)
        painter.drawImage(rectangle(crop.area), QImage(colours.data, columns, rows, QImage.Format.Format_RGB32))
        painter.restore()


def _local_contrast(greys: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Triples each pixel's difference from its surroundings."""
    image = Image.fromarray(greys)
    blocks = image.reduce(CROP_GRID).filter(ImageFilter.BoxBlur(1))
    covered = 0, 0, image.width / CROP_GRID, image.height / CROP_GRID
    surroundings = np.asarray(blocks.resize(image.size, Image.Resampling.BILINEAR, covered), np.int16)
    return np.asarray(np.clip(3 * greys.astype(np.int16) - 2 * surroundings, 0, 255), np.uint8)


@dataclass(frozen=True)
class DrawnRoi:
    """A shape with its tags, the first of which goes above it where there is room."""

    shape: Shape
    colour: str
    above: str = ""
    below: str = ""
    selected: bool = False
    dashed: bool = False


@dataclass(frozen=True)
class Tag:
    """A few words that belong beside a box of the pane."""

    text: str
    colour: str
    beside: Box


def paint_mark(painter: QPainter, mark: DrawnRoi, projection: Projection, area: Box) -> list[Tag]:
    """Draws an ROI's outline, and returns its tags for `paint_tags`."""
    points = QPolygonF([QPointF(*projection.to_pane(*point)) for point in mark.shape.outline()])
    outline = QPainterPath()
    outline.addPolygon(points)
    if mark.shape.kind != LINE:
        outline.closeSubpath()
    paint_outline(painter, outline, mark.colour, 1.8 if mark.selected else 1.2, dashed=mark.dashed)
    box = projection.box_to_pane(mark.shape.box)
    in_sight = box.overlaps(area) or area.contains(*box.centre)
    return [Tag(text, mark.colour, box) for text in (mark.above, mark.below) if text and in_sight]


def paint_outline(painter: QPainter, outline: QPainterPath, colour: str, width: float, *, dashed: bool) -> None:
    painter.strokePath(outline, QPen(_SHADE, width + 1.6))  # keeps it visible on white tissue
    painter.strokePath(outline, QPen(QColor(colour), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine))


def paint_guide(painter: QPainter, guide: Guide, projection: Projection) -> None:
    """Draws a ring on the nipple and dashes along the band's edges, and leaves the tissue between them as it is."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(GUIDE), 0))
    painter.drawEllipse(QPointF(*projection.to_pane(*guide.nipple)), _NIPPLE_RADIUS, _NIPPLE_RADIUS)
    painter.setPen(QPen(QColor(GUIDE), 0, Qt.PenStyle.DashLine))
    for edge in guide.band_edges:
        painter.drawPolyline([QPointF(*projection.to_pane(*point)) for point in edge])


def paint_specks(painter: QPainter, places: Iterable[Point], projection: Projection) -> None:
    """Rings each speck that the model found, in the colour of the machine's marks."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(theme.ACCENT), 0))
    radius = max(_SPECK_RADIUS * abs(projection.x_scale), 2.5)
    for place in places:
        painter.drawEllipse(QPointF(*projection.to_pane(*place)), radius, radius)


def paint_handles(painter: QPainter, places: Iterable[Point], colour: str) -> None:
    painter.setPen(QPen(_SHADE, 1))
    painter.setBrush(QColor(colour))
    for place in places:
        painter.drawEllipse(QPointF(*place), 3.2, 3.2)


def paint_tags(painter: QPainter, tags: Sequence[Tag], area: Box) -> None:
    """Draws the tags so that none covers another. The first get the nearest places; a line leads from the others."""
    metrics = painter.fontMetrics()
    sizes = [(metrics.horizontalAdvance(tag.text) + 8, metrics.height() + 1) for tag in tags]
    places = place_labels([tag.beside for tag in tags], sizes, area)
    for tag, place in zip(tags, places, strict=True):
        (x, y), box = place.centre, tag.beside
        if not Box.centred(x, y, place.width + place.height, 2 * place.height).overlaps(box):
            painter.setPen(QColor(tag.colour))
            painter.drawLine(QPointF(x, y), QPointF(min(max(x, box.x), box.right), min(max(y, box.y), box.bottom)))
    for tag, place in zip(tags, places, strict=True):
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(_SHADE)
        painter.drawRoundedRect(rectangle(place), 3, 3)
        painter.setPen(QColor(tag.colour).lighter(150))
        painter.drawText(rectangle(place), Qt.AlignmentFlag.AlignCenter, tag.text)


def rectangle(box: Box) -> QRectF:
    return QRectF(box.x, box.y, box.width, box.height)
