"""Compiles the auto-encoders' kernels before they are needed."""

import numpy as np

from mammoview.reduction.autoencoder.moae import MOAE


def warm_up() -> None:
    MOAE(population=8, generations=1).fit(np.arange(16.0).reshape(8, 2), np.arange(8) // 4)
