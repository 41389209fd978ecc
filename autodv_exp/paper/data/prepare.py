"""Writes missing shards: in this process, in several, or on a Dask cluster."""

from collections.abc import Iterator, Sequence
from functools import partial

from joblib import Parallel, delayed, effective_n_jobs
from threadpoolctl import threadpool_limits
from tqdm.auto import tqdm

from autodv_exp._utils.jobs import connect, on_cluster
from autodv_exp.paper.data.shards import Shard
from autodv_exp.paper.data.subsets import Subset
from autodv_exp.paper.graphs.encodings import Encoding
from autodv_exp.paper.teachers import Teacher

Job = tuple[Shard, Subset, Teacher, Encoding | None]
DEADLY = (
    "One subset has killed several workers, most likely for lack of memory. "
    "Give them more, or lower the split's max_rows: finished shards are kept."
)


def prepare(
    shards: Sequence[tuple[Shard, Subset]],
    teacher: Teacher,
    encoding: Encoding | None,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    name: str = "",
) -> None:
    """Completes each shard, without its graph if `encoding` is None. Each file is kept as soon as it is done."""
    missing = [
        (shard, subset)
        for shard, subset in shards
        if not shard.lesson.path.exists() or (encoding and not shard.graph.path.exists())
    ]
    if not missing:
        return
    work = ((shard, subset.detached(), teacher, encoding) for shard, subset in missing)
    if scheduler:
        done = _on_cluster(work, scheduler)
    else:
        parallel = Parallel(min(effective_n_jobs(jobs), len(missing)), return_as="generator_unordered", batch_size=1)
        done = parallel(delayed(_complete)(job) for job in work)
    wait = "a new process first compiles UMAP, for a minute or two" if teacher.method == "umap" else None
    for _ in (bar := tqdm(done, f"{name} {teacher.method} shards".strip(), len(missing), unit="subset", postfix=wait)):
        bar.set_postfix_str("", refresh=False)
    if not all(shard.lesson.path.exists() for shard, _ in missing):
        raise FileNotFoundError(
            f"The workers' shards are not in {missing[0][0].lesson.path.parent} on this machine. "
            "Point AUTODV_CACHE at a folder that all machines share under one path."
        )


def _complete(job: Job) -> None:
    shard, subset, teacher, encoding = job
    with threadpool_limits(1):  # the result must not depend on how many threads a machine has
        shard.complete(subset, teacher, encoding)


def _on_cluster(work: Iterator[Job], scheduler: str) -> Iterator[None]:
    with connect(scheduler) as client:
        yield from on_cluster(client, (partial(_complete, job) for job in work), DEADLY)
