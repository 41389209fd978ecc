"""Scores on small data sets that the shipped model has never seen."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

import zoo
from autodv_exp.evaluation.benchmark.methods import METHODS, Method, timed
from autodv_exp.metrics.clustering import nmi
from autodv_exp.metrics.distances import rank_correlation
from autodv_exp.metrics.gaps import false_clusters
from autodv_exp.metrics.neighbours import recall, seen_recall
from autodv_exp.pretraining.cases import ENCODED_IMAGES

IMAGE_CASES = ((2, 300), (3, 1000), (4, 500), (5, 1500), (6, 2000), (7, 800), (8, 400), (10, 2500))  # classes, rows
GENES = ("human_kidney", "mouse_bladder", "paul15", "worm_neuron")
TABLES = ("dermatology", "ecoli", "pendigits", "satimage", "segment", "splice", "vowel", "wdbc")
TEXTS = ("text_banking77",)
MOST_ROWS = 2000
TUNED_OVER = (5, 40, 100)  # UMAP's n_neighbors, beside its default of 15
NOISE = (("gaussian_noise", 1000, 40), ("gaussian_noise", 1500, 4), ("uniform_noise", 1500, 2))


def scores(X: np.ndarray, labels: np.ndarray, Z: np.ndarray) -> dict[str, float]:
    return {"nmi": nmi(Z, labels), "recall": recall(X, Z), "seen": seen_recall(X, Z), "rho": rank_correlation(X, Z)}


def cases(data: Path | None) -> Iterator[tuple[zoo.Dataset, np.ndarray]]:
    """Each case as its data set and its rows."""
    rng = np.random.default_rng(0)
    load = partial(zoo.load, data=data, download=True)
    images = load("cifar10", rows=ENCODED_IMAGES)
    for classes, rows in IMAGE_CASES:
        among = np.isin(np.asarray(images.labels), rng.choice(10, classes, replace=False))
        yield images, rng.permutation(np.flatnonzero(among))[:rows]
    genes, others = (zoo.available(names, data=data) for names in (GENES, TABLES + TEXTS))
    for dataset in [*(load(name, preprocess="pca") for name in genes), *map(load, others)]:
        yield dataset, rng.permutation(len(dataset.X))[:MOST_ROWS]


def run(data: Path | None) -> pd.DataFrame:
    """A row for each case and method. UMAP* is, for each case, the UMAP whose NMI is best: it sees the labels."""
    chosen = list(cases(data))
    umap: Callable[..., np.ndarray] = METHODS["UMAP"]
    methods: dict[str, Method] = METHODS | {f"UMAP {k}": partial(umap, n_neighbors=k) for k in TUNED_OVER}
    for method in METHODS.values():
        timed(method, chosen[0][0].X[:300])  # imports and compiling are not timed
    rows = []
    for case, (dataset, subset) in enumerate(tqdm(chosen, desc="Quality", disable=None)):
        X, labels = dataset.X[subset], np.asarray(dataset.labels)[subset]
        about = {"case": case, "domain": dataset.domain, "data": dataset.origin, "rows": len(X)}
        for name, method in methods.items():
            Z, seconds = timed(method, X)
            rows.append(about | {"method": name, **scores(X, labels, Z), "seconds": seconds})
    runs = pd.DataFrame(rows)
    umaps = runs[runs.method.str.fullmatch(r"UMAP( \d+)?")]
    tuned = umaps.loc[umaps.groupby("case").nmi.idxmax()]
    tuned = tuned.assign(method="UMAP*", seconds=umaps.groupby("case").seconds.sum().to_numpy())

    noise = [zoo.load(name, rows=count, dims=dims).X for name, count, dims in NOISE]
    worst = {name: max(false_clusters(timed(method, X)[0]) for X in noise) for name, method in METHODS.items()}
    runs = pd.concat([runs[runs.method.isin(METHODS)], tuned])
    return runs.assign(false_clusters=runs.method.map(worst))


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    means = runs.groupby("method", sort=False)[["nmi", "recall", "seen", "rho", "false_clusters", "seconds"]].mean()
    return means.join(runs.pivot_table("nmi", "method", "domain").add_prefix("nmi "))


def tables(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    titles = {"method": "Method", "nmi": "NMI", "nmi image": "Images", "nmi gene": "Cells", "nmi tabular": "Tables"}
    titles |= {"nmi text": "Text", "recall": "Recall", "seen": "Seen", "rho": "Rho", "false_clusters": "False clusters"}
    table = summary(runs).reset_index().replace({"method": {"UMAP*": r"UMAP\*"}}).filter(titles).rename(columns=titles)
    return {"quality": table}
