"""How well a map keeps the data's overall shape, judged on random pairs among `sample` rows."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp.metrics.sampling import SAMPLE, Matrix, count_rows, sample_rows

DRAWS = 50_000
MOST_DOUBLES = 2**22  # a larger matrix of float32 is not copied at double precision


def distances_from(X: Matrix, metric: str = "euclidean") -> Callable[[np.ndarray], np.ndarray]:
    """A function from row numbers to those rows' distances to all rows, or to values in the same order."""
    if metric == "precomputed":
        return lambda rows: np.array(X[rows], np.float64)
    if metric != "euclidean":
        from sklearn.metrics import pairwise_distances

        return lambda rows: pairwise_distances(X[rows], X, metric=metric)
    if sparse.issparse(X):
        points = sparse.csr_array(X, dtype=np.float64)
        norms = points.power(2).sum(axis=1)
        return lambda rows: norms - 2 * (points[rows] @ points.T).toarray() + norms[rows, None]
    # With each row's squared norm and a 1 beside it, one matrix product gives the squared distances.
    dtype = np.float32 if X.size > MOST_DOUBLES and X.dtype == np.float32 else np.float64
    padded: np.ndarray = np.ones((len(X), X.shape[1] + 2), dtype)
    points, norms = padded[:, :-2], padded[:, -2]
    points[:] = X
    points -= np.sort(points[:101], axis=0)[len(points[:101]) // 2]  # a median keeps whole numbers whole, and ties tied
    norms[:] = np.einsum("ij,ij->i", points, points)
    return lambda rows: np.c_[-2 * points[rows], padded[rows, -1], norms[rows]] @ padded.T


def rank_correlation(X: Matrix, Z: np.ndarray, sample: int | None = SAMPLE, metric: str = "euclidean") -> float:
    """Spearman's correlation of distances in the data and on the map; 0 where either are all equal."""
    in_data, on_map = _distances(X, Z, sample, metric)
    a, b = _distinct_rows(len(on_map), 2)
    in_data, on_map = in_data[a, b], on_map[a, b]
    if not (np.ptp(in_data) and np.ptp(on_map)):
        return 0.0
    return float(np.corrcoef(pd.Series(in_data).rank(), pd.Series(on_map).rank())[0, 1])


def triplet_accuracy(X: Matrix, Z: np.ndarray, sample: int | None = SAMPLE, metric: str = "euclidean") -> float:
    """Share of random triplets in which the map and the data agree on which of two rows is nearer to the third."""
    in_data, on_map = _distances(X, Z, sample, metric, at_least=3)
    anchor, a, b = _distinct_rows(len(on_map), 3)
    return float(((in_data[anchor, a] < in_data[anchor, b]) == (on_map[anchor, a] < on_map[anchor, b])).mean())


def _distances(
    X: Matrix, Z: np.ndarray, sample: int | None, metric: str, at_least: int = 2
) -> tuple[np.ndarray, np.ndarray]:
    rows = sample_rows(count_rows(X, Z, at_least), sample)
    part, every = X[np.ix_(rows, rows)] if metric == "precomputed" else X[rows], np.arange(len(rows))
    return distances_from(part, metric)(every), distances_from(Z[rows])(every)


def _distinct_rows(n_rows: int, together: int) -> np.ndarray:
    """Random tuples of different rows, one tuple a column."""
    drawn = np.random.default_rng(0).integers(n_rows, size=(together, DRAWS))
    return drawn[:, np.diff(np.sort(drawn, axis=0), axis=0).all(axis=0)]
