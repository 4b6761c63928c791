"""The form for training one method."""

from functools import partial

from mammoview.classifiers.catalog import CLASSIFIERS
from mammoview.datasets.feature_table import FeatureTable
from mammoview.experiments.design.duration import estimate_seconds
from mammoview.experiments.design.settings import DIM, Experiment
from mammoview.gui.common.choice import Choice
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.widgets import plain_label
from mammoview.gui.research.control.runner import Runner
from mammoview.gui.research.setup.data_panel import DataPanel
from mammoview.gui.research.setup.fields import Form, ParameterField, options_of
from mammoview.gui.research.setup.parameter_form import ParameterForm
from mammoview.gui.research.setup.start_form import StartForm, StartRequest, check_against, estimate_text
from mammoview.models.method import SEED, Method
from mammoview.models.seen_rows import has_network_features
from mammoview.reduction.catalog import NO_REDUCTION, REDUCERS

_FOLDS = 5


class TrainForm(StartForm):
    def __init__(self, context: AppContext, data: DataPanel, runner: Runner) -> None:
        super().__init__(context, data, runner)
        self._form = form = Form(self)
        self.reducer, self.classifier = Choice(options_of(REDUCERS)), Choice(options_of(CLASSIFIERS))
        self.parameters = ParameterForm()
        form.add("Reducer", self.reducer, "Turns the features into d numbers. The two MOAEs show a front.")
        self.dim = ParameterField(DIM, form)
        form.add("Classifier", self.classifier, "Fitted on the reducer's codes; a MOAE also trains with it.")
        self.seed = ParameterField(SEED, form)
        form.addRow(self.parameters)
        form.addRow(plain_label("A fifth of the data is held out, for the scores and plots of the result.", "muted"))
        for choice in (self.reducer, self.classifier):
            choice.activated.connect(self._follow_method)
        for edited in (self.dim.edited, self.parameters.edited):
            edited.connect(self.changed)
        data.changed.connect(self._fit_dim)
        self.take_method(Method())

    def request(self, table: FeatureTable) -> StartRequest:
        experiment = Experiment(
            target=self._data.target.name,
            reducers=(self.reducer.name,),
            classifiers=(self.classifier.name,),
            dims=(int(self.dim.value()),),
            parameters=self.parameters.values(),
            folds=_FOLDS,
            one_fold=True,
            unseen_only=has_network_features(table),
            seed=int(self.seed.value()),
        )
        check_against(table, experiment)
        jobs = self._runner.machines.jobs
        return StartRequest(
            partial(self._runner.train, table, experiment),
            lambda: estimate_text(estimate_seconds(experiment, len(table), len(table.feature_names), jobs)),
        )

    def take_method(self, method: Method) -> None:
        self.reducer.choose(method.reducer)
        self.classifier.choose(method.classifier)
        self.dim.show_value(method.dim or DIM.default)
        self.seed.show_value(method.seed)
        self.parameters.show_methods((REDUCERS[method.reducer], CLASSIFIERS[method.classifier]), method.parameters)
        self._fit_dim()
        self._follow_method()

    def _follow_method(self) -> None:
        self.parameters.show_methods((REDUCERS[self.reducer.name], CLASSIFIERS[self.classifier.name]))
        self._form.setRowVisible(self.dim.editor, self.reducer.name != NO_REDUCTION)
        self.changed.emit()

    def _fit_dim(self) -> None:
        if self._data.table is not None:
            self.dim.show_value(min(int(self.dim.value()), len(self._data.table.feature_names)))
