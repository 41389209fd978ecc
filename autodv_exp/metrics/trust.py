"""Whether a map can be trusted, as a whole and point by point, in time that is linear in its size."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import entr

from autodv_exp.metrics.distances import rank_correlation
from autodv_exp.metrics.kmeans import k_means
from autodv_exp.metrics.neighbours import nearest, recall, trustworthiness
from autodv_exp.metrics.sampling import Matrix, sample_rows
from autodv_exp.neighbors.distances import squared_distances
from autodv_exp.neighbors.search import ExactIndex

K = 10
SAMPLE_POINTS, CLOSE_POINTS = 2000, 20
MEANINGS = {
    "Neighbour recall": f"share of each row's {K} nearest that are its {K} nearest on the map",
    "Trustworthiness": "1 if neighbours on the map are neighbours in the data; 0.5 is chance",
    "Distance correlation": "1 if far and near keep their order; 0 is chance",
    "NMI": "1 if the map's clusters are the label's classes; 0 is chance",
    "Distance moved": "median move of a row from its place on the earlier map, as a share of its radius",
    "Neighbours kept": f"share of each row's {K} nearest in the earlier representation that still are",
    "Rows in new groups": "share of the new rows that lie together, and apart from the map's own",
    "Label accuracy": "share of the new rows whose label is the predicted one",
    "Accuracy, known labels": "the same, without the rows whose label the map has never seen",
    "Batch mixing before": "1 if batches mix among neighbours as they would by chance; 0 if not at all",
    "Batch mixing after": "the same, after the correction",
    "Label agreement before": "share of each row's neighbours that have its label",
    "Label agreement after": "the same, after the correction; a large fall means that classes were merged",
}


def score_map(X: Matrix, Z: np.ndarray, labels: Any = None) -> dict[str, float]:
    """The scores that MEANINGS explains. Copies of a row count once as neighbours, since their order is arbitrary."""
    scores = {}
    first = ~pd.DataFrame(np.column_stack([Z, X.sum(axis=1, dtype=np.float64)])).duplicated().to_numpy()
    data, points = (X, Z) if first.all() else (X[first], Z[first])
    if len(points) > 2:
        sample = int(np.clip(10**8 // len(points), 300, 2000))
        k = min(K, (len(points) - 1) // 2)
        scores["Neighbour recall"] = recall(data, points, k, sample)
        scores["Trustworthiness"] = trustworthiness(data, points, k, max(100, sample // 4))
        scores["Distance correlation"] = rank_correlation(data, points)
    if labels is not None:
        codes = pd.factorize(pd.Series(labels))[0]
        rows = np.flatnonzero(codes >= 0)
        rows = rows[sample_rows(len(rows), 20_000)]
        if 1 < len(np.unique(codes[rows])) <= min(len(rows) / 2, 500):
            scores["NMI"] = _nmi(Z[rows].astype(np.float64), np.unique(codes[rows], return_inverse=True)[1])
    return scores


def _nmi(Z: np.ndarray, codes: np.ndarray) -> float:
    """The measure of `clustering.nmi`, without scikit-learn, and with fewer starts where each takes long."""
    rng, count = np.random.default_rng(0), codes.max() + 1
    starts = int(np.clip(10**6 // (len(Z) * count), 1, 10))
    found = min((k_means(Z, count, rng) for _ in range(starts)), key=lambda run: run[2])[1]
    first, second, both = (entr(np.bincount(values) / len(Z)).sum() for values in (codes, found, codes * count + found))
    return float(2 * (first + second - both) / (first + second))


def reliability(X: Matrix, Z: np.ndarray, neighbours: np.ndarray | None = None) -> np.ndarray:
    """For each row, the share of its 10 nearest in the data that lie close to it on the map.

    Close is among the nearest 1% of the points, or the nearest 20 if that is more, so it means the same to the eye
    at any size. Copies count as one point. `neighbours`, a row of indices for each row, spares the search in X.
    """
    Z = np.asarray(Z, np.float32)
    points = pd.DataFrame(Z).drop_duplicates().to_numpy()
    half = max(1, (len(points) - 1) // 2)
    k, rank = min(K, half), min(CLOSE_POINTS, half) + 1
    neighbours = nearest(X, k, np.arange(len(Z))) if neighbours is None else neighbours[:, :k]
    close = ExactIndex(points[sample_rows(len(points), SAMPLE_POINTS)]).search(Z, rank)[1][:, -1:]
    return (squared_distances(Z, Z, neighbours) <= close * (1 + 1e-5)).mean(axis=1)
