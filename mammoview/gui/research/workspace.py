"""The Research workspace."""

from collections.abc import Sequence
from pathlib import Path

from mammoview.gui.commands import CommandSet
from mammoview.gui.context import AppContext
from mammoview.gui.widgets import EmptyPane
from mammoview.gui.workspace import Workspace


class ResearchWorkspace(Workspace):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.commands = CommandSet([], self)
        self.setCentralWidget(EmptyPane("Research", "Open a collection or a feature table."))

    def open_paths(self, paths: Sequence[Path]) -> None:
        pass

    def start_demo(self) -> None:
        pass
