"""How well a map shows known classes."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import normalized_mutual_info_score, silhouette_score

from autodv_exp.metrics.neighbours import nearest
from autodv_exp.metrics.sampling import SAMPLE, count_rows, sample_rows


def clusters(Z: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The k-means clusters of the map, as many as there are classes."""
    count_rows(np.asarray(labels), Z)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a collapsed map has fewer clusters, and scores low
        return KMeans(len(np.unique(labels)), n_init=10, random_state=0).fit_predict(np.asarray(Z, np.float64))


def nmi(Z: np.ndarray, labels: np.ndarray) -> float:
    """Normalised mutual information between the map's k-means clusters and the classes."""
    return float(normalized_mutual_info_score(labels, clusters(Z, labels)))


def silhouette(Z: np.ndarray, labels: np.ndarray, sample: int | None = 3000) -> float:
    """Mean silhouette of the map's k-means clusters; 0 where it is undefined, as for a single cluster."""
    rows = sample_rows(len(Z), sample)
    found = clusters(Z, labels)[rows]
    return float(silhouette_score(Z[rows], found)) if 1 < len(np.unique(found)) < len(rows) else 0.0


def knn_accuracy(Z: np.ndarray, labels: np.ndarray, k: int = 10, sample: int | None = SAMPLE) -> float:
    """Share of rows whose class wins the vote of their k nearest on the map. A tie goes to the first class."""
    classes, codes = np.unique(labels, return_inverse=True)
    rows = sample_rows(count_rows(codes, Z), sample)
    votes = np.zeros((len(rows), len(classes)), int)
    np.add.at(votes, (np.arange(len(rows))[:, None], codes[nearest(Z, k, rows)]), 1)
    return float((votes.argmax(axis=1) == codes[rows]).mean())
