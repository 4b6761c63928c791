"""What every auto-encoder shares."""

from dataclasses import dataclass

import numpy as np

from mammoview.reduction.base import Reducer


@dataclass(kw_only=True, eq=False, repr=False)
class AutoEncoder(Reducer):
    """`transform` gives the codes, and a subclass's `inverse_transform` decodes them."""

    random_state: int = 0


def feature_spans(values: np.ndarray) -> np.ndarray:
    """Each column's range. One that is constant but for rounding gets infinity, so that it reads 0 in new rows too."""
    spans = np.ptp(values, axis=0)
    return np.where(spans > 1e-12 * np.abs(values).max(axis=0), spans, np.inf)
