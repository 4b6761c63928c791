"""The swept axes of a comparison: a row for each, and an empty one for the next."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from mammoview.core.catalog import Entry, Parameter
from mammoview.datasets.feature_table import FeatureTable
from mammoview.experiments.design.sweeps import (
    RECIPE_AXES,
    SAMPLE,
    SET,
    Sweep,
    axis_parameter,
    named_sets,
    value_text,
)
from mammoview.features.catalog import FEATURE_SETS
from mammoview.gui.common.choice import Choice
from mammoview.gui.research.setup.fields import Form, MultiChoice, ParameterField

_NOTHING = ("", "Nothing", "")


class SweepRow(QObject):
    """One swept axis and its values. Whole feature sets are ticked in a list; all other values are typed."""

    edited = Signal()

    def __init__(self, form: Form, position: int) -> None:
        self.axis, self.values, self.sets = Choice(), QLineEdit(), MultiChoice(FEATURE_SETS)
        super().__init__(self.axis)
        self._form = form
        form.add("Also vary", self.axis, "A setting to try at several values. Several make a grid.", position)
        form.add("    over", self.values, "Separated by spaces.", position + 1)
        form.add("    over", self.sets, "Each is extracted once, and scored on the same folds.", position + 2)
        for edited in (self.values.textEdited, self.sets.changed):
            edited.connect(self.edited)
        self.show_sweep(None, ticked=False)

    def sweep(self) -> Sweep:
        typed = tuple(self.values.text().replace(",", " ").split())
        return Sweep(self.axis.name, self.sets.names if self._form.isRowVisible(self.sets) else typed)

    def show_sweep(self, sweep: Sweep | None, *, ticked: bool) -> None:
        self.axis.choose(sweep.parameter if sweep else "")
        texts = list(map(value_text, sweep.values)) if sweep else []
        self.values.setText(" ".join(texts))
        self.sets.choose_all(texts if ticked else ())
        self._form.setRowVisible(self.values, sweep is not None and not ticked)
        self._form.setRowVisible(self.sets, ticked)


class SweepsForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[SweepRow] = []
        self._offered: dict[str, Parameter] = {}
        self._table: FeatureTable | None = None
        self._form = Form(self)
        self.sample = ParameterField(SAMPLE, self._form)
        self.sample.editor.setProperty("specialValueText", "No, every point")
        self.sample.edited.connect(self.edited)
        self._show([])

    def sweeps(self) -> tuple[Sweep, ...]:
        return tuple(row.sweep() for row in self.rows if row.axis.name)

    def offer(
        self, methods: Sequence[Entry], table: FeatureTable | None, sweeps: Sequence[Sweep] | None = None
    ) -> None:
        """Offers what these methods and this table can vary. `sweeps` replace the rows; else those that apply stay."""
        self._table, self._offered = table, {}
        for parameter in (own for entry in methods for own in entry.parameters):
            self._offered.setdefault(parameter.name, parameter)
        self._offered[SET.name] = SET
        if table is None or table.cases:
            self._offered |= {own.name: own for entry in FEATURE_SETS for own in entry.parameters} | RECIPE_AXES
        for sweep in self.sweeps() if sweeps is None else sweeps:
            method = sweep.parameter.rpartition(".")[0]  # as a run from the command line may have it
            if sweeps is not None or any(entry.name == method for entry in methods):
                self._offered.setdefault(sweep.parameter, axis_parameter(sweep.parameter, methods))
        self._show([one for one in (self.sweeps() if sweeps is None else sweeps) if one.parameter in self._offered])

    def _show(self, sweeps: Sequence[Sweep]) -> None:
        while len(self.rows) <= len(sweeps):
            self.rows.append(row := SweepRow(self._form, 3 * len(self.rows)))
            row.axis.activated.connect(self._follow_axes)
            row.edited.connect(self.edited)
        self._shown = [sweep.parameter for sweep in sweeps]
        for number, row in enumerate(self.rows):
            sweep = sweeps[number] if number < len(sweeps) else None
            free = [name for name in self._offered if name not in self._shown or (sweep and name == sweep.parameter)]
            row.axis.offer([_NOTHING, *((name, self._offered[name].title, self._offered[name].help) for name in free)])
            row.show_sweep(sweep, ticked=bool(sweep and self._is_ticked(sweep)))
            self._form.setRowVisible(row.axis, number <= len(sweeps))
        self._form.setRowVisible(self.sample.editor, bool(sweeps))

    def _is_ticked(self, sweep: Sweep) -> bool:
        has_images = self._table is None or bool(self._table.cases)
        return sweep.parameter == SET.name and has_images and all(len(named_sets(one)) == 1 for one in sweep.values)

    def _follow_axes(self) -> None:
        """Rebuilds the rows. An axis that has just been chosen starts with its usual values."""
        rows = [row for row in self.rows if row.axis.name]
        self._show([row.sweep() if row.axis.name in self._shown else self._usual(row.axis.name) for row in rows])
        self.edited.emit()

    def _usual(self, axis: str) -> Sweep:
        parameter = self._offered[axis]
        if axis == SET.name:
            return Sweep(axis, self._table.sets if self._table is not None else ())
        words = (True, False) if parameter.kind is bool else parameter.choices
        return Sweep(axis, words if parameter.kind in (bool, str) else (parameter.default,))
