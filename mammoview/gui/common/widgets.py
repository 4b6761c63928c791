"""Small widgets that both workspaces use."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QLabel, QProgressBar, QPushButton, QWidget

from mammoview.gui.common.layouts import STRETCH, column, row

_STEPS = 1000


def plain_label(text: str = "", role: str = "", *, wrap: bool = True) -> QLabel:
    """A label that never reads its text as HTML. The theme styles the roles heading, title, muted and warning."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setWordWrap(wrap)
    label.setProperty("role", role)
    return label


def show_text(label: QLabel, text: str) -> None:
    """Sets a label's text, and hides the label while it has none."""
    label.setText(text)
    label.setVisible(bool(text))


def push_button(title: str, on_click: Callable[[], object], *, primary: bool = False) -> QPushButton:
    button = QPushButton(title)
    button.setProperty("primary", primary)
    button.clicked.connect(lambda: on_click())
    return button


def grey_image(pixels: np.ndarray) -> QImage:
    """A QImage that owns a copy of 8-bit pixels."""
    pixels = np.ascontiguousarray(pixels, dtype=np.uint8)
    rows, columns = pixels.shape
    return QImage(pixels.data, columns, rows, columns, QImage.Format.Format_Grayscale8).copy()


class EmptyPane(QWidget):
    """Stands where there is nothing to show yet, and says what to do next."""

    def __init__(self, title: str, advice: str, *buttons: QPushButton, role: str = "title") -> None:
        super().__init__()
        self.title, self.advice = plain_label(title, role), plain_label(advice, "muted")
        for label in (self.title, self.advice):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for button in buttons:
            button.setMinimumWidth(240)
        centred = (row(STRETCH, button, STRETCH) for button in buttons)
        self.setLayout(column(STRETCH, self.title, self.advice, *centred, STRETCH, spacing=10))


class ProgressBar(QProgressBar):
    def __init__(self) -> None:
        super().__init__(textVisible=False)

    def show_fraction(self, fraction: float, _message: str = "") -> None:
        """Shows a job's progress. At 0 the bar only shows that work goes on."""
        self.setMaximum(_STEPS if fraction else 0)
        self.setValue(round(fraction * _STEPS))


def rough_duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 1.5 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"
