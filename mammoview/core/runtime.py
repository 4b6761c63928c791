"""Process-wide settings of the application. They must be made before numpy is imported."""

import ctypes
import os
import sys

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_M_ARENA_MAX = -8
_is_our_program = False


def use_serial_libraries() -> None:
    """Parallelism happens at one level, ours: threads inside BLAS would compete with it and change rounding.

    Only MammoView's own programs call this, never the API inside somebody else's.
    """
    global _is_our_program
    _is_our_program = True
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))


def may_start_processes() -> bool:
    """A new process imports the program's main module, which would run a user's script again."""
    return _is_our_program


def share_memory_between_threads() -> None:
    """By default glibc gives each thread a heap of its own, and each keeps the large images that were freed in it."""
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, max(os.cpu_count() or 1, 2))
