"""Looking into the active image's header, and correcting what it says of side, view, size and nipple."""

import math

from mammoview.core.errors import InputError
from mammoview.gui.common.context import AppContext
from mammoview.gui.review.session import Session
from mammoview.gui.review.viewer.dialogs import CalibrationDialog, HeaderDialog, ImageLabelsDialog
from mammoview.gui.review.viewer.guides import with_nipple
from mammoview.gui.review.viewer.viewer import Viewer
from mammoview.imaging.reading import list_header, read_header
from mammoview.reviews.editing import relabel_image
from mammoview.reviews.shapes import LINE


def show_header(context: AppContext, viewer: Viewer) -> None:
    if image := viewer.active_image:
        with context.dialogs.reporting_errors():
            header = read_header(image.path)
            spacing = "{:.4g} × {:.4g} mm".format(*header.spacing_mm) if header.spacing_mm else "unknown"
            ours = [("", "File", str(image.path)), ("", "Pixel size", f"{spacing} ({header.spacing_source})")]
            context.dialogs.run(HeaderDialog(viewer, image.title, [*ours, *list_header(image.path)]))


def calibrate(context: AppContext, session: Session, viewer: Viewer) -> None:
    """Give an image without a spacing one, from the true length of the selected ruler."""
    if not (exam := session.exam):
        return
    with context.dialogs.reporting_errors():
        if not ((ruler := session.selected) and ruler.shape.kind == LINE):
            raise InputError("First draw a ruler (R) along something whose length you know.")
        unscaled = [image for image in exam.images if image.calibrated or not image.spacing_mm]
        if (measured := exam.image(ruler.image)) not in unscaled:
            raise InputError("This image's file gives its spacing, so it needs no calibration.")
        dialog = CalibrationDialog(viewer, len(unscaled) - 1)
        if not context.dialogs.run(dialog):
            return
        box, aspect = ruler.shape.box, read_header(measured.path).with_geometry(measured.aspect).aspect
        across = dialog.length.value() / math.hypot(box.width, box.height * aspect)
        for image in unscaled if dialog.whole_exam.isChecked() else [measured]:
            spacing = read_header(image.path).with_geometry(image.aspect, across).spacing_mm
            exam = exam.with_image(image.changed(spacing_mm=spacing, calibrated=True))
        session.edit("the calibration", exam)


def put_nipple(context: AppContext, session: Session, viewer: Viewer) -> None:
    """Move a view's nipple to the pointer."""
    exam, (pane, at) = session.exam, viewer.pointer.place or (None, (0, 0))
    if not (exam and pane and pane.hung and pane.ref and pane.ref.exam == exam.key):
        context.status_posted.emit("Point at the nipple in a current view, and press Shift+N.")
    elif viewer.pointer.move_nipple(exam, pane.ref, viewer.state.projection(pane.ref).to_image(*at)):
        context.status_posted.emit(f"The nipple of {pane.hung.record.title} is now there.")


def reset_nipple(session: Session, viewer: Viewer) -> None:
    """Put the active view's nipple back where it was found."""
    if (exam := session.exam) and (ref := viewer.state.active):
        session.edit("moving the nipple", with_nipple(exam, ref.image, None))


def correct_labels(context: AppContext, session: Session, viewer: Viewer) -> None:
    if (ref := viewer.state.active) and (image := viewer.active_image):
        dialog = ImageLabelsDialog(viewer, image)
        if context.dialogs.run(dialog):
            side, view = dialog.side.name, dialog.view.name
            session.edit("the correction", relabel_image(session.review.exams[ref.exam], image.key, side, view))
