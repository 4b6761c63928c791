"""A review as a PDF, each exam from a new page. It uses no widgets, so it is written off the GUI thread."""

from collections.abc import Collection, Iterator, Mapping
from datetime import date
from html import escape
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QFont,
    QImage,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
)

from mammoview import __version__
from mammoview.core.files import atomic_write
from mammoview.core.outputs import guard_output
from mammoview.core.progress import Progress
from mammoview.gui.review.files.snapshots import ExamSnapshots
from mammoview.gui.review.viewer.hanging import ImageRef
from mammoview.reviews.document import Exam, Finding, Review
from mammoview.reviews.exports.kinds import PDF_CREATOR, PDF_REPORT
from mammoview.reviews.exports.release import Aliases, for_report
from mammoview.reviews.lexicon import lesion_phrase
from mammoview.reviews.report import Part, parts_of
from mammoview.reviews.report_text import BREAST_NAMES

_DOTS_PER_INCH = 96
_FOOTER_HEIGHT = 32
_CLOSE_UP_SIDE = 130
_OVERVIEW_HEIGHT = 330
_DISCLAIMER = f"MammoView {__version__}. Research software, not a medical device."
_RISK = "The model's answers are no part of the report, and its percentages are not the patient's risk of cancer."
_STYLE = (
    "th { text-align: left; color: #555; font-weight: normal } .quiet { color: #555 } h2 { margin-bottom: 3px }"
    " .Assessment td { font-weight: bold }"
)


def write_report(
    review: Review,
    headings: Mapping[str, str],
    path: Path,
    progress: Progress,
    *,
    aliases: Aliases,
    mirrored: Collection[ImageRef] = (),
) -> None:
    """`headings` names the exams to include, by key."""
    guard_output(path, PDF_REPORT, review.image_paths())
    exams = [for_report(review.exams[key], aliases.get(key, "")) for key in headings]
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(18, 16, 18, 10))  # millimetres
    writer.setResolution(_DOTS_PER_INCH)
    writer.setCreator(PDF_CREATOR)
    with QPainter(writer) as painter:
        for number, (exam, heading) in enumerate(zip(exams, headings.values(), strict=True)):
            progress.check()
            progress.report(number / len(exams))
            document = _ExamPages(exam, ExamSnapshots(exam, mirrored=mirrored), writer).compose(heading, review.reader)
            for page in range(pages := document.pageCount()):
                if number or page:
                    writer.newPage()
                _paint_page(painter, document, page, f"{heading}, page {page + 1} of {pages}\n{_DISCLAIMER}")
    with atomic_write(path) as stream:
        stream.write(buffer.data().data())


