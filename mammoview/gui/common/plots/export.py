"""Asks how and where to save a figure, and draws it in a job."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from mammoview.figures.figure import Figure, FigureSheet
from mammoview.figures.page import FIGURE_FILE, LARGEST_MM, SMALLEST_MM, Page
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.form_dialog import FormDialog

_FORMATS = {"pdf": "PDF", "png": "PNG picture, 300 dots an inch", "svg": "SVG drawing"}


class FigureDialog(FormDialog):
    """Asks for a figure's format and size, starting from those of the last export."""

    def __init__(self, context: AppContext, parent: QWidget) -> None:
        super().__init__(parent, "Export the figure", "A journal's column is about 85 mm wide, and its page 170 mm.")
        self._settings = settings = context.settings
        self.format = self.add_choice("Format", _FORMATS, str(settings.value("figures/format", "pdf")))
        self.across = QSpinBox(minimum=SMALLEST_MM, maximum=LARGEST_MM, suffix=" mm")
        self.down = QSpinBox(minimum=SMALLEST_MM - 1, maximum=LARGEST_MM, suffix=" mm")
        self.down.setSpecialValueText("Automatic")
        self.across.setValue(int(str(settings.value("figures/width", 170))))
        self.down.setValue(int(str(settings.value("figures/height", 0))))
        self.titled = QCheckBox("With its title")
        self.titled.setChecked(str(settings.value("figures/titled", "true")).lower() == "true")
        for title, field in (("Width", self.across), ("Height", self.down), ("", self.titled)):
            self.form.addRow(title, field)
        self.end_with("Export…")
        self.accepted.connect(self._remember)

    def page(self) -> Page:
        height = self.down.value()
        return Page(self.across.value(), height if height >= SMALLEST_MM else 0, self.titled.isChecked())

    def _remember(self) -> None:
        chosen = self.format.currentData(), self.across.value(), self.down.value(), self.titled.isChecked()
        for name, value in zip(("format", "width", "height", "titled"), chosen, strict=True):
            self._settings.setValue(f"figures/{name}", value)


def export_figure(
    context: AppContext, parent: QWidget, name: str, make: Callable[[], Figure | FigureSheet], hidden: frozenset[str]
) -> None:
    """Asks how and where to save a figure, then calls `make` and draws it in a job."""
    dialog = FigureDialog(context, parent)
    if not context.dialogs.run(dialog):
        return
    kind, page = dialog.format.currentData(), replace(dialog.page(), hidden=hidden)

    def write(path: Path) -> None:
        from mammoview.figures.drawing import save_figure

        save_figure(make(), path, page)

    suggested, filters = f"{name.replace(' ', '-').lower()}.{kind}", f"{_FORMATS[kind]} (*.{kind})"
    context.save_in_job(context.dialogs.choose_output("Export the figure", suggested, filters, FIGURE_FILE), write)
