"""The parameters of the chosen reducers and classifiers, built from their catalog rows."""

from collections.abc import Iterable, Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mammoview.core.catalog import Entry, Value
from mammoview.gui.common.widgets import plain_label
from mammoview.gui.research.setup.fields import Form, ParameterField


class ParameterForm(QWidget):
    """A field for each parameter, named like `moae.population`. Values are kept while their method is unticked."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, ParameterField] = {}
        self._values: dict[str, Value] = {}
        self._entries: list[Entry] | None = None
        self._form = Form(self)

    def show_methods(self, entries: Iterable[Entry], values: Mapping[str, Value] | None = None) -> None:
        """Shows these methods' fields. `values` replaces all that was typed; a name like `population` serves all.

        A method that is ticked later starts from its own defaults, not from a budget that was meant for another.
        """
        self._values = self._values | self._typed() if values is None else dict(values)
        entries = [entry for entry in entries if entry.parameters]
        if entries != self._entries:
            self._build(entries)
        for name, field in self.fields.items():
            field.show_value(self._values.get(name, self._values.get(field.parameter.name, field.parameter.default)))
        self._values = self._typed() if values is not None else self._values

    def values(self) -> dict[str, Value]:
        """The shown parameters that differ from their defaults."""
        return {
            name: value
            for name, field in self.fields.items()
            if (value := field.parameter.parse(field.value())) != field.parameter.default
        }

    def _typed(self) -> dict[str, Value]:
        return {name: field.value() for name, field in self.fields.items()}

    def _build(self, entries: list[Entry]) -> None:
        self._entries, self.fields = entries, {}
        while self._form.rowCount():
            self._form.removeRow(0)
        for entry in entries:
            self._form.addRow(plain_label(entry.title, "muted", wrap=False))
            for parameter in entry.parameters:
                field = self.fields[f"{entry.name}.{parameter.name}"] = ParameterField(parameter, self._form)
                field.edited.connect(self.edited)
        if not entries:
            self._form.addRow(plain_label("These methods have no parameters.", "muted", wrap=False))
