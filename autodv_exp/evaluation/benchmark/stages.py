"""Where the time of a large fit goes, how much of it is serial, and what a second thread gains."""

import sys
import time
from collections import Counter
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd

from autodv_exp._utils.threads import in_parallel
from autodv_exp.estimator import AutoDV
from autodv_exp.evaluation.benchmark.scale import WARM_UP_ROWS, mixture
from autodv_exp.layout.kernels.backend import Backend
from autodv_exp.neighbors.placement import weighted_neighbours
from autodv_exp.neighbors.space import fit_space

ROWS = 1_000_000
STAGES: dict[str, Callable[..., Any]] = {
    "Space": fit_space,
    "Nearest landmarks": weighted_neighbours,
    "Neighbour search": Backend.neighbours,
    "Repulsion": Backend.repulsion,
    "Attraction": Backend.attraction,
}
REST = "The rest"


def run() -> pd.DataFrame:
    X = mixture(ROWS)[0]
    AutoDV(device="cpu").fit(X[: WARM_UP_ROWS["AutoDV"]])
    (one, serial), (two, _) = profile(X, threads=1), profile(X, threads=2)
    lines = [(stage, one[stage], two[stage], serial[stage]) for stage in (*STAGES, REST)]
    return pd.DataFrame(lines, columns=["stage", "seconds, 1 thread", "seconds, 2 threads", "serial seconds"])


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    table = runs.set_index("stage")
    table.loc["All"] = table.sum()
    table["speed-up"] = table["seconds, 1 thread"] / table["seconds, 2 threads"]
    table["serial share"] = table.pop("serial seconds") / table["seconds, 1 thread"]
    return table


def profile(X: np.ndarray, threads: int) -> tuple[Counter[str], Counter[str]]:
    """Each stage's seconds, and those of them in which the work was not split into parts that threads can share."""
    names = {function.__code__: stage for stage, function in STAGES.items()}
    seconds: Any = Counter()
    serial: Any = Counter()
    stages, splits, last = [REST], 0, time.perf_counter()

    def note(frame: FrameType, event: str, _: object) -> None:
        nonlocal splits, last
        splitting = frame.f_code is in_parallel.__code__ and frame.f_locals["count"] > max(1, frame.f_locals["step"])
        if event not in ("call", "return") or not (splitting or frame.f_code in names):
            return
        elapsed, last = time.perf_counter() - last, time.perf_counter()
        seconds[stages[-1]] += elapsed
        serial[stages[-1]] += 0 if splits else elapsed
        if splitting:
            splits += 1 if event == "call" else -1
        elif event == "call":
            stages.append(names[frame.f_code])
        else:
            stages.pop()

    sys.setprofile(note)
    try:
        AutoDV(device="cpu", n_jobs=threads).fit(X)
    finally:
        sys.setprofile(None)
    tail = {REST: time.perf_counter() - last}
    seconds.update(tail)
    serial.update(tail)
    return seconds, serial
