"""Scores of predictions. `truth` and `predicted` hold class numbers, which index the columns of `probabilities`.

A score that is not defined, such as the AUROC of one class alone, is NaN. These are our own because a bootstrap
repeats them a thousand times: on 1,300 rows, one call of scikit-learn's takes 20 to 50 times as long.
"""

import numpy as np

METRICS = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "auroc": "AUROC",
    "auprc": "AUPRC",
    "f_measure": "F-measure",
}


def score(metric: str, truth: np.ndarray, probabilities: np.ndarray) -> float:
    """One of METRICS. All but accuracy are plain means over the classes in `truth`, each against the rest."""
    return float(weighted_scores(metric, truth, probabilities, np.ones((len(truth), 1), np.uint8))[0])


def score_all(truth: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
    return {metric: score(metric, truth, probabilities) for metric in METRICS}


def weighted_scores(metric: str, truth: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The metric for each column of `weights`, which is (rows, resamples) and holds how often each row counts.

    `probabilities` may have a first axis of repeats, over which the scores are averaged.
    """
    from mammoview.validation.resampled_sums import curve_areas, sum_by_cell  # numba is slow to import

    if probabilities.ndim == 3:
        return np.asarray(np.mean([weighted_scores(metric, truth, one, weights) for one in probabilities], axis=0))
    truth, weights = np.array(truth, np.int64), np.require(weights, np.uint8, ["C", "W"])
    with np.errstate(invalid="ignore", divide="ignore"):
        if metric in ("auroc", "auprc"):
            by_class = np.array(probabilities.T, np.float64, order="C")
            totals, areas = curve_areas(truth, by_class, np.argsort(-by_class, axis=1), weights, metric == "auprc")
            by_label = areas / (totals if metric == "auprc" else totals * (totals.sum(axis=0) - totals))
        else:
            classes = probabilities.shape[1]
            counts = sum_by_cell(truth * classes + probabilities.argmax(axis=1), weights, classes**2)
            counts = counts.reshape(classes, classes, -1)
            right, totals, called = counts.diagonal().T, counts.sum(axis=1), counts.sum(axis=0)
            if metric == "accuracy":
                return np.asarray(right.sum(axis=0) / totals.sum(axis=0))
            by_label = right / totals if metric == "balanced_accuracy" else 2 * right / (totals + called)
        return np.asarray(np.where(totals > 0, by_label, 0).sum(axis=0) / (totals > 0).sum(axis=0))


def guessing_scores(metric: str, truth: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The most that a classifier can expect if it ignores the features, for each column of `weights` or for all rows.

    For the F-measure that takes guessing at random, which gives one over the classes as balanced accuracy does.
    """
    shares = np.tile(np.bincount(truth) / len(truth), (len(truth), 1))
    weights = np.ones((len(truth), 1), np.uint8) if weights is None else weights
    return weighted_scores("balanced_accuracy" if metric == "f_measure" else metric, truth, shares, weights)


def auroc(truth: np.ndarray, scores: np.ndarray) -> float:
    """`scores` is either a column for each class, or one score a row with `truth` marking the positive rows."""
    return score("auroc", truth, as_columns(scores))


def as_columns(scores: np.ndarray) -> np.ndarray:
    """A column for each class. One score a row becomes the columns of a negative and a positive class."""
    return scores if scores.ndim > 1 else np.column_stack([-scores, scores])


def linear_kappa(truth: np.ndarray, predicted: np.ndarray, classes: int) -> float:
    """Cohen's kappa for ordered classes, with a penalty in proportion to the distance between them."""
    observed = np.bincount(np.asarray(truth, np.int64) * classes + predicted, minlength=classes**2).reshape(classes, -1)
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / len(truth)
    penalty = np.abs(np.subtract.outer(np.arange(classes), np.arange(classes)))
    by_chance = (penalty * expected).sum()
    return float(1 - (penalty * observed).sum() / by_chance) if by_chance else float("nan")


def calibration_error(truth: np.ndarray, probabilities: np.ndarray, bins: int = 10) -> float:
    """The mean gap between the top class's probability and how often it is right, over bins of equal width."""
    confidence = probabilities.max(axis=1)
    gaps = (probabilities.argmax(axis=1) == truth) - confidence
    return float(np.abs(np.bincount(np.minimum(confidence * bins, bins - 1).astype(int), gaps)).sum() / len(truth))


def roc_curve(
    positive: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates, from (0, 0) to (1, 1); with `weights`, in a row for each resample.

    Importing scikit-learn's would add 0.6 s to `mammoview study`.
    """
    order = np.argsort(-scores)
    last_of_ties = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)

    def rates(side: np.ndarray) -> np.ndarray:
        counts = np.cumsum(side if weights is None else weights[order].T * side, axis=-1)[..., last_of_ties]
        return np.asarray(np.insert(counts / np.maximum(counts[..., -1:], 1), 0, 0, axis=-1))

    return rates(positive[order] == 0), rates(positive[order] != 0)


def youden_cutoff(positive: np.ndarray, scores: np.ndarray) -> float:
    """The score above which calling a row positive gives the greatest sum of sensitivity and specificity."""
    false_rates, true_rates = roc_curve(positive, scores)
    steps = np.unique(scores)[::-1]
    if len(steps) < 2:
        return 0.5
    best = int((true_rates - false_rates)[1:-1].argmax())
    return float(steps[best : best + 2].mean())
