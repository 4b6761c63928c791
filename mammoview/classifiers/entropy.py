"""The table from which both of Weka's classifiers work out entropies."""

import numpy as np


def count_bits(rows: int) -> np.ndarray:
    """n log2(n) for n from 0 to `rows`.

    With this table t, the entropy of a set of n rows, times n, is t[n] minus the sum of t over its class counts. So
    moving one row across a cut changes two terms.
    """
    counts = np.arange(rows + 1.0)
    return np.asarray(counts * np.log2(counts.clip(1)))
