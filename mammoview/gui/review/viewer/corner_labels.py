"""The text in a pane's corners, on the side away from the chest wall."""

from dataclasses import dataclass, replace
from functools import lru_cache
from textwrap import wrap

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter

from mammoview.gui.common import theme
from mammoview.gui.review.session import Session
from mammoview.gui.review.viewer.hanging import ImageRef, interval
from mammoview.gui.review.viewer.viewer_state import ViewerState
from mammoview.imaging.header import Header

_MARGIN = 5
_LONGEST_LINE = 30  # letters
_BACKING = QColor(0, 0, 0, 235)  # unseen over air; over a film's edge or tissue it keeps the text readable


@dataclass(frozen=True)
class Line:
    text: str
    colour: str = theme.MUTED
    heading: bool = False
    wraps: bool = False  # else it is cut short in a narrow pane


def top_lines(session: Session, state: ViewerState, ref: ImageRef) -> list[Line]:
    """What the image is, what the reader must be told about it, and whose it is."""
    exam = session.review.exams[ref.exam]
    image, hung = exam.image(ref.image), state.hung.get(ref)
    header = hung.picture.mammogram.header if hung else None
    warnings = ["Incomplete exam" * exam.incomplete, "Synthetic" * image.synthetic, *(header.notes if header else ())]
    if header and header.kind not in image.detail:  # it was listed before kinds were told apart
        warnings.insert(0, header.kind.capitalize())
    lines = [Line(image.title, theme.ACCENT if ref == state.active else theme.TEXT, heading=True)]
    if session.exam and exam is not session.exam:
        warnings = [interval(session.exam, exam), state.prior_title, *warnings]
    lines += [Line(warning, theme.WARNING, wraps=True) for warning in warnings]
    if state.shows_overlays:
        if exam is not session.exam and (category := exam.category_of(image.side)):
            lines.append(Line(f"Then BI-RADS {category}", theme.TEXT))
        if not session.anonymous:
            lines += [Line(session.name_of(exam)), Line(session.title_of(exam)), Line(exam.date)]
        if header and header.age_years is not None:
            lines.append(Line(f"Age {header.age_years}"))
    return [line for line in lines if line.text]


def bottom_lines(state: ViewerState, ref: ImageRef) -> list[Line]:
    """How the image was taken, and what has been done to it."""
    hung, look, flips = state.hung[ref], state.look, state.placements[ref].flips
    tone, magnification = look.tone_among(hung.first.tones), state.magnification(ref)
    named_tone = f"Window: {tone.name}" * (len(hung.first.tones) > 1)  # a bare NORMAL would read as a verdict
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
        Line("Overlays hidden" * (not state.shows_overlays), theme.WARNING),
        Line(_exposure(hung.picture.mammogram.header) * state.shows_overlays),
        Line("Sizes by the reader's calibration" * hung.record.calibrated, theme.WARNING, wraps=True),
        Line("Enhanced" * look.enhanced, theme.WARNING),
        Line(", ".join(filter(None, changes)).capitalize()),
        Line(f"C {tone.centre:.0f}  W {tone.width:.0f}" if dragged else named_tone),
        zoom,
    ]
    return [line for line in lines if line.text]


def _exposure(header: Header) -> str:
    """The compressed thickness, the force and the glandular dose, where the file has them."""
    facts = (
        ("{:.0f} mm", header.thickness_mm),
        ("{:.0f} N", header.compression_newtons),
        ("{:.2f} mGy", header.dose_mgy),
    )
    return " · ".join(pattern.format(value) for pattern, value in facts if value is not None)


def paint_lines(painter: QPainter, lines: list[Line], pane: QRectF, *, right: bool, bottom: bool) -> None:
    font, ratio = painter.font().toString(), painter.device().devicePixelRatio()
    block = _block(tuple(lines), font, int(pane.width()) - 2 * _MARGIN, ratio, right)
    size = block.deviceIndependentSize()
    x = pane.right() - _MARGIN - size.width() if right else pane.left() + _MARGIN
    painter.drawImage(round(x), round(pane.bottom() - _MARGIN - size.height() if bottom else _MARGIN), block)


@lru_cache(maxsize=32)
def _block(lines: tuple[Line, ...], font: str, most_width: int, ratio: float, right: bool) -> QImage:
    """The lines as an image. It is kept, since setting the text anew would take a third of each frame."""
    plain = QFont()
    plain.fromString(font)
    heading = QFont(plain)
    heading.setPointSizeF(plain.pointSizeF() * 1.35)
    heading.setWeight(QFont.Weight.DemiBold)
    letters = max(min(most_width // QFontMetrics(plain).horizontalAdvance("n") - 2, _LONGEST_LINE), 1)
    lines = tuple(
        replace(line, text=text) for line in lines for text in (wrap(line.text, letters) if line.wraps else [line.text])
    )
    fonts = [heading if line.heading else plain for line in lines]
    sizes = [QFontMetrics(its_font).size(0, f" {line.text} ") for line, its_font in zip(lines, fonts, strict=True)]
    width, y = min(max(size.width() for size in sizes), most_width), 0
    image = QImage(
        QSize(width, sum(size.height() for size in sizes)) * ratio, QImage.Format.Format_ARGB32_Premultiplied
    )
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        for line, its_font, size in zip(lines, fonts, sizes, strict=True):
            its_width = min(size.width(), width)
            place = QRect((width - its_width) * right, y, its_width, size.height())
            painter.fillRect(place, _BACKING)
            painter.setFont(its_font)
            painter.setPen(QColor(line.colour))
            text = painter.fontMetrics().elidedText(line.text, Qt.TextElideMode.ElideRight, its_width)
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
            y += size.height()
    return image
