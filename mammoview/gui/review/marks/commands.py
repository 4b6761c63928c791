"""The commands of the second reader."""

from collections.abc import Iterator
from functools import partial

from mammoview.gui.common.commands import Command, section
from mammoview.gui.review.marks.second_reader import SecondReader
from mammoview.gui.review.session import Session

_MENU = "Second reader"


def mark_commands(session: Session, reader: SecondReader) -> Iterator[Command]:
    command = partial(Command, possible=lambda: reader.allowed)
    answer = partial(Command, possible=lambda: reader.current, repeats=False)  # or unseen marks get answers
    option = partial(Command, possible=lambda: session.exam and not session.review.running_study)
    yield from section(
        "showing",
        command("show-marks", _MENU, "Show the marks", reader.show_marks, "M", checked=lambda: reader.shows_marks),
        command("heat", _MENU, "Show the heat map", reader.show_heat, "Shift+M", checked=lambda: reader.shows_heat),
    )
    yield from section(
        "answers",
        command("next-mark", _MENU, "Next mark", partial(reader.step, 1), "J"),
        command("previous-mark", _MENU, "Previous mark", partial(reader.step, -1), "Shift+J"),
        answer("accept-mark", _MENU, "Accept the mark as a finding", reader.accept, "Y"),
        answer("dismiss-mark", _MENU, "Dismiss the mark", reader.dismiss, "N"),
    )
    yield from section(
        "options",
        option("sort-by-score", _MENU, "Sort the worklist by score", reader.sort_worklist, checked=False),
        option(
            "marks-on-opening",
            _MENU,
            "Show marks on opening an exam",
            reader.show_on_opening,
            checked=reader.on_opening,
        ),
    )
