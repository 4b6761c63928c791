"""Every command of the Review workspace. The keys for reading and labelling all lie under the left hand."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from mammoview.core.labels import DENSITIES
from mammoview.gui.commands import Command
from mammoview.gui.review.hanging import CC, MLO, OVERVIEW, PRIOR, SINGLE
from mammoview.gui.review.image_facts import correct_labels, show_header
from mammoview.gui.review.viewer_state import Fit
from mammoview.reviews.shapes import BOX, ELLIPSE, FREEHAND, LINE

if TYPE_CHECKING:
    from mammoview.gui.review.workspace import ReviewWorkspace


def review_commands(workspace: "ReviewWorkspace") -> list[Command]:
    menus = _file_menu, _edit_menu, _view_menu, _mark_menu, _exam_menu, _study_menu
    return [command for menu in menus for command in menu(workspace)]


def _section(name: str, *commands: Command) -> Iterator[Command]:
    return (replace(command, section=name) for command in commands)


def _file_menu(w: "ReviewWorkspace") -> Iterator[Command]:
    yield from _section(
        "images",
        Command("open", "File", "Open images…", w.lister.choose_images, "Ctrl+O"),
        Command("open-folder", "File", "Open a folder…", w.lister.choose_folder, "Ctrl+Shift+O"),
        Command("phantom", "File", "Open the synthetic exam", w.lister.open_phantom),
        Command("find-moved", "File", "Find moved images…", w.lister.find_moved),
    )
    yield from _section(
        "review",
        Command("new", "File", "New review", w.files.start_new, "Ctrl+N", "Start an empty worklist; this one is kept"),
        Command("open-review", "File", "Open a review…", w.files.choose),
        Command("recent", "File", "Earlier reviews…", w.files.choose_recent),
        Command("save-as", "File", "Save review as…", w.files.save_as, "Ctrl+S"),
    )
    yield from _section(
        "export",
        Command("pdf", "File/Export", "PDF report of this exam…", w.exporter.exam_report, "Ctrl+P"),
        Command("pdf-all", "File/Export", "PDF report of all read exams…", w.exporter.review_report),
        Command("findings-csv", "File/Export", "CSV of findings…", w.exporter.findings_table),
        Command("breasts-csv", "File/Export", "CSV of breasts…", w.exporter.breasts_table),
        Command("sr", "File/Export", "DICOM SR of this exam…", w.exporter.structured_report),
        Command("research", "File", "Send to Research", w.exporter.send_to_research),
    )


def _edit_menu(w: "ReviewWorkspace") -> Iterator[Command]:
    yield from _section(
        "history",
        Command("undo", "Edit", "Undo", w.session.undo, "Ctrl+Z"),
        Command("redo", "Edit", "Redo", w.session.redo, "Ctrl+Shift+Z"),
    )
    yield from _section(
        "findings",
        Command("delete", "Edit", "Delete the ROI or ruler", w.labeller.delete_selected, "X"),
        Command("next-finding", "Edit", "Select the next ROI", w.labeller.next_finding, "Shift+Tab"),
        Command("join", "Edit", "Join with the finding in the other view", w.labeller.join, "Shift+E"),
        Command("split", "Edit", "Split the finding's views", w.labeller.split),
        Command("predict", "Edit", "Classify again with the current model", w.predictor.predict_again),
    )
    correct = partial(correct_labels, w.context, w.session, w.viewer)
    yield Command("correct", "Edit", "Correct side and view…", correct, section="image")


def _view_menu(w: "ReviewWorkspace") -> Iterator[Command]:
    viewer = w.viewer
    hangings = {
        OVERVIEW: "Four views (again for a square)",
        CC: "CC pair",
        MLO: "MLO pair",
        SINGLE: "One view",
        PRIOR: "Beside the prior (again for MLO)",
    }
    for number, (name, title) in enumerate(hangings.items(), 2):
        hang = partial(lambda name, _: viewer.hang(name), name)
        yield Command(name, "View/Hanging", title, hang, f"F{number}", checked=name == OVERVIEW, group="hanging")
    yield Command("next-view", "View", "Next view", viewer.next_view, "Tab")
    yield Command("mirror", "View", "Mirror this view", viewer.mirror, tip="For a view that hangs the wrong way round")
    yield Command("next-frame", "View", "Next frame", partial(viewer.scroll_frames, 1), "Shift+D")
    yield Command("previous-frame", "View", "Previous frame", partial(viewer.scroll_frames, -1), "Shift+A")
    yield from _section(
        "zoom",
        Command("fit", "View", "Fit the breast", partial(viewer.fit, Fit.BREAST), "F"),
        Command("fit-image", "View", "Fit the whole image", partial(viewer.fit, Fit.IMAGE), "Shift+F"),
        Command("life-size", "View", "1:1", partial(viewer.zoom, None), "G", "One image pixel on each screen pixel"),
        Command("quadrant", "View", "Next quadrant at 1:1", partial(viewer.step_quadrant, 1), "S"),
        Command("quadrant-back", "View", "Previous quadrant", partial(viewer.step_quadrant, -1), "Shift+S"),
        Command("zoom-in", "View", "Zoom in", partial(viewer.zoom, 1.5), "+"),
        Command("zoom-out", "View", "Zoom out", partial(viewer.zoom, 1 / 1.5), "-"),
    )
    yield from _section(
        "greys",
        Command("tone", "View", "Next LUT or window", viewer.next_tone, "Shift+W"),
        Command("reset-tone", "View", "Reset the window", partial(viewer.set_tone, ""), "Shift+R"),
        Command("invert", "View", "Invert", lambda on: viewer.set_look(inverted=on), "V", checked=False),
        Command(
            "enhance", "View", "Enhance local contrast", lambda on: viewer.set_look(enhanced=on), "C", checked=False
        ),
        Command("peaks", "View", "Keep bright specks", lambda on: viewer.set_look(peaks=on), "B", checked=False),
    )
    yield from _section(
        "overlays",
        Command("marks", "View", "Hide marks", lambda on: viewer.show_marks(not on), "Shift+V", checked=False),
        Command("identity", "View", "Hide identity", w.session.hide_identity, "H", checked=False),
        Command("header", "View", "Header…", partial(show_header, w.context, viewer), "Ctrl+I"),
    )


def _mark_menu(w: "ReviewWorkspace") -> Iterator[Command]:
    labeller = w.labeller
    for kind, title, key in (
        (BOX, "Box", "Q"),
        (ELLIPSE, "Ellipse", "W"),
        (FREEHAND, "Freehand", "E"),
        (LINE, "Ruler", "R"),
    ):
        choose = partial(lambda kind, _: w.viewer.set_tool(kind), kind)
        yield Command(kind, "Mark", title, choose, key, checked=kind == BOX, group="tool")
    categories = (
        Command(f"birads-{digit}", "Mark/BI-RADS", title, partial(labeller.press_category, digit), digit)
        for digit, title in zip("0123456", _CATEGORY_TITLES, strict=True)
    )
    densities = (
        Command(
            f"density-{n}",
            "Mark/Density",
            f"{density}, both breasts",
            partial(labeller.set_density, density),
            f"Alt+{n}",
        )
        for n, density in enumerate(DENSITIES, 1)
    )
    yield from _section(
        "labels",
        *categories,
        *densities,
        Command("lesion-type", "Mark", "Next lesion type", labeller.next_lesion_type, "T"),
        Command("note", "Mark", "Write a note", w.findings.edit_note, "Shift+T"),
        Command(
            "more-suspicion", "Mark", "Raise the breast's suspicion", partial(labeller.step_suspicion, 10), "Shift+C"
        ),
        Command(
            "less-suspicion", "Mark", "Lower the breast's suspicion", partial(labeller.step_suspicion, -10), "Shift+X"
        ),
    )


def _exam_menu(w: "ReviewWorkspace") -> Iterator[Command]:
    yield Command("finish", "Exam", "Mark as read and go on", w.labeller.finish, "Space")
    yield Command("negative", "Exam", "Nothing else found, go on", w.labeller.finish_as_negative, "Shift+Space")
    yield Command("unread", "Exam", "Mark as unread", w.labeller.mark_unread)
    yield from _section(
        "worklist",
        Command("next-exam", "Exam", "Next exam", partial(w.session.step, 1), "D"),
        Command("previous-exam", "Exam", "Previous exam", partial(w.session.step, -1), "A"),
        Command("search", "Exam", "Search the worklist", w.worklist.begin_search, "Ctrl+F"),
        Command("remove", "Exam", "Remove from the worklist", w.labeller.remove_exam),
    )


def _study_menu(w: "ReviewWorkspace") -> Iterator[Command]:
    yield Command("study", "Study", "New reader study…", w.study.start)
    yield Command("end-study", "Study", "End the study", w.study.end)
    yield Command("pathology", "Study", "Join pathology from a table…", w.study.join_pathology, section="results")
    yield Command("summary", "Study", "Summary…", w.study.summarise, section="results")


_CATEGORY_TITLES = (
    "0, incomplete",
    "1, negative",
    "2, benign",
    "3, probably benign",
    "4, suspicious (again for 4A, 4B, 4C)",
    "5, highly suggestive of malignancy",
    "6, proven malignancy",
)
