"""Whether the machine's marks are on show, which one is the reader's to answer, and the answers."""

from collections.abc import Iterator

from PySide6.QtCore import QObject, QPoint, Signal, Slot

from mammoview.gui.common.context import AppContext
from mammoview.gui.review.findings.predictor import Predictor
from mammoview.gui.review.marks.prompts import (
    Prompt,
    has_problem,
    out_of_100,
    prompts_of,
    reading_order,
    score_text,
    with_dismissed,
    without_dismissal,
)
from mammoview.gui.review.marks.searcher import Searcher
from mammoview.gui.review.session import Session
from mammoview.gui.review.viewer.drags import roi_at
from mammoview.gui.review.viewer.hanging import ImageRef
from mammoview.gui.review.viewer.picture_loader import PictureLoader
from mammoview.gui.review.viewer.viewer import Viewer
from mammoview.imaging.geometry import Box
from mammoview.reviews.document import Exam, Roi
from mammoview.reviews.editing import accept_mark
from mammoview.reviews.wording import counted

_SEARCHES_AHEAD, _ON_OPENING = "review/searches-ahead", "review/marks-on-opening"


class SecondReader(QObject):
    """Shows the marks on request and takes the reader's answers. An exam opens without them, for a first look."""

    changed = Signal()

    def __init__(
        self, context: AppContext, session: Session, viewer: Viewer, loader: PictureLoader, predictor: Predictor
    ) -> None:
        super().__init__(viewer)
        self._context, self._session, self._viewer = context, session, viewer
        self._say = context.status_posted.emit
        self._searches_ahead = bool(context.settings.value(_SEARCHES_AHEAD, False, bool))
        self._asked = False
        self._chosen: tuple[Roi, ...] = ()
        self.on_opening = bool(context.settings.value(_ON_OPENING, False, bool))
        self.shows_heat = self.sorts = False
        self.prompts: list[Prompt] = []
        self.searcher = Searcher(context, session, loader, self._to_search, lambda: loader.busy or predictor.busy)
        self.searcher.searched.connect(self._take_search)
        self.searcher.heat_arrived.connect(viewer.redraw)
        session.exam_shown.connect(self._start_exam)
        session.changed.connect(self._follow_review)
        viewer.pointer.menu_requested.connect(self._choose_under_pointer)

    @property
    def allowed(self) -> bool:
        """Whether there is an exam on show that is not being read unaided."""
        return (exam := self._session.exam) is not None and not self._session.review.hides_predictions(exam)

    @property
    def shows_marks(self) -> bool:
        return self._asked and self.allowed

    @property
    def current(self) -> Prompt | None:
        """The mark that the keys answer: the one stepped to, or else the most suspicious that is still open."""
        chosen = (prompt for prompt in self.prompts if prompt.rois == self._chosen)
        return next(chosen, next((prompt for prompt in self.prompts if prompt.is_open), None))

    def show_marks(self, shown: bool) -> None:
        self._asked, self.shows_heat = shown, self.shows_heat and shown
        if shown:
            self._searches_ahead = True
            self._context.settings.setValue(_SEARCHES_AHEAD, True)
            self._viewer.hide_overlays(False)
        self.searcher.want_heat(self.shows_heat)
        self._refresh()
        self._summarise()

    def show_heat(self, shown: bool) -> None:
        self.shows_heat = shown
        self.show_marks(shown or self._asked)

    def show_on_opening(self, always: bool) -> None:
        self.on_opening = always
        self._context.settings.setValue(_ON_OPENING, always)
        if always:
            self.show_marks(True)

    def sort_worklist(self, by_score: bool) -> None:
        """Order the worklist by score, which has all of it searched, or by patient again."""
        self.sorts = by_score
        self._session.sort(reading_order if by_score else None)

    def remark(self, exam: Exam) -> str:
        """The breasts' scores for an exam's row in the worklist."""
        if self._session.review.running_study or not (self.sorts or (self.shows_marks and exam is self._session.exam)):
            return ""
        if not exam.searches:
            return "Not searched yet"
        return " · ".join(f"{side or 'Score'} {score_text(exam, side)}" for side in exam.sides)

    def step(self, step: int) -> None:
        """Go to the next mark, or first to the current one if it has not been visited."""
        if not self.shows_marks:
            self.show_marks(True)
        if not self.prompts:
            self._summarise()
        elif (current := self.current) and current.rois == self._chosen:
            self._go_to(self.prompts[(self.prompts.index(current) + step) % len(self.prompts)])
        else:
            self._go_to(current or self.prompts[0])

    def accept(self) -> None:
        if not ((exam := self._session.exam) and (prompt := self._answerable())):
            return
        exam = accept_mark(without_dismissal(exam, prompt), prompt.rois, prompt.kind, prompt.model)
        finding = exam.reading.findings[-1]
        if self._session.edit(f"accepting mark {prompt.number}", exam, select=finding.rois[0]):
            self._say(f"Mark {prompt.number} is now finding {finding.number}. {self._left()}")

    def dismiss(self) -> None:
        if not ((exam := self._session.exam) and (prompt := self._answerable())):
            return
        if prompt.dismissed or self._session.edit(f"dismissing mark {prompt.number}", with_dismissed(exam, prompt)):
            self._say(f"Mark {prompt.number} is dismissed. {self._left()}")

    def _answerable(self) -> Prompt | None:
        """The current mark, if it is in sight. One that is not is brought there, and left for the next press."""
        if not (prompt := self.current):
            return None
        if prompt.finding or not any(map(self._is_in_sight, prompt.rois)):
            self._go_to(prompt)
            return None
        self._chosen = ()
        return prompt

    def _is_in_sight(self, roi: Roi) -> bool:
        state, exam = self._viewer.state, self._session.exam
        if not (exam and state.shows_overlays and (ref := ImageRef(exam.key, roi.image)) in state.refs):
            return False
        shown = ref in state.hung and state.hung[ref].frame == roi.frame
        return shown and Box(0, 0, *state.pane).contains(*state.projection(ref).to_pane(*roi.shape.box.centre))

    def _go_to(self, prompt: Prompt) -> None:
        self._chosen = prompt.rois
        self._viewer.bring_into_view(next(filter(self._is_in_sight, prompt.rois), prompt.rois[0]))
        self._refresh()
        assert self._session.exam
        views = " and ".join(self._session.exam.image(roi.image).title for roi in prompt.rois)
        answer = "Dismissed; Y accepts it after all." if prompt.dismissed else "Y accepts it, N dismisses it."
        self._say(
            f"Mark {prompt.number} of {len(self.prompts)}: {prompt.kind} in {views}, score {out_of_100(prompt.score)}. "
            + (f"It is finding {prompt.finding.number}." if prompt.finding else answer)
        )

    def _left(self) -> str:
        """Says how many marks are open. It never says that all is done while an image lacks its search."""
        exam = self._session.exam
        assert exam
        count = sum(prompt.is_open for prompt in self.prompts)
        if any(image.key not in exam.searches for image in exam.images):
            return "Searching this exam…"
        left = f"{counted(count, 'mark')} to accept or dismiss." if count else "No mark is left." * bool(self.prompts)
        unsearched = "Not every image could be searched." * has_problem(exam)
        return f"{left} {unsearched}".strip() or "The second reader found nothing to mark."

    def _summarise(self) -> None:
        if self.shows_marks:
            keys = " J goes to the next mark, Y accepts it, N dismisses it." * bool(self.current)
            self._say(self._left() + keys)

    def _to_search(self) -> Iterator[str]:
        session, study = self._session, self._session.review.running_study
        if study or self._searches_ahead or self.sorts:
            near = (session.exam.key if session.exam else None, session.next_unread(), session.neighbour(1))
            yield from (key for key in near if key and not (study and study.aid(key) == "never"))
        if self.sorts and not study:
            yield from session.cases

    @Slot()
    def _start_exam(self) -> None:
        self._asked = self.on_opening or self._session.review.running_study is not None
        self._chosen, self.shows_heat = (), False
        self.searcher.want_heat(False)

    @Slot()
    def _follow_review(self) -> None:
        if self.shows_marks or self.prompts:
            self._refresh()

    def _refresh(self) -> None:
        exam = self._session.exam
        self.prompts = prompts_of(exam) if exam and self.shows_marks else []
        self._viewer.redraw()
        self.changed.emit()

    @Slot(str)
    def _take_search(self, exam_key: str) -> None:
        if self.sorts:
            self._session.sort(reading_order)
        if (exam := self._session.exam) and exam.key == exam_key:
            self._summarise()

    @Slot(QPoint)
    def _choose_under_pointer(self) -> None:
        place = self._viewer.pointer.place
        if place and (ref := place[0].ref) and place[0].hung:
            marked = {roi: prompt for prompt in self.prompts for roi in prompt.rois if roi.image == ref.image}
            if roi := roi_at(list(marked), self._viewer.state.projection(ref), place[1]):
                self._go_to(marked[roi])
