"""The shortcut sheet and the About text."""

from collections.abc import Iterable, Sequence

from PySide6.QtWidgets import QWidget

from mammoview import __version__
from mammoview.gui.common.commands import CommandSet, keys_of
from mammoview.gui.common.form_dialog import FormDialog
from mammoview.gui.common.text_table import TextTable

ABOUT = f"""MammoView {__version__}

Research software, not a medical device. Do not use it to diagnose or to treat.

The code is under the MIT licence. The sample table and the bundled models are made from CBIS-DDSM \
(Sawyer-Lee, Gimenez, Hoogi and Rubin, CC BY), CDD-CESM (Khaled and others, CC BY) \
and mini-MIAS (Suckling and others, research use only); \
each model's card gives the full credit."""


class ShortcutSheet(FormDialog):
    def __init__(
        self, parent: QWidget, command_sets: Iterable[CommandSet], gestures: Sequence[tuple[str, str]]
    ) -> None:
        super().__init__(parent, "Keys and mouse")
        by_menu = {"": list(gestures)}
        for commands in command_sets:
            for command in commands.commands:
                if keys := keys_of(action := commands[command.id]):
                    by_menu.setdefault(command.menu.replace("/", " › "), []).append((keys, action.iconText()))
        self.table = TextTable(("Keys or mouse", "What it does", "Menu"))
        self.table.show_rows([(*entry, menu) for menu, entries in by_menu.items() for entry in entries])
        self.form.addRow(self.table)
        self.end_with()
        self.resize(820, 640)
