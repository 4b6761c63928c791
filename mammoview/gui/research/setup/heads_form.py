"""The form for training a model of three heads, like the bundled ones, on the user's own images."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit

from mammoview.core.errors import InputError
from mammoview.core.progress import Progress
from mammoview.datasets.cases import Collection
from mammoview.datasets.feature_table import FeatureTable
from mammoview.gui.common.choice import Choice
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.widgets import plain_label
from mammoview.gui.models.dialogs import show_model_card
from mammoview.gui.research.control.runner import Runner
from mammoview.gui.research.panes.selection_bar import hand_to_review
from mammoview.gui.research.setup.data_panel import DataPanel
from mammoview.gui.research.setup.fields import Form
from mammoview.gui.research.setup.start_form import StartForm, StartRequest, estimate_text

_LIGHT, _DEEP = "light", "deep"
_KINDS = (
    (_LIGHT, "Light", "Measures of the lesion and the breast. Quick, and needs no download."),
    (_DEEP, "Deep", "Adds the pretrained network, which Model › Models… downloads. Slower, and more accurate."),
)
_SECONDS_A_CASE = {_LIGHT: 0.09, _DEEP: 0.8}
_ABOUT = (
    "Trains a model for Review with three classifiers (heads): breast density, abnormal or normal, and malignant or "
    "benign. It is calibrated, scored on held-out patients, and listed under Model › Models."
)


class HeadsForm(StartForm):
    def __init__(self, context: AppContext, data: DataPanel, runner: Runner) -> None:
        super().__init__(context, data, runner)
        self.kind, self.name = Choice(_KINDS), QLineEdit(placeholderText="Optional")
        self.kind.activated.connect(self.changed)
        form = Form(self)
        form.add("Features", self.kind, "The heads have their own features, whatever is chosen above.")
        form.add("Name", self.name, "What Review calls the model.")
        form.addRow(plain_label(_ABOUT, "muted"))

    def request(self, table: FeatureTable) -> StartRequest:
        collection = self._data.data
        if not isinstance(collection, Collection) or not any(case.box for case in collection.cases):
            raise InputError("Three heads need boxes on whole images, not a table or ready patches.")
        seconds = _SECONDS_A_CASE[self.kind.name] * len(collection.cases) / self._runner.machines.jobs
        return StartRequest(partial(self._train, collection), partial(estimate_text, seconds))

    def _train(self, collection: Collection) -> None:
        deep, name, jobs = self.kind.name == _DEEP, self.name.text().strip(), self._runner.machines.jobs

        def train(progress: Progress) -> Path:
            from mammoview.models.library.installed import store_model
            from mammoview.models.training.plans import DEEP_SETS, LIGHT_SETS, usual_plan
            from mammoview.models.training.three_heads import train_three_heads

            plan = usual_plan(DEEP_SETS if deep else LIGHT_SETS)
            return store_model(train_three_heads(collection, plan, name, jobs, progress)[0])

        self._runner.latest_job.start("Training three heads", train, self._offer)

    def _offer(self, stored: Path) -> None:
        from mammoview.models.library.installed import choose_model

        dialogs = self._context.dialogs
        if dialogs.confirm("The model is trained, and listed under Model › Models. Use it now?", "Use in Review"):
            with dialogs.reporting_errors():
                choose_model(stored.stem)
                hand_to_review(self._context, "the new model")
                show_model_card(self._context)
