"""Scores of predictions. `truth` and `predicted` hold class numbers, which index the columns of `probabilities`.

A score that is not defined, such as the AUROC of one class alone, is NaN.
"""

from collections.abc import Callable

import numpy as np

from mammoview.core.kernels import kernel

METRICS = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "auroc": "AUROC",
    "auprc": "AUPRC",
    "f_measure": "F-measure",
}


def score_all(truth: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
    """Each of METRICS. All but accuracy are plain means over the classes in `truth`, each against the rest."""
    scores = weighted_scorer(truth, probabilities)(np.ones((1, len(truth))))
    return dict(zip(METRICS, scores[0].tolist(), strict=True))


def weighted_scorer(truth: np.ndarray, probabilities: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A function from row weights (resamples, rows) to METRICS (resamples, 5), which sorts only once."""
    by_class = np.array(probabilities.T, np.float64, order="C")
    arguments = (np.array(truth, np.int64), by_class.argmax(axis=0), by_class, np.argsort(-by_class, axis=1))
    return lambda weights: _score_resamples(*arguments, np.array(weights, np.float64, order="C"))


def auroc(truth: np.ndarray, scores: np.ndarray) -> float:
    """`scores` is either a column for each class, or one score a row with `truth` marking the positive rows."""
    return score_all(truth, scores if scores.ndim == 2 else np.column_stack([-scores, scores]))["auroc"]


def confusion_matrix(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Rows are the true classes."""
    return np.bincount(np.asarray(truth, np.int64) * classes + predicted, minlength=classes**2).reshape(classes, -1)


def linear_kappa(truth: np.ndarray, predicted: np.ndarray, classes: int) -> float:
    """Cohen's kappa for ordered classes, with a penalty in proportion to the distance between them."""
    observed = confusion_matrix(truth, predicted, classes)
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / len(truth)
    penalty = np.abs(np.subtract.outer(np.arange(classes), np.arange(classes)))
    by_chance = (penalty * expected).sum()
    return float(1 - (penalty * observed).sum() / by_chance) if by_chance else float("nan")


def calibration_error(truth: np.ndarray, probabilities: np.ndarray, bins: int = 10) -> float:
    """The mean gap between the top class's probability and how often it is right, over bins of equal width."""
    confidence = probabilities.max(axis=1)
    gaps = (probabilities.argmax(axis=1) == truth) - confidence
    return float(np.abs(np.bincount(np.minimum(confidence * bins, bins - 1).astype(int), gaps)).sum() / len(truth))


def roc_curve(positive: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates, from (0, 0) to (1, 1)."""
    hits, false_alarms = _counts_by_threshold(positive, scores)
    return np.append(0, false_alarms) / max(false_alarms[-1], 1), np.append(0, hits) / max(hits[-1], 1)


def precision_recall_curve(positive: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Recall, rising from 0, and precision."""
    hits, false_alarms = _counts_by_threshold(positive, scores)
    precision = hits / (hits + false_alarms)
    return np.append(0, hits) / max(hits[-1], 1), np.append(precision[0], precision)


def _counts_by_threshold(positive: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(-scores)
    last_of_ties = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)
    hits = np.cumsum(positive[order])[last_of_ties]
    return hits, last_of_ties + 1 - hits


@kernel
def _score_resamples(
    truth: np.ndarray, predicted: np.ndarray, by_class: np.ndarray, ranking: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    classes, rows = by_class.shape
    scores = np.zeros((len(weights), 5))
    for resample in range(len(weights)):
        total, present = 0.0, 0
        for label in range(classes):
            hits = false_alarms = earlier_hits = earlier_alarms = roc_area = precision_area = called = right = 0.0
            for rank in range(rows):
                row = ranking[label, rank]
                weight = weights[resample, row]
                hit = weight * (truth[row] == label)
                hits += hit
                false_alarms += weight - hit
                called += weight * (predicted[row] == label)
                right += hit * (predicted[row] == label)
                if rank == rows - 1 or by_class[label, ranking[label, rank + 1]] != by_class[label, row]:
                    roc_area += (false_alarms - earlier_alarms) * (hits + earlier_hits) / 2
                    if hits > earlier_hits:
                        precision_area += (hits - earlier_hits) * hits / (hits + false_alarms)
                    earlier_hits, earlier_alarms = hits, false_alarms
            total = hits + false_alarms
            if hits > 0:
                present += 1
                scores[resample, 0] += right
                scores[resample, 1] += right / hits
                scores[resample, 2] += roc_area / (hits * false_alarms)
                scores[resample, 3] += precision_area / hits
                scores[resample, 4] += 2 * right / (hits + called)
        scores[resample, 0] /= total
        for metric in range(1, 5):
            scores[resample, metric] /= present
    return scores
