"""Tables 1 and 5: the time to map one data set on one core."""

import platform
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

import zoo
from autodv_exp.evaluation.cache import cached
from autodv_exp.evaluation.studies.shipped import SHIPPED, describe_shipped, shipped_key, shipped_map
from autodv_exp.evaluation.studies.study import Run, Study
from autodv_exp.paper.graphs.encodings import Encoding
from autodv_exp.paper.networks.base import Architecture
from autodv_exp.paper.networks.mapper import PaperMapper
from autodv_exp.paper.networks.paper import PaperNetwork
from autodv_exp.paper.teachers import Teacher

NETWORK, PRECOMPUTED = "The paper's network", "The paper's network (precomputed PE)"


@dataclass(kw_only=True)
class Timing(Study):
    """CPU seconds on Gaussian mixtures, after an untimed run of each size, since what is compiled depends on it.

    Args:
        sizes: Numbers of rows. With several, the exponent of N is fitted to them.
        iterations: Of t-SNE and of UMAP.
        architecture: Changes to the paper's network. Its weights do not affect its time, and are not trained.
        published: What the paper says of each method.
    """

    sizes: list[int]
    dims: int = 512
    iterations: int = 2000
    repeats: int = 10
    architecture: dict[str, Any] = field(default_factory=dict)
    published: dict[str, str] = field(default_factory=dict)

    def run(self, run: Run) -> None:
        self.mapper = PaperMapper(PaperNetwork(Architecture(**self.architecture), Encoding()))
        rows = []
        for method in (NETWORK, PRECOMPUTED, "t-SNE", "UMAP", SHIPPED):
            for size in self.sizes:
                seconds = pd.Series(dtype=float)
                with run.attempt(f"{method} on {size} rows"):
                    seconds = pd.Series(self._seconds(method, size))
                rows.append((method, size, seconds.mean(), seconds.std()))
        times = pd.DataFrame(rows, columns=["method", "rows", "mean", "std"])
        run.table(times, shown=pd.DataFrame(self._line(*group) for group in times.groupby("method", sort=False)))
        run.note(
            f"CPU seconds on one thread, mean ± standard deviation of {self.repeats} runs, on {self.dims} columns."
        )
        run.note(f"t-SNE and UMAP make one fit of {self.iterations} iterations; a search makes one for each trial.")
        run.note(f"{NETWORK} is untrained, with {self.architecture or 'the sizes of the paper'}.")
        run.note(describe_shipped()[0])
        run.figure(self._chart(times))

    def _seconds(self, method: str, size: int) -> np.ndarray:
        def measure() -> dict[str, list[float]]:
            threads = torch.get_num_threads()
            try:
                torch.set_num_threads(1)
                with threadpool_limits(1):
                    self._job(method, size, 0)()
                    return {"seconds": [_cpu_seconds(self._job(method, size, seed)) for seed in range(self.repeats)]}
            finally:
                torch.set_num_threads(threads)

        model = shipped_key() if method == SHIPPED else [self.architecture, self.iterations]
        key = {"time": method, "model": model, "on": platform.node(), "data": [size, self.dims], "runs": self.repeats}
        return cached(key, measure)["seconds"]

    def _job(self, method: str, size: int, seed: int) -> Callable[[], Any]:
        X = zoo.load("clusters", rows=size, dims=self.dims, seed=seed).X
        if method == PRECOMPUTED:
            return partial(self.mapper.draw, self.mapper.encode(X))
        teacher = partial(Teacher, trials=0, tsne_iterations=self.iterations, umap_epochs=self.iterations)
        jobs: dict[str, Callable[..., Any]] = {
            NETWORK: self.mapper.embed,
            "t-SNE": teacher("tsne").teach,
            "UMAP": teacher("umap").teach,
            SHIPPED: partial(shipped_map, n_jobs=1),
        }
        return partial(jobs[method], X)

    def _line(self, method: str, times: pd.DataFrame) -> dict[str, str]:
        line = {"method": method}
        for size, mean, std in times[["rows", "mean", "std"]].itertuples(index=False):
            line[f"{size} rows"] = "failed" if np.isnan(mean) else f"{mean:.2f} ± {std:.2f}".removesuffix(" ± nan")
        if len(times) > 1 and (times["mean"] > 0).all():
            line["exponent"] = f"{np.polyfit(np.log(times['rows']), np.log(times['mean']), 1)[0]:.2f}"
        return line | {"paper": "-" if method == SHIPPED else self.published.get(method, "-")}

    def _chart(self, times: pd.DataFrame) -> Figure:
        figure = Figure(figsize=(6, 3.6), layout="constrained")
        ax = figure.subplots()
        if len(self.sizes) == 1:
            ax.barh(times["method"], times["mean"], xerr=times["std"].fillna(0))
            ax.set(xlabel="CPU seconds")
            return figure
        for method, found in times.groupby("method", sort=False):
            ax.errorbar(found["rows"], found["mean"], found["std"].fillna(0), marker="o", label=method)
        ax.set(xscale="log", yscale="log", xlabel="rows", ylabel="CPU seconds")
        ax.set_xticks(self.sizes, map(str, self.sizes))
        ax.set_xticks([], minor=True)
        ax.legend(fontsize=8)
        return figure


def _cpu_seconds(job: Callable[[], Any]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start