class _ExamPages:
    def __init__(self, exam: Exam, snapshots: ExamSnapshots, writer: QPdfWriter) -> None:
        self._exam, self._width = exam, writer.width()
        self._snapshots = snapshots
        self._pictures = 0
        self._document = QTextDocument()
        self._document.documentLayout().setPaintDevice(writer)
        font = QFont(QFont().family(), 9)
        font.setFeature(QFont.Tag("liga"), 0)  # a search of the report would miss the "fi" of "finding"
        self._document.setDefaultFont(font)
        self._document.setDefaultStyleSheet(_STYLE)
        self._document.setDocumentMargin(0)
        self._document.setPageSize(QSizeF(writer.width(), writer.height() - _FOOTER_HEIGHT))

    def compose(self, heading: str, reader: str) -> QTextDocument:
        exam = self._exam
        facts = (
            "" if exam.read or exam.signatures else "Not yet marked as read.",
            "Synthetic images." if any(image.synthetic for image in exam.images) else "",
            f"Printed on {date.today()}.",
        )
        parts = [
            f"<h2>{escape(heading)}</h2>",
            _quiet(" ".join(filter(None, facts))),
            *map(_part, parts_of(exam, reader)),
            f"<p>{self._picture(self._snapshots.overview(self._width, _OVERVIEW_HEIGHT))}</p>",
            *map(_quiet, self._breast_notes()),
            *map(self._finding, exam.reading.findings),
            _quiet(_RISK) if any(finding.prediction for finding in exam.reading.findings) else "",
        ]
        self._document.setHtml("".join(parts))
        self._keep_tables_whole()
        return self._document

    def _keep_tables_whole(self) -> None:
        height = self._document.pageSize().height()
        for table in self._document.rootFrame().childFrames():
            place = self._document.documentLayout().frameBoundingRect(table)
            if place.top() // height != place.bottom() // height and place.height() < height / 3:
                style = table.frameFormat()
                style.setPageBreakPolicy(style.PageBreakFlag.PageBreak_AlwaysBefore)
                table.setFrameFormat(style)

    def _breast_notes(self) -> Iterator[str]:
        """What the review holds of each breast beside the report."""
        exam = self._exam
        for side in exam.sides:
            suspicion, pathology = exam.reading.breast(side).suspicion, exam.pathology_of(side)
            blind = exam.category_of(side, exam.blind_reading) if exam.blind_reading else ""
            notes = (
                f"BI-RADS {blind} before the model was shown" if blind not in ("", exam.category_of(side)) else "",
                "" if suspicion is None else f"reader's suspicion {suspicion} of 100",
                pathology and f"pathology {pathology}",
            )
            if any(notes):
                yield f"{BREAST_NAMES[side]}: {', '.join(filter(None, notes))}."

    def _finding(self, finding: Finding) -> str:
        facts = {
            "Lesion": finding.lesion_type and lesion_phrase(finding.lesion_type, finding.descriptors),
            "BI-RADS": finding.category,
            "Pathology": finding.pathology,
            "Model": "\n".join(finding.prediction.report_lines()) if finding.prediction else "",
        }
        pictures = " ".join(self._picture(self._snapshots.close_up(roi, _CLOSE_UP_SIDE)) for roi in finding.rois)
        width = min(len(finding.rois), 2) * (_CLOSE_UP_SIDE + 6)
        return (
            f"<table width=100% style='margin-top: 12px'><tr><td width={width}>{pictures}</td>"
            f"<td><b>Finding {finding.number}</b><table cellpadding=1>{_rows(facts, 70)}</table></td></tr></table>"
        )

    def _picture(self, image: QImage) -> str:
        self._pictures += 1
        self._document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(f"picture{self._pictures}"), image)
        size = image.deviceIndependentSize()
        return f"<img src='picture{self._pictures}' width={size.width():.0f} height={size.height():.0f}>"


def _part(part: Part) -> str:
    """A table for each section, so that a page can break between them."""
    tables = (
        f"<table width=100% cellpadding=2 class={section}>{_rows({section: text}, 115)}</table>"
        for section, text in part.sections.items()
        if text.strip()
    )
    return f"{''.join(tables)}<p align=right><i>{escape(part.closing)}</i></p>"


def _rows(facts: Mapping[str, str], width: int) -> str:
    return "".join(
        f"<tr><th width={width}>{name}</th><td>{_paragraphs(text)}</td></tr>" for name, text in facts.items() if text
    )


def _paragraphs(text: str) -> str:
    return "".join(f"<div style='margin-bottom: 2px'>{escape(line)}</div>" for line in text.splitlines())


def _quiet(text: str) -> str:
    return f"<p class=quiet>{escape(text)}</p>"


def _paint_page(painter: QPainter, document: QTextDocument, page: int, footer: str) -> None:
    size = document.pageSize()
    context = QAbstractTextDocumentLayout.PaintContext()
    context.clip = QRectF(0, page * size.height(), size.width(), size.height())
    context.palette = QPalette(Qt.GlobalColor.white)  # the window's own text is light
    painter.save()
    painter.translate(0, -context.clip.top())
    painter.setClipRect(context.clip)
    document.documentLayout().draw(painter, context)
    painter.restore()
    painter.setFont(QFont(document.defaultFont().family(), 7))
    painter.setPen(Qt.GlobalColor.darkGray)
    painter.drawText(QRectF(0, size.height(), size.width(), _FOOTER_HEIGHT), Qt.AlignmentFlag.AlignCenter, footer)
