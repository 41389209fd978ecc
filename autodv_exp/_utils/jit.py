"""How every loop is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit

from autodv_exp._utils.garbage import collection_paused

OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy", "forceinline": True}
OPTIONS |= {"no_cfunc_wrapper": True, "_nrt": False, "no_rewrites": True}  # each saves compile time


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiles on first use, and caches the result on disk if any folder is writable.

    A kernel releases the GIL, for `in_parallel`. It cannot allocate: its caller passes the outputs and any scratch
    space. That spares it all reference counting, and with that much of its compile time. Each combination of argument
    types is compiled anew, so callers pass C-ordered arrays of one type. An unsigned index saves the check for a
    negative one. The cache notices changes to a kernel's own file only, so kernels call none from other files.
    Those that they call are inlined: a call would round differently when freshly compiled than when cached.
    """
    compiled = njit(function, **OPTIONS)
    compiled.compile = collection_paused()(compiled.compile)  # type: ignore[method-assign]
    with suppress(RuntimeError):
        compiled.enable_caching()
    return compiled
