"""Names the selection, and makes a model of it: for Review, or as a file."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mammoview.core.progress import Progress
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.common.layouts import column, row
from mammoview.gui.common.widgets import plain_label, push_button
from mammoview.gui.research.control.results import Selection, ShownResults
from mammoview.gui.research.control.runner import Runner
from mammoview.validation.metrics import guessing_scores

if TYPE_CHECKING:
    from mammoview.models.model import Model

_TABLES_ONLY = "This table does not say how its features come from images, so its models predict on tables only."


class SelectionBar(QWidget):
    changed = Signal()

    def __init__(self, context: AppContext, results: ShownResults, runner: Runner) -> None:
        super().__init__()
        self._context, self._results, self._runner = context, results, runner
        self.latest_job = LatestJob(context, self)
        self.title, self.score = plain_label(role="heading", wrap=False), plain_label(role="muted", wrap=False)
        self.use_button = push_button("Use in Review", self.use_in_review, primary=True)
        self.save_button = push_button("Save model…", self.save_model)
        for label in (self.title, self.score):
            label.setMinimumWidth(1)
        words = column(self.title, self.score, spacing=0)
        self.setLayout(row((words, 1), self.save_button, self.use_button, margins=(6, 4, 6, 6)))
        results.selection_changed.connect(self._show_state)
        self.latest_job.changed.connect(self._show_state)
        self._show_state()

    def use_in_review(self) -> None:
        def install(model: Model) -> None:
            from mammoview.models.library.installed import install_model

            install_model(model)

        self._make_model(install, partial(hand_to_review, self._context))

    def save_model(self) -> None:
        from mammoview.models.library.model_file import MODEL_FORMAT, save_model

        path = self._context.dialogs.choose_output(
            "Save the model", "model.mvmodel", "Models (*.mvmodel)", MODEL_FORMAT.output
        )
        if path:
            self._make_model(lambda model: save_model(model, path), lambda _: self._context.announce_saved(path))

    def _make_model(self, keep: Callable[[Model], object], on_done: Callable[[str], None]) -> None:
        selection, jobs = self._results.selection, self._runner.machines.jobs
        if selection is None:
            return

        def work(progress: Progress) -> str:
            from mammoview.experiments.execution.single_fit import model_of_network, model_of_point

            if network := selection.network:
                model = model_of_network(selection.run, network.ended, network.index, progress)
            else:
                model = model_of_point(selection.run, selection.point, progress, jobs)
            keep(model)
            return model.name

        self.latest_job.start("Making the model", work, on_done)

    def _show_state(self) -> None:
        selection = self._results.selection
        self.save_button.setEnabled(selection is not None and not self.latest_job.busy)
        tables_only = selection is not None and selection.run.table.recipe is None
        self.use_button.setEnabled(self.save_button.isEnabled() and not tables_only)
        self.use_button.setToolTip(_TABLES_ONLY if tables_only else "Make a model of this, and classify with it.")
        self.title.setText(selection.details.title if selection else "Nothing is selected")
        self.score.setText(_describe(selection) if selection else "Click a point of a plot, or a row of the scores.")
        self.changed.emit()


def hand_to_review(context: AppContext, name: str) -> None:
    """Switches to Review and says which model it now uses."""
    context.model_changed.emit()
    context.review_requested.emit()
    context.status_posted.emit(f"Review now uses {name}")


def _describe(selection: Selection) -> str:
    details, run = selection.details, selection.run
    (guessing,) = guessing_scores(run.metric, details.truth)
    text = (
        f"{run.measure_title()} {details.metrics[run.metric]:.3f} on {len(details.rows):,} held-out cases "
        f"(guessing gives {guessing:.3f})."
    )
    return text + " Not corrected for choosing the best of many." * (len(run.points) > 1 or bool(selection.network))
