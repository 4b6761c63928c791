"""The text in a pane's corners, on the side away from the chest wall."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter

from mammoview.gui import theme
from mammoview.gui.review.hanging import ImageRef
from mammoview.gui.review.session import Session
from mammoview.gui.review.viewer_state import ViewerState

_MARGIN = 8
_BACKING = QColor(0, 0, 0, 200)  # unseen over air; over a film's edge or tissue it keeps the text readable


@dataclass(frozen=True)
class Line:
    text: str
    colour: str = theme.MUTED
    heading: bool = False


def top_lines(session: Session, state: ViewerState, ref: ImageRef) -> list[Line]:
    """What the image is."""
    exam = session.review.exams[ref.exam]
    image, hung = exam.image(ref.image), state.hung.get(ref)
    lines = [Line(image.title, theme.ACCENT if ref == state.active else theme.TEXT, heading=True)]
    if exam is not session.exam:
        lines.append(Line("Prior", theme.WARNING))
    if image.synthetic:
        lines.append(Line("Synthetic", theme.WARNING))
    if hung and hung.picture.mammogram.header.for_processing:
        lines.append(Line("Raw: not meant for reading", theme.WARNING))
    if state.shows_marks and not session.anonymous:
        lines += [Line(session.name_of(exam)), Line(session.title_of(exam)), Line(exam.date)]
    return [line for line in lines if line.text]


def bottom_lines(state: ViewerState, ref: ImageRef) -> list[Line]:
    """What has been done to it."""
    hung, look, flips = state.hung[ref], state.look, state.placements[ref].flips
    tone, magnification = look.tone_among(hung.first.tones), state.magnification(ref)
    dragged = look.brighter or look.wider
    changes = ("mirrored" * flips.horizontal, "upended" * flips.vertical, "inverted" * look.inverted)
    if abs(magnification - 1) < 1e-6:
        zoom = Line("1:1")
    elif magnification > 1:
        zoom = Line(f"{magnification:.0%}")
    elif look.peaks:
        zoom = Line(f"{magnification:.0%}, peaks kept", theme.WARNING)
    else:
        zoom = Line(f"{magnification:.0%}, specks may fade")
    lines = [
        Line(f"Frame {hung.frame + 1} of {hung.record.frames}" * (hung.record.frames > 1), theme.TEXT),
        Line("Marks hidden" * (not state.shows_marks), theme.WARNING),
        Line("Enhanced" * look.enhanced, theme.WARNING),
        Line(", ".join(filter(None, changes)).capitalize()),
        Line(f"C {tone.centre:.0f}  W {tone.width:.0f}" if dragged else tone.name * (len(hung.first.tones) > 1)),
        zoom,
    ]
    return [line for line in lines if line.text]


def paint_lines(painter: QPainter, lines: list[Line], pane: QRectF, *, right: bool, bottom: bool) -> None:
    plain = painter.font()
    heading = QFont(plain)
    heading.setPointSizeF(plain.pointSizeF() * 1.35)
    heading.setWeight(QFont.Weight.DemiBold)
    y = pane.bottom() - _MARGIN - len(lines) * QFontMetrics(plain).height() if bottom else pane.top() + _MARGIN - 2
    for line in lines:
        painter.setFont(heading if line.heading else plain)
        metrics = painter.fontMetrics()
        text = metrics.elidedText(line.text, Qt.TextElideMode.ElideRight, int(pane.width()) - 2 * _MARGIN)
        x = pane.right() - _MARGIN - metrics.horizontalAdvance(text) if right else pane.left() + _MARGIN
        painter.fillRect(QRect(round(x) - 3, round(y), metrics.horizontalAdvance(text) + 6, metrics.height()), _BACKING)
        painter.setPen(QColor(line.colour))
        painter.drawText(QPointF(x, y + metrics.ascent()), text)
        y += metrics.height()
    painter.setFont(plain)
