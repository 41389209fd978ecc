"""What a user waits for first: a fresh install's first map, the command, and the place of one new row."""

import os
import subprocess
import sys
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from autodv_exp.estimator import AutoDV
from autodv_exp.evaluation.benchmark.methods import METHODS
from autodv_exp.evaluation.benchmark.scale import mixture

CASES = {
    "first-map": "First map of 5,000 rows after an install, from process start",
    "command": "`autodv embed`, 1,000 rows x 50",
    "wide-table": "`autodv embed`, 50 rows x 10,000",
    "clusters": "`autodv embed`, 100,000 rows x 50",
    "one-row": "`transform` of one row, on a map of 200,000 x 50",
}
TABLES = {"command": (1000, 50), "wide-table": (50, 10_000), "clusters": (100_000, 50)}
REPEATS = 3
FIRST_ROWS, FITTED_ROWS = 5000, 200_000


def run(cases: Collection[str] = CASES, fast_peers: bool = False) -> pd.DataFrame:
    results: list[tuple[str, str, float]] = []
    for case in (case for case in CASES if case in cases):
        with TemporaryDirectory() as name:
            if case == "first-map":
                measured = _first_maps(Path(name), ("AutoDV", "manifolds-rs") if fast_peers else METHODS)
            elif case == "one-row":
                measured = _one_row()
            else:
                measured = _command(Path(name), mixture(*TABLES[case])[0], both=case != "wide-table")
            results += [(CASES[case], *line) for line in measured]
    return pd.DataFrame(results, columns=["work", "method", "seconds"])


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.set_index(["work", "method"])


def _first_maps(folder: Path, methods: Collection[str]) -> Iterator[tuple[str, float]]:
    """Each with an empty folder for numba's cache. Python's own bytecode is there, as pip writes it."""
    np.save(folder / "X.npy", mixture(FIRST_ROWS)[0])
    for method in methods:
        start = "import numpy as np; X = np.load('X.npy');"
        ours = "from autodv_exp import AutoDV; AutoDV().fit_transform(X)"
        theirs = f"from autodv_exp.peers import DEFAULTS; DEFAULTS[{method!r}](X)"
        script = start + (ours if method == "AutoDV" else theirs)
        caches = (str(folder / f"{method} {repeat}") for repeat in range(REPEATS))
        yield method, min(_seconds(folder, "-c", script, NUMBA_CACHE_DIR=cache) for cache in caches)


def _command(folder: Path, X: np.ndarray, both: bool) -> Iterator[tuple[str, float]]:
    """With its default outputs, after one run that compiles what it needs. If `both`, also without the clusters."""
    pd.DataFrame(X).add_prefix("column").to_csv(folder / "table.csv", index=False, float_format="%.6g")
    command = "-m", "autodv_exp", "embed", "table.csv"
    _seconds(folder, *command)
    for method, flags in [("AutoDV", ()), ("AutoDV, --no-clusters", ("--no-clusters",))][: 1 + both]:
        yield method, min(_seconds(folder, *command, *flags) for _ in range(REPEATS))


def _one_row() -> Iterator[tuple[str, float]]:
    X = mixture(FITTED_ROWS + 100)[0]
    model, calls = AutoDV(device="cpu").fit(X[100:]), []
    for row in X[:100]:
        start = time.perf_counter()
        model.transform(row[None])
        calls.append(time.perf_counter() - start)
    yield "AutoDV, first call", calls[0]
    yield "AutoDV", median(calls[1:])


def _seconds(folder: Path, *arguments: str, **variables: str) -> float:
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=os.environ | variables, check=True, capture_output=True
    )
    return time.perf_counter() - start
