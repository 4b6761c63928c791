"""What the mouse does in the panes."""

import math

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from mammoview.gui.review.session import Session
from mammoview.gui.review.viewer.drags import REACH, Drag, handle_at, roi_at
from mammoview.gui.review.viewer.guides import with_nipple
from mammoview.gui.review.viewer.hanging import ImageRef
from mammoview.gui.review.viewer.pane import Pane
from mammoview.gui.review.viewer.viewer_state import Hung, ViewerState
from mammoview.imaging.geometry import Point
from mammoview.imaging.patches import default_box
from mammoview.reviews.document import Exam, Roi
from mammoview.reviews.editing import add_roi, may_hold, reshape_roi
from mammoview.reviews.shapes import BOX, ELLIPSE, LINE, Shape

GESTURES = (
    ("Left button", "Draw with the tool; a click fits an ROI to the mass under it"),
    ("Shift + left button", "Draw the selected finding in another view"),
    ("Drag the green ring", "Move the nipple, while a finding is selected"),
    ("Middle button, or Ctrl + left", "Pan"),
    ("Right button", "Drag the window; click for a menu"),
    ("Wheel", "Zoom at the pointer"),
    ("Shift + wheel", "Scroll through frames"),
    ("Double-click", "Maximise a view, or go back"),
    ("Hold Z", "Magnifier"),
    ("Arrow keys", "Move the selected ROI; with Shift, resize it"),
)
_CLICK_REACH = 4
_WHEEL_NOTCH = 120
_ZOOM_PER_NOTCH = 1.25
_PIXELS_PER_WINDOW = 400
_Button, _Modifier, _Cursor = Qt.MouseButton, Qt.KeyboardModifier, Qt.CursorShape


