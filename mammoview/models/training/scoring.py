"""The figures on a model's card, from probabilities given to patients whom it had not seen."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass

import numpy as np

from mammoview.core.labels import ABNORMAL, MALIGNANT
from mammoview.models.card import Score
from mammoview.reviews.prediction import TrackRecord
from mammoview.reviews.suspicion import LEVELS, level_of
from mammoview.validation.intervals import RESAMPLES, Bootstrap, Estimate
from mammoview.validation.metrics import calibration_error

Mask = np.ndarray | None  # of the rows to score; None is all
_FEWEST_AT_A_LEVEL = 10


@dataclass(frozen=True)
class Scorer:
    """Makes the scores of one group on a card. Its methods yield nothing where the cases cannot give the figure."""

    group: str
    patients: np.ndarray

    def measure(self, name: str, statistic: Callable[[np.ndarray], float], among: Mask = None) -> Iterator[Score]:
        """`statistic` takes row numbers."""
        return self._score(name, among, lambda draws, rows: draws.statistic(lambda drawn: statistic(rows[drawn])))

    def auc(self, name: str, truth: np.ndarray, scores: np.ndarray, among: Mask = None) -> Iterator[Score]:
        return self._score(name, among, lambda draws, rows: draws.metric("auroc", truth[rows], scores[rows]))

    def share(self, name: str, hits: np.ndarray, among: Mask = None) -> Iterator[Score]:
        return self._score(name, among, lambda draws, rows: draws.share(hits[rows]), is_share=True)

    def _score(
        self, name: str, among: Mask, estimate: Callable[[Bootstrap, np.ndarray], Estimate], *, is_share: bool = False
    ) -> Iterator[Score]:
        rows = np.arange(len(self.patients)) if among is None else np.flatnonzero(among)
        if len(rows):
            found = estimate(Bootstrap(self.patients[rows]), rows)
            if np.isfinite(astuple(found)).all():
                yield Score(self.group, name, found.value, found.low, found.high, len(rows), is_share)

    def calibration(self, truth: np.ndarray, probabilities: np.ndarray, among: Mask = None) -> Iterator[Score]:
        """The calibration error, and the 95th percentile of that error where labels are drawn as the model says."""
        if among is not None:
            truth, probabilities = truth[among], probabilities[among]
        if not len(truth):
            return
        generator, cumulative = np.random.default_rng(0), probabilities.cumsum(axis=1)[:, :-1]
        drawn = ((generator.random((len(truth), 1)) > cumulative).sum(axis=1) for _ in range(RESAMPLES))
        limit = np.quantile([calibration_error(labels, probabilities) for labels in drawn], 0.95)
        yield Score(self.group, "Calibration error", calibration_error(truth, probabilities), None, None, len(truth))
        yield Score(self.group, "Calibration error that chance stays below", float(limit), None, None, len(truth))


def track_record(chances: np.ndarray, cancers: np.ndarray) -> dict[str, TrackRecord]:
    """What each level of suspicion meant among these unseen lesions. A level that few of them reached is left out."""
    levels = np.array([*map(level_of, chances)])
    found = {level: cancers[levels == level] for level in LEVELS}
    return {level: TrackRecord(int(at.sum()), len(at)) for level, at in found.items() if len(at) >= _FEWEST_AT_A_LEVEL}


def one_head_scores(
    probabilities: np.ndarray, truth: np.ndarray, classes: Sequence[str], patients: np.ndarray
) -> tuple[Score, ...]:
    scorer, calls = Scorer("All classes", patients), probabilities.argmax(axis=1)
    scores = [
        *scorer.share("Accuracy", calls == truth),
        *scorer.share("Accuracy of always naming the commonest class", truth == np.bincount(truth).argmax()),
        *scorer.auc("AUC", truth, probabilities),
    ]
    for finding in (MALIGNANT, ABNORMAL):
        positive = np.array([label.split(" ")[-1] == finding for label in classes])
        if positive.any() and not positive.all():
            scorer = Scorer(f"{finding.capitalize()} or not", patients)
            scores += scorer.auc("AUC", positive[truth], probabilities[:, positive].sum(axis=1))
            scores += scorer.share("Sensitivity", positive[calls], positive[truth])
            scores += scorer.share("Specificity", ~positive[calls], ~positive[truth])
    return tuple(scores)
