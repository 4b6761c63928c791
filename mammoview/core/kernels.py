"""The one decorator for compiled loops: serial, free of the GIL, and compiled once for each user.

numba's cache notices edits to a kernel's own file only, so a kernel and the kernels that it calls share a file.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

import numba

from mammoview.core.paths import kernel_folder

F = TypeVar("F", bound=Callable[..., Any])

numba.config.CACHE_DIR = str(kernel_folder())


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: F | None = None, /, **options: Any) -> F | Callable[[F], F]:
    """Use as `@kernel`, or with numba's options: `@kernel(fastmath=True)`."""
    compiler = cast(Callable[[F], F], numba.njit(nogil=True, cache=True, error_model="numpy", **options))
    return compiler if function is None else compiler(function)
