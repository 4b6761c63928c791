"""The form of a comparison."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from mammoview.classifiers.catalog import CLASSIFIERS
from mammoview.core.catalog import Entry, Parameter
from mammoview.core.labels import in_reading_order
from mammoview.core.parallel import default_jobs
from mammoview.datasets.feature_table import FeatureTable
from mammoview.experiments.design.duration import estimate_seconds
from mammoview.experiments.design.plan import plan_points
from mammoview.experiments.design.presets import DEFAULT_PRESET, PRESETS
from mammoview.experiments.design.settings import (
    DIM,
    FOLDS,
    METRIC_NAMES,
    REPEATS,
    Experiment,
    dims_text,
    parse_dims,
    positive_class,
)
from mammoview.experiments.design.sweeps import SET
from mammoview.gui.common.choice import Choice
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.widgets import plain_label
from mammoview.gui.research.control.runner import Machines, Runner
from mammoview.gui.research.setup.data_panel import FILE_KINDS, Data, DataPanel, preview_data
from mammoview.gui.research.setup.fields import FoldingSection, Form, MultiChoice, ParameterField
from mammoview.gui.research.setup.parameter_form import ParameterForm
from mammoview.gui.research.setup.start_form import StartForm, StartRequest, check_against, estimate_text
from mammoview.gui.research.setup.sweeps_form import SweepsForm
from mammoview.models.method import SEED
from mammoview.models.seen_rows import NETWORK_SET, has_network_features
from mammoview.reduction.catalog import NO_REDUCTION, REDUCERS
from mammoview.validation.metrics import METRICS

_CUSTOM = ("custom", "Custom", "Your own settings.")
_FOLDS, _OWN_SPLIT, _TEST_FOLDER, _TEST_FILE = "folds", "own", "folder", "file"
_SPLITS = (
    (_FOLDS, "Folds by patient", "Cross-validation in which no patient is on both sides."),
    (_OWN_SPLIT, "The data's own split", "Train and test as the column 'split' says."),
    (_TEST_FOLDER, "Another collection…", "Train on all of this data, and test on a folder."),
    (_TEST_FILE, "Another table…", "Train on all of this data, and test on a table or manifest."),
)
_METRICS = (
    ("", "Automatic", "Accuracy, or AUROC if a class is rare."),
    *((name, METRICS[name.replace("-", "_")], "") for name in METRIC_NAMES),
)
_USUAL_FEATURES = 70


class CompareForm(StartForm):
    """Sets up a comparison. A preset follows the data's number of features, until an edit turns it into Custom."""

    def __init__(self, context: AppContext, data: DataPanel, runner: Runner) -> None:
        super().__init__(context, data, runner)
        self.test_data: Data | None = None
        self.preset = Choice([*((name, preset.title, preset.summary) for name, preset in PRESETS.items()), _CUSTOM])
        self.preset.choose(DEFAULT_PRESET)
        self.reducers, self.classifiers = MultiChoice(REDUCERS), MultiChoice(CLASSIFIERS)
        self.dims = QLineEdit(placeholderText="2 5 10-12")
        self.sweeps, self.judged_by, self.name = SweepsForm(), Choice(_METRICS), QLineEdit(placeholderText="Optional")
        self.unseen_only = QCheckBox("Only patients new to the network")
        self.unseen_only.setToolTip("Leaves out the patients that the bundled network was trained on.")
        self.parameters = ParameterForm()
        self._form = form = Form(self)
        form.add("Preset", self.preset, "Fills in everything below.")
        form.add("Reducers", self.reducers, "Each is scored with each classifier, on the same folds.")
        form.add("Classifiers", self.classifiers, "Fitted on the reducer's codes.")
        form.add("Values of d", self.dims, f"{DIM.help}\nNumbers and ranges, up to the number of features.")
        form.addRow(self.sweeps)
        form.addRow(self.unseen_only)
        form.add("Judge by", self.judged_by, "Drives the curves, the choice of the best point and the tests.")
        form.add("Name", self.name, "What the run is called in the list.")
        form.addRow(FoldingSection("Parameters", self.parameters))
        form.addRow(evaluation := FoldingSection("Evaluation", self._build_evaluation()))
        form.addRow(FoldingSection("Machines", self._build_machines()))
        evaluation.button.setChecked(True)

        self.preset.activated.connect(self._choose_preset)
        for picker in (self.reducers, self.classifiers):
            picker.changed.connect(self._follow_methods)
        edits = (self.dims.textEdited, self.sweeps.edited, self.judged_by.activated, self.parameters.edited)
        for edited in (*edits, self.folds.edited, self.repeats.edited):
            edited.connect(self._customise)
        self.split.activated.connect(self._choose_split)
        clicks = (self.audit.clicked, self.unseen_only.clicked)
        for edited in (*clicks, self.seed.edited, self.jobs.edited, self.scheduler.textEdited):
            edited.connect(self._show_state)
        data.changed.connect(self._fit_preset)
        self._fit_preset()

    def request(self, table: FeatureTable) -> StartRequest:
        experiment, machines = self.experiment(), self._runner.machines
        check_against(table, experiment)
        shape = experiment if self.test_data is None else replace(experiment, fixed_split=True)

        def estimate() -> str:
            extracts = bool(table.cases) and any(point.variant for point in plan_points(shape, lambda _: 1))
            seconds = estimate_seconds(
                shape, len(table), len(table.feature_names), 1 if machines.scheduler else machines.jobs
            )
            return (
                estimate_text(seconds) + " on one worker" * bool(machines.scheduler) + ", after extraction" * extracts
            )

        return StartRequest(
            partial(self._runner.compare, table, experiment, self.test_data, self.name.text().strip()), estimate
        )

    def experiment(self) -> Experiment:
        return Experiment(
            target=self._data.target.name,
            reducers=self.reducers.names,
            classifiers=self.classifiers.names,
            dims=parse_dims(self.dims.text()),
            parameters=self.parameters.values(),
            sweeps=self.sweeps.sweeps(),
            sample=int(self.sweeps.sample.value()),
            metric=self.judged_by.name,
            positive=self.positive.name,
            folds=int(self.folds.value()),
            repeats=int(self.repeats.value()),
            seed=int(self.seed.value()),
            fixed_split=self.split.name == _OWN_SPLIT,
            audit=self.audit.isChecked(),
            unseen_only=self.unseen_only.isChecked() and not self.unseen_only.isHidden(),
        )

    def take_settings(self, experiment: Experiment) -> None:
        self.preset.choose(_CUSTOM[0])
        self.test_data = None
        self.split.choose(_OWN_SPLIT if experiment.fixed_split else _FOLDS)
        self.seed.show_value(experiment.seed)
        self.audit.setChecked(experiment.audit)
        self.unseen_only.setChecked(experiment.unseen_only)
        self._show_methods(experiment)
        self._data.ask_for(self._data.sets.names, experiment.target)
        self.positive.choose(experiment.positive)

    def _build_evaluation(self) -> QWidget:
        page = QWidget()
        self._evaluation = form = Form(page)
        self.split, self.test_name = Choice(_SPLITS), plain_label(role="muted")
        form.add("Test on", self.split, "Which patients are held out to score on.")
        form.add("", self.test_name)
        self.folds, self.repeats, self.seed = (ParameterField(one, form) for one in (FOLDS, REPEATS, SEED))
        self.positive = Choice()
        form.add("Positive class", self.positive, "The one that sensitivity and the ROC curve are about.")
        self.audit = QCheckBox("Leakage audit")
        form.add("", self.audit, "Also shows, marked as invalid, what three flawed protocols would report.")
        return page

    def _build_machines(self) -> QWidget:
        page = QWidget()
        form = Form(page)
        self.jobs = ParameterField(
            Parameter("jobs", "Workers", "Fits at once on this machine.", default_jobs(), 1, 256), form
        )
        self.scheduler = QLineEdit(placeholderText="tcp://host:8786")
        form.add(
            "Scheduler",
            self.scheduler,
            "A Dask cluster to run the fits on; empty for this machine.\n"
            "Only features, classes and anonymous patient numbers are sent.",
        )
        return page

    def _entries(self) -> list[Entry]:
        return [*map(REDUCERS.__getitem__, self.reducers.names), *map(CLASSIFIERS.__getitem__, self.classifiers.names)]

    def _choose_preset(self) -> None:
        if preset := PRESETS.get(self.preset.name):
            own_target = preset.experiment.target != Experiment.target
            self._data.ask_for(preset.sets, preset.experiment.target if own_target else self._data.target.name)

    def _offer_classes(self) -> None:
        table = self._data.table
        classes = () if table is None else tuple(in_reading_order(filter(None, table.labels(self._data.target.name))))
        if len(classes) == 2:
            usual = classes[positive_class(classes, "")]
            self.positive.offer([("", usual), *((label, label) for label in classes if label != usual)])
        elif table is not None:
            self.positive.offer([])
        self._evaluation.setRowVisible(self.positive, len(classes) == 2)

    def _fit_preset(self) -> None:
        self._offer_classes()
        if preset := PRESETS.get(self.preset.name):
            table = self._data.table
            self._show_methods(preset.for_features(_USUAL_FEATURES if table is None else len(table.feature_names)))
        else:
            self.sweeps.offer(self._entries(), self._data.table)
            self._show_state()

    def _show_methods(self, experiment: Experiment) -> None:
        self.reducers.choose_all(experiment.reducers)
        self.classifiers.choose_all(experiment.classifiers)
        self.dims.setText(dims_text(experiment.dims))
        self.parameters.show_methods(experiment.entries, experiment.parameters)
        self.sweeps.offer(experiment.entries, self._data.table, experiment.sweeps)
        self.sweeps.sample.show_value(experiment.sample)
        self.judged_by.choose(experiment.metric)
        self.folds.show_value(experiment.folds)
        self.repeats.show_value(experiment.repeats)
        self._show_state()

    def _follow_methods(self) -> None:
        self.parameters.show_methods(self._entries())
        self.sweeps.offer(self._entries(), self._data.table)
        self._customise()

    def _choose_split(self) -> None:
        """Asks for test data if the choice needs it, and falls back to folds until the user has accepted some."""
        kind, dialogs = self.split.name, self._context.dialogs
        self.test_data = None

        def use(data: Data, *_: object) -> None:
            self.test_data = data
            self.split.choose(kind)
            self._show_state()

        if kind in (_TEST_FOLDER, _TEST_FILE):
            self.split.choose(_FOLDS)
            title = "Open the test data"
            if path := dialogs.open_folder(title) if kind == _TEST_FOLDER else dialogs.open_file(title, FILE_KINDS):
                preview_data(self._context, [path], self, use)
        self._show_state()

    def _customise(self) -> None:
        self.preset.choose(_CUSTOM[0])
        self._show_state()

    def _show_state(self) -> None:
        table, sets = self._data.table, [sweep.values for sweep in self.sweeps.sweeps() if sweep.parameter == SET.name]
        has_network = NETWORK_SET in str(sets) or (table is not None and has_network_features(table))
        self._form.setRowVisible(self.unseen_only, has_network)
        self._form.setRowVisible(self.dims, self.reducers.names != (NO_REDUCTION,))
        self.split.setItemText(0, "Folds by patient" if table is None or table.patients_known else "Folds by row")
        self.test_name.setText("" if self.test_data is None else self.test_data.name)
        self._evaluation.setRowVisible(self.test_name, self.test_data is not None)
        for field in (self.folds, self.repeats):
            self._evaluation.setRowVisible(field.editor, self.split.name == _FOLDS)
        self._runner.machines = Machines(int(self.jobs.value()), self.scheduler.text().strip())
        self.changed.emit()
