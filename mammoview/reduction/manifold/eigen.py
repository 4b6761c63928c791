"""Leading eigenvectors, with signs fixed so that equal data gives equal codes."""

from collections.abc import Callable

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

from mammoview.core.progress import Progress

DENSE_ROWS = 400  # up to here a whole decomposition is as quick as iterating
NEGLIGIBLE = 1e-10  # an eigenvalue under this share of the largest is rounding


def principal_axes(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Squared singular values, largest first, and their axes as columns."""
    if len(centred) > centred.shape[1]:
        return dense_eigenvectors(centred.T @ centred)
    _, singular, axes = np.linalg.svd(centred, full_matrices=False)
    return singular**2, with_fixed_signs(axes.T)


def dense_eigenvectors(symmetric: np.ndarray, count: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues first, and their vectors as columns."""
    values, vectors = np.linalg.eigh(symmetric)
    return values[::-1][:count].copy(), with_fixed_signs(vectors[:, ::-1][:, :count])


def leading_eigenvectors(
    multiply: Callable[[np.ndarray], np.ndarray],
    excluded: np.ndarray,
    count: int,
    progress: Progress,
    dense_rows: int = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """As `dense_eigenvectors`, within the space orthogonal to `excluded`, of a matrix known by its products."""
    size, unit = len(excluded), excluded / np.linalg.norm(excluded)

    def project(columns: np.ndarray) -> np.ndarray:
        return np.asarray(columns - np.multiply.outer(unit, unit @ columns))

    def product(columns: np.ndarray) -> np.ndarray:
        progress.check()
        return project(multiply(project(columns)))

    if size <= (dense_rows or DENSE_ROWS) or count > size // 3:
        return dense_eigenvectors(product(np.eye(size)), count)
    start = np.random.default_rng(0).standard_normal(size)
    values, vectors = eigsh(
        LinearOperator((size, size), product, dtype=np.float64), count, which="LA", v0=start, tol=1e-9
    )
    return values[::-1].copy(), with_fixed_signs(vectors[:, ::-1])


def with_fixed_signs(vectors: np.ndarray) -> np.ndarray:
    """Each column with its largest entry positive."""
    largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])]
    return np.ascontiguousarray(vectors * np.where(largest < 0, -1.0, 1.0))
