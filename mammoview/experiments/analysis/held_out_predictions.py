"""One point, or one network of a front, case by case."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import confusion_matrix, precision_recall_curve

from mammoview.core.errors import InputError
from mammoview.core.labels import in_reading_order
from mammoview.core.progress import Progress
from mammoview.experiments.design.plan import Point
from mammoview.experiments.execution.fitting import plane_view
from mammoview.experiments.execution.single_fit import choose_network
from mammoview.experiments.results import LiveFitEnded
from mammoview.experiments.run import Run
from mammoview.models.pipeline import FittedPipeline
from mammoview.validation.intervals import Bootstrap, Estimate
from mammoview.validation.metrics import METRICS, auroc, roc_curve, score_all

MAX_GROUPS = 200


@dataclass(frozen=True, eq=False)
class ClassCurves:
    """One class against the rest. `roc` is (false, true positive rates), `precision_recall` is (recall, precision)."""

    label: str
    roc: tuple[np.ndarray, np.ndarray]
    precision_recall: tuple[np.ndarray, np.ndarray]
    auroc: float
    share: float


@dataclass(frozen=True, eq=False)
class Details:
    """Held-out predictions. `rows` index the run's table; `truth`, `predicted` and `probabilities` run in step with it.

    `embedding` has a place for every row of the table, from one fold's fit, which did not see the rows in
    `embedding_held_out`. It is None until that fold has finished. Of two classes, only the positive has `curves`.
    """

    title: str
    classes: tuple[str, ...]
    rows: np.ndarray
    truth: np.ndarray
    predicted: np.ndarray
    probabilities: np.ndarray
    metrics: Mapping[str, float]
    confusion: np.ndarray
    curves: tuple[ClassCurves, ...]
    embedding: np.ndarray | None
    embedding_held_out: np.ndarray

    @property
    def worst_first(self) -> np.ndarray:
        """Positions in `rows`, by rising probability of the true class."""
        return np.argsort(self.probabilities[np.arange(len(self.truth)), self.truth], kind="stable")

    def rows_in_cell(self, true_class: int, predicted_class: int) -> np.ndarray:
        return np.asarray(self.rows[(self.truth == true_class) & (self.predicted == predicted_class)])


@dataclass(frozen=True)
class GroupScore:
    value: str
    rows: int
    patients: int
    metrics: Mapping[str, Estimate]


def point_details(run: Run, point: Point) -> Details:
    """From the finished folds of the first repeat."""
    mark = run.marks.get(point)
    title = point.title
    if mark is None or mark.unavailable or min(mark.folds)[0] > 0:
        raise InputError(f"{title} has no result: {(mark and mark.unavailable) or 'no fold has finished'}.")
    probabilities = run.probabilities(point)[0]
    done = ~np.isnan(probabilities[:, 0])
    first = mark.first_fold
    embedding = None if first is None or first.views is None else first.views[first.fit.dims.index(point.dim)]
    return _details(run, title, run.split.scored_rows[done], probabilities[done], embedding, run.split.held_out(0, 0))


def front_details(run: Run, ended: LiveFitEnded, front_index: int) -> tuple[Details, FittedPipeline]:
    """One network of a fit's front, on the rows which that fit held out; and the pipeline with that network."""
    values, tested = run.table_at(ended.fit.points[0]).values, run.split.held_out(ended.fit.repeat, ended.fit.fold)
    pipeline = choose_network(run, ended, front_index)
    title = f"{ended.title}, network {front_index + 1} of its front"
    embedding = plane_view(pipeline.embed(values), ~tested)
    details = _details(run, title, np.flatnonzero(tested), pipeline.probabilities(values[tested]), embedding, tested)
    return details, pipeline


def scores_by(run: Run, point: Point, column: str, progress: Progress) -> tuple[GroupScore, ...]:
    """The point's scores within each value of a column of the table. The point must be scored in every fold."""
    rows = run.split.scored_rows
    cells = np.array(grouping_column(run.table.columns, column))[rows]
    probabilities, groups = run.probabilities(point), []
    for value in in_reading_order(cells.tolist()):
        within = cells == value
        patients = run.split.patients[rows[within]]
        progress.check()
        bootstrap, truth = Bootstrap(patients, run.experiment.seed), run.split.truth[rows[within]]
        metrics = {name: bootstrap.metric(name, truth, probabilities[:, within]) for name in METRICS}
        groups.append(GroupScore(value, len(patients), len(np.unique(patients)), metrics))
    return tuple(groups)


def grouping_columns(columns: Mapping[str, tuple[str, ...]]) -> list[str]:
    return [name for name, cells in columns.items() if 1 < len(set(cells)) <= MAX_GROUPS]


def grouping_column(columns: Mapping[str, tuple[str, ...]], column: str) -> tuple[str, ...]:
    names = {name.casefold(): name for name in columns}
    if column.strip().casefold() not in names:
        raise InputError(f"The data has no column '{column}' to score by. It has: {', '.join(columns) or 'none'}.")
    cells = columns[names[column.strip().casefold()]]
    if len(set(cells)) > MAX_GROUPS:
        raise InputError(f"'{column}' has {len(set(cells)):,} values; scores by column take at most {MAX_GROUPS}.")
    return cells


def _precision_recall(positive: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Recall, rising from 0, and precision. The curve starts level, where scikit-learn's starts at a precision of 1."""
    precision, recall, _ = precision_recall_curve(positive, scores)
    return recall[::-1], np.append(precision[-2], precision[-2::-1])


def _details(
    run: Run, title: str, rows: np.ndarray, probabilities: np.ndarray, embedding: np.ndarray | None, unseen: np.ndarray
) -> Details:
    truth, predicted = run.split.truth[rows], probabilities.argmax(axis=1)
    against_rest = [(label, truth == number, probabilities[:, number]) for number, label in enumerate(run.classes)]
    if len(against_rest) == 2:
        against_rest = [against_rest[run.positive]]
    curves = tuple(
        ClassCurves(label, roc_curve(*ranked), _precision_recall(*ranked), auroc(*ranked), float(ranked[0].mean()))
        for label, *ranked in against_rest
        if 0 < ranked[0].sum() < len(truth)
    )
    metrics = score_all(truth, probabilities)
    confusion = confusion_matrix(truth, predicted, labels=np.arange(len(run.classes)))
    return Details(
        title, run.classes, rows, truth, predicted, probabilities, metrics, confusion, curves, embedding, unseen
    )
