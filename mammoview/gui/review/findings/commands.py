"""The commands that edit and label findings. Their keys all lie under the left hand."""

from collections.abc import Iterator
from functools import partial

from mammoview.core.labels import DENSITY_LETTERS
from mammoview.gui.common.commands import Command, section
from mammoview.gui.review.findings.finding_panel import FindingPanel
from mammoview.gui.review.findings.labeller import Labeller
from mammoview.gui.review.findings.predictor import Predictor
from mammoview.gui.review.session import Session
from mammoview.reviews.editing import partners
from mammoview.reviews.lexicon import CATEGORY_MEANINGS, DENSITY_MEANINGS


def edit_commands(session: Session, labeller: Labeller, predictor: Predictor) -> Iterator[Command]:
    def may_join() -> object:
        return session.exam and session.finding and partners(session.exam, session.finding)

    def may_split() -> object:
        return session.finding and len(session.finding.rois) > 1

    def may_classify() -> object:
        return session.exam and session.exam.reading.findings and session.exam.blind_reading is None

    delete = partial(Command, possible=lambda: session.selected, repeats=False)
    yield from section(
        "history",
        Command("undo", "Edit", "Undo", session.undo, "Ctrl+Z", possible=lambda: session.history.done),
        Command("redo", "Edit", "Redo", session.redo, "Ctrl+Shift+Z", possible=lambda: session.history.undone),
    )
    yield from section(
        "findings",
        delete("delete", "Edit", "Delete the ROI or ruler", labeller.delete_selected, "X; Del; Backspace"),
        Command("next-finding", "Edit", "Select the next ROI", labeller.next_finding, "Shift+Tab"),
        Command("join", "Edit", "Join with the finding in the other view", labeller.join, "Shift+E", possible=may_join),
        Command("split", "Edit", "Split the finding's views", labeller.split, possible=may_split),
        Command(
            "predict", "Edit", "Classify again with the current model", predictor.predict_again, possible=may_classify
        ),
    )


def label_commands(session: Session, labeller: Labeller, panel: FindingPanel) -> Iterator[Command]:
    of_finding = partial(Command, possible=lambda: session.finding)
    once = partial(Command, repeats=False)  # a key held a moment too long must not pass over exams
    raise_score, lower_score = (partial(labeller.step_suspicion, step) for step in (10, -10))
    categories = (
        once(
            f"birads-{digit}",
            "Mark/BI-RADS",
            f"{digit}, {CATEGORY_MEANINGS[digit]}" + " (again for 4A, 4B, 4C)" * (digit == "4"),
            partial(labeller.press_category, digit),
            digit,
        )
        for digit in "0123456"
    )
    densities = (
        Command(
            f"density-{n}",
            "Mark/Density",
            f"{letter}, {DENSITY_MEANINGS[density]}",
            partial(labeller.set_density, density),
            f"Alt+{n}",
        )
        for n, (density, letter) in enumerate(DENSITY_LETTERS.items(), 1)
    )
    yield from section(
        "labels",
        *categories,
        *densities,
        of_finding("lesion-type", "Mark", "Next lesion type", labeller.next_lesion_type, "T"),
        of_finding("describe", "Mark", "Describe the finding", panel.descriptors.ask, "I"),
        of_finding("note", "Mark", "Write a note", panel.edit_note, "Shift+T"),
        Command("more-suspicion", "Mark", "Raise the breast's suspicion", raise_score, "Shift+C"),
        Command("less-suspicion", "Mark", "Lower the breast's suspicion", lower_score, "Shift+X"),
    )

    yield once("finish", "Exam", "Mark as read and go on", labeller.finish, "Space")
    yield once("negative", "Exam", "Nothing else found, go on", labeller.finish_as_negative, "Shift+Space")
    yield Command(
        "unread", "Exam", "Mark as unread", labeller.mark_unread, possible=lambda: session.exam and session.exam.read
    )
