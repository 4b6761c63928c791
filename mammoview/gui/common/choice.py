"""The window's drop-down list."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox


class Choice(QComboBox):
    """One of several names, each shown by its title. `activated` comes only from the user."""

    def __init__(self, options: Iterable[Sequence[str]] = ()) -> None:
        super().__init__()
        self.setMinimumWidth(100)  # or a long name would widen the form
        self.setMaxVisibleItems(20)
        self._options: list[Sequence[str]] = []
        self.offer(options)

    def offer(self, options: Iterable[Sequence[str]]) -> None:
        """Sets the options, each a name, a title and perhaps a tooltip. The current name stays if it is offered."""
        options = list(options)
        if options == self._options:
            return
        self._options, current = options, self.name
        self.clear()
        for name, title, *tip in options:
            self.addItem(title, name)
            self.setItemData(self.count() - 1, "".join(tip), Qt.ItemDataRole.ToolTipRole)
        self.choose(current)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()

    @property
    def name(self) -> str:
        return str(self.currentData() or "")

    @property
    def offered(self) -> list[str]:
        return [option[0] for option in self._options]

    def choose(self, name: str) -> None:
        self.setCurrentIndex(max(self.findData(name), 0))
