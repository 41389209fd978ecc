"""Jobs on a Dask cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from distributed import Client

Result = TypeVar("Result")

CONNECT_SECONDS = 10


def connect(scheduler: str) -> Client:
    """A client of the scheduler at this address, for a `with` block."""
    from distributed import Client

    return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)


def on_cluster(client: Client, jobs: Iterable[Callable[[], Result]], if_deadly: str) -> Iterator[Result]:
    """The results as they come, with a few jobs in flight for each worker. What a dead worker held is run again.

    A job that kills several workers raises a MemoryError with the message `if_deadly`.
    """
    from distributed import KilledWorker, as_completed

    waiting, running = iter(jobs), as_completed(loop=client.loop)
    while True:
        room = 2 * max(1, sum(client.nthreads().values())) - running.count()
        for job in islice(waiting, max(room, 0)):
            running.add(client.submit(job, pure=False))
        if running.is_empty():
            return
        try:
            yield next(running).result()
        except KilledWorker as error:
            raise MemoryError(if_deadly) from error
