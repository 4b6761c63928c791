"""The Review workspace."""

from collections.abc import Sequence
from pathlib import Path

from mammoview.gui.commands import CommandSet
from mammoview.gui.context import AppContext
from mammoview.gui.widgets import EmptyPane
from mammoview.gui.workspace import Workspace
from mammoview.imaging.geometry import Box


class ReviewWorkspace(Workspace):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.commands = CommandSet([], self)
        self.setCentralWidget(EmptyPane("Open a mammogram", "Drop images or a folder here."))

    def open_paths(self, paths: Sequence[Path]) -> None:
        raise NotImplementedError

    def show_image(self, path: Path, box: Box | None) -> None:
        raise NotImplementedError
