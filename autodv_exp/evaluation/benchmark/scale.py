"""Time, memory and quality on large data sets. Each method has its own process, and so its own peak memory."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.decomposition import PCA
from tqdm import tqdm

import zoo
from autodv_exp.estimator import AutoDV
from autodv_exp.evaluation.benchmark.methods import METHODS, timed
from autodv_exp.metrics.clustering import nmi
from autodv_exp.metrics.neighbours import recall

MIXTURE = "mixture"
FAST = ("AutoDV", "UMAP, new layout")
SLOW = ("UMAP", "PaCMAP")
# Each data set, its rows if it is made here, and its methods. Small sets come first, as a process's peak never falls.
PLAN = (
    *((MIXTURE, rows, FAST + SLOW) for rows in (1000, 3000, 10_000, 30_000)),
    ("shuttle", None, FAST + SLOW),
    ("fashion_mnist_pixels", None, tuple(METHODS)),
    (MIXTURE, 100_000, FAST),
    ("rt_iot2022", None, (*FAST, "PaCMAP")),
    *((MIXTURE, rows, FAST) for rows in (300_000, 1_000_000)),
)
WARM_UP_ROWS = 5000  # enough for every method to compile its code for large data
PLACED_ROWS = 10_000


def mixture(rows: int) -> tuple[np.ndarray, np.ndarray]:
    """30 overlapping Gaussian clusters in 12 dimensions, mixed linearly into 50."""
    rng = np.random.default_rng(0)
    centres, mixing = 1.5 * rng.normal(size=(30, 12)), rng.normal(size=(12, 50))
    labels = rng.integers(30, size=rows)
    return (centres[labels] + rng.normal(size=(rows, 12))).astype(np.float32) @ mixing.astype(np.float32), labels


def run(data: Path | None, fashion_mnist: Path | None = None) -> pd.DataFrame:
    results = []
    with ExitStack() as stack:
        file = Path(stack.enter_context(TemporaryDirectory())) / "case.npz"
        context = get_context("forkserver")  # a spawned process would inherit this one's peak
        processes = {method: stack.enter_context(ProcessPoolExecutor(1, context)) for method in METHODS}
        for name, rows, methods in tqdm(PLAN, desc="Scale", disable=None):
            if rows:
                X, labels = mixture(rows)
            elif name == "fashion_mnist_pixels":
                images = zoo.load(name, data=fashion_mnist or data, download=True, split="all")
                X, labels = PCA(50, random_state=0).fit_transform(images.X), np.asarray(images.labels)
            else:
                table = zoo.load(name, data=data, download=True)
                X, labels = table.X, np.asarray(table.labels)
            np.savez(file, X=X, labels=labels)
            for method in methods:
                measured = processes[method].submit(_measure, method, file).result()
                results.append({"data": name, "rows": len(X), "columns": X.shape[1], "method": method} | measured)
    return pd.DataFrame(results)


def _measure(method: str, file: Path) -> dict[str, float]:
    with np.load(file) as case:
        X, labels = case["X"], case["labels"]
    timed(METHODS[method], X[:WARM_UP_ROWS])
    Z, seconds = timed(METHODS[method], X)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    measured = {"seconds": seconds, "peak GB": peak / 1e9, "nmi": nmi(Z, labels), "recall": recall(X, Z, sample=2000)}
    if method == "AutoDV" and 5 * PLACED_ROWS <= len(X) <= 20 * PLACED_ROWS:
        fitted, start = AutoDV(device="cpu").fit(X[:-PLACED_ROWS]), time.perf_counter()
        fitted.transform(X[-PLACED_ROWS:])
        measured["transform seconds"] = time.perf_counter() - start
    return measured


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.set_index(["data", "rows", "columns", "method"])


def plot(runs: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(5.5, 3.8), layout="constrained")
    ax = figure.subplots()
    for method, lines in runs[runs.data == MIXTURE].groupby("method", sort=False):
        ax.loglog(lines.rows, lines.seconds, marker="o", label=method)
    ax.set(xlabel="Rows (50 columns)", ylabel="Seconds")
    ax.grid(alpha=0.3)
    ax.legend(frameon=False)
    return figure
