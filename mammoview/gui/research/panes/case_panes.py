"""The panes that show the selection case by case."""

from typing import Any

import numpy as np
from PySide6.QtCore import Signal

from mammoview.experiments.figures.cases import (
    calibration_figure,
    confusion_figure,
    embedding_figure,
    precision_recall_figure,
    reconstruction_figure,
    roc_figure,
)
from mammoview.figures.figure import Figure
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.plots.pane import FigurePane
from mammoview.gui.research.control.results import Selection, ShownResults
from mammoview.gui.research.panes.gallery import Cases

_NEIGHBOURS = 11
_CASES_TRIED = 51


class _SelectionPane(FigurePane):
    cases_picked = Signal(object)  # Cases, or None without a selection

    def __init__(self, context: AppContext, results: ShownResults, title: str) -> None:
        super().__init__(context, title)
        self._results = results
        results.selection_changed.connect(self._start_afresh)
        self.picked.connect(self._pick)
        self._picked: Any = None

    def figure(self) -> Figure | str:
        selection = self._results.selection
        return self._figure_of(selection) if selection else "Click a point of the front or of a curve."

    def cases(self) -> Cases | None:
        """The cases that were picked in the plot, or until then the worst errors."""
        if (selection := self._results.selection) is None:
            return None
        if self._picked is not None:
            return self._cases_at(selection)
        worst = selection.details.rows[selection.details.worst_first[: _NEIGHBOURS + 1]]
        return _cases(selection, worst, "The worst errors, by true class. Click the plot for others")

    def _figure_of(self, selection: Selection) -> Figure | str:
        raise NotImplementedError

    def _cases_at(self, selection: Selection) -> Cases | None:
        return None

    def _start_afresh(self) -> None:
        self._pick(None)

    def _pick(self, key: object) -> None:
        self._picked = key
        self.cases_picked.emit(self.cases())
        self.refresh()


class EmbeddingPane(_SelectionPane):
    def __init__(self, context: AppContext, results: ShownResults) -> None:
        super().__init__(context, results, "Embedding")
        self.with_training = self.addAction("Show the training cases")
        self.with_training.setCheckable(True)
        self.with_training.toggled.connect(self.refresh)

    def _figure_of(self, selection: Selection) -> Figure | str:
        if selection.details.embedding is None:
            return "The embedding appears when the first fold has finished."
        return embedding_figure(selection.run, selection.details, self.with_training.isChecked(), self._picked)

    def _cases_at(self, selection: Selection) -> Cases:
        places, row = selection.details.embedding, self._picked
        assert places is not None
        distances = np.linalg.norm(places - places[row], axis=1)
        distances[row] = -1  # first, even among cases at the same place
        caption = f"{selection.run.table.ids[row]}, and the cases nearest to it in this view"
        return _cases(selection, np.argsort(distances)[: _NEIGHBOURS + 1], caption)


class ConfusionPane(_SelectionPane):
    def __init__(self, context: AppContext, results: ShownResults) -> None:
        super().__init__(context, results, "Confusion")

    def _figure_of(self, selection: Selection) -> Figure:
        return confusion_figure(selection.details, self._picked)

    def _cases_at(self, selection: Selection) -> Cases:
        rows = selection.details.rows_in_cell(*self._picked)
        truth, predicted = (selection.details.classes[number] for number in self._picked)
        return _cases(selection, rows, f"{truth}, predicted as {predicted}: {len(rows):,}")


class ReconstructionPane(_SelectionPane):
    """Follows the case that is picked in the embedding. Until then it shows a typical held-out one."""

    def __init__(self, context: AppContext, results: ShownResults, embedding: EmbeddingPane) -> None:
        super().__init__(context, results, "Reconstruction")
        embedding.picked.connect(self._pick)

    def _figure_of(self, selection: Selection) -> Figure | str:
        if selection.network is None:
            return "Click a point of the front to see how its network reconstructs a case."
        pipeline, table = selection.network.pipeline, selection.run.table_at(selection.point)
        if not hasattr(pipeline.reducer, "inverse_transform"):
            return "This reducer does not reconstruct features."
        rows = selection.details.rows[:_CASES_TRIED] if self._picked is None else np.array([self._picked])
        measured = pipeline.scaling.apply(table.values[rows])
        rebuilt = pipeline.scaling.apply(pipeline.reconstruct(table.values[rows]))
        errors = ((measured - rebuilt) ** 2).mean(axis=1)
        typical = int(np.argsort(errors)[len(rows) // 2])
        label = selection.run.classes[selection.run.split.truth[rows[typical]]]
        case = f"{table.ids[rows[typical]]}, {label}; mean squared error {errors[typical]:.2f}"
        return reconstruction_figure(
            table.feature_names, measured[typical], rebuilt[typical], case, selection.point.dim
        )


class RocPane(_SelectionPane):
    def __init__(self, context: AppContext, results: ShownResults) -> None:
        super().__init__(context, results, "ROC")
        self.choice = self.add_choice([("ROC", "The best methods"), ("selection", "The selection")])
        results.scores_changed.connect(self.refresh)

    def _figure_of(self, selection: Selection) -> Figure:
        scores = self._results.scores
        of_methods = self.choice.name == "ROC" and not selection.network
        return scores.roc if of_methods and scores and scores.summary.methods else roc_figure(selection.details)


class PrecisionRecallPane(_SelectionPane):
    def __init__(self, context: AppContext, results: ShownResults) -> None:
        super().__init__(context, results, "Precision and recall")
        self.choice = self.add_choice((title, title) for title in (self.title, "Calibration"))

    def _figure_of(self, selection: Selection) -> Figure:
        return (calibration_figure if self.choice.name == "Calibration" else precision_recall_figure)(selection.details)


def _cases(selection: Selection, rows: np.ndarray, caption: str) -> Cases:
    run = selection.run
    return Cases(
        run.table_at(selection.point), rows.tolist(), [run.classes[number] for number in run.split.truth[rows]], caption
    )
