"""A pretrained network's description of the whole breast, for its density."""

import numpy as np

from mammoview.features.feature_set import FeatureSet
from mammoview.features.network import TOKEN_PIXELS, WIDTH, tokens_of
from mammoview.features.scale_space import gaussian

_SIDE = 168
_BLOCKS = 6


def _describe(breast: np.ndarray) -> np.ndarray:
    grid = _SIDE // TOKEN_PIXELS
    weights = gaussian(breast > 0, len(breast) / grid / 3, grid).ravel() ** 2 + 1e-6
    return np.asarray(weights @ tokens_of(breast, _SIDE, _BLOCKS) / weights.sum(), np.float64)


_NAMES = tuple(f"breast_deep_{channel}" for channel in range(WIDTH))
BREAST_DEEP = FeatureSet(_NAMES, 1, lambda breasts: np.array([_describe(breast) for breast in breasts]))
