"""Scores on small data sets that the shipped model has never seen."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

import zoo
from autodv_exp.evaluation.benchmark.differences import beside_ours
from autodv_exp.evaluation.benchmark.methods import METHODS, Method, result
from autodv_exp.metrics.clustering import nmi
from autodv_exp.metrics.distances import rank_correlation
from autodv_exp.metrics.gaps import false_clusters
from autodv_exp.metrics.neighbours import recall, seen_recall
from autodv_exp.pretraining.cases import ENCODED_IMAGES

IMAGE_CASES = ((2, 300), (3, 1000), (4, 500), (5, 1500), (6, 2000), (7, 800), (8, 400), (10, 2500))  # classes, rows
GENES = ("human_kidney", "mouse_bladder", "paul15", "worm_neuron")
TABLES = ("dermatology", "ecoli", "pendigits", "satimage", "segment", "splice", "vowel", "wdbc")
TEXTS = ("text_banking77",)
DOMAINS = {"image": "Images", "gene": "Cells", "tabular": "Tables", "text": "Text"}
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
    rows = []
    for case, (dataset, subset) in enumerate(tqdm(chosen, desc="Quality", disable=None)):
        X, labels = dataset.X[subset], np.asarray(dataset.labels)[subset]
        about = {"case": case, "domain": dataset.domain, "data": dataset.origin, "rows": len(X)}
        for name, method in methods.items():
            rows.append(about | {"method": name, **scores(X, labels, result(name, method, X))})
    runs = pd.DataFrame(rows)
    umaps = runs[runs.method.str.fullmatch(r"UMAP( \d+)?")]
    tuned = umaps.loc[umaps.groupby("case").nmi.idxmax()].assign(method="UMAP*")

    noise = []
    for case, (kind, count, dims) in enumerate(NOISE, len(chosen)):
        dataset = zoo.load(kind, rows=count, dims=dims)
        about = {"case": case, "domain": dataset.domain, "data": dataset.origin, "rows": count}
        for name, method in METHODS.items():
            noise.append(about | {"method": name, "false_clusters": false_clusters(result(name, method, dataset.X))})
    return pd.concat([runs[runs.method.isin(METHODS)], tuned, pd.DataFrame(noise)], ignore_index=True)


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    return tables(runs)["quality"].set_index("Method")


def tables(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    titles = {"nmi": "NMI", "recall": "Recall", "seen": "Seen", "rho": "Rho", "false_clusters": "False clusters"}
    domains = {domain: title for domain, title in DOMAINS.items() if domain in set(runs.domain)}
    by_domain = runs.assign(**{domain: runs.nmi.where(runs.domain == domain) for domain in domains})
    return {"quality": beside_ours(runs, titles), "quality_domains": beside_ours(by_domain, domains)}
