"""The dock in which work is set up: the data, the forms, the estimated time, and Start and Stop."""

from functools import partial
from typing import TypeVar, cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea, QTabWidget, QWidget

from mammoview.core.errors import InputError
from mammoview.experiments.design.settings import Experiment
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.common.layouts import STRETCH, column, panel, row
from mammoview.gui.common.widgets import plain_label, push_button
from mammoview.gui.research.control.runner import Runner
from mammoview.gui.research.panes.deferred import Deferred
from mammoview.gui.research.setup.compare_form import CompareForm
from mammoview.gui.research.setup.data_panel import DataPanel
from mammoview.gui.research.setup.heads_form import HeadsForm
from mammoview.gui.research.setup.start_form import StartForm
from mammoview.gui.research.setup.train_form import TrainForm
from mammoview.models.method import Method

COMPARE, TRAIN, THREE_HEADS = range(3)
_FORMS: dict[str, type[StartForm]] = {"Compare": CompareForm, "Train one": TrainForm, "Three heads": HeadsForm}
SomeForm = TypeVar("SomeForm", bound=StartForm)


class SetupPanel(QWidget):
    changed = Signal()

    def __init__(self, context: AppContext, runner: Runner, data: DataPanel) -> None:
        super().__init__()
        self._context, self._runner, self.data = context, runner, data
        self._estimating = LatestJob(context, self, quiet=True)
        self._forms: dict[type, StartForm] = {}
        self.tabs = QTabWidget(usesScrollButtons=False)
        for title, kind in _FORMS.items():
            self.tabs.addTab(_scrolling(Deferred(partial(self.form, kind))), title)
        self.estimate, self.problem = plain_label(role="muted"), plain_label(role="warning")
        self.start_button = push_button("Compare", self.start, primary=True)
        self.stop_button = push_button("Stop", self.stop)
        buttons = row((self.start_button, 2), (self.stop_button, 1))
        self.setLayout(column(data, (self.tabs, 1), self.estimate, self.problem, buttons, margins=(10, 4, 6, 6)))
        self.setMinimumWidth(304)

        for changed in (self.data.changed, self.tabs.currentChanged):
            changed.connect(self._check_form)
        runner.latest_job.changed.connect(self._show_buttons)
        self.problem.hide()
        self._show_buttons()

    def form(self, kind: type[SomeForm]) -> SomeForm:
        """The form of that kind, which is built when first needed."""
        if kind not in self._forms:
            self._forms[kind] = kind(self._context, self.data, self._runner)
            self._forms[kind].changed.connect(self._check_form)
        return cast(SomeForm, self._forms[kind])

    @property
    def can_start(self) -> bool:
        return self.data.table is not None and not self._runner.latest_job.busy

    @property
    def can_stop(self) -> bool:
        return self._runner.latest_job.busy or self.data.latest_job.busy

    def take_settings(self, experiment: Experiment) -> None:
        self.tabs.setCurrentIndex(COMPARE)
        self.form(CompareForm).take_settings(experiment)

    def take_method(self, method: Method) -> None:
        self.tabs.setCurrentIndex(TRAIN)
        self.form(TrainForm).take_method(method)

    def start(self, form: int | None = None) -> None:
        """Starts what that form asks for, or else the one on show."""
        if form is not None:
            self.tabs.setCurrentIndex(form)
        if self.data.table is not None and self.can_start:
            with self._context.dialogs.reporting_errors():
                self._form_on_show().request(self.data.table).start()

    def stop(self) -> None:
        (self._runner.latest_job if self._runner.latest_job.busy else self.data.latest_job).stop()

    def _form_on_show(self) -> StartForm:
        return self.form(_FORMS[self.tabs.tabText(self.tabs.currentIndex())])

    def _check_form(self) -> None:
        self.start_button.setText("Compare" if self.tabs.currentIndex() == COMPARE else "Train")
        self._estimating.abandon()
        self.problem.clear()
        if self.data.table is None:
            self.estimate.clear()
        else:
            try:
                estimate = self._form_on_show().request(self.data.table).estimate
                self._estimating.start("Estimating", lambda _: estimate(), self.estimate.setText, self.estimate.setText)
            except InputError as mistake:
                self.problem.setText(str(mistake))
        self.estimate.setVisible(not self.problem.text())
        self.problem.setVisible(bool(self.problem.text()))
        self._show_buttons()

    def _show_buttons(self) -> None:
        self.start_button.setEnabled(self.can_start and not self.problem.text())
        self.stop_button.setEnabled(self.can_stop)
        self.changed.emit()


def _scrolling(form: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(panel(column(form, STRETCH, margins=(0, 8, 0, 0))))
    return area
