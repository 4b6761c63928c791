"""Magnitudes of the Zernike moments of the disc inside a square image."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import eval_jacobi

from mammoview.features.wavelet.operators import Stack

DEGREE = 8
ORDERS = tuple((n, m) for n in range(DEGREE + 1) for m in range(n % 2, n + 1, 2))
ZERNIKE_NAMES = tuple(f"zernike{n}_{m}" for n, m in ORDERS[1:])


def zernike_features(images: Stack) -> NDArray[np.float64]:
    """The magnitudes for non-negative images, each over its sum on the disc. The first is constant, and left out."""
    # One product for each image, so that its rounding does not depend on the others in the stack.
    parts = (_polynomials(images.shape[1]) @ images.reshape(len(images), -1, 1))[..., 0].astype(np.float64)
    magnitudes = np.hypot(parts[:, : len(ORDERS)], parts[:, len(ORDERS) :])
    return np.asarray(magnitudes[:, 1:] / np.maximum(np.pi * magnitudes[:, :1], np.finfo(np.float32).tiny))


@cache
def _polynomials(size: int) -> NDArray[np.float32]:
    """A row for each order's real part, then one for each imaginary part."""
    y, x = (np.mgrid[:size, :size].reshape(2, -1) - (size - 1) / 2) / (size / 2)
    radius, angle = np.hypot(y, x), np.arctan2(y, x)
    radial = {(n, m): radius**m * eval_jacobi((n - m) // 2, 0, m, 2 * radius**2 - 1) for n, m in ORDERS}
    rows = np.array([(n + 1) / np.pi * radial[n, m] * np.exp(-1j * m * angle) for n, m in ORDERS]) * (radius <= 1)
    return np.vstack([rows.real, rows.imag]).astype(np.float32)
