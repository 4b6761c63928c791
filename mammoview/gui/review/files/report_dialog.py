"""The window in which a reader checks, rewords, copies and signs the report on the exam on show."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtGui import QGuiApplication, QTextCursor
from PySide6.QtWidgets import (
    QDialog,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from mammoview.gui.common.context import AppContext
from mammoview.gui.common.layouts import NO_MARGINS, STRETCH, column, panel, row
from mammoview.gui.common.widgets import plain_label, push_button, show_text
from mammoview.gui.review.session import Session
from mammoview.reviews import report
from mammoview.reviews.document import Exam
from mammoview.reviews.exports.release import for_report, without_identity
from mammoview.reviews.report_text import FINDINGS, SECTIONS, compose

_READER = "review/reader"
_SIZE, _LEAST_SIZE = (820, 560), (640, 500)
_MOST_LINES, _LINE_LENGTH = 4, 95
_LONGEST_NOTICE = 500


class SectionField(QWidget):
    """One section's text, with the choice to make when the entries behind the reader's wording have changed."""

    def __init__(self, section: str, session: Session) -> None:
        super().__init__()
        self._section, self._session = section, session
        self.text = QPlainTextEdit(readOnly=section not in report.EDITABLE, tabChangesFocus=True)
        self.text.setAccessibleName(section)
        if section not in report.EDITABLE:
            self.text.setToolTip("Follows your BI-RADS categories")
            self.text.setStyleSheet("QPlainTextEdit { background: transparent; border-color: transparent; }")
        self.notice = plain_label(role="warning")
        self.keep = _button("My wording is right", self._keep)
        self.restore = _button("Use the composed text", self._restore)
        choices = row(STRETCH, self.keep, self.restore)
        self.setLayout(column(self.text, self.notice, choices, margins=NO_MARGINS, spacing=3))
        self.text.textChanged.connect(self._take_text)

    def show_draft(self, exam: Exam, text: str, *, editable: bool) -> None:
        outdated = editable and self._section in report.outdated_sections(exam)
        if text != self.text.toPlainText():
            with QSignalBlocker(self.text):
                self.text.setPlainText(text)
        if self._section != FINDINGS:
            lines = min(sum(len(line) // _LINE_LENGTH + 1 for line in text.split("\n")), _MOST_LINES)
            self.text.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 16)
        self.text.setReadOnly(not editable or self._section not in report.EDITABLE)
        if outdated:
            before, now = exam.rewordings[self._section].composed, compose(exam)[self._section]
            changes = "\n".join(report.new_lines(before, now)) or "Something has been deleted."
            self.notice.setText(f"Your entries have changed since you wrote this:\n{changes[:_LONGEST_NOTICE]}")
        self.notice.setVisible(outdated)
        self.keep.setVisible(outdated)
        self.restore.setVisible(editable and self._section in exam.rewordings)

    @Slot()
    def _take_text(self) -> None:
        if exam := self._session.exam:
            self._session.record_call(report.reword(exam, self._section, self.text.toPlainText()))

    def _keep(self) -> None:
        if exam := self._session.exam:
            self._session.record_call(report.confirm_wording(exam, self._section))

    def _restore(self) -> None:
        if exam := self._session.exam:
            self.text.selectAll()
            self.text.insertPlainText(compose(exam)[self._section])  # as typing, so that Ctrl+Z brings theirs back


class ReportDialog(QDialog):
    """Typing is saved as it happens. With identity hidden, a text that names the patient can only be read."""

    def __init__(self, parent: QWidget, context: AppContext, session: Session, exam: Exam) -> None:
        super().__init__(parent)
        self._context, self._session = context, session
        self.setWindowTitle(f"Report: {session.heading_of(exam)}")
        self.sections = {section: SectionField(section, session) for section in SECTIONS}
        self.signed_text = QPlainTextEdit(readOnly=True)
        self.addendum = QPlainTextEdit(report.proposed_addendum(self._shown(exam)), tabChangesFocus=True)
        self.addendum.setPlaceholderText("Addendum")
        self.reader = QLineEdit(session.review.reader or str(context.settings.value(_READER, "")))
        self.reader.setPlaceholderText("Your name")
        self.status = plain_label(role="warning")
        self.copy = _button("Copy", partial(copy_report, context, session))
        self.sign = _button("", self._sign, primary=True)
        self._draft = panel(self._sections_form())
        buttons = row((self.reader, 1), self.sign, (QWidget(), 1), self.copy, _button("Close", self.reject))
        self.setLayout(column((self._draft, 1), (self.signed_text, 4), (self.addendum, 1), self.status, buttons))
        self.reader.textChanged.connect(self._refresh)
        self.addendum.textChanged.connect(self._keep_addendum)
        session.exam_shown.connect(self.reject)  # an exam that arrives from an archive may take this one's place
        session.changed.connect(self._refresh)
        self._refresh()
        self.setMinimumSize(*_LEAST_SIZE)  # the layout's own would count what is hidden
        self.resize(*_SIZE)
        (self.addendum if exam.signatures else self.sections[FINDINGS].text).setFocus()

    def _sections_form(self) -> QGridLayout:
        form = QGridLayout()
        form.setContentsMargins(*NO_MARGINS)
        for place, (section, field) in enumerate(self.sections.items()):
            heading = plain_label(section, "muted", wrap=False)
            heading.setContentsMargins(0, 7, 0, 0)  # level with the first line of text
            form.addWidget(heading, place, 0, Qt.AlignmentFlag.AlignTop)
            form.addWidget(field, place, 1)
            form.setRowStretch(place, int(section == FINDINGS))
        return form

    def _shown(self, exam: Exam) -> Exam:
        return without_identity(exam, self._session.title_of(exam)) if self._session.anonymous else exam

    @Slot()
    def _refresh(self) -> None:
        if not (exam := self._session.exam):
            return
        shown, signed = self._shown(exam), bool(exam.signatures)
        self._draft.setVisible(not signed)
        self.signed_text.setVisible(signed)
        self.addendum.setVisible(signed)
        if not signed:
            texts, whole = report.draft(shown), report.draft(exam)
            for section, field in self.sections.items():
                field.show_draft(exam, texts[section], editable=texts[section] == whole[section])
        elif (text := report.plain_text(shown, "")) != self.signed_text.toPlainText():
            self.signed_text.setPlainText(text)
            self.signed_text.moveCursor(QTextCursor.MoveOperation.End)
        obstacle = report.obstacle_to_signing(exam, self.reader.text())
        changed = "Your entries have changed since signing." if report.as_signed(exam) is not exam else ""
        show_text(self.status, obstacle or changed)
        self.sign.setText("Sign the addendum" if signed else "Sign")
        self.sign.setEnabled(not obstacle and (not signed or bool(self.addendum.toPlainText().strip())))

    @Slot()
    def _keep_addendum(self) -> None:
        if exam := self._session.exam:
            self._session.record_call(replace(exam, unsigned_addendum=self.addendum.toPlainText()))

    def _sign(self) -> None:
        session, reader = self._session, self.reader.text().strip()
        question = f"Sign as {reader}? The text can then no longer be changed, only added to."
        checked = session.exam
        if self._context.dialogs.confirm(question, "Sign") and checked and (exam := session.exam):
            if (exam.key, compose(exam)) != (checked.key, compose(checked)):
                self._context.dialogs.inform("The exam changed meanwhile, so nothing was signed.")
                return
            with self._context.dialogs.reporting_errors():
                now = datetime.now().astimezone().replace(microsecond=0)
                if session.record_call(report.sign(exam, reader, now, self.addendum.toPlainText())):
                    session.record(replace(session.review, reader=session.review.reader or reader))
                    self._context.settings.setValue(_READER, reader)
                    self.addendum.clear()


def show_report(context: AppContext, session: Session, window: QWidget) -> None:
    if exam := session.exam:
        context.dialogs.run(ReportDialog(window, context, session, exam))


def copy_report(context: AppContext, session: Session) -> None:
    """Puts the report on the clipboard under the patient's id, so that it is not pasted into another's record."""
    if exam := session.exam:
        with context.dialogs.reporting_errors():
            released = for_report(exam, session.aliases().get(exam.key, ""))
            text = report.plain_text(released, session.review.reader)
            QGuiApplication.clipboard().setText(f"{session.heading_of(exam)}\n\n{text}")
            context.status_posted.emit("The report is on the clipboard.")


def _button(title: str, on_click: Callable[[], object], *, primary: bool = False) -> QPushButton:
    button = push_button(title, on_click, primary=primary)
    button.setAutoDefault(False)  # Return in the name must not sign
    return button
