"""The open review, the exam on show and the selection. Every change to them passes through here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from mammoview.core.ordering import in_number_order
from mammoview.imaging.mammogram import Mammogram
from mammoview.reviews.document import Exam, Finding, Review, Roi
from mammoview.reviews.history import Exams, History
from mammoview.reviews.identity import with_fingerprint
from mammoview.reviews.listing import ListedImage

_FROZEN = "The study's calls on this exam are frozen. Only its pathology can still change."


class Session(QObject):
    modified = Signal(bool)  # there is something to save; true if that is urgent
    changed = Signal()  # there is something to show
    exam_shown = Signal()  # another exam is on show, or none; `changed` follows
    refused = Signal(str)  # why an edit was not made

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.review = Review()
        self.history = History()
        self.cases: list[str] = []  # the worklist's entries in its order: each woman's newest exam, or a study's cases
        self.selected: Roi | None = None
        self.hides_identity = False
        self._exam_key = ""
        self._patient_names: dict[str, str] = {}
        self._sort_key: Callable[[Exam], float] | None = None
        self._entries: dict[str, str] = {}  # for each prior, its woman's newest exam
        self._numbers: dict[str, int] = {}  # of each entry, whatever the search and the sorting
        self.search_text = ""

    @property
    def exam(self) -> Exam | None:
        return self.review.exams.get(self._exam_key)

    @property
    def entry(self) -> str:
        """The key among `cases` of the exam on show, or of its woman's newest exam."""
        return self.entry_of(self._exam_key)

    def entry_of(self, exam_key: str) -> str:
        return self._entries.get(exam_key, exam_key)

    @property
    def finding(self) -> Finding | None:
        return self.exam.reading.owner_of(self.selected) if self.exam and self.selected else None

    @property
    def anonymous(self) -> bool:
        return self.hides_identity or self.review.blinded

    def title_of(self, exam: Exam) -> str:
        if not self.anonymous:
            return _label(exam)
        if study := self.review.running_study:
            return study.title_of(exam.key)
        return f"Case {self._numbers.get(self.entry_of(exam.key), '')}".strip()

    def name_of(self, exam: Exam) -> str:
        """The patient's name, where it may be shown and says more than her id."""
        name = self._patient_names.get(exam.key, "")
        return "" if self.anonymous or name == exam.patient else name

    def heading_of(self, exam: Exam) -> str:
        """Says whose exam it is and of when, as far as that may be shown."""
        return ", ".join(filter(None, (self.name_of(exam), self.title_of(exam), "" if self.anonymous else exam.date)))

    def aliases(self) -> dict[str, str]:
        """What stands for each exam's patient in an export; empty unless identity is hidden."""
        return {key: self.title_of(exam) for key, exam in self.review.exams.items()} if self.anonymous else {}

    def start(self, review: Review, exam_key: str = "") -> None:
        """Opens a review on the exam given, or else on the first that is unread."""
        self.review, self.history, self._patient_names, self.search_text = review, History(), {}, ""
        self._list_cases()
        unread = (key for key in self.cases if not review.exams[key].read)
        self._show(exam_key if self.entry_of(exam_key) in self.cases else next(unread, next(iter(self.cases), "")))

    def show(self, exam_key: str) -> None:
        if exam_key != self._exam_key:
            self._show(exam_key)

    def step(self, step: int) -> None:
        self.show(self.neighbour(step) or self._exam_key)

    def neighbour(self, step: int) -> str | None:
        place = self.cases.index(self.entry) + step if self.entry in self.cases else 0
        return self.cases[place] if 0 <= place < len(self.cases) else None

    def next_unread(self) -> str | None:
        place = self.cases.index(self.entry) if self.entry in self.cases else -1
        later = (*self.cases[place + 1 :], *self.cases[: max(place, 0)])
        return next((key for key in later if not self.review.exams[key].read), None)

    def select(self, roi: Roi | None) -> None:
        if roi != self.selected:
            self.selected = roi
            self.changed.emit()

    def search(self, text: str) -> None:
        if text != self.search_text:
            self.search_text = text
            self._list_cases()
            self.changed.emit()

    def sort(self, key: Callable[[Exam], float] | None) -> None:
        """Orders the worklist by `key`, lowest first, or by patient. A study keeps its own order."""
        self._sort_key = key
        self._list_cases()
        self.changed.emit()

    def hide_identity(self, hidden: bool) -> None:
        self.hides_identity = hidden
        self.changed.emit()

    def learn_names(self, names: Mapping[str, str]) -> None:
        """Takes the patients' names, by exam. They come from the images, as a review's file holds none."""
        self._patient_names |= names
        if self.search_text:
            self._list_cases()
        self.changed.emit()

    def record_listed(self, review: Review, images: Sequence[ListedImage], *, urgent: bool) -> None:
        """Takes a review that has gained these images, and their patients' names."""
        self._patient_names |= {listed.keys[0]: listed.patient_name for listed in images if listed.patient_name}
        self.record(review, urgent=urgent)

    def edit(self, title: str, exam: Exam, *, select: Roi | None = None, merge: bool = False) -> bool:
        """Makes an edit that can be undone. False if it was refused."""
        return self.edit_exams(title, {exam.key: exam}, select=select, merge=merge)

    def edit_exams(self, title: str, exams: Exams, *, select: Roi | None = None, merge: bool = False) -> bool:
        if allowed := self._allows(exams):
            self.selected = select or self.selected
            self.record(self.history.apply(self.review, title, exams, merge=merge))
        return allowed

    def record_call(self, exam: Exam) -> bool:
        """Makes a change of the reader's that cannot be undone, such as marking an exam read. False if refused."""
        if allowed := self._allows({exam.key: exam}):
            self.record(self.review.with_exams(exam))
        return allowed

    def record_shown(self, exam_key: str, image_key: str, mammogram: Mammogram) -> None:
        """Ties an image to the pixels that the reader sees, and notes a prior as compared with the exam on show."""
        if not (exam := self.review.exams.get(exam_key)):
            return
        changed = [] if exam.image(image_key).fingerprint else [with_fingerprint(exam, image_key, mammogram)]
        if (current := self.exam) and exam.is_prior_of(current) and exam.date not in current.compared_with:
            changed.append(replace(current, compared_with=(*current.compared_with, exam.date)))
        if changed:
            self.record(self.review.with_exams(*changed), urgent=False)

    def undo(self) -> None:
        if self.history.done and self._allows(exams := self.history.done[-1].before, undoing=True):
            self._travel(exams, self.history.undo(self.review))

    def redo(self) -> None:
        if self.history.undone and self._allows(exams := self.history.undone[-1].after, undoing=True):
            self._travel(exams, self.history.redo(self.review))

    def retract(self) -> None:
        """Take back the last edit as never meant, so that it cannot be redone."""
        self.undo()
        self.history.undone.clear()
        self.changed.emit()

    def record(self, review: Review, *, urgent: bool = True) -> None:
        """Takes a change that is no edit of the reader's, such as a prediction or newly listed images."""
        if review is self.review:
            return
        finding, successor = self.finding, self.neighbour(1) or self.neighbour(-1)
        old, self.review = self.review, review
        if (old.exams.keys(), old.study) != (review.exams.keys(), review.study):
            self._list_cases()
        self.modified.emit(urgent)
        if self._exam_key and not self.exam:
            self._show(successor if successor in self.cases else next(iter(self.cases), ""))
            return
        if self.exam and self.selected and self.selected not in self.exam.reading.rois():
            same, image = self.exam.reading.finding(finding.number if finding else None), self.selected.image
            self.selected = min(same.rois, key=lambda roi: roi.image != image) if same else None
        self.changed.emit()

    def record_exams(self, *exams: Exam, urgent: bool = True) -> None:
        self.record(self.review.with_exams(*exams), urgent=urgent)

    def add_seconds(self, seconds: float) -> None:
        if exam := self.exam:
            self.review = self.review.with_exams(replace(exam, seconds=round(exam.seconds + seconds, 2)))
            self.modified.emit(False)

    def _allows(self, exams: Exams, *, undoing: bool = False) -> bool:
        """Whether these exams leave every frozen call as it is. Says so if not."""
        for key, new in exams.items():
            old = self.review.exams.get(key)
            if old and self.review.freezes(old) and not (new and _same_calls(old, new, undoing=undoing)):
                self.refuse(_FROZEN)
                return False
        return True

    def refuse(self, reason: str) -> None:
        """Says why an edit is not made, and has the fields show the review's values again."""
        self.refused.emit(reason)
        self.changed.emit()

    def _travel(self, exams: Exams, review: Review) -> None:
        self.record(review)
        if self._exam_key not in exams and (changed := [key for key in exams if self.entry_of(key) in self.cases]):
            self.show(changed[0])  # an edit is never undone out of sight

    def _show(self, exam_key: str) -> None:
        self._exam_key = exam_key
        findings = self.exam.reading.findings if self.exam else ()
        self.selected = findings[0].rois[0] if findings else None
        self.exam_shown.emit()
        self.changed.emit()

    def _list_cases(self) -> None:
        if study := self.review.running_study:
            self.cases, self._entries = list(study.cases), {}
            return
        words = self.search_text.casefold().split()
        exams = sorted(self.review.exams.values(), key=lambda exam: exam.date, reverse=True)
        newest = {(exam.patient, exam.namesake): exam for exam in reversed(exams)}
        latest = ((exam, newest[exam.patient, exam.namesake]) for exam in exams)
        self._entries = {exam.key: entry.key for exam, entry in latest if exam.is_prior_of(entry)}
        found = {self.entry_of(exam.key) for exam in exams if all(word in self._searched(exam) for word in words)}
        entries = [exam for exam in exams if exam.key not in self._entries]
        entries.sort(key=lambda exam: in_number_order(_label(exam)))
        self._numbers = {exam.key: number for number, exam in enumerate(entries, 1)}
        listed = [exam for exam in entries if exam.key in found]
        self.cases = [exam.key for exam in (sorted(listed, key=self._sort_key) if self._sort_key else listed)]

    def _searched(self, exam: Exam) -> str:
        files = (image.path.name for image in exam.images)
        return " ".join((exam.patient, self._patient_names.get(exam.key, ""), exam.date, *files)).casefold()


def _same_calls(old: Exam, new: Exam, *, undoing: bool) -> bool:
    """Undo restores neither `read` nor the blind reading, so they may differ there."""
    sides = [[image.side for image in exam.images] for exam in (old, new)]
    finished = undoing or (old.read, old.blind_reading) == (new.read, new.blind_reading)
    return finished and sides[0] == sides[1] and old.reading.calls() == new.reading.calls()


def _label(exam: Exam) -> str:
    return exam.patient or exam.images[0].path.name
