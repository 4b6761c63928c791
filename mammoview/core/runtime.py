"""Process-wide settings of the application. They must be made before numpy is imported."""

import os

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def use_serial_libraries() -> None:
    """Parallelism happens at one level, ours: threads inside BLAS would compete with it and change rounding."""
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
