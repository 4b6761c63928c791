"""The list of patients. The one on show unfolds into her earlier exams."""

from collections import Counter
from collections.abc import Callable

from PySide6.QtCore import (
    QModelIndex,
    QPointF,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
    SignalInstance,
    Slot,
)
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QLineEdit,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from mammoview.gui.common import theme
from mammoview.gui.common.layouts import column
from mammoview.gui.common.text_table import Index
from mammoview.gui.common.widgets import plain_label
from mammoview.gui.review.session import Session
from mammoview.gui.review.thumbnails import ExamThumbnails
from mammoview.gui.review.viewer.hanging import in_order, interval
from mammoview.reviews.document import Exam
from mammoview.reviews.wording import counted

_THUMBNAIL = QSize(34, 44)
_PADDING, _INDENT = 5, 10


def row_text(session: Session, exam: Exam, priors: int = 0) -> tuple[str, str]:
    """A row's two lines: who, and what. A prior's row says how much earlier it is."""
    findings, entry = len(exam.reading.findings), session.review.exams[session.entry_of(exam.key)]
    content = counted(findings, "finding") if findings else counted(len(exam.images), "view")
    date, content = (
        "" if session.anonymous else exam.date,
        counted(priors, "prior") if priors and not findings else content,
    )
    facts = ("Incomplete", date) if exam.incomplete else (date, content)  # a narrow row loses its end
    who = (session.title_of(exam), session.name_of(exam)) if entry is exam else (interval(entry, exam),)
    return "  ".join(filter(None, who)), " · ".join(filter(None, facts))


class _RowPainter(QStyledItemDelegate):
    """Paints a row. An unread exam has a bright title and a dot, and a prior is indented."""

    def __init__(self, session: Session, thumbnails: ExamThumbnails, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._thumbnails = session, thumbnails
        self.priors: Counter[str] = Counter()  # by entry
        self.remark: Callable[[Exam], str] = lambda _: ""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, max(_THUMBNAIL.height(), 3 * option.fontMetrics.height() - 2) + 2 * _PADDING)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        exam, row = self._session.review.exams[index.data()], QRectF(option.rect)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        if exam is self._session.exam:
            painter.fillRect(row, QColor(theme.SELECTION))
        elif option.state & QStyle.StateFlag.State_MouseOver:
            painter.fillRect(row, QColor(theme.RAISED))
        is_prior = self._session.entry_of(exam.key) != exam.key
        frame = QRectF(row.topLeft() + QPointF(_PADDING + _INDENT * is_prior, _PADDING), _THUMBNAIL.toSizeF())
        painter.fillRect(frame, Qt.GlobalColor.black)
        if image := self._thumbnails.of(in_order(exam)[0]):
            fitted = QRectF(QPointF(), image.size().toSizeF().scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio))
            fitted.moveCenter(frame.center())
            painter.drawImage(fitted, image)
        metrics, left = option.fontMetrics, frame.right() + 8
        who, what = row_text(self._session, exam, self.priors[exam.key])
        lines = [
            (who, theme.MUTED if exam.read or is_prior else theme.TEXT),
            (what, theme.WARNING if exam.incomplete else theme.MUTED),
            *([(remark, theme.ACCENT)] if not is_prior and (remark := self.remark(exam)) else []),
        ]
        top = row.center().y() - len(lines) * metrics.height() / 2
        for line, (text, colour) in enumerate(lines):
            painter.setPen(QColor(colour))
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(row.right() - left) - (4 if line else 18))
            painter.drawText(QPointF(left, top + line * metrics.height() + metrics.ascent()), text)
        corner = QPointF(row.right() - 11, top + metrics.height() / 2)
        if exam.read:
            painter.setPen(QColor(theme.MUTED))
            painter.drawPolyline([corner + QPointF(x, y) for x, y in ((-4, 0), (-1, 3), (4, -3))])
        elif not is_prior:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.ACCENT))
            painter.drawEllipse(corner, 3, 3)
        painter.restore()


class Worklist(QWidget):
    def __init__(self, session: Session, thumbnails: ExamThumbnails, viewer: QWidget) -> None:
        super().__init__()
        self._session, self._viewer = session, viewer
        self._cases: list[str] = []
        self._unfolded = ""
        self._listed: list[str] = []
        self._rows = _RowPainter(session, thumbnails, self)
        self._model = QStringListModel(self)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setToolTip("By patient, name, date or file name")
        self.search.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.list = QListView(uniformItemSizes=True)
        self.list.setModel(self._model)
        self.list.setItemDelegate(self._rows)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.tally = plain_label(role="muted")
        self.setLayout(column(self.search, self.list, self.tally, margins=(6, 0, 2, 4), spacing=4))
        self.search.textEdited.connect(session.search)
        self.search.returnPressed.connect(self._show_first)
        self.list.pressed.connect(self._show_pressed)
        thumbnails.arrived.connect(self.list.viewport().update)
        session.changed.connect(self._refresh)
        session.exam_shown.connect(self._scroll_to_exam)

    def begin_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def set_remark(self, remark: Callable[[Exam], str], changed: SignalInstance) -> None:
        """Give each patient's row a third line, which is painted again on `changed`."""
        self._rows.remark = remark
        changed.connect(self.list.viewport().update)

    def _list_rows(self) -> None:
        session = self._session
        self._cases, self._unfolded = session.cases, session.entry
        priors = {key: entry for key in session.review.exams if (entry := session.entry_of(key)) != key}
        self._rows.priors, rows = Counter(priors.values()), list(session.cases)
        if session.entry in rows:
            hers = [key for key, entry in priors.items() if entry == session.entry]
            after = rows.index(session.entry) + 1
            rows[after:after] = sorted(hers, key=lambda key: session.review.exams[key].date, reverse=True)
        if rows != self._listed:
            self._listed, position = rows, self.list.verticalScrollBar().value()
            self._model.setStringList(rows)
            self.list.verticalScrollBar().setValue(position)

    @Slot()
    def _refresh(self) -> None:
        session = self._session
        if session.cases is not self._cases or session.entry != self._unfolded:
            self._list_rows()
        if self.search.text() != session.search_text:
            self.search.setText(session.search_text)
        self.search.setVisible(not session.review.running_study and not session.hides_identity)
        read = sum(session.review.exams[key].read for key in session.cases)
        self.tally.setText(
            f"{read:,} of {len(session.cases):,} read"
            if session.cases
            else "No exam matches." * bool(session.search_text)
        )
        self.list.viewport().update()

    @Slot()
    def _scroll_to_exam(self) -> None:
        self._refresh()
        if (exam := self._session.exam) and exam.key in self._listed:
            self.list.scrollTo(self._model.index(self._listed.index(exam.key)))

    @Slot(QModelIndex)
    def _show_pressed(self, index: QModelIndex) -> None:
        self._session.show(index.data())
        self._viewer.setFocus()

    @Slot()
    def _show_first(self) -> None:
        if self._session.cases:
            self._session.show(self._session.cases[0])
        self._viewer.setFocus()
