"""Rows and columns of widgets, written in the order in which they appear."""

from PySide6.QtWidgets import QBoxLayout, QLayout, QWidget

STRETCH = None
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A widget or a layout, alone or with its share of the spare room; or STRETCH, which is empty and takes one share."""

Margins = tuple[int, int, int, int]  # left, top, right, bottom
NO_MARGINS = (0, 0, 0, 0)


def row(*parts: Part, margins: Margins | None = None, spacing: int = -1) -> QBoxLayout:
    """Lays the parts out from left to right. Margins and spacing are the style's unless given."""
    return _fill(QBoxLayout(QBoxLayout.Direction.LeftToRight), parts, margins, spacing)


def column(*parts: Part, margins: Margins | None = None, spacing: int = -1) -> QBoxLayout:
    """Lays the parts out from top to bottom. Margins and spacing are the style's unless given."""
    return _fill(QBoxLayout(QBoxLayout.Direction.TopToBottom), parts, margins, spacing)


def panel(layout: QLayout) -> QWidget:
    """A plain widget that holds the layout."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], margins: Margins | None, spacing: int) -> QBoxLayout:
    layout.setSpacing(spacing)
    if margins:
        layout.setContentsMargins(*margins)
    for part in parts:
        content, share = part if isinstance(part, tuple) else (part, 0)
        if content is STRETCH:
            layout.addStretch(1)
        elif isinstance(content, QLayout):
            layout.addLayout(content, share)
        else:
            layout.addWidget(content, share)
    return layout
