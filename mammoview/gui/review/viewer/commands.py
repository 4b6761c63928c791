"""The commands that change the view and choose a drawing tool."""

from collections.abc import Callable, Iterator
from functools import partial

from mammoview.gui.common.commands import Command, section
from mammoview.gui.common.context import AppContext
from mammoview.gui.review.session import Session
from mammoview.gui.review.viewer.hanging import CC, MLO, OVERVIEW, PRIOR, SINGLE
from mammoview.gui.review.viewer.image_facts import calibrate, correct_labels, put_nipple, reset_nipple, show_header
from mammoview.gui.review.viewer.monitors import Monitors
from mammoview.gui.review.viewer.protocol import ReadingProtocol
from mammoview.gui.review.viewer.viewer import Viewer
from mammoview.gui.review.viewer.viewer_state import ZoomTo
from mammoview.reviews.shapes import BOX, ELLIPSE, FREEHAND, LINE


def view_commands(context: AppContext, session: Session, viewer: Viewer) -> Iterator[Command]:
    def hangs(name: str) -> bool:
        return viewer.hanger.name == name

    def may_show_header() -> object:
        return session.exam and not session.anonymous

    yield from section(
        "image",
        Command("correct", "Edit", "Correct side and view…", partial(correct_labels, context, session, viewer)),
        Command("nipple", "Edit", "Put the nipple here", partial(put_nipple, context, session, viewer), "Shift+N"),
        Command("found-nipple", "Edit", "Reset the nipple", partial(reset_nipple, session, viewer)),
        Command("calibrate", "Edit", "Calibrate from the ruler…", partial(calibrate, context, session, viewer)),
    )
    protocol = ReadingProtocol(context, session, viewer)
    yield from section(
        "protocol",
        Command("protocol", "View", "Next step of the protocol", partial(protocol.step, 1), "PgDown"),
        Command("protocol-back", "View", "Previous step", partial(protocol.step, -1), "PgUp"),
        Command("edit-protocol", "View", "Reading protocol…", protocol.edit),
    )
    hangings = {
        OVERVIEW: "Four views (again for a square)",
        CC: "CC pair",
        MLO: "MLO pair",
        SINGLE: "One view",
        PRIOR: "Beside the prior (again for MLO)",
    }
    for number, (name, title) in enumerate(hangings.items(), 2):
        hang = partial(lambda name, _: viewer.hang(name), name)
        yield Command(name, "View/Hanging", title, hang, f"F{number}", checked=partial(hangs, name), group="hanging")
    yield Command("flick", "View/Hanging", "Flick between current and prior", viewer.flick, "P", section="priors")
    yield Command("older", "View/Hanging", "Next older prior", viewer.step_prior, "Shift+P", section="priors")
    yield Command("next-view", "View", "Next view", viewer.next_view, "Tab")
    yield Command("mirror", "View", "Mirror this view", viewer.mirror, tip="For a view that hangs the wrong way round")
    yield Command("next-frame", "View", "Next frame", partial(viewer.scroll_frames, 1), "Shift+D")
    yield Command("previous-frame", "View", "Previous frame", partial(viewer.scroll_frames, -1), "Shift+A")
    yield from section(
        "zoom",
        Command("fit", "View", "Fit the breast", partial(viewer.fit, ZoomTo.BREAST), "F"),
        Command("fit-image", "View", "Fit the whole image", partial(viewer.fit, ZoomTo.IMAGE), "Shift+F"),
        Command("life-size", "View", "1:1", partial(viewer.zoom, None), "G", "One image pixel on each screen pixel"),
        Command("quadrant", "View", "Next quadrant at 1:1", partial(viewer.step_quadrant, 1), "S"),
        Command("quadrant-back", "View", "Previous quadrant", partial(viewer.step_quadrant, -1), "Shift+S"),
        Command("zoom-in", "View", "Zoom in", partial(viewer.zoom, 1.5), "+"),
        Command("zoom-out", "View", "Zoom out", partial(viewer.zoom, 1 / 1.5), "-"),
    )
    yield from section(
        "greys",
        Command("tone", "View", "Next LUT or window", viewer.next_tone, "Shift+W"),
        Command("reset-tone", "View", "Reset the window", partial(viewer.set_tone, ""), "Shift+R"),
        Command("invert", "View", "Invert", lambda on: viewer.set_look(inverted=on), "V", checked=False),
        Command(
            "enhance", "View", "Enhance local contrast", lambda on: viewer.set_look(enhanced=on), "C", checked=False
        ),
        Command("peaks", "View", "Keep bright specks", lambda on: viewer.set_look(peaks=on), "B", checked=False),
    )
    yield from section(
        "overlays",
        Command(
            "marks",
            "View",
            "Hide overlays",
            viewer.hide_overlays,
            "Shift+V",
            checked=lambda: not viewer.state.shows_overlays,
        ),
        Command(
            "identity", "View", "Hide identity", session.hide_identity, "H", checked=lambda: session.hides_identity
        ),
        Command("header", "View", "Header…", partial(show_header, context, viewer), "Ctrl+I", possible=may_show_header),
    )


def screen_commands(monitors: Monitors, toggle_panels: Callable[[], None]) -> Iterator[Command]:
    yield from section(
        "screens",
        Command("full-screen", "Window", "Full screen", monitors.toggle_full_screen, "F11", possible=lambda: True),
        Command("monitors", "Window", "Images over two monitors", monitors.spread, "Shift+F11", checked=False),
        Command("panels", "Window", "Hide or show the panels", toggle_panels, "F9", possible=lambda: True),
    )


def tool_commands(viewer: Viewer) -> Iterator[Command]:
    for kind, title, key in (
        (BOX, "Box", "Q"),
        (ELLIPSE, "Ellipse", "W"),
        (FREEHAND, "Freehand", "E"),
        (LINE, "Ruler", "R"),
    ):
        choose = partial(lambda kind, _: viewer.set_tool(kind), kind)
        yield Command(kind, "Mark", title, choose, key, checked=kind == BOX, group="tool")
