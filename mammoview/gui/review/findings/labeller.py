"""What a reader says of findings, breasts and exams, whether by key or in the panel."""

from dataclasses import replace
from typing import Any

from mammoview.gui.common.context import AppContext
from mammoview.gui.review.session import Session
from mammoview.gui.review.viewer.viewer import Viewer
from mammoview.reviews import editing
from mammoview.reviews.document import SIDE_NAMES, Exam, Finding, is_recall
from mammoview.reviews.lexicon import LESION_TYPES
from mammoview.reviews.report import NOT_WHOLE
from mammoview.reviews.wording import listed

_FOURS = ("4", "4A", "4B", "4C")
_NEGATIVE = "1"
_CLEARING = (_NEGATIVE, "2")  # the categories that say that a breast holds nothing suspicious


class Labeller:
    def __init__(self, context: AppContext, session: Session, viewer: Viewer) -> None:
        self._context, self._session, self._viewer = context, session, viewer
        self._say = context.status_posted.emit
        session.refused.connect(context.status_posted)

    def label_finding(self, **labels: Any) -> bool:
        """Labels the selected finding. False if there is none, or the label was refused."""
        if not ((exam := self._session.exam) and (finding := self._session.finding)):
            return False
        typing = "note" in labels
        title = f"the note on finding {finding.number}" if typing else "labelling"
        return self._edit(title, editing.label_finding(exam, finding, **labels), merge=typing)

    def describe(self, lesion_type: str | None = None, **words: str) -> bool:
        """Sets the selected finding's type or descriptors. False if there is none, or that was refused."""
        if not ((exam := self._session.exam) and (finding := self._session.finding)):
            return False
        lesion_type = finding.lesion_type if lesion_type is None else lesion_type
        return self._edit("describing", editing.describe_finding(exam, finding, lesion_type, **words))

    def label_breast(self, side: str, **labels: Any) -> bool:
        """Labels a breast. False if the label was refused."""
        if not (exam := self._session.exam):
            return False
        called = editing.label_breast(exam, side, **labels)
        if (category := labels.get("category")) and (worst := called.category_of(side)) != category:
            self._session.refuse(f"This breast has a finding of BI-RADS {worst}, so it cannot be {category}.")
            return False
        scoring = "suspicion" in labels
        title = f"the {SIDE_NAMES[side].lower()} suspicion score" if scoring else "labelling"
        return self._edit(title, called, merge=scoring)

    def press_category(self, digit: str) -> None:
        """Gives the selected finding a category; with none selected, the breast in the active pane."""
        exam, finding, side = self._session.exam, self._session.finding, self._side_in_hand()
        pointed_at = self._viewer.active_image
        if finding and finding.category and digit in _CLEARING and pointed_at and pointed_at.side != side:
            # It may well be meant for the other breast, and would then clear a cancer.
            self._say(f"Finding {finding.number} is selected. Point at it to change it, or press Esc to rate a breast.")
        elif finding:
            category = _after(finding.category, _FOURS) if digit == "4" else digit
            if self.label_finding(category=category):
                self._say(f"Finding {finding.number}: BI-RADS {category}")
        elif exam and side is not None:
            category = _after(exam.category_of(side), _FOURS) if digit == "4" else digit
            if self.label_breast(side, category=category):
                self._say(f"{SIDE_NAMES[side]}: BI-RADS {category}")

    def set_density(self, density: str) -> None:
        if exam := self._session.exam:
            for side in exam.sides:
                exam = editing.label_breast(exam, side, density=density)
            self._edit("labelling", exam)

    def step_suspicion(self, step: int) -> None:
        if (exam := self._session.exam) and (side := self._side_in_hand()) is not None:
            score = exam.reading.breast(side).suspicion or 0
            self.label_breast(side, suspicion=min(max(score + step, 0), 100))

    def next_lesion_type(self) -> None:
        if finding := self._session.finding:
            self.describe(_after(finding.lesion_type, (*LESION_TYPES, "")))

    def next_finding(self) -> None:
        """Selects every ROI of the exam in turn."""
        exam, selected = self._session.exam, self._session.selected
        if exam and (rois := exam.reading.rois()):
            self._viewer.reveal(rois[(rois.index(selected) + 1) % len(rois) if selected else 0])

    def delete_selected(self) -> None:
        if (exam := self._session.exam) and (roi := self._session.selected):
            self._session.edit("deleting", editing.reshape_roi(exam, roi, None))

    def join(self, other: Finding | None = None) -> None:
        """Joins the selected finding with the one given, or else with the latest that could be the same lesion."""
        if not ((exam := self._session.exam) and (finding := self._session.finding)):
            return
        if other := other or next(reversed(editing.partners(exam, finding)), None):
            self._session.edit("joining", editing.join_findings(exam, finding, other))

    def split(self) -> None:
        if (exam := self._session.exam) and (finding := self._session.finding) and len(finding.rois) > 1:
            self._session.edit("splitting", editing.split_finding(exam, finding))

    def finish(self) -> None:
        """Mark the exam read and go on. In a blinded study, first record the call and show the model's."""
        session = self._session
        if not ((exam := session.exam) and self._is_complete(exam)):
            return
        if session.review.awaits_first_call(exam):
            first_call = replace(exam, blind_reading=exam.reading, blind_seconds=exam.seconds)
            if session.record_call(first_call):
                session.select(session.selected or next(iter(exam.reading.rois()), None))
                self._say("Your call is recorded. Change it if you wish; Space goes on.")
            return
        if not session.record_call(replace(exam, read=True)):
            return
        if following := session.next_unread():
            session.show(following)
        else:
            study = session.review.running_study
            advice = " Study › Summary compares your calls." if study and not study.design_id else ""
            self._say(f"Every exam in the worklist is read.{advice}")

    def finish_as_negative(self) -> None:
        """Gives BI-RADS 1 to each breast without a finding or a category, then finishes the exam."""
        if not ((exam := self._session.exam) and self._viewer.settled):
            return
        for side in exam.sides:
            if not exam.findings_in(side) and not exam.category_of(side):
                exam = editing.label_breast(exam, side, category=_NEGATIVE)
        if self._edit("labelling", exam):
            self.finish()

    def mark_unread(self) -> None:
        if exam := self._session.exam:
            self._session.record_call(replace(exam, read=False))

    def remove_exam(self) -> None:
        exam, question = self._session.exam, "Remove this exam and its findings from the review? Its images stay."
        if exam and (not exam.holds_work or self._context.dialogs.confirm(question, "Remove")):
            self._session.edit_exams("removing an exam", {exam.key: None})

    def _side_in_hand(self) -> str | None:
        """The selected finding's breast, wherever the pointer has drifted; or else the one in the active pane."""
        exam, finding, image = self._session.exam, self._session.finding, self._viewer.active_image
        if exam and finding:
            return exam.side_of(finding)
        return image.side if exam and image and image.side in exam.sides else None

    def _edit(self, title: str, exam: Exam, *, merge: bool = False) -> bool:
        """Makes an edit, unless it gives a call to a breast that was not seen."""
        before = self._session.review.exams[exam.key]
        for side in exam.sides:
            old, new = _calls_on(before, side), _calls_on(exam, side)
            changed = any(call not in (old_call, "", None) for old_call, call in zip(old, new, strict=True))
            if changed and not self._was_seen(exam, side, every_view=new[0] != old[0] and new[0] in _CLEARING):
                return False
        return self._session.edit(title, exam, merge=merge)

    def _was_seen(self, exam: Exam, side: str, *, every_view: bool) -> bool:
        """Whether the breast has been on screen, in one view or in every view that it has. Says so if not."""
        if exam.incomplete and every_view:
            self._session.refuse(NOT_WHOLE)
            return False
        images = exam.images_of(side)
        shown = {image.view for image in images if self._viewer.was_shown(image.key)}
        unseen = list(dict.fromkeys(image.title for image in images if image.view not in shown))
        if unseen and (every_view or not shown):
            self._session.refuse(f"Look at {listed(unseen)} before you assess this breast.")
            return False
        return True

    def _is_complete(self, exam: Exam) -> bool:
        if not self._viewer.settled:  # a key pressed twice must not pass an exam that was never seen
            return False
        if exam.incomplete:
            self._session.refuse(NOT_WHOLE)
            return False
        if not exam.read and not all(self._was_seen(exam, side, every_view=False) for side in exam.sides):
            return False
        if not (study := self._session.review.running_study):
            return True
        if not all(map(exam.category_of, exam.sides)):
            self._say("A study needs a BI-RADS category for each breast. Shift+Space gives 1 where nothing is marked.")
            return False
        recalled = (side for side in exam.sides if is_recall(exam.category_of(side)))
        if study.design_id and not all(map(exam.findings_in, recalled)):
            self._say("Draw round the lesion first: BI-RADS 0, 4, 5 and 6 count only where a lesion is marked.")
            return False
        return True


def _calls_on(exam: Exam, side: str) -> tuple[object, ...]:
    """The breast's own category first."""
    breast = exam.reading.breast(side)
    return breast.category, breast.density, breast.suspicion, *(each.category for each in exam.findings_in(side))


def _after(value: str, cycle: tuple[str, ...]) -> str:
    return cycle[(cycle.index(value) + 1) % len(cycle)] if value in cycle else cycle[0]
