"""The dock in which work is set up: the data, the forms, the estimated time, and Start and Stop."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QScrollArea, QTabWidget, QVBoxLayout, QWidget

from mammoview.core.errors import InputError
from mammoview.core.progress import Progress
from mammoview.datasets.table import FeatureTable
from mammoview.experiments.estimates import estimate_seconds
from mammoview.experiments.settings import Experiment
from mammoview.gui.context import AppContext
from mammoview.gui.research.compare_form import CompareForm
from mammoview.gui.research.data_panel import DataPanel
from mammoview.gui.research.lane import Lane
from mammoview.gui.research.runner import Runner
from mammoview.gui.research.train_form import TrainForm
from mammoview.gui.widgets import plain_label, push_button, rough_duration
from mammoview.models.method import Method
from mammoview.reduction.catalog import NO_REDUCTION

_COMPARE, _TRAIN = range(2)


class SetupPanel(QWidget):
    changed = Signal()

    def __init__(self, context: AppContext, runner: Runner) -> None:
        super().__init__()
        self._context, self._runner = context, runner
        self._estimating = Lane(context, self, quiet=True)
        self.data = DataPanel(context)
        self.compare_form, self.train_form = CompareForm(context, self.data), TrainForm(self.data)
        self.tabs = QTabWidget()
        self.tabs.addTab(_scrolling(self.compare_form), "Compare")
        self.tabs.addTab(_scrolling(self.train_form), "Train one")
        self.estimate, self.problem = plain_label(role="muted"), plain_label(role="warning")
        self.start_button = push_button("", self.start, primary=True)
        self.stop_button = push_button("Stop", self.stop)
        buttons = QHBoxLayout()
        buttons.addWidget(self.start_button, 2)
        buttons.addWidget(self.stop_button, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 4, 6, 6)
        layout.addWidget(self.data)
        layout.addWidget(self.tabs, 1)
        layout.addWidget(self.estimate)
        layout.addWidget(self.problem)
        layout.addLayout(buttons)
        self.setMinimumWidth(292)

        for changed in (
            self.data.changed,
            self.compare_form.changed,
            self.train_form.changed,
            self.tabs.currentChanged,
        ):
            changed.connect(self._check_form)
        runner.lane.changed.connect(self._show_buttons)
        self._check_form()

    @property
    def can_start(self) -> bool:
        return self.data.table is not None and not self._runner.lane.busy

    @property
    def can_stop(self) -> bool:
        return self._runner.lane.busy or self.data.lane.busy

    def compare(self) -> None:
        self.tabs.setCurrentIndex(_COMPARE)
        self.start()

    def train(self) -> None:
        self.tabs.setCurrentIndex(_TRAIN)
        self.start()

    def take_settings(self, experiment: Experiment) -> None:
        self.tabs.setCurrentIndex(_COMPARE)
        self.compare_form.take_settings(experiment)

    def take_method(self, method: Method) -> None:
        self.tabs.setCurrentIndex(_TRAIN)
        self.train_form.take_method(method)

    def start(self) -> None:
        table = self.data.table
        if table is None or not self.can_start:
            return
        with self._context.dialogs.reporting_errors():
            experiment = self._experiment(table)
            if self.tabs.currentIndex() == _TRAIN:
                self._runner.train(table, experiment)
            else:
                self._runner.compare(table, experiment, self.compare_form.test_data)

    def stop(self) -> None:
        (self._runner.lane if self._runner.lane.busy else self.data.lane).stop()

    def _experiment(self, table: FeatureTable) -> Experiment:
        experiment = (self.train_form if self.tabs.currentIndex() == _TRAIN else self.compare_form).experiment()
        features = len(table.feature_names)
        if not experiment.target:
            raise InputError("This data has no column with two or more classes to predict.")
        if experiment.reducers != (NO_REDUCTION,) and experiment.dims[-1] > features:
            raise InputError(f"d = {experiment.dims[-1]} is above the data's {features:,} features.")
        return experiment

    def _check_form(self) -> None:
        self._runner.machines = self.compare_form.machines()
        self._estimating.abandon()
        self.problem.clear()
        if self.data.table is None:
            self.estimate.clear()
        else:
            try:
                self._estimate(self.data.table, self._experiment(self.data.table))
            except InputError as mistake:
                self.problem.setText(str(mistake))
        self.estimate.setVisible(not self.problem.text())
        self.problem.setVisible(bool(self.problem.text()))
        self._show_buttons()

    def _estimate(self, table: FeatureTable, experiment: Experiment) -> None:
        """In a job, since a paper's protocol has thousands of fits to add up."""
        machines, training = self._runner.machines, self.tabs.currentIndex() == _TRAIN
        if training or self.compare_form.test_data is not None:
            experiment = replace(experiment, fixed_split=True)
        on_cluster = bool(machines.scheduler) and not training
        jobs, place = (1, " on one worker") if on_cluster else (machines.jobs, "")

        def estimate(_: Progress) -> str:
            seconds = estimate_seconds(experiment, len(table), len(table.feature_names), jobs)
            return f"Estimated time: {rough_duration(seconds)}{place}"

        self._estimating.start("Estimating", estimate, self.estimate.setText)

    def _show_buttons(self) -> None:
        self.start_button.setText("Train" if self.tabs.currentIndex() == _TRAIN else "Compare")
        self.start_button.setEnabled(self.can_start and not self.problem.text())
        self.stop_button.setEnabled(self.can_stop)
        self.changed.emit()


def _scrolling(form: QWidget) -> QScrollArea:
    page = QWidget()
    layout = QVBoxLayout(page)
    layout.setContentsMargins(0, 8, 0, 0)
    layout.addWidget(form)
    layout.addStretch()
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(page)
    return area
