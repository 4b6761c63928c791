"""Fields of the reading panel. They leave the keys to the viewer, and ignore a wheel that merely passes over."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QSpinBox, QWidget

from mammoview.gui.common import theme
from mammoview.gui.common.choice import Choice
from mammoview.gui.common.layouts import NO_MARGINS, row
from mammoview.gui.common.widgets import push_button

_NOT_GIVEN = "–"


class OptionalChoice(Choice):
    """One of some words, or none: empty text. A mapping gives the text to show for each word."""

    def __init__(
        self, name: str, words: Sequence[str] | Mapping[str, str], on_choice: Callable[[str], object], *, hint: str = ""
    ) -> None:
        titles = words if isinstance(words, Mapping) else {word: word for word in words}
        super().__init__([("", _NOT_GIVEN), *titles.items()])
        self.setMinimumWidth(0)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setPlaceholderText(hint or _NOT_GIVEN)
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.activated.connect(lambda index: on_choice(self.itemData(index)))

    def show_value(self, word: str) -> None:
        self.setCurrentIndex(self.findData(word) if word else -1)
        if (style := "" if word else f"QComboBox {{ color: {theme.MUTED}; }}") != self.styleSheet():
            self.setStyleSheet(style)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class ChoiceBar(QWidget):
    """A button for each word. A click on the chosen one clears it."""

    def __init__(self, name: str, words: Sequence[str], on_choice: Callable[[str], object]) -> None:
        super().__init__()
        self._on_choice = on_choice
        self.buttons = {word: self._button(name, word) for word in words}
        self.setStyleSheet("QPushButton { padding: 4px 0; }")
        self.setLayout(row(*((button, 1) for button in self.buttons.values()), margins=NO_MARGINS, spacing=2))

    def show_value(self, chosen: str) -> None:
        for word, button in self.buttons.items():
            button.setChecked(word == chosen)

    def _button(self, name: str, word: str) -> QPushButton:
        button = quiet_button(word, lambda: self._on_choice(word if self.buttons[word].isChecked() else ""))
        button.setCheckable(True)
        button.setToolTip(f"{name} {word}")
        button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        return button


class SuspicionField(QSpinBox):
    """0 to 100, or none."""

    def __init__(self, name: str, on_score: Callable[[int | None], object]) -> None:
        super().__init__()
        self.setRange(-1, 100)
        self.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setSpecialValueText(_NOT_GIVEN)
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setValue(-1)
        self.valueChanged.connect(lambda score: on_score(None if score < 0 else score))
        self.lineEdit().textEdited.connect(self._clear_if_empty)
        self.lineEdit().cursorPositionChanged.connect(self._select_dash)

    def show_value(self, score: int | None) -> None:
        if (value := -1 if score is None else score) != self.value():
            with QSignalBlocker(self):
                self.setValue(value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _clear_if_empty(self, text: str) -> None:
        if not text:
            self.setValue(-1)
            self.selectAll()

    def _select_dash(self) -> None:
        """So that typing replaces it."""
        if self.hasFocus() and self.text() == _NOT_GIVEN:
            self.selectAll()


def quiet_button(title: str, on_click: Callable[[], object], *, primary: bool = False) -> QPushButton:
    button = push_button(title, on_click, primary=primary)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return button
