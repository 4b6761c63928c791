"""Cholesky's method in panels of rows.

SciPy's is as fast, but blocks Stop and the window (0.5 s at 4,500 rows, growing with their cube), and needs the whole
matrix beside its factor: 310 MB against 90.
"""

from collections.abc import Callable

import numpy as np

from mammoview.core.progress import Progress

PANEL_ROWS = 256


def solver(
    panel_of: Callable[[slice], np.ndarray], size: int, progress: Progress
) -> Callable[[np.ndarray], np.ndarray]:
    """Solves with a positive definite matrix, of which `panel_of(rows)` gives a new copy of `[rows, : rows.stop]`.

    Each panel's diagonal block is held inverted, so that solving is all matrix products.
    """
    panels: list[tuple[slice, np.ndarray, np.ndarray]] = []
    for start in range(0, size, PANEL_ROWS):
        rows = slice(start, min(start + PANEL_ROWS, size))
        panel = panel_of(rows)
        for above, left, inverse in panels:
            progress.check()
            panel[:, above] = (panel[:, above] - panel[:, : above.start] @ left.T) @ inverse.T
        left = panel[:, :start]
        panels.append((rows, left, np.linalg.inv(np.linalg.cholesky(panel[:, rows] - left @ left.T))))
        progress.report((rows.stop / size) ** 3)

    def solve(right_side: np.ndarray) -> np.ndarray:
        solution = right_side.copy()
        for rows, left, inverse in panels:
            solution[rows] = inverse @ (solution[rows] - left @ solution[: rows.start])
        for rows, left, inverse in reversed(panels):
            solution[rows] = inverse.T @ solution[rows]
            solution[: rows.start] -= left.T @ solution[rows]
        return solution

    return solve
