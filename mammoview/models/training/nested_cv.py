"""Cross-validation in which calibration and thresholds, too, are fitted without the patients they are scored on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np

from mammoview.core.errors import InputError
from mammoview.core.labels import in_reading_order
from mammoview.core.parallel import map_in_order
from mammoview.core.progress import Progress
from mammoview.datasets.feature_table import FeatureTable
from mammoview.models.calibration import Calibration, pooled
from mammoview.models.fold_fitting import FoldFit, fit_without
from mammoview.models.lesion_views import findings_of_table
from mammoview.models.method import Method
from mammoview.models.pipeline import FittedPipeline, fit_pipeline
from mammoview.models.rows import Rows, class_numbers
from mammoview.models.training.head_cases import EXTRA, ROLE

MIN_PATIENTS = 10  # of each class of a head
_MIN_JOINT_FINDINGS = 10  # of each class
_CLASS_CONTRASTS = ("sr-supervised", "sr-kernel")  # these give one dimension fewer than there are classes


@dataclass(frozen=True, eq=False)
class Task:
    """What one head is to learn. A row whose label is empty is only predicted.

    `judged` marks the rows that are like those the head will meet. They alone set its calibration and its scores.
    """

    target: str
    table: FeatureTable
    labels: np.ndarray
    judged: np.ndarray
    method: Method

    def __post_init__(self) -> None:
        patients = np.array(self.table.patients)
        counts = {label: len(set(patients[self.judged & (self.labels == label)])) for label in self.classes}
        if len(counts) < 2 or min(counts.values()) < MIN_PATIENTS:
            found = ", ".join(f"{count} {label}" for label, count in counts.items()) or "none"
            raise InputError(
                f"{self.table.name}: the {self.target} head needs two or more classes of {MIN_PATIENTS} patients "
                f"each; the data has {found}."
            )

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(in_reading_order(set(self.labels.tolist()) - {""}))

    @property
    def labelled(self) -> np.ndarray:
        return np.asarray(self.labels != "")

    @property
    def balanced(self) -> np.ndarray:
        """The judged rows, without the normals that would outnumber the lesions among them."""
        return np.asarray(self.judged & self.labelled & (self.column(ROLE) != EXTRA))

    def column(self, name: str) -> np.ndarray:
        return np.array(self.table.labels(name))

    @property
    def truth(self) -> np.ndarray:
        """-1 where there is no label."""
        return np.asarray(class_numbers(self.labels, ("", *self.classes)) - 1)

    @cached_property
    def _rows(self) -> Rows:
        return Rows(self.table.values, self.truth, len(self.classes), self.table.groups())

    def fit_without(self, held_out: np.ndarray, progress: Progress) -> FoldFit:
        training = ~held_out & self.labelled
        if len(set(self.labels[training])) < len(self.classes):
            raise InputError(f"{self.table.name}: too few patients to train the {self.target} head in every fold.")
        return fit_without(self._rows, held_out, self._method_for(training), progress.silent())

    def fit_all(self, progress: Progress) -> FittedPipeline:
        rows = self.labelled
        values, labels, patients = self.table.values[rows], self.labels[rows], self.table.groups()[rows]
        pipeline = fit_pipeline(values, labels, patients, self._method_for(rows), progress.silent())
        progress.check()
        return pipeline

    def _method_for(self, rows: np.ndarray) -> Method:
        method = self.method
        if method.reducer not in _CLASS_CONTRASTS or method.dim is None:
            return method
        # Such codes all but separate the training rows, so the penalty alone sets how sure a softmax is. In step with
        # the rows, it leaves a fit on fewer of them as sure as the last fit, to which the calibration is applied.
        parameters = dict(method.parameters)
        if "penalty" in parameters:
            parameters["penalty"] = float(parameters["penalty"]) * rows.sum() / self.labelled.sum()
        return replace(method, dim=min(method.dim, len(self.classes) - 1), parameters=parameters)


@dataclass(frozen=True, eq=False)
class Unseen:
    """Uncalibrated probabilities of the rows in the mask `rows`, each from a fit without its patient."""

    task: Task
    probabilities: np.ndarray
    rows: np.ndarray

    def calibration(self) -> Calibration:
        rows = self.rows & self.task.balanced
        return Calibration.fit(self.probabilities[rows], self.task.truth[rows])

    def joint_calibration(self) -> Calibration | None:
        findings = [views for views in joint_findings(self.task) if self.rows[views].all()]
        truth = self.task.truth[[views[0] for views in findings]]
        if np.bincount(truth, minlength=len(self.task.classes)).min() < _MIN_JOINT_FINDINGS:
            return None
        return Calibration.fit(np.array([pooled(self.probabilities[views]) for views in findings]), truth)


@dataclass(frozen=True, eq=False)
class NestedFolds:
    """`without[f, row]` comes from a fit that saw neither fold f nor the row's own fold."""

    task: Task
    fold_of: np.ndarray
    without: np.ndarray

    @classmethod
    def run(cls, task: Task, fold_of: np.ndarray, jobs: int, progress: Progress) -> "NestedFolds":
        def predict_both(pair: tuple[int, int]) -> np.ndarray:
            held_out = np.isin(fold_of, pair)
            given = np.zeros((len(fold_of), len(task.classes)))
            given[held_out] = task.fit_without(held_out, progress).probabilities
            return given

        folds = int(fold_of.max()) + 1
        pairs = list(combinations_with_replacement(range(folds), 2))
        without = np.empty((folds, len(fold_of), len(task.classes)))
        for done, ((a, b), given) in enumerate(zip(pairs, map_in_order(predict_both, pairs, jobs), strict=True), 1):
            without[a, fold_of == b], without[b, fold_of == a] = given[fold_of == b], given[fold_of == a]
            progress.report(done / len(pairs), f"Measuring the {task.target} head")
        return cls(task, fold_of, without)

    @property
    def outer(self) -> Unseen:
        """Of every row. The finished model is calibrated on these."""
        rows = np.arange(len(self.fold_of))
        return Unseen(self.task, self.without[self.fold_of, rows], np.ones(len(rows), bool))

    def inner(self) -> Iterator[Unseen]:
        """For each fold, all that may be known when its rows are scored."""
        return (Unseen(self.task, given, self.fold_of != fold) for fold, given in enumerate(self.without))

    def calibrated(self) -> np.ndarray:
        raw = self.outer.probabilities
        given = np.empty_like(raw)
        for known in self.inner():
            given[~known.rows] = known.calibration().apply(raw[~known.rows])
        return given

    def calibrated_jointly(self) -> tuple[np.ndarray, np.ndarray]:
        """The first row of each finding that has several views, and the probabilities from all of them."""
        raw, findings = self.outer.probabilities, joint_findings(self.task)
        calibrations = [known.joint_calibration() or known.calibration() for known in self.inner()]
        given = [calibrations[self.fold_of[views[0]]].apply(pooled(raw[views])) for views in findings]
        return np.array([views[0] for views in findings], int), np.reshape(given, (-1, raw.shape[1]))


def joint_findings(task: Task) -> list[list[int]]:
    """The rows of each lesion that has several views with one label."""
    labels = np.where(task.judged, task.labels, "")
    several = (rows for rows in findings_of_table(task.table) if len(rows) > 1)
    return [rows for rows in several if labels[rows[0]] and len(set(labels[rows])) == 1]
