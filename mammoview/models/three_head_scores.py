"""The scores on the card of a three-head model."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from mammoview.core.errors import InputError
from mammoview.core.labels import ASSESSMENTS, BENIGN, MALIGNANT, NORMAL
from mammoview.core.progress import Progress
from mammoview.datasets.cases import LESION_LIKE, RANDOM
from mammoview.models.card import Score
from mammoview.models.head_cases import COPY, ROLE
from mammoview.models.model import assessment_probabilities
from mammoview.models.nesting import NestedFolds, Task
from mammoview.models.scoring import Scorer
from mammoview.models.thresholds import fit_thresholds
from mammoview.validation.metrics import linear_kappa


def three_head_scores(
    density: NestedFolds, abnormal: NestedFolds, malignant: NestedFolds, progress: Progress
) -> tuple[Score, ...]:
    scores: list[Score] = []
    for score in (
        _malignant_scores(malignant),
        _call_scores(abnormal, malignant),
        _abnormal_scores(abnormal),
        _density_scores(density),
        _transfer_scores(abnormal.task, progress),
        _transfer_scores(malignant.task, progress),
    ):
        progress.check()
        scores += score
    return tuple(scores)


def _column(task: Task, name: str) -> np.ndarray:
    return np.array(task.table.labels(name))


def _by_source(task: Task) -> dict[str, np.ndarray]:
    """Each source's rows, but for copies."""
    sources, real = _column(task, "source"), _column(task, ROLE) != COPY
    return {source: real & (sources == source) for source in dict.fromkeys(sources.tolist())}


def _calibration(scorer: Scorer, task: Task, given: np.ndarray) -> Iterator[Score]:
    return scorer.calibration(task.truth, given, task.labelled & (_column(task, ROLE) == ""))


def _malignant_scores(nested: NestedFolds) -> Iterator[Score]:
    task, given = nested.task, nested.calibrated()
    truth, called, patients = task.truth, given.argmax(axis=1), task.table.groups()
    scorer = Scorer("Malignant or benign, given a lesion", patients)
    for source, rows in _by_source(task).items():
        yield from scorer.auc(f"AUC, {source}", truth, given[:, 1], rows & task.labelled)
        yield from scorer.share(f"Sensitivity, {source}", called == 1, rows & (truth == 1))
        yield from scorer.share(f"Specificity, {source}", called == 0, rows & (truth == 0))
    firsts, joint = nested.calibrated_jointly()
    yield from Scorer(scorer.group, patients[firsts]).auc("AUC, both views together", truth[firsts], joint[:, 1])
    yield from _calibration(scorer, task, given)


def _call_scores(abnormal: NestedFolds, malignant: NestedFolds) -> Iterator[Score]:
    task, lesion, cancer = abnormal.task, abnormal.calibrated()[:, 1], malignant.calibrated()[:, 1]
    plain = np.empty(len(lesion), bool)
    for known in zip(abnormal.inner(), malignant.inner(), strict=True):
        rows = ~known[0].rows
        plain[rows] = fit_thresholds(*known).is_plain(lesion[rows], cancer[rows])
    shown = np.where(plain, np.take(ASSESSMENTS, assessment_probabilities(lesion, cancer).argmax(axis=1)), "uncertain")
    scorer, assessments = Scorer("What the reader is shown", task.table.groups()), _column(task, "assessment")
    pairs = (
        ("Cancers shown as plainly normal", MALIGNANT, NORMAL),
        ("Normals shown as plainly normal", NORMAL, NORMAL),
    )
    for name, truth, call in pairs:
        for source, rows in _by_source(task).items():
            yield from scorer.share(f"{name}, {source}", shown == call, rows & (assessments == truth))
    real = _column(task, ROLE) != COPY
    for kind, truth in (("Cancers", MALIGNANT), ("Benign lesions", BENIGN)):
        for call in (MALIGNANT, BENIGN):
            yield from scorer.share(f"{kind} shown as plainly {call}", shown == call, real & (assessments == truth))
    yield from scorer.share("Lesions shown as uncertain", ~plain, real & (assessments != NORMAL))


def _abnormal_scores(nested: NestedFolds) -> Iterator[Score]:
    task, given = nested.task, nested.calibrated()
    truth, called, placements = task.truth, given.argmax(axis=1), _column(task, "placement")
    scorer = Scorer("Abnormal or normal", task.table.groups())
    for source, rows in _by_source(task).items():
        for placement in (RANDOM, LESION_LIKE, ""):
            among = rows & ((truth == 1) | ((truth == 0) & (placements == placement)))
            yield from scorer.auc(f"AUC against {placement or 'given'} normals, {source}", truth, given[:, 1], among)
        yield from scorer.share(f"Sensitivity, {source}", called == 1, rows & (truth == 1))
        yield from scorer.share(f"Specificity, {source}", called == 0, rows & (truth == 0))
    yield from _calibration(scorer, task, given)


def _density_scores(nested: NestedFolds) -> Iterator[Score]:
    task, given = nested.task, nested.calibrated()
    truth, called, classes = task.truth, given.argmax(axis=1), len(task.classes)
    scorer = Scorer("Density, from one image", task.table.groups())
    yield from scorer.measure("Linear kappa", lambda rows: linear_kappa(truth[rows], called[rows], classes))
    yield from scorer.share("Accuracy", called == truth)
    yield from _calibration(scorer, task, given)


def _transfer_scores(task: Task, progress: Progress) -> Iterator[Score]:
    """Of the head's method, trained on one source alone and tested on the other patients of another."""
    patients, sources = task.table.groups(), _by_source(task)
    scorer = Scorer("From one collection to another", patients)
    for trained, rows in sources.items():
        strangers = task.labelled & ~np.isin(patients, patients[rows])
        if not strangers.any():
            continue
        with suppress(InputError):  # a source that is too small, or lacks a class
            given = task.fit(_column(task, "source") == trained, progress).probabilities(task.table.values)[:, 1]
            for tested, among in sources.items():
                name = f"{task.target.capitalize()} AUC, {trained} to {tested}"
                yield from scorer.auc(name, task.truth, given, among & strangers)
