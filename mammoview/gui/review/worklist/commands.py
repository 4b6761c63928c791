"""The commands that fill the worklist and move through it."""

from collections.abc import Iterator
from functools import partial

from mammoview.gui.common.commands import Command, section
from mammoview.gui.review.findings.labeller import Labeller
from mammoview.gui.review.session import Session
from mammoview.gui.review.worklist.image_lister import ImageLister
from mammoview.gui.review.worklist.worklist import Worklist


def image_commands(lister: ImageLister) -> Iterator[Command]:
    always = partial(Command, possible=lambda: True)
    yield from section(
        "images",
        always("open", "File", "Open images…", lister.choose_images, "Ctrl+O"),
        always("open-folder", "File", "Open a folder…", lister.choose_folder, "Ctrl+Shift+O"),
        always("phantom", "File", "Open the synthetic exam", lister.open_phantom),
        Command("find-moved", "File", "Find moved images…", lister.find_moved),
    )


def worklist_commands(session: Session, worklist: Worklist, labeller: Labeller) -> Iterator[Command]:
    def may_search() -> object:
        return session.exam and not (session.review.running_study or session.hides_identity)

    def may_remove() -> object:
        return session.exam and not session.review.study

    yield from section(
        "worklist",
        Command("next-exam", "Exam", "Next exam", partial(session.step, 1), "D"),
        Command("previous-exam", "Exam", "Previous exam", partial(session.step, -1), "A"),
        Command("search", "Exam", "Search the worklist", worklist.begin_search, "Ctrl+F", possible=may_search),
        Command("remove", "Exam", "Remove from the worklist", labeller.remove_exam, possible=may_remove),
    )
