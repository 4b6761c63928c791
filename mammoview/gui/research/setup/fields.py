"""The inputs from which Research's forms are made."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject, QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QLineEdit,
    QMenu,
    QSpinBox,
    QToolButton,
    QWidget,
    QWidgetAction,
)

from mammoview.core.catalog import Entry, Parameter, Value
from mammoview.gui.common.choice import Choice
from mammoview.gui.common.layouts import NO_MARGINS, column
from mammoview.gui.common.widgets import plain_label

_LABEL_WIDTH = 114  # the same in every form, so that their fields line up
_LARGEST_INT = 2**31 - 1


class Form(QFormLayout):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setContentsMargins(0, 0, 0, 0)
        self.setVerticalSpacing(5)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(self, title: str, field: QWidget, tip: str = "", position: int = -1) -> None:
        label = plain_label(title, wrap=False)
        label.setFixedWidth(_LABEL_WIDTH)
        field.setToolTip(tip or field.toolTip())
        field.setAccessibleName(title)
        label.setToolTip(field.toolTip())
        if isinstance(field, QComboBox | QSpinBox):
            field.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            field.installEventFilter(self)
        self.insertRow(position, label, field)

    def eventFilter(self, field: QObject, event: QEvent) -> bool:
        """Keeps the wheel from changing the fields that pass under the pointer as the form scrolls."""
        if event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        return False


class FoldingSection(QWidget):
    """A heading that folds its content away."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self.button = QToolButton(arrowType=Qt.ArrowType.RightArrow)
        self.button.setText(title)
        self.button.setCheckable(True)
        self.button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.button.setStyleSheet("QToolButton { border: none; font-weight: 600; icon-size: 9px; padding: 3px 0; }")
        self.button.toggled.connect(self._fold)
        self._content = content
        self.setLayout(column(self.button, content, margins=NO_MARGINS))
        content.hide()

    def _fold(self, unfolded: bool) -> None:
        self._content.setVisible(unfolded)
        self.button.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)


def options_of(entries: Iterable[Entry]) -> list[tuple[str, str, str]]:
    return [(entry.name, entry.title, entry.summary) for entry in entries]


class _Row(QCheckBox):
    def hitButton(self, _: QPoint) -> bool:
        return True  # also beside its text, as in any list


class MultiChoice(Choice):
    """Any number of a catalog's rows, ticked in a list that stays open."""

    changed = Signal()

    def __init__(self, entries: Iterable[Entry]) -> None:
        super().__init__([("", "")])
        self._entries = tuple(entries)
        self.names: tuple[str, ...] = ()
        self.boxes: dict[str, QCheckBox] = {}
        self.menu = QMenu(self)

    def choose_all(self, names: Iterable[str]) -> None:
        self.names = tuple(names)
        titles = {name: name for name in self.names} | {entry.name: entry.title for entry in self._entries}
        text = " · ".join(titles[name] for name in self.names)
        fits = self.fontMetrics().horizontalAdvance(text) < 150
        self.setItemText(0, (text if fits else f"{titles[self.names[0]]} +{len(self.names) - 1}") if text else "None")

    def showPopup(self) -> None:
        if not self.boxes:
            self._fill_menu()
        for name, box in self.boxes.items():
            box.setChecked(name in self.names)
        self.menu.setMinimumWidth(self.width())
        self.menu.popup(self.mapToGlobal(self.rect().bottomLeft()))

    def _fill_menu(self) -> None:
        for entry in self._entries:
            box = self.boxes[entry.name] = _Row(entry.title)
            box.setToolTip(entry.summary)
            box.setStyleSheet("QCheckBox { padding: 4px 10px; }")
            box.clicked.connect(self._read_boxes)
            action = QWidgetAction(self.menu)
            action.setDefaultWidget(box)
            self.menu.addAction(action)

    def _read_boxes(self) -> None:
        self.choose_all(name for name, box in self.boxes.items() if box.isChecked())
        self.changed.emit()


class ParameterField(QObject):
    """The editor that suits a parameter's type, as a row of a form. `edited` comes only from the user."""

    edited = Signal()

    def __init__(self, parameter: Parameter, form: Form) -> None:
        self.editor: QSpinBox | QLineEdit | Choice
        if parameter.kind in (bool, str):
            self.editor = Choice((name, name) for name in parameter.choices or ("true", "false"))
            changed = self.editor.activated
        elif parameter.kind is int and not parameter.choices:
            self.editor = QSpinBox()
            self.editor.setRange(int(parameter.minimum or 0), int(parameter.maximum or _LARGEST_INT))
            changed = self.editor.valueChanged
        else:
            self.editor = QLineEdit()  # a spin box cannot span 1e-9 to 1e9
            changed = self.editor.textEdited
        super().__init__(self.editor)
        self.parameter = parameter
        self.show_value(parameter.default)
        changed.connect(self.edited)
        bounded = parameter.minimum is not None and parameter.maximum is not None
        limits = f"From {parameter.minimum:,} to {parameter.maximum:,}; usually" if bounded else "Usually"
        form.add(parameter.title, self.editor, f"{parameter.help}\n{limits} {parameter.default}.")

    def value(self) -> Value:
        """The value as typed. The settings that take it check its range."""
        if isinstance(self.editor, QSpinBox):
            return self.editor.value()
        return self.editor.name if isinstance(self.editor, Choice) else self.editor.text()

    def show_value(self, value: Value) -> None:
        with QSignalBlocker(self.editor):
            if isinstance(self.editor, QSpinBox):
                self.editor.setValue(int(value))
            elif isinstance(self.editor, Choice):
                self.editor.choose(str(value).lower() if isinstance(value, bool) else str(value))
            else:
                self.editor.setText(str(value))
