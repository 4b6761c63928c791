"""The panes, what hangs in them, and the commands that change the view."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal, Slot
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mammoview.gui.common.context import AppContext
from mammoview.gui.review.session import Session
from mammoview.gui.review.viewer.drags import nudged
from mammoview.gui.review.viewer.guides import LandmarkRecorder, guides_for
from mammoview.gui.review.viewer.hanging import PRIOR, SINGLE, Hanger, Hanging, ImageRef, in_order, overview
from mammoview.gui.review.viewer.pane import Pane, PaneLayer
from mammoview.gui.review.viewer.pane_layout import lay_out
from mammoview.gui.review.viewer.picture_loader import PictureLoader, PictureRequest
from mammoview.gui.review.viewer.pointer import Pointer
from mammoview.gui.review.viewer.viewer_state import ViewerState, ZoomTo
from mammoview.imaging.geometry import Box, Point
from mammoview.imaging.mammogram import Mammogram
from mammoview.reviews.document import Exam, ImageRecord, Review, Roi
from mammoview.reviews.editing import reshape_roi
from mammoview.reviews.location import landmarks_of

_MOST_PANES = 4
_IN_ONE_ROW = "review/in-one-row"
_NO_PRIOR = "This patient has no earlier exam with the same views in the worklist."
_NO_EXAM = "Retrieve an exam from the PACS, or drop images here."
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class Viewer(QWidget):
    """Holds the panes, and keeps them in step with the session."""

    changed = Signal()

    def __init__(self, context: AppContext, session: Session, loader: PictureLoader) -> None:
        super().__init__()
        self._context, self._session, self._loader = context, session, loader
        self.state = ViewerState()
        self.hanger = Hanger(in_one_row=bool(context.settings.value(_IN_ONE_ROW, True, bool)))
        self.pointer = Pointer(session, self.state, self)
        self.layers: list[PaneLayer] = []
        self._hosts: list[QWidget] = [self]
        LandmarkRecorder(session, self.state, loader, self)
        self.panes = [Pane(session, self.state, self.layers, self) for _ in range(_MOST_PANES)]
        for pane in self.panes:
            pane.installEventFilter(self.pointer)
            pane.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            pane.setFocusProxy(self)
            pane.first_painted.connect(self._record_shown, Qt.ConnectionType.QueuedConnection)
            pane.frame_bar.valueChanged.connect(self._take_frames)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(240, 240)
        self.pointer.view_changed.connect(self.redraw)
        self.pointer.frames_scrolled.connect(self.scroll_frames)
        self.pointer.maximise_requested.connect(self.toggle_single)
        self.pointer.refused.connect(context.status_posted)
        session.exam_shown.connect(self._start_exam)
        session.changed.connect(self.refresh)
        loader.changed.connect(self.refresh)

    @property
    def active_image(self) -> ImageRecord | None:
        return self._record(self.state.active) if self.state.active else None

    @property
    def settled(self) -> bool:
        """Whether every pane shows the frame that it should, or says why it cannot."""
        wanted = [(request.image, request.frame) for request in map(self._request, self.state.refs)]
        return bool(wanted) and all(self._loader.picture(*one) or self._loader.problem(*one) for one in wanted)

    def was_shown(self, image_key: str) -> bool:
        """Whether this image of the exam on show has been painted in a pane since the exam was opened."""
        return (exam := self._session.exam) is not None and ImageRef(exam.key, image_key) in self.state.painted

    def hang(self, name: str, prior_view: str = "") -> bool:
        """Change the hanging, or say which images the exam lacks for it."""
        if not (exam := self._session.exam):
            return False
        if hung := self.hanger.choose(name, exam, self._session.review, self._current_active(), prior_view):
            self._context.settings.setValue(_IN_ONE_ROW, self.hanger.in_one_row)
        else:
            self._context.status_posted.emit(_NO_PRIOR if name == PRIOR else f"This patient has no {name} view.")
        self.refresh()
        return hung

    def flick(self) -> None:
        """Swap the images and their priors in place."""
        self._compare(self.hanger.flick)

    def step_prior(self) -> None:
        self._compare(self.hanger.step_prior)

    @Slot()
    def toggle_single(self) -> None:
        self.hang(self.hanger.before_single if self.hanger.name == SINGLE else SINGLE)

    def show_alone(self, image_key: str) -> None:
        if exam := self._session.exam:
            self.state.active, self.state.view = ImageRef(exam.key, image_key), ZoomTo.BREAST
            self.hang(SINGLE)

    def next_view(self) -> None:
        """Go to the next pane; with one pane, to the exam's next image."""
        if not (exam := self._session.exam):
            return
        every = [ImageRef(exam.key, image.key) for image in in_order(exam)]
        single = self.hanger.name == SINGLE
        refs, active = (every, self._current_active()) if single else (self.state.refs, self.state.active)
        self.state.active = refs[(refs.index(active) + 1) % len(refs) if active and active in refs else 0]
        self.panes[0].setFocus()
        self.refresh()

    def reveal(self, roi: Roi) -> None:
        """Select an ROI, and bring it into view."""
        self.bring_into_view(roi)
        self._session.select(roi)

    def bring_into_view(self, roi: Roi) -> None:
        """Change as little of the view as it takes to show a place in the exam."""
        if not (exam := self._session.exam):
            return
        self.hanger.flicked = False
        self.refresh()
        ref = ImageRef(exam.key, roi.image)
        self.state.frames[ref], self.state.active, self.state.shows_overlays = roi.frame, ref, True
        if ref not in self.state.refs:
            self.show_alone(roi.image)
        if ref in self.state.hung:
            self.state.bring_into_view(ref, roi.shape.box)
        self.refresh()

    def point_out(self, image_key: str, box: Box | None) -> None:
        self.show_alone(image_key)
        self.state.pointed_out = (self.state.active, box) if self.state.active and box else None
        self.redraw()

    def fit(self, fit: ZoomTo) -> None:
        self.state.view = fit
        self.redraw()

    def zoom(self, factor: float | None) -> None:
        """Zoom about the pointer; with None, to one stored pixel on each of the screen's."""
        if (ref := self.state.active) in self.state.hung and ref:
            place = self.pointer.place
            at = place[1] if place and place[0].ref == ref and place[0].underMouse() else None
            self.state.zoom(ref, factor or 1 / self.state.magnification(ref), at)
            self.redraw()

    def step_quadrant(self, step: int) -> bool:
        """Show the breast's next part at 1:1; False after the last, when the whole breast is back."""
        if not ((ref := self.state.active) in self.state.hung and ref):
            return False
        part = self.state.step_quadrant(ref, step)
        self._context.status_posted.emit("Part {} of {} at 1:1".format(*part) if part else "The whole breast")
        self.redraw()
        return part is not None

    @Slot(int)
    def scroll_frames(self, step: int) -> None:
        for pane in self.panes:
            if pane.hung and pane.ref == self.state.active:
                pane.frame_bar.setValue(pane.frame_bar.value() + step)

    def tone_names(self) -> list[str]:
        return list(dict.fromkeys(tone.name for hung in self.state.hung.values() for tone in hung.first.tones))

    def set_tone(self, name: str) -> None:
        self.state.look = self.state.look.with_tone(name)
        self.refresh()

    def next_tone(self) -> None:
        if names := self.tone_names():
            current = names.index(self.state.look.tone) if self.state.look.tone in names else 0
            self.set_tone(names[(current + 1) % len(names)])
            self._context.status_posted.emit(f"Window: {self.state.look.tone}")

    def set_look(self, **changes: Any) -> None:
        self.state.look = replace(self.state.look, **changes)
        self.redraw()

    def mirror(self) -> None:
        if self.state.active:
            self.state.mirrored ^= {self.state.active}
            self._session.changed.emit()  # its landmarks change too

    def set_tool(self, kind: str) -> None:
        self.state.tool = kind

    def hide_overlays(self, hidden: bool) -> None:
        self.state.shows_overlays = not hidden
        self.refresh()

    def try_again(self) -> None:
        self._loader.forget_problems()
        self.refresh()

    def spread_over(self, hosts: Sequence[QWidget]) -> None:
        """Share the panes' columns among these widgets, from left to right; with none, take them back."""
        self._hosts = list(hosts) or [self]
        self.update()
        self.arrange()

    @Slot()
    def refresh(self) -> None:
        """Hang what the session and the hanger now ask for, with the pictures that have arrived."""
        session, exam, state, active = self._session, self._session.exam, self.state, self.state.active
        state.active = self._current_active()
        hanging = self.hanger.hanging(exam, session.review, state.active) if exam else Hanging()
        state.currents, state.prior_title = hanging.currents, hanging.prior_title
        state.hang(hanging.grid)
        state.fill(self._record, self._loader.picture, self._nipple)
        state.guides = guides_for(exam, session.finding, state) if exam and session.finding else {}
        # A file's overlay planes may hold a name, or an earlier reader's arrows.
        state.look = replace(state.look, overlay_planes=state.shows_overlays and not session.anonymous)
        self._loader.want([self._request(ref) for ref in state.needed], self._foreseen(exam) if exam else [])
        self.arrange()
        if active != state.active:  # another image has come under a resting pointer
            state.active = next((pane.ref for pane in self.panes if pane.ref and pane.underMouse()), state.active)
        self.changed.emit()

    def arrange(self) -> None:
        """Give each pane its place and its image."""
        grid = self.state.grid
        self.state.pane = lay_out(self.panes, self._hosts, len(grid), len(grid[0]) if grid else 1)
        self.state.ratio = self._hosts[0].devicePixelRatioF()
        for pane, ref in zip_longest(self.panes, (ref for row in grid for ref in row)):
            pane.show_image(ref, self._message(ref))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self.arrange()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self not in self._hosts or not self._session.exam:
            idle = "No case is due now." if self._session.review.running_study else _NO_EXAM
            with QPainter(self) as painter:
                text = "The images are on two monitors." if self._session.exam else idle
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Z:
            self.pointer.magnify(True)
        elif key == Qt.Key.Key_Escape:
            for pane in self.panes:
                pane.drag = pane.held_nipple = None
            self._session.select(None)
            self.redraw()
        elif key in _ARROWS:
            self._nudge(*_ARROWS[key], resize=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Z and not event.isAutoRepeat():
            self.pointer.magnify(False)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.pointer.magnify(False)

    def _nudge(self, across: int, down: int, *, resize: bool) -> None:
        exam, roi = self._session.exam, self._session.selected
        if not (exam and roi and (ref := ImageRef(exam.key, roi.image)) in self.state.hung):
            return
        shape = nudged(
            roi.shape, across, down, self.state.projection(ref), self.state.placements[ref].bounds, resize=resize
        )
        self._session.edit("nudging", reshape_roi(exam, roi, shape), select=replace(roi, shape=shape), merge=True)

    def _foreseen(self, exam: Exam) -> list[PictureRequest]:
        """The frames next to the active one, then the first hanging of this exam, its prior and what may come next."""
        requests = []
        if self.state.active and (now := self._request(self.state.active)):
            frames = (now.frame + step for step in (1, -1, 2, -2))
            requests += [PictureRequest.of(now.image, frame) for frame in frames if 0 <= frame < now.image.frames]
        review, following = self._session.review, (self._session.next_unread(), self._session.neighbour(1))
        prior = self.hanger.prior(exam, review)
        for key in dict.fromkeys(filter(None, (exam.key, prior.key if prior else None, *following))):
            requests += [self._request(ref) for row in overview(review.exams[key]) for ref in row if ref]
        return requests

    def _record(self, ref: ImageRef) -> ImageRecord:
        return self._session.review.exams[ref.exam].image(ref.image)

    def _request(self, ref: ImageRef) -> PictureRequest:
        return PictureRequest.of(record := self._record(ref), self.state.frame_of(ref, record))

    def _nipple(self, ref: ImageRef) -> Point | None:
        landmarks = landmarks_of(self._session.review.exams[ref.exam], ref.image, self.state.found_landmarks(ref))
        return landmarks.nipple if landmarks else None

    def _current_active(self) -> ImageRef | None:
        """The active image or, where a prior has been flicked into its pane, the one that it stands for."""
        current = self.state.currents.get(self.state.active) if self.state.active else None
        return current if current and current not in self.state.refs else self.state.active

    def _compare(self, change: Callable[[Exam, Review, ImageRef | None], bool]) -> None:
        if (exam := self._session.exam) and not change(exam, self._session.review, self._current_active()):
            self._context.status_posted.emit(_NO_PRIOR)
        self.refresh()

    def _message(self, ref: ImageRef | None) -> str:
        if not ref:
            return "No such view"
        request = self._request(ref)
        if problem := self._loader.problem(request.image, request.frame):
            return problem.replace(str(request.path), "This image" if self._session.anonymous else request.path.name)
        return "" if ref in self.state.hung else "Loading…"

    @Slot()
    def _start_exam(self) -> None:
        self._loader.forget_problems()
        self.state.start_exam()
        self.hanger = Hanger(self.hanger.in_one_row)

    @Slot(object, object)
    def _record_shown(self, ref: ImageRef, mammogram: Mammogram) -> None:
        """The pixels' digest is made in a job, so that neither the picture nor the next frame waits for it."""
        job = self._context.jobs.start("Fingerprint", lambda _: mammogram.content_hash, quiet=True)
        job.done.connect(lambda _: self._session.record_shown(ref.exam, ref.image, mammogram))

    @Slot()
    def _take_frames(self) -> None:
        self.state.frames |= {pane.ref: pane.frame_bar.value() for pane in self.panes if pane.ref and pane.hung}
        self.refresh()

    @Slot()
    def redraw(self) -> None:
        for pane in self.panes:
            pane.update()
