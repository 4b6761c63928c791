"""A model's card: how reliable it is, where it has not been tested, and what it was made from."""

from html import escape
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QTextBrowser

from mammoview.core.progress import Progress
from mammoview.gui.common import theme
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.form_dialog import FormDialog
from mammoview.gui.common.latest_job import LatestJob

if TYPE_CHECKING:
    from mammoview.models.model import Model


class CardView(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.setOpenLinks(False)
        self.document().setDocumentMargin(14)


class CardDialog(FormDialog):
    """The card of the model in use."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(QApplication.activeWindow(), "Model card")
        self.card = CardView()
        self.card.setPlainText("Loading the model…")
        self.form.addRow(self.card)
        self.end_with()
        self.resize(760, 640)
        loading = LatestJob(context, self, quiet=True)
        loading.start("Loading the model", _active_card, self.card.setHtml, self.card.setPlainText)


def _active_card(progress: Progress) -> str:
    from mammoview.models.library.installed import active_model

    return card_html(active_model())


def card_html(model: "Model") -> str:
    from mammoview.models.library.card_text import SCORE_HEADER, score_rows, sections

    parts = [f"<h2>{escape(model.name)}</h2><p style='color: {theme.MUTED}'>{escape(model.card.validation)}</p>"]
    if rows := score_rows(model):
        parts.append("<table width='100%' cellspacing='0' cellpadding='3' style='margin-top: 8px'>")
        for group, *cells in rows:
            if group:
                parts.append(_row((group, *SCORE_HEADER[2:]), f"background: {theme.RAISED}; font-weight: bold"))
            parts.append(_row(tuple(cells)))
        parts.append("</table>")
    for section in sections(model):
        parts.append(f"<h3>{section.title}</h3><ul style='-qt-list-indent: 0; margin-left: 16px'>")
        parts += [*(f"<li>{escape(line)}</li>" for line in section.lines), "</ul>"]
    return "".join(parts)


def _row(cells: tuple[str, ...], style: str = "") -> str:
    name, value, cases = map(escape, cells)
    return f"<tr style='{style}'><td>{name}</td><td nowrap>{value}</td><td align='right'>{cases}</td></tr>"
