"""An exam's report: reworded by the reader, frozen by a signature, and continued in addenda."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from mammoview.core.errors import InputError
from mammoview.reviews.document import Exam, Rewording, Signature
from mammoview.reviews.report_text import ASSESSMENT, SECTIONS, compose

ADDENDUM = "Addendum"
NOT_WHOLE = "This exam is incomplete: not all its images have arrived. Retrieve it again (Ctrl+L)."
# The assessment follows the reader's categories alone, so that text and codes cannot disagree.
EDITABLE = tuple(section for section in SECTIONS if section != ASSESSMENT)


@dataclass(frozen=True)
class Part:
    """The report itself, or an addendum: its text by section, and the line that says who signed it."""

    sections: Mapping[str, str]
    closing: str


def draft(exam: Exam) -> dict[str, str]:
    """The unsigned text by section, in the reader's own words where there are any."""
    return compose(exam) | {section: rewording.text for section, rewording in exam.rewordings.items()}


def reword(exam: Exam, section: str, text: str) -> Exam:
    """Puts the reader's text in place of a composed section. The composed text itself undoes that."""
    composed, rewordings = compose(exam)[section], dict(exam.rewordings)
    earlier = rewordings.pop(section, None)
    if text != composed:
        rewordings[section] = Rewording(text, earlier.composed if earlier else composed)
    return replace(exam, rewordings=rewordings)


def confirm_wording(exam: Exam, section: str) -> Exam:
    """Records that the reader's text for an outdated section agrees with the entries as they now are."""
    confirmed = replace(exam.rewordings[section], composed=compose(exam)[section])
    return replace(exam, rewordings={**exam.rewordings, section: confirmed})


def outdated_sections(exam: Exam) -> list[str]:
    """The sections that the reader reworded before the entries behind them changed."""
    composed = compose(exam)
    return [section for section, rewording in exam.rewordings.items() if rewording.composed != composed.get(section)]


def obstacle_to_signing(exam: Exam, reader: str) -> str:
    """What the reader must still do before signing the report or an addendum; empty if nothing."""
    if exam.incomplete:
        return NOT_WHOLE
    if uncalled := exam.uncalled():
        return f"Give a BI-RADS category to {', '.join(uncalled)}."
    if outdated := outdated_sections(exam):
        return f"Check your wording of {', '.join(outdated)}: the entries have changed since."
    return "" if reader.strip() else "Enter your name."


def sign(exam: Exam, reader: str, time: datetime, addendum: str = "") -> Exam:
    """Freezes the report and marks the exam read. On a signed report, adds `addendum` with any new assessment."""
    if obstacle := obstacle_to_signing(exam, reader):
        raise InputError(obstacle)
    sections = draft(exam)
    if exam.signatures:
        if not addendum.strip():
            raise InputError("Write the addendum first.")
        reassessed = sections[ASSESSMENT] != compose(as_signed(exam))[ASSESSMENT]
        sections = {ADDENDUM: addendum.strip()} | ({ASSESSMENT: sections[ASSESSMENT]} if reassessed else {})
    signature = Signature(reader=reader.strip(), time=time, sections=sections, images=exam.images, reading=exam.reading)
    return replace(exam, signatures=(*exam.signatures, signature), rewordings={}, unsigned_addendum="", read=True)


def as_sent(exam: Exam, sent: Exam) -> Exam:
    """Records that the signed parts of `sent` have reached a PACS. An addendum that was signed since has not."""
    signatures = (replace(each, sent=True) for each in exam.signatures[: len(sent.signatures)])
    return replace(exam, signatures=(*signatures, *exam.signatures[len(sent.signatures) :]))


def as_signed(exam: Exam) -> Exam:
    """The exam without what has been changed since its latest signature. It is `exam` itself if nothing has."""
    if not exam.signatures:
        return exam
    signed = exam.signatures[-1]
    images = tuple(exam.image(image.key).labelled_as(image) for image in signed.images)
    then, now = (replace(reading.calls(), dismissed=()) for reading in (signed.reading, exam.reading))
    return exam if (images, then) == (exam.images, now) else replace(exam, images=images, reading=signed.reading)


def proposed_addendum(exam: Exam) -> str:
    """What the reader has written of an addendum, and then what has changed in the entries since the last signature."""
    signed, written = as_signed(exam), exam.unsigned_addendum
    changes = "" if signed is exam else "\n".join(_changes(signed, exam)) or "The marks on the images were adjusted."
    return "\n".join(filter(None, (written, *new_lines(written, changes))))


def parts_of(exam: Exam, reader: str) -> list[Part]:
    """The signed report and its addenda, or else the draft of `reader`."""
    signed = [Part(each.sections, f"Signed by {each.reader}, {each.time:%Y-%m-%d %H:%M}.") for each in exam.signatures]
    closing = f"Draft by {reader}, not signed." if reader else "Draft, not signed."
    return signed or [Part(draft(exam), "Incomplete exam. " * exam.incomplete + closing)]


def plain_text(exam: Exam, reader: str) -> str:
    paragraphs = []
    for part in parts_of(exam, reader):
        paragraphs += [f"{section.upper()}\n{text}" for section, text in part.sections.items() if text.strip()]
        paragraphs.append(part.closing)
    return "\n\n".join(paragraphs)


def new_lines(before: str, after: str) -> list[str]:
    return [line for line in after.splitlines() if line not in before.splitlines()]


def _changes(signed: Exam, exam: Exam) -> Iterator[str]:
    before, after = compose(signed), compose(exam)
    for finding in signed.reading.findings:
        if not exam.reading.finding(finding.number):
            yield f"Finding {finding.number} is withdrawn."
    for section in EDITABLE:
        if lines := new_lines(before[section], after[section]):
            yield from (f"{section}, revised:", *lines)
