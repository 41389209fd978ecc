"""This checkout's times as shares of another's. The two take turns, each run in a process of its own."""

import os
import subprocess
import sys
import time
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import autodv_exp
from autodv_exp.evaluation.benchmark import latency, scale

MAP, EXPLORE = "autodv_exp.AutoDV(device='cpu').fit_transform({})", "autodv_exp.explore({}, device='cpu')"
FIRST = "first-map"
WORKS = {  # each with its case of `scale` or `latency`, and its call
    "Map of Fashion-MNIST, 70,000 x 50": ("fashion-mnist", MAP),
    "Map of the embeddings, 100,000 x 768": ("embeddings", MAP),
    "Map of the mixture, 1,000,000 x 50": ("million", MAP),
    "`explore` on Fashion-MNIST": ("fashion-mnist", EXPLORE),
    latency.CASES[FIRST]: (FIRST, MAP),
}
WARM_UP_ROWS = 34_000  # enough to compile the code for large data
REPEATS = 3


def run(other: Path, data: Path | None, fashion_mnist: Path | None, cases: Collection[str], out: Path) -> pd.DataFrame:
    """The peers' times are those that `scale` and `latency` left in `out`."""
    checkouts, results = {"seconds": Path(autodv_exp.__file__).parents[1], "seconds before": other}, []
    with TemporaryDirectory() as name:
        folder = Path(name)
        for work, (case, call) in WORKS.items():
            if case not in cases:
                continue
            source, rows = (scale.MIXTURE, latency.FIRST_ROWS) if case == FIRST else scale.CASES[case][:2]
            np.save(folder / "X.npy", X := scale.load(source, rows, data, fashion_mnist)[0])
            turns = [
                {column: _seconds(checkout, folder, call, case == FIRST) for column, checkout in checkouts.items()}
                for _ in range(REPEATS)
            ]
            peer = _fastest_peer(out, case, source, len(X)) if call == MAP else np.nan
            results.append({"work": work, **pd.DataFrame(turns).min(), "fastest peer": peer})
    return pd.DataFrame(results)


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    table = runs.set_index("work")
    table["share"] = table["seconds"] / table["seconds before"]
    table["of the fastest peer"] = table["seconds"] / table.pop("fastest peer")
    return table


def _seconds(checkout: Path, folder: Path, call: str, first: bool) -> float:
    """A first call counts from the start of the process, with an empty folder for numba's cache. Others are warm."""
    warm_up = "" if first else call.format(f"X[:{WARM_UP_ROWS}]")
    steps = "import time, numpy, autodv_exp", "X = numpy.load('X.npy')", warm_up, "start = time.perf_counter()"
    script = "\n".join([*steps, call.format("X"), "print(time.perf_counter() - start)"])
    with TemporaryDirectory() as empty:
        variables = {"PYTHONPATH": str(checkout.resolve()), "NUMBA_CACHE_DIR": empty if first else str(folder)}
        start = time.perf_counter()
        printed = subprocess.check_output([sys.executable, "-c", script], cwd=folder, env=os.environ | variables)
        return time.perf_counter() - start if first else float(printed)


def _fastest_peer(out: Path, case: str, source: str, rows: int) -> float:
    if not (file := out / ("latency.csv" if case == FIRST else "scale.csv")).exists():
        return np.nan
    runs = pd.read_csv(file).query("method != 'AutoDV'")
    same = runs.work == latency.CASES[FIRST] if case == FIRST else (runs.data == source) & (runs.rows == rows)
    return runs.seconds[same].min()
