"""Which rows train and which are held out, with no patient on both sides."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from mammoview.core.errors import InputError
from mammoview.datasets.cases import TEST, TRAIN
from mammoview.datasets.checks.patients import keep_patients_whole, settle_split
from mammoview.datasets.feature_table import FeatureTable
from mammoview.datasets.pooling import pool
from mammoview.datasets.wording import examples
from mammoview.experiments.design.plan import Flaw
from mammoview.experiments.design.settings import Experiment
from mammoview.models.rows import Rows, class_numbers, classes_of
from mammoview.models.seen_rows import rows_seen_by_network
from mammoview.validation.folds import numbered, patient_folds
from mammoview.validation.intervals import Bootstrap

ALWAYS_TRAINS = -1
MAX_ROWS = 100_000
RARE_RATIO = 3


@dataclass(frozen=True, eq=False)
class Split(Rows):
    """The numbers that fits need, and all that travels to a cluster.

    `folds` is (repeats, rows): the fold that holds each row out, or ALWAYS_TRAINS.
    """

    folds: np.ndarray

    @property
    def repeats(self) -> int:
        return len(self.folds)

    @cached_property
    def fold_count(self) -> int:
        return int(self.folds.max()) + 1

    @cached_property
    def scored_rows(self) -> np.ndarray:
        return np.flatnonzero(self.folds[0] != ALWAYS_TRAINS)

    @cached_property
    def some_resamples(self) -> np.ndarray:
        """Weights of the scored rows in enough resamples of the patients for a standard error."""
        return np.array(Bootstrap(self.patients[self.scored_rows]).weights[:, 1:201], order="C")

    @property
    def rare_class(self) -> int | None:
        """The rarest class of the scored rows, if the commonest has more than RARE_RATIO times its rows."""
        present, counts = np.unique(self.truth[self.scored_rows], return_counts=True)
        return int(present[counts.argmin()]) if counts.max() > RARE_RATIO * counts.min() else None

    def held_out(self, repeat: int, fold: int) -> np.ndarray:
        """A mask of the rows."""
        return np.asarray(self.folds[repeat] == fold)


def split_table(
    table: FeatureTable, experiment: Experiment, test: FeatureTable | None
) -> tuple[FeatureTable, tuple[str, ...], Split]:
    """The rows that take part, with notes on what was done to them; the classes; and the split."""
    if test is not None and experiment.fixed_split:
        raise InputError("Choose either a fixed split or a test set, not both.")
    if (rows := len(table) + len(test or ())) > MAX_ROWS:
        raise InputError(f"{table.name}: {rows:,} rows; the limit for an experiment is {MAX_ROWS:,}.")
    if experiment.unseen_only:
        table, test = (_unseen(table), None) if test is None else (table, _unseen(test))
    table, labels = table.labelled(experiment.target)
    if test is not None:
        test, test_labels = test.labelled(experiment.target, table.feature_names)
        table, labels = _stacked(table, test), np.concatenate([labels, test_labels])
    if test is not None or experiment.fixed_split:
        table, labels, folds = _fixed_sides(table, labels)
    else:
        seeds = ((experiment.seed, repeat) for repeat in range(experiment.repeats))
        folds = np.array([patient_folds(labels, table.patients, experiment.folds, seed) for seed in seeds])
        table = table.noting(*_rare_classes(labels, numbered(table.patients), experiment.folds))
        if experiment.one_fold:
            folds = np.where(folds[:1] == 0, 0, ALWAYS_TRAINS)
    classes = classes_of(labels)
    split = Split(table.values, class_numbers(labels, classes), len(classes), numbered(table.patients), folds)
    _require_two_classes_to_learn(table.name, classes, split)
    return table, classes, split


def flawed_split(split: Split, flaw: Flaw, seed: int) -> Split:
    """For the leakage audit: the first repeat, with the labels or the folds that the flaw calls for."""
    generator = np.random.default_rng(seed)
    truth, folds, patients = split.truth, split.folds[0].copy(), split.patients
    if flaw is Flaw.SHUFFLED_LABELS:
        truth = generator.permutation(truth)
    elif flaw is Flaw.SPLIT_BY_ROW:
        patients = np.arange(len(truth))
        for label in range(split.class_count):
            folds[truth == label] = generator.permutation(folds[truth == label])
    return replace(split, truth=truth, patients=patients, folds=folds[np.newaxis])


def _unseen(table: FeatureTable) -> FeatureTable:
    seen = rows_seen_by_network(table)
    if seen.all():
        raise InputError(f"{table.name}: the bundled network was trained on all of these patients.")
    note = f"{seen.sum():,} rows are left out, since the bundled network was trained on their patients."
    return table.take(np.flatnonzero(~seen)).noting(note) if seen.any() else table


def _stacked(train: FeatureTable, test: FeatureTable) -> FeatureTable:
    """One table with a `split` column. A patient on both sides, by id, image or features, keeps only the test rows."""
    both = pool([train, test])
    assert isinstance(both, FeatureTable)
    both = replace(
        both,
        name=f"{train.name}, tested on {test.name}",
        columns={**both.columns, "split": (TRAIN,) * len(train) + (TEST,) * len(test)},
        cases=train.cases + test.cases if train.cases and test.cases else None,
        notes=(),
        unchecked=both.feature_names,  # so that rows are compared even where only one side knows its images
    )
    return replace(keep_patients_whole(both.noting(*train.notes, *test.notes)), unchecked=())


def _fixed_sides(table: FeatureTable, labels: np.ndarray) -> tuple[FeatureTable, np.ndarray, np.ndarray]:
    if TEST not in table.columns.get("split", ()):
        raise InputError(f"{table.name}: a fixed split needs a 'split' column that holds '{TRAIN}' and '{TEST}'.")
    settled, notes = settle_split(table.patients, table.columns["split"])
    sides, table = np.array(settled), table.noting(*notes)
    learned, asked = set(labels[sides == TRAIN].tolist()), set(labels[sides == TEST].tolist())
    if not learned:
        raise InputError(f"{table.name}: no training rows are left once the test set's patients are taken out.")
    if not learned & asked:
        raise InputError(f"{table.name}: no test row has one of the classes learned ({examples(sorted(learned))}).")
    if unseen := sorted(asked - learned):
        table = table.noting(f"No training row has these classes, so their test rows are errors: {examples(unseen)}.")
    kept = np.flatnonzero(np.isin(sides, (TRAIN, TEST)))
    if len(kept) < len(table):
        table = table.noting(f"{len(table) - len(kept):,} rows are neither trained nor tested on.")
    return table.take(kept), labels[kept], np.where(sides[kept] == TEST, 0, ALWAYS_TRAINS)[np.newaxis]


def _rare_classes(labels: np.ndarray, patients: np.ndarray, folds: int) -> list[str]:
    counts = {label: len(np.unique(patients[labels == label])) for label in np.unique(labels).tolist()}
    rare = ", ".join(f"{label} ({count})" for label, count in counts.items() if count < folds)
    return [f"Classes with fewer patients than folds are missing from some folds: {rare}."] if rare else []


def _require_two_classes_to_learn(name: str, classes: tuple[str, ...], split: Split) -> None:
    for repeat, fold in product(range(split.repeats), range(split.fold_count)):
        learned = np.unique(split.truth[~split.held_out(repeat, fold)])
        if len(learned) < 2:
            raise InputError(
                f"{name}: with patients kept apart, only the class '{classes[learned[0]]}' is left to train on. "
                "The other classes need more patients."
            )
