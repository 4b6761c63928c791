"""The scores on the card of a three-head model."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

import numpy as np

from mammoview.core.errors import InputError
from mammoview.core.labels import ASSESSMENTS, BENIGN, MALIGNANT, NORMAL
from mammoview.core.progress import Progress
from mammoview.datasets.cases import LESION_LIKE, RANDOM
from mammoview.models.card import Score
from mammoview.models.model import assessment_probabilities
from mammoview.models.training.nested_cv import NestedFolds, Task
from mammoview.models.training.scoring import Scorer, track_record
from mammoview.models.training.thresholds import fit_thresholds
from mammoview.reviews.prediction import TrackRecord
from mammoview.validation.metrics import linear_kappa


def three_head_scores(
    density: NestedFolds, abnormal: NestedFolds, malignant: Sequence[NestedFolds], progress: Progress
) -> tuple[Score, ...]:
    """`malignant` holds the head for boxes, then the one for ready patches if there is one."""
    boxes, *ready = malignant
    groups = [
        _malignant_scores("Malignant or benign, given a lesion", boxes),
        _call_scores("What the reader is shown", abnormal, boxes),
        _abnormal_scores(abnormal),
        _density_scores(density),
        *(_malignant_scores("Ready patches", nested) for nested in ready),
        *(_call_scores("Ready patches", abnormal, nested) for nested in ready),
        _transfer_scores(abnormal.task, progress),
        _transfer_scores(boxes.task, progress),
    ]
    scores = []
    for score in chain.from_iterable(groups):
        progress.check()
        scores.append(score)
    return tuple(scores)


def three_head_track_record(abnormal: NestedFolds, malignant: NestedFolds) -> dict[str, TrackRecord]:
    task, chances = malignant.task, abnormal.calibrated()[:, 1] * malignant.calibrated()[:, 1]
    lesions = task.judged & task.labelled
    return track_record(chances[lesions], task.labels[lesions] == MALIGNANT)


def _by_source(task: Task) -> dict[str, np.ndarray]:
    sources = task.column("source")
    return {source: task.judged & (sources == source) for source in dict.fromkeys(sources[task.judged].tolist())}


def _malignant_scores(group: str, nested: NestedFolds) -> Iterator[Score]:
    task, given = nested.task, nested.calibrated()
    assessments, called, patients = task.column("assessment"), given.argmax(axis=1), task.table.groups()
    scorer, cancers, benign = Scorer(group, patients), assessments == MALIGNANT, assessments == BENIGN
    for source, rows in _by_source(task).items():
        yield from scorer.auc(f"AUC, {source}", cancers, given[:, 1], rows & (cancers | benign))
        yield from scorer.share(f"Sensitivity, {source}", called == 1, rows & cancers)
        yield from scorer.share(f"Specificity, {source}", called == 0, rows & benign)
    firsts, joint = nested.calibrated_jointly()
    yield from Scorer(group, patients[firsts]).auc("AUC, both views together", cancers[firsts], joint[:, 1])
    yield from scorer.calibration(task.truth, given, task.balanced)


def _call_scores(group: str, abnormal: NestedFolds, malignant: NestedFolds) -> Iterator[Score]:
    task, lesion, cancer = malignant.task, abnormal.calibrated()[:, 1], malignant.calibrated()[:, 1]
    plain = np.empty(len(lesion), bool)
    for known in zip(abnormal.inner(), malignant.inner(), strict=True):
        rows = ~known[0].rows
        plain[rows] = fit_thresholds(*known).is_plain(lesion[rows], cancer[rows])
    likeliest = np.take(ASSESSMENTS, assessment_probabilities(lesion, cancer).argmax(axis=1))
    shown = np.where(plain, likeliest, "uncertain")
    scorer, assessments = Scorer(group, task.table.groups()), np.where(task.judged, task.column("assessment"), "")
    for kind, truth in (("Cancers", MALIGNANT), ("Normals", NORMAL)):
        for source, rows in _by_source(task).items():
            name = f"{kind} called normal with confidence, {source}"
            yield from scorer.share(name, shown == NORMAL, rows & (assessments == truth))
    for kind, truth in (("Cancers", MALIGNANT), ("Benign lesions", BENIGN)):
        for call in (MALIGNANT, BENIGN):
            yield from scorer.share(f"{kind} called {call} with confidence", shown == call, assessments == truth)
    yield from scorer.share("Cancers whose likeliest class is normal", likeliest == NORMAL, assessments == MALIGNANT)
    yield from scorer.share("Lesions called uncertain", ~plain, np.isin(assessments, (BENIGN, MALIGNANT)))


def _abnormal_scores(nested: NestedFolds) -> Iterator[Score]:
    task, given = nested.task, nested.calibrated()
    truth, called, placements = task.truth, given.argmax(axis=1), task.column("placement")
    scorer = Scorer("Abnormal or normal", task.table.groups())
    for source, rows in _by_source(task).items():
        for placement in (RANDOM, LESION_LIKE, ""):
            among = rows & ((truth == 1) | ((truth == 0) & (placements == placement)))
            yield from scorer.auc(f"AUC against {placement or 'given'} normals, {source}", truth, given[:, 1], among)
        yield from scorer.share(f"Sensitivity, {source}", called == 1, rows & (truth == 1))
        yield from scorer.share(f"Specificity, {source}", called == 0, rows & (truth == 0))
    yield from scorer.calibration(truth, given, task.balanced)


def _density_scores(nested: NestedFolds) -> Iterator[Score]:
    task, given = nested.task, nested.calibrated()
    truth, called, classes = task.truth, given.argmax(axis=1), len(task.classes)
    scorer = Scorer("Density, from one image", task.table.groups())
    yield from scorer.measure("Linear kappa", lambda rows: linear_kappa(truth[rows], called[rows], classes))
    yield from scorer.share("Accuracy", called == truth)
    yield from scorer.calibration(truth, given, task.balanced)


def _transfer_scores(task: Task, progress: Progress) -> Iterator[Score]:
    """Of the head's method, trained on one source alone and tested on the other patients of another."""
    patients, sources = task.table.groups(), _by_source(task)
    scorer = Scorer("From one collection to another", patients)
    for trained, rows in sources.items():
        strangers = task.labelled & ~np.isin(patients, patients[rows])
        if len(sources) == 1 or not strangers.any():
            continue
        with suppress(InputError):  # a source that is too small, or lacks a class
            others, given = task.column("source") != trained, np.zeros(len(patients))
            given[others] = task.fit_without(others, progress).probabilities[:, 1]
            for tested, among in sources.items():
                name = f"{task.target.capitalize()} AUC, {trained} to {tested}"
                yield from scorer.auc(name, task.truth, given, among & strangers)
