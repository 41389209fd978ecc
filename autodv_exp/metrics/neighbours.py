"""How well a map keeps each row's neighbours.

Each measure is a mean over `sample` rows, whose neighbours are sought exactly, among all rows.
`metric` is that of the data, as scikit-learn names it. `k` shrinks to what a small data set allows.
"""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from autodv_exp.metrics.distances import distances_from
from autodv_exp.metrics.sampling import SAMPLE, Matrix, count_rows, sample_rows
from autodv_exp.neighbors.search import EXACT_ROWS, ExactIndex, without_self

DOTS_ACROSS = 100
DISTANCES_AT_ONCE = 2**21
WIDEST_TREE = 8


def nearest(X: Matrix, k: int, rows: np.ndarray, metric: str = "euclidean") -> np.ndarray:
    """For each of `rows`, the k other rows that are nearest, in order."""
    k = min(k, X.shape[0] - 1)
    if metric == "euclidean" and isinstance(X, np.ndarray):
        if X.shape[1] <= WIDEST_TREE:
            distances, found = KDTree(X, balanced_tree=False).query(X[rows], range(1, k + 2))
            return without_self(found, distances, rows)[0]
        if X.dtype == np.float32 and len(X) > EXACT_ROWS:
            X = np.ldexp(X, 40 - np.frexp(max(X.max(), -X.min()))[1])  # so that squares neither overflow nor vanish
            return without_self(*ExactIndex(X).search(X[rows], k + 1), rows)[0]
    found, step = np.empty((len(rows), k), np.intp), max(1, X.shape[0] // (500 * k))
    for at, to_all in enumerate(_to_others(X, rows, metric)):
        near = np.flatnonzero(to_all <= np.partition(to_all[::step], k - 1)[k - 1])  # at least k of them
        found[at] = near[np.argsort(to_all[near], kind="stable")[:k]]
    return found


def point_recall(
    X: Matrix, Z: np.ndarray, k: int = 10, rows: np.ndarray | None = None, metric: str = "euclidean"
) -> np.ndarray:
    """For each of `rows` (by default all), the share of its k nearest that stay so on the map."""
    n_rows = count_rows(X, Z)
    rows = np.arange(n_rows) if rows is None else rows
    return _shared(nearest(X, k, rows, metric), nearest(Z, k, rows))


def recall(X: Matrix, Z: np.ndarray, k: int = 10, sample: int | None = SAMPLE, metric: str = "euclidean") -> float:
    """Share of each row's k nearest that stay so on the map: the paper's kNN overlap."""
    return float(point_recall(X, Z, k, sample_rows(len(Z), sample), metric).mean())


def seen_recall(X: Matrix, Z: np.ndarray, k: int = 10, sample: int | None = SAMPLE, metric: str = "euclidean") -> float:
    """Recall as the eye has it, which a map shrunk to a few dots cannot win."""
    return recall(X, as_seen(Z), k, sample, metric)


def as_seen(Z: np.ndarray) -> np.ndarray:
    """The map with each point moved at random within a dot, 1% of the map's width."""
    dot = np.ptp(Z, axis=0).max() / DOTS_ACROSS
    return Z + dot * (np.random.default_rng(0).random(Z.shape) - 0.5)


def jaccard(X: Matrix, Z: np.ndarray, k: int = 10, sample: int | None = SAMPLE, metric: str = "euclidean") -> float:
    """Mean size of the intersection of a row's two neighbourhoods over that of their union."""
    kept = point_recall(X, Z, k, sample_rows(len(Z), sample), metric)
    return float((kept / (2 - kept)).mean())


def trustworthiness(
    X: Matrix, Z: np.ndarray, k: int = 10, sample: int | None = SAMPLE, metric: str = "euclidean"
) -> float:
    """1 less a penalty for map neighbours that are far in the data, by their rank there."""
    return _rank_score(Z, "euclidean", X, metric, k, count_rows(X, Z, at_least=3), sample)


def continuity(X: Matrix, Z: np.ndarray, k: int = 10, sample: int | None = SAMPLE, metric: str = "euclidean") -> float:
    """1 less a penalty for data neighbours that are far on the map, by their rank there."""
    return _rank_score(X, metric, Z, "euclidean", k, count_rows(X, Z, at_least=3), sample)


def _to_others(X: Matrix, rows: np.ndarray, metric: str) -> Iterator[np.ndarray]:
    """For each of `rows`, its distances to all rows, with that to itself as infinite."""
    measure, step = distances_from(X, metric), max(16, DISTANCES_AT_ONCE // X.shape[0])
    for batch in np.split(rows, range(step, len(rows), step)):
        distances = measure(batch)
        distances[np.arange(len(batch)), batch] = np.inf
        yield from distances


def _shared(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    both = np.sort(np.hstack([a, b]), axis=1)
    return (both[:, 1:] == both[:, :-1]).sum(axis=1) / a.shape[1]


def _rank_score(
    near_in: Matrix, near_metric: str, ranked_in: Matrix, rank_metric: str, k: int, n_rows: int, sample: int | None
) -> float:
    k = min(k, (n_rows - 1) // 2)  # beyond half the rows, the penalty's scale no longer holds
    rows = sample_rows(n_rows, sample)
    near = nearest(near_in, k, rows, near_metric)
    penalty = 0
    for to_all, neighbours in zip(_to_others(ranked_in, rows, rank_metric), near, strict=True):
        theirs = to_all[neighbours]
        ordered = np.sort(to_all[to_all <= theirs.max()])
        # Ties take their middle rank, or a map collapsed to one point would be perfectly continuous.
        ranks = (np.searchsorted(ordered, theirs, "left") + np.searchsorted(ordered, theirs, "right") + 1) / 2
        penalty += np.maximum(ranks - k, 0).sum()
    return float(1 - 2 * penalty / (len(rows) * k * (2 * n_rows - 3 * k - 1)))
