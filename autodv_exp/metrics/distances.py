"""How well a map keeps the data's overall shape, judged on random pairs among `sample` rows."""

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import pairwise_distances

from autodv_exp.metrics.sampling import SAMPLE, Matrix, count_rows, sample_rows

DRAWS = 50_000


def rank_correlation(X: Matrix, Z: np.ndarray, sample: int | None = SAMPLE, metric: str = "euclidean") -> float:
    """Spearman's correlation of distances in the data and on the map; 0 where either are all equal."""
    in_data, on_map = _distances(X, Z, sample, metric)
    a, b = _distinct_rows(len(on_map), 2)
    in_data, on_map = in_data[a, b], on_map[a, b]
    return float(spearmanr(in_data, on_map).statistic) if np.ptp(in_data) and np.ptp(on_map) else 0.0


def triplet_accuracy(X: Matrix, Z: np.ndarray, sample: int | None = SAMPLE, metric: str = "euclidean") -> float:
    """Share of random triplets in which the map and the data agree on which of two rows is nearer to the third."""
    in_data, on_map = _distances(X, Z, sample, metric, at_least=3)
    anchor, a, b = _distinct_rows(len(on_map), 3)
    return float(((in_data[anchor, a] < in_data[anchor, b]) == (on_map[anchor, a] < on_map[anchor, b])).mean())


def _distances(
    X: Matrix, Z: np.ndarray, sample: int | None, metric: str, at_least: int = 2
) -> tuple[np.ndarray, np.ndarray]:
    rows = sample_rows(count_rows(X, Z, at_least), sample)
    in_data = X[np.ix_(rows, rows)] if metric == "precomputed" else pairwise_distances(X[rows], metric=metric)
    return in_data, pairwise_distances(Z[rows])


def _distinct_rows(n_rows: int, together: int) -> np.ndarray:
    """Random tuples of different rows, one tuple a column."""
    drawn = np.random.default_rng(0).integers(n_rows, size=(together, DRAWS))
    return drawn[:, np.diff(np.sort(drawn, axis=0), axis=0).all(axis=0)]
