"""Weka's BayesNet with its default settings."""

import numpy as np

from mammoview.classifiers.base import Classifier, State, from_logarithms
from mammoview.classifiers.entropy import count_bits
from mammoview.core.kernels import kernel

_PRIOR_COUNT = 0.5
_ROUNDING = 1e-9


class BayesNet(Classifier):
    """K2 may give each feature one parent, and the class takes that place. What is left is naive Bayes on features
    that are cut into bins by Fayyad and Irani's rule.
    """

    def _learn(self, columns: np.ndarray, labels: np.ndarray, classes: int) -> State:
        order = columns.argsort(axis=1)
        values, ordered_labels = np.take_along_axis(columns, order, axis=1), labels[order]
        ends_bin = np.zeros(columns.shape, bool)
        _mark_cuts(values, ordered_labels, classes, count_bits(len(labels)), ends_bin)
        ends_bin[:, -1] = True
        features, ends = np.nonzero(ends_bin)  # one entry for each bin
        next_values = values[features, np.minimum(ends + 1, len(labels) - 1)]
        edges = np.where(ends == len(labels) - 1, np.inf, (values[features, ends] + next_values) / 2)
        bins = ends_bin.cumsum() - ends_bin.ravel()
        counts = np.bincount(bins * classes + ordered_labels.ravel(), minlength=len(ends) * classes)
        class_counts, bin_counts = np.bincount(labels, minlength=classes), np.bincount(features)
        totals = class_counts + _PRIOR_COUNT * bin_counts[features, np.newaxis]
        likelihoods = (counts.reshape(-1, classes) + _PRIOR_COUNT) / totals
        return [np.log(class_counts + _PRIOR_COUNT), bin_counts, edges, np.log(likelihoods)]

    def _probabilities(self, state: State, columns: np.ndarray) -> np.ndarray:
        log_priors, bin_counts, edges, log_likelihoods = state
        scores = np.tile(log_priors, (columns.shape[1], 1))
        stops = bin_counts.cumsum()
        for feature in np.flatnonzero(bin_counts > 1):
            own = slice(stops[feature] - bin_counts[feature], stops[feature])
            scores += log_likelihoods[own].take(edges[own].searchsorted(columns[feature]), axis=0)
        return from_logarithms(scores.T)


@kernel
def _mark_cuts(values: np.ndarray, labels: np.ndarray, classes: int, bits: np.ndarray, ends_bin: np.ndarray) -> None:
    """Each row of `values` is sorted. A segment is cut again and again until its best cut does not pay."""
    features, rows = values.shape
    counts = np.zeros((2, classes), np.int64)
    for feature in range(features):
        start = 0
        while start < rows:
            stop = start + 1
            while stop < rows and not ends_bin[feature, stop - 1]:
                stop += 1
            cut = _paying_cut(values[feature], labels[feature], start, stop, bits, counts[0], counts[1])
            if cut:
                ends_bin[feature, cut - 1] = True
            else:
                start = stop


@kernel
def _paying_cut(
    values: np.ndarray, labels: np.ndarray, start: int, stop: int, bits: np.ndarray, left: np.ndarray, total: np.ndarray
) -> int:
    """The first row to the right of the cut with the least entropy, or 0 if it costs more bits than it saves."""
    rows = stop - start
    for label in range(len(total)):
        left[label] = total[label] = 0
    for row in range(start, stop):
        total[labels[row]] += 1
    class_terms = 0.0
    for label in range(len(total)):
        class_terms += bits[total[label]]
    whole = least = bits[rows] - class_terms
    cut = 0
    for row in range(start + 1, stop):
        label = labels[row - 1]
        before, after = left[label], total[label] - left[label]
        class_terms += bits[before + 1] - bits[before] + bits[after - 1] - bits[after]
        left[label] += 1
        split = bits[row - start] + bits[stop - row] - class_terms
        if split < least - _ROUNDING and values[row - 1] < values[row]:
            least, cut = split, row
    if not cut:
        return 0
    for row in range(cut, stop - 1):
        left[labels[row]] -= 1
    present = present_left = present_right = 0
    left_part = bits[cut - start]
    for label in range(len(total)):
        present += total[label] > 0
        present_left += left[label] > 0
        present_right += total[label] > left[label]
        left_part -= bits[left[label]]
    entropies = present * whole / rows
    entropies -= present_left * left_part / (cut - start) + present_right * (least - left_part) / (stop - cut)
    return cut if whole - least > np.log2(rows - 1.0) + np.log2(3.0 ** float(present) - 2) - entropies else 0
