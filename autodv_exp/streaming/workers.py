"""Who works through the parts: this process, or the workers of a Dask cluster."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from tqdm.auto import tqdm

import autodv_exp
from autodv_exp._utils.jobs import connect, on_cluster

Result = TypeVar("Result")

DEADLY = "one part has killed several workers, most likely for lack of memory. Give them more: finished parts are kept"


@dataclass(frozen=True)
class Workers:
    client: Any = None  # Dask's

    def run(self, title: str, jobs: Sequence[Callable[[], Result]]) -> Iterator[Result]:
        """The result of each job, in any order."""
        results = on_cluster(self.client, jobs, DEADLY) if self.client else (job() for job in jobs)
        return iter(tqdm(results, title, len(jobs), leave=False, disable=None, unit="part"))

    def __len__(self) -> int:
        return len(self.client.nthreads()) if self.client else 1


@contextmanager
def workers_at(scheduler: str | None, source: Path, home: Path) -> Iterator[Workers]:
    """Refuses a cluster whose workers cannot read `source` and write in `home`, or have another release."""
    if not scheduler:
        yield Workers()
        return
    with connect(scheduler) as client:
        home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".autodv-", dir=home) as mark:
            faults = client.run(_fault, source, Path(mark), autodv_exp.__version__)
        for worker, fault in faults.items():
            if fault:
                raise ValueError(f"the worker {worker} {fault}")
        yield Workers(client)


def _fault(source: Path, mark: Path, version: str) -> str | None:
    shared = "All machines need it on a shared disk, under that path"
    if version != autodv_exp.__version__:
        return f"has AutoDV {autodv_exp.__version__}, and this is {version}"
    if not os.access(source, os.R_OK):
        return f"cannot read {source}. {shared}"
    if not mark.exists() or not os.access(mark.parent, os.W_OK):
        return f"cannot write in this machine's {mark.parent}. {shared}"
    return None
