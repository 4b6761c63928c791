"""Draws the machine's marks and its heat map in the panes, and says in each corner how far the search has come."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from mammoview.gui.common import theme
from mammoview.gui.review.marks.prompts import Prompt, out_of_100, score_text
from mammoview.gui.review.marks.second_reader import SecondReader
from mammoview.gui.review.session import Session
from mammoview.gui.review.viewer.camera import Projection
from mammoview.gui.review.viewer.corner_labels import Line
from mammoview.gui.review.viewer.hanging import ImageRef
from mammoview.gui.review.viewer.painting import Tag, paint_outline, rectangle
from mammoview.gui.review.viewer.viewer_state import Hung
from mammoview.imaging.geometry import Box
from mammoview.reviews.wording import counted

if TYPE_CHECKING:
    from mammoview.detection.marks import HeatMap

_CLEARANCE = 1.45  # of a mark's outline over its box, so that the lesion's margin stays free
_LEAST_SIDE = 22
_HEAT_COLOUR, _HEAT_OPACITY = 0xFF5A1E, 150


class MarkLayer:
    """Draws a mass as a ring and calcifications as a diamond, in a blue that nothing of the reader's has."""

    def __init__(self, session: Session, reader: SecondReader) -> None:
        self._session, self._reader = session, reader

    def paint(self, painter: QPainter, ref: ImageRef, hung: Hung, projection: Projection, area: Box) -> list[Tag]:
        reader, exam = self._reader, self._session.exam
        if not (reader.shows_marks and exam and ref.exam == exam.key):
            return []
        if ref.image not in exam.searches or exam.searches[ref.image].frame != hung.frame:
            return []
        if reader.shows_heat and (heat := reader.searcher.heat_map(hung.record)):
            _paint_heat(painter, heat, projection)
        current = reader.current
        return [
            tag
            for prompt in reader.prompts
            for roi in prompt.rois
            if roi.image == ref.image
            for tag in _paint_prompt(painter, prompt, projection.box_to_pane(roi.shape.box), area, prompt is current)
        ]

    def lines(self, ref: ImageRef, hung: Hung) -> list[Line]:
        reader, exam = self._reader, self._session.exam
        if not (reader.shows_marks and exam):
            return []
        if ref.exam != exam.key:
            return [Line("Priors are not searched")]
        if not (search := exam.searches.get(ref.image)):
            return [Line("Searching…", theme.WARNING)]
        if search.problem:
            return [Line(f"Not searched. {search.problem}", theme.WARNING, wraps=True)]
        if search.frame != hung.frame:
            return [Line(f"Not searched: only frame {search.frame + 1} was", theme.WARNING, wraps=True)]
        count = sum(roi.image == ref.image for prompt in reader.prompts for roi in prompt.rois)
        lines = [
            Line(counted(count, "mark") if count else "No marks", theme.ACCENT),
            Line(f"Breast score {score_text(exam, hung.record.side)}", theme.ACCENT),
        ]
        if search.masses_only:
            lines.append(Line("Too coarse to search for calcifications", theme.WARNING, wraps=True))
        if reader.shows_heat:
            ready = reader.searcher.heat_map(hung.record)
            lines.append(Line("Heat map of masses" if ready else "No heat map yet", theme.WARNING))
        return lines


def _paint_prompt(painter: QPainter, prompt: Prompt, box: Box, area: Box, current: bool) -> list[Tag]:
    """Draws one view of a mark. An answered one fades, and has a tag only while it is the current one."""
    clear = Box.centred(*box.centre, *(max(side * _CLEARANCE, _LEAST_SIDE) for side in (box.width, box.height)))
    if not clear.overlaps(area):
        return []
    outline, (x, y) = QPainterPath(), clear.centre
    if prompt.kind == "mass":
        outline.addEllipse(rectangle(clear))
    else:
        clear = Box.centred(x, y, 1.3 * clear.width, 1.3 * clear.height)
        corners = (x, clear.y), (clear.right, y), (x, clear.bottom), (clear.x, y), (x, clear.y)
        outline.addPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
    if not (prompt.is_open or current):
        painter.strokePath(outline, QPen(QColor(theme.ACCENT), 0, Qt.PenStyle.DotLine))
        return []
    paint_outline(painter, outline, theme.ACCENT, 2.2 if current else 1.1, dashed=not current)
    state = "dismissed" if prompt.dismissed else out_of_100(prompt.score)
    # A short tag finds room beside its own mark.
    return [Tag(f"M{prompt.number} {prompt.kind} {state}" if current else f"M{prompt.number}", theme.ACCENT, clear)]


def _paint_heat(painter: QPainter, heat: "HeatMap", view: Projection) -> None:
    painter.save()
    painter.setTransform(QTransform(view.x_scale, 0, 0, view.y_scale, view.x_offset, view.y_offset), combine=True)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(rectangle(heat.area), _heat_image(heat))
    painter.restore()


@lru_cache(maxsize=8)
def _heat_image(heat: "HeatMap") -> QImage:
    """One colour, more opaque where a mass is likelier, on the same scale for every image."""
    pixels = np.ascontiguousarray((_HEAT_OPACITY * np.sqrt(heat.values)).astype(np.uint32) << 24 | _HEAT_COLOUR)
    image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_ARGB32)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
