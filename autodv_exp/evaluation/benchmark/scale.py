"""Time, memory and quality on large data sets. Each method has its own process, and so its own peak memory."""

import os
import time
from collections.abc import Collection
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
from matplotlib.figure import Figure
from sklearn.decomposition import PCA
from tqdm import tqdm

import zoo
from autodv_exp.estimator import AutoDV
from autodv_exp.evaluation.benchmark.methods import METHODS, timed
from autodv_exp.metrics.clustering import nmi
from autodv_exp.metrics.neighbours import recall
from autodv_exp.neighbors.search import EXACT_ROWS

MIXTURE, EMBEDDINGS = "mixture", "embeddings"
FAST = ("AutoDV", "UMAP, new layout")
SLOW = ("UMAP", "PaCMAP", "openTSNE")  # never the fastest
REPEATS = 3  # of which the best time counts
SMALL = (*FAST, "manifolds-rs", "UMAP", "PaCMAP")
# Each case's data, its rows if it is made here, and its methods. Small ones come first, as a process keeps its memory.
CASES = {
    **{f"{rows // 1000}k": (MIXTURE, rows, SMALL) for rows in (1000, 3000, 10_000, 30_000)},
    "shuttle": ("shuttle", None, SMALL),
    "fashion-mnist": ("fashion_mnist_pixels", None, tuple(METHODS)),
    "100k": (MIXTURE, 100_000, FAST),
    "rt-iot": ("rt_iot2022", None, (*FAST, "PaCMAP")),
    "300k": (MIXTURE, 300_000, FAST),
    "embeddings": (EMBEDDINGS, 100_000, (*FAST, "PaCMAP")),
    "million": (MIXTURE, 1_000_000, FAST),
}
WARM_UP_ROWS = dict.fromkeys(METHODS, 5000) | {"AutoDV": EXACT_ROWS + 1000}  # enough to compile the code for large data
PLACED_ROWS = 10_000


def mixture(rows: int, columns: int = 50) -> tuple[np.ndarray, np.ndarray]:
    """30 overlapping Gaussian clusters in 12 dimensions, mixed linearly into the columns."""
    rng = np.random.default_rng(0)
    centres, mixing = 1.5 * rng.normal(size=(30, 12)), rng.normal(size=(12, columns))
    labels = rng.integers(30, size=rows)
    return (centres[labels] + rng.normal(size=(rows, 12))).astype(np.float32) @ mixing.astype(np.float32), labels


def embeddings(rows: int) -> tuple[np.ndarray, np.ndarray]:
    """A stand-in for text embeddings: the mixture in 768 columns, with as much noise of full rank, at unit length."""
    rng = np.random.default_rng(1)
    X, labels = mixture(rows, 768)
    scales = np.arange(10, 778) ** -0.5
    turn = (scales[:, None] / np.linalg.norm(scales) * rng.normal(size=(768, 768))).astype(np.float32)
    X += X.std() * rng.standard_normal(X.shape, np.float32) @ turn
    return X / np.linalg.norm(X, axis=1, keepdims=True), labels


def load(name: str, rows: int | None, data: Path | None, fashion_mnist: Path | None) -> tuple[np.ndarray, np.ndarray]:
    """A case's rows and labels."""
    if rows:
        return mixture(rows) if name == MIXTURE else embeddings(rows)
    if name == "fashion_mnist_pixels":
        images = zoo.load(name, data=fashion_mnist or data, download=True, split="all")
        return PCA(50, random_state=0).fit_transform(images.X), np.asarray(images.labels)
    table = zoo.load(name, data=data, download=True)
    return table.X, np.asarray(table.labels)


def run(
    data: Path | None, fashion_mnist: Path | None = None, cases: Collection[str] = CASES, fast_peers: bool = False
) -> pd.DataFrame:
    results = []
    with ExitStack() as stack:
        file = Path(stack.enter_context(TemporaryDirectory())) / "case.npz"
        processes = {method: stack.enter_context(ProcessPoolExecutor(1, get_context("spawn"))) for method in METHODS}
        for name, rows, methods in tqdm([CASES[case] for case in CASES if case in cases], desc="Scale", disable=None):
            X, labels = load(name, rows, data, fashion_mnist)
            np.savez(file, X=X, labels=labels)
            for method in (method for method in methods if not (fast_peers and method in SLOW)):
                Z, measured = _watched(processes[method], method, file)
                measured |= {"nmi": nmi(Z, labels), "recall": recall(X, Z, sample=2000)}
                if method == "AutoDV" and name == "fashion_mnist_pixels":
                    measured["transform seconds"] = _transform_seconds(X)
                results.append({"data": name, "rows": len(X), "columns": X.shape[1], "method": method} | measured)
    return pd.DataFrame(results)


def _watched(pool: ProcessPoolExecutor, method: str, file: Path) -> tuple[np.ndarray, dict[str, float]]:
    """The method's map, its time, and the most memory that its process held at any 20th millisecond."""
    process, peak = psutil.Process(pool.submit(os.getpid).result()), 0
    job = pool.submit(_draw, method, file)
    while wait([job], timeout=0.02).not_done:
        peak = max(peak, process.memory_info().rss)
    Z, seconds = job.result()
    return Z, {"seconds": seconds, "peak GB": peak / 1e9}


def _draw(method: str, file: Path) -> tuple[np.ndarray, float]:
    with np.load(file) as case:
        X = case["X"]
    timed(METHODS[method], X[: WARM_UP_ROWS[method]])
    return min((timed(METHODS[method], X) for _ in range(REPEATS)), key=lambda drawn: drawn[1])


def _transform_seconds(X: np.ndarray) -> float:
    """Of the first call, which builds the indices."""
    fitted, start = AutoDV(device="cpu").fit(X[:-PLACED_ROWS]), time.perf_counter()
    fitted.transform(X[-PLACED_ROWS:])
    return time.perf_counter() - start


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    table = runs.set_index(["data", "rows", "columns", "method"])
    fastest = table.seconds.drop("AutoDV", level="method").groupby(["data", "rows"]).min()
    shares = [line.seconds / fastest.get((line.data, line.rows), np.nan) for line in runs.itertuples()]
    table.insert(1, "of the fastest peer", shares)
    return table


def plot(runs: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(5.5, 3.8), layout="constrained")
    ax = figure.subplots()
    for method, lines in runs[runs.data == MIXTURE].groupby("method", sort=False):
        ax.loglog(lines.rows, lines.seconds, marker="o", label=method)
    ax.set(xlabel="Rows (50 columns)", ylabel="Seconds")
    ax.grid(alpha=0.3)
    ax.legend(frameon=False)
    return figure
