"""Keeps BLAS and the compiled loops from competing for the cores."""

from contextlib import AbstractContextManager
from functools import cache

import scipy.linalg  # noqa: F401  (loads the BLAS that compiled code calls)
from threadpoolctl import ThreadpoolController


def serial_blas() -> AbstractContextManager:
    """OpenBLAS's own threads spin after each product, which halves the speed of the parallel loops that follow."""
    return _own_pools().limit(limits=1)


@cache
def _own_pools() -> ThreadpoolController:
    return ThreadpoolController().select(threading_layer="pthreads")
