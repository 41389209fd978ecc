"""Work on all cores with ordinary threads. Unlike OpenMP's, they survive a fork and sleep when idle."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from numbers import Integral
from typing import Any

import numpy as np
import scipy.linalg  # noqa: F401  (loads SciPy's BLAS, so that it is limited along with NumPy's)
from threadpoolctl import ThreadpoolController

PART_CELLS = 2**16  # of its widest argument that `in_parts` gives a thread at a time, so that they stay in its cache

_limit: ContextVar[int | None] = ContextVar("threads", default=None)


@cache
def cores() -> int:
    """The cores that this process may use. joblib and Dask limit their workers through these variables."""
    limits = [os.environ.get(name, "") for name in ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS")]
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return next((int(limit) for limit in limits if limit.isdigit() and int(limit)), allowed)


def thread_count(n_jobs: int) -> int:
    """As in scikit-learn, -1 is all cores and -2 all but one."""
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}.")
    return min(n_jobs, cores()) if n_jobs > 0 else max(1, cores() + 1 + n_jobs)


@contextmanager
def limit_threads(n_jobs: int | None) -> Iterator[None]:
    """Limits the threads that share the calling thread's work, and holds BLAS to one. None keeps the present limit."""
    token = _limit.set(_limit.get() if n_jobs is None else thread_count(n_jobs))
    try:
        with serial_blas():
            yield
    finally:
        _limit.reset(token)


def in_parallel(task: Callable[..., object], count: int, step: int, *arguments: object) -> None:
    """Calls `task(*arguments, start, stop)` for ranges of at most `step` items that cover `count`.

    The ranges do not depend on the number of threads, so neither does the result if each writes only to its own part.
    Only a task that releases the GIL gains: a kernel, or NumPy on large arrays.
    """
    parts = -(-count // max(1, step))
    waiting = iter(range(parts))

    def work() -> None:
        try:
            for part in waiting:
                task(*arguments, part * count // parts, (part + 1) * count // parts)
        finally:
            deque(waiting, 0)  # after an error or Ctrl-C, the other threads find nothing left

    helpers = []
    with suppress(RuntimeError):  # once the main thread has ended, the pool takes no more work
        for _ in range(min(parts, _limit.get() or cores()) - 1):
            helpers.append(_shared.pool.submit(work))
    work()
    for helper in helpers:
        if not helper.cancel():  # one that has not started is queued behind another fit
            helper.result()


def at_once(*tasks: Callable[[], Any]) -> list[Any]:
    """The results of tasks that do not depend on each other. Each gets one thread."""
    results = [None] * len(tasks)

    def run(index: int, _: int) -> None:
        with limit_threads(1):
            results[index] = tasks[index]()

    in_parallel(run, len(tasks), 1)
    return results


def meanwhile(task: Callable[..., Any], *arguments: object) -> Callable[[], Any]:
    """Starts the task on one spare thread, and gives a function for its result. With none spare, that runs the task."""
    with suppress(RuntimeError):  # as in `in_parallel`
        if (_limit.get() or cores()) > 1:
            helper = _shared.pool.submit(task, *arguments)
            return lambda: task(*arguments) if helper.cancel() else helper.result()
    return lambda: task(*arguments)


def in_parts(function: Callable[..., Any], *arrays: Any, axis: int = 0) -> Any:
    """`function(*arrays)`, for a function that treats each item along the axis alone. Numbers pass as they are.

    It may return an array or a tuple of arrays.
    """
    count = arrays[0].shape[axis]
    step = max(1, PART_CELLS * count // max(1, *map(np.size, arrays)))
    if count <= step:
        return function(*arrays)

    def part(array: Any, start: int, stop: int) -> Any:
        return array.swapaxes(axis, 0)[start:stop].swapaxes(axis, 0) if np.ndim(array) else array

    def results(start: int, stop: int) -> tuple[np.ndarray, ...]:
        result = function(*(part(array, start, stop) for array in arrays))
        return result if isinstance(result, tuple) else (result,)

    def fill(start: int, stop: int) -> None:
        for whole, result in zip(wholes, results(start, stop), strict=True):
            part(whole, start, stop)[...] = result

    def whole_for(first: np.ndarray) -> np.ndarray:
        shape = list(first.shape)
        shape[axis] = count
        return np.empty(shape, first.dtype)

    wholes = tuple(map(whole_for, results(0, 1)))
    in_parallel(fill, count, step)
    return wholes if len(wholes) > 1 else wholes[0]


def gathered(array: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """`array[indices]`."""
    out = np.empty(indices.shape + array.shape[1:], array.dtype)

    def take(start: int, stop: int) -> None:
        out[start:stop] = array[indices[start:stop]]

    in_parallel(take, len(out), PART_CELLS * len(out) // max(1, out.size))
    return out


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keeps BLAS from competing with `in_parallel`: its own threads spin after each product.

    The limit holds for the whole process, so the first thread to enter sets it and the last to leave lifts it.
    """
    shared = _shared
    with shared.lock:
        if not shared.blas_users:
            shared.blas_limit.enter_context(_blas().limit(limits=1))
        shared.blas_users += 1
    try:
        yield
    finally:
        with shared.lock:
            shared.blas_users -= 1
            if not shared.blas_users:
                shared.blas_limit.close()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(threading_layer="pthreads", internal_api="mkl")


class _SharedByThreads:
    def __init__(self) -> None:
        self.pool = ThreadPoolExecutor(max(1, cores() - 1), "autodv", initializer=lambda: _limit.set(1))
        self.lock, self.blas_users, self.blas_limit = threading.Lock(), 0, ExitStack()


def _start_afresh() -> None:
    """A forked child has none of its parent's threads, and none of them will release a lock or lift a limit."""
    global _shared
    _shared.blas_limit.close()
    _shared = _SharedByThreads()


_shared = _SharedByThreads()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)