class Pointer(QObject):
    """An event filter for the panes."""

    view_changed = Signal()
    frames_scrolled = Signal(int)
    maximise_requested = Signal()
    menu_requested = Signal(QPoint)
    refused = Signal(str)
    roi_placed = Signal(object, object, object)  # by a click: the Roi, its Mammogram and the Point

    def __init__(self, session: Session, state: ViewerState, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._state = session, state
        self._button = _Button.NoButton
        self._pressed_at = self._last_at = (0.0, 0.0)
        self._has_moved = False
        self._placed_at = 0  # the history's length after a click's ROI, which may yet prove half of a double-click
        self._wheel = 0
        self.magnifying = False
        self.place: tuple[Pane, Point] | None = None

    def eventFilter(self, pane: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave and self.place and not QApplication.activePopupWidget():
            self.place[0].lens = None
            self.place[0].update()
            self.place = None
        if not (isinstance(event, QMouseEvent | QWheelEvent) and isinstance(pane, Pane) and pane.ref):
            return False
        ref, at = pane.ref, (event.position().x(), event.position().y())
        self._follow(pane, ref, at)
        if isinstance(event, QWheelEvent):
            self._turn_wheel(pane, ref, at, event)
        elif event.type() == QEvent.Type.MouseButtonDblClick and event.button() == _Button.LeftButton:
            self._double_click()
        elif event.type() == QEvent.Type.MouseMove:
            self._button = self._button if event.buttons() else _Button.NoButton  # a dialog may have had the release
            self._move(pane, ref, at)
        elif event.type() == QEvent.Type.MouseButtonRelease:
            self._release(pane, ref, event)
        elif event.buttons() == event.button():
            self._press(pane, ref, at, event)
        return True

    def magnify(self, on: bool) -> None:
        self.magnifying = on
        if self.place:
            pane, at = self.place
            pane.lens = at if on else None
            pane.update()

    def move_nipple(self, exam: Exam, ref: ImageRef, to: Point) -> bool:
        """Put a view's nipple at a stored pixel. False if that is off the image, or the exam cannot change."""
        moved = with_nipple(exam, ref.image, (round(to[0], 1), round(to[1], 1)))
        return self._state.placements[ref].bounds.contains(*to) and self._session.edit("moving the nipple", moved)

    def _on_nipple(self, ref: ImageRef, at: Point) -> bool:
        guide = self._state.guides.get(ref) if self._state.shows_overlays and self._state.tool != LINE else None
        return guide is not None and math.dist(self._state.projection(ref).to_pane(*guide.nipple), at) <= REACH

    def _follow(self, pane: Pane, ref: ImageRef, at: Point) -> None:
        """Make the pane under the pointer the active one, since a click to choose it would draw."""
        if self.place and self.place[0] is not pane:
            self.place[0].lens = None
        self.place = pane, at
        if self.magnifying:
            self.magnify(True)
        if self._state.active != ref:
            self._state.active = ref
            self.view_changed.emit()

    def _press(self, pane: Pane, ref: ImageRef, at: Point, event: QMouseEvent) -> None:
        pans = event.button() == _Button.LeftButton and event.modifiers() & _Modifier.ControlModifier
        self._button = _Button.MiddleButton if pans else event.button()
        self._pressed_at = self._last_at = at
        self._has_moved, self._placed_at = False, 0
        if self._button == _Button.LeftButton and self._on_nipple(ref, at):
            pane.held_nipple = self._state.guides[ref].nipple
        elif self._button == _Button.LeftButton and pane.hung and self._exam_at(ref):
            pane.drag = self._drag_from(pane, ref, pane.hung, at, event.modifiers())
            if pane.drag.roi:
                self._session.select(pane.drag.roi)

    def _drag_from(self, pane: Pane, ref: ImageRef, hung: Hung, at: Point, modifiers: Qt.KeyboardModifier) -> Drag:
        projection, tool, selected = self._state.projection(ref), self._state.tool, self._session.selected
        drag = Drag(tool, hung.picture.mammogram.bounds, trail=[projection.to_image(*at)])
        if not modifiers & _Modifier.ShiftModifier:
            rois = [roi for roi in pane.rois() if tool != LINE or roi.shape.kind == LINE]  # a ruler measures in ROIs
            held = [roi for roi in rois if roi == selected or roi.shape.kind == LINE]
            for roi in held:
                if handle := handle_at(roi.shape, projection, at):
                    drag.roi, drag.handle = roi, handle
            drag.roi = drag.roi or roi_at(rois, projection, at)
        return drag

    def _move(self, pane: Pane, ref: ImageRef, at: Point) -> None:
        if not pane.hung:
            return
        if self._button == _Button.NoButton:
            pane.setCursor(self._cursor_at(pane, ref, pane.hung, at))
            return
        self._has_moved |= math.dist(at, self._pressed_at) > _CLICK_REACH
        if not self._has_moved:
            return
        dx, dy = at[0] - self._last_at[0], at[1] - self._last_at[1]
        self._last_at = at
        if pane.held_nipple:
            pane.held_nipple = self._state.projection(ref).to_image(*at)
            pane.update()
        elif pane.drag:
            pane.drag.reach(*self._state.projection(ref).to_image(*at))
            pane.update()
        elif self._button == _Button.MiddleButton:
            pane.setCursor(_Cursor.ClosedHandCursor)
            self._state.pan(ref, dx, dy)
            self.view_changed.emit()
        elif self._button == _Button.RightButton:
            self._state.look = self._state.look.dragged(-dy / _PIXELS_PER_WINDOW, 2 * dx / _PIXELS_PER_WINDOW)
            self.view_changed.emit()

    def _cursor_at(self, pane: Pane, ref: ImageRef, hung: Hung, at: Point) -> Qt.CursorShape:
        if not self._exam_at(ref):
            return _Cursor.ArrowCursor
        if self._on_nipple(ref, at):
            return _Cursor.SizeAllCursor
        drag = self._drag_from(pane, ref, hung, at, _Modifier.NoModifier)
        if not drag.roi:
            return _Cursor.CrossCursor
        if not drag.handle or drag.roi.shape.kind == LINE:
            return _Cursor.SizeAllCursor
        projection, (across, down) = self._state.projection(ref), drag.handle
        if not (across and down):
            return _Cursor.SizeHorCursor if across else _Cursor.SizeVerCursor
        falling = across * down * projection.x_scale * projection.y_scale > 0
        return _Cursor.SizeFDiagCursor if falling else _Cursor.SizeBDiagCursor

    def _release(self, pane: Pane, ref: ImageRef, event: QMouseEvent) -> None:
        if event.buttons():
            return
        button, self._button = self._button, _Button.NoButton
        drag, nipple, pane.drag, pane.held_nipple = pane.drag, pane.held_nipple, None, None
        pane.update()
        exam = self._exam_at(ref)
        if button == _Button.RightButton and not self._has_moved:
            if exam and pane.hung and (roi := roi_at(pane.rois(), self._state.projection(ref), self._pressed_at)):
                self._session.select(roi)
            self.menu_requested.emit(event.globalPosition().toPoint())
        elif button == _Button.LeftButton and not exam:
            self.refused.emit("A prior is shown for comparison. To mark it, choose it in the worklist.")
        elif nipple and exam and self._has_moved:
            self.move_nipple(exam, ref, nipple)
        elif drag and exam and pane.hung:
            self._finish(drag, exam, pane.hung, bool(event.modifiers() & _Modifier.ShiftModifier))

    def _finish(self, drag: Drag, exam: Exam, hung: Hung, same_finding: bool) -> None:
        session, shape = self._session, drag.shape() if self._has_moved else None
        if drag.roi:
            if shape and drag.roi in exam.reading.rois():
                title = "resizing" if drag.handle else "moving"
                session.edit(
                    title, reshape_roi(exam, drag.roi, shape), select=Roi(drag.roi.image, shape, drag.roi.frame)
                )
        elif shape:
            self._add(exam, Roi(hung.record.key, shape, hung.frame), same_finding)
        elif not self._has_moved and drag.kind != LINE and drag.bounds.contains(*drag.trail[0]):
            box = default_box(hung.picture.mammogram, *drag.trail[0])
            shape = Shape.filling(box, ELLIPSE if drag.kind == ELLIPSE else BOX, measured=False)
            if self._add(exam, roi := Roi(hung.record.key, shape, hung.frame), same_finding):
                self._placed_at = len(session.history.done)
                self.roi_placed.emit(roi, hung.picture.mammogram, drag.trail[0])
        elif not self._has_moved:
            session.select(None)

    def _add(self, exam: Exam, roi: Roi, same_finding: bool) -> bool:
        finding = self._session.finding if same_finding else None
        if finding and not may_hold(exam, finding, roi.image):
            self.refused.emit(
                f"This is a new finding: finding {finding.number} takes one ROI in each view of its breast."
            )
            finding = None
        self._state.shows_overlays = True
        return self._session.edit("drawing", add_roi(exam, roi, finding), select=roi)

    def _double_click(self) -> None:
        if 0 < self._placed_at == len(self._session.history.done):
            self._session.retract()
        self._placed_at = 0
        self.maximise_requested.emit()

    def _turn_wheel(self, pane: Pane, ref: ImageRef, at: Point, event: QWheelEvent) -> None:
        turn = event.angleDelta().y() or event.angleDelta().x()  # some systems turn Shift + wheel sideways
        if event.modifiers() & _Modifier.ShiftModifier:
            frames = int((self._wheel + turn) / _WHEEL_NOTCH)
            self._wheel += turn - frames * _WHEEL_NOTCH
            self.frames_scrolled.emit(-frames)
        elif pane.hung:
            self._state.zoom(ref, _ZOOM_PER_NOTCH ** (event.angleDelta().y() / _WHEEL_NOTCH), at)
            self.view_changed.emit()

    def _exam_at(self, ref: ImageRef) -> Exam | None:
        """The exam that an image's marks go to; None for a prior, which is only looked at."""
        exam = self._session.exam
        return exam if exam and exam.key == ref.exam else None
