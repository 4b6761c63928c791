"""Each thing that a user can do, declared once for its menu, shortcut, toolbar and the help sheet."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Slot
from PySide6.QtGui import QAction, QActionGroup, QKeySequence


@dataclass(frozen=True)
class Command:
    """One menu item. `menu` reads "View" or "View/Layout"; a line separates neighbours of different `section`.

    `shortcut` may list several keys, as in "X; Del", of which the first is shown.
    A command with `checked` is a switch, and its `run` takes the new state. Switches of one `group` exclude each other.
    `possible`, and `checked` if it is a function, are asked at each `CommandSet.refresh`.
    """

    id: str
    menu: str
    title: str
    run: Callable[..., object]
    shortcut: str = ""
    tip: str = ""
    section: str = ""
    checked: bool | Callable[[], object] | None = None
    group: str = ""
    possible: Callable[[], object] | None = None
    repeats: bool = True  # while its key is held


def section(name: str, *commands: Command) -> Iterator[Command]:
    return (replace(command, section=name) for command in commands)


def keys_of(action: QAction) -> str:
    """An action's shortcut as this system writes it, or nothing."""
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)


class CommandSet(QObject):
    """The QActions of a list of commands, by id."""

    def __init__(self, commands: Iterable[Command], parent: QObject) -> None:
        super().__init__(parent)
        self.commands = tuple(commands)
        self._groups: dict[str, QActionGroup] = {}
        self._actions = {command.id: self._make_action(command) for command in self.commands}

    def __getitem__(self, command_id: str) -> QAction:
        return self._actions[command_id]

    @Slot()
    def refresh(self) -> None:
        for command in self.commands:
            if command.possible:
                self[command.id].setEnabled(bool(command.possible()))
            if callable(command.checked):
                self[command.id].setChecked(bool(command.checked()))

    def _make_action(self, command: Command) -> QAction:
        action = QAction(command.title, self)
        action.setShortcuts([QKeySequence(keys) for keys in command.shortcut.split("; ") if keys])
        action.setAutoRepeat(command.repeats)
        action.setStatusTip(command.tip)
        keys = keys_of(action)
        action.setToolTip((command.tip or action.iconText()) + (f" ({keys})" if keys else ""))
        if command.checked is None:
            action.triggered.connect(lambda: command.run())
            return action
        action.setCheckable(True)
        action.setChecked(command.checked is True)
        action.triggered.connect(lambda: command.run(action.isChecked()))
        if command.group:
            if command.group not in self._groups:
                self._groups[command.group] = QActionGroup(self)
            self._groups[command.group].addAction(action)
        return action
