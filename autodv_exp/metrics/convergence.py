"""The measures of the convergence study: how faithful a map is, how tight its classes are, and how far it moves."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.linalg import orthogonal_procrustes
from sklearn.metrics import euclidean_distances
from sklearn.utils import gen_batches

from autodv_exp.metrics.neighbours import DISTANCES_AT_ONCE
from autodv_exp.metrics.sampling import SAMPLE, Matrix, count_rows, sample_rows

PERPLEXITY = 30


def kn_fn_precision(
    X: Matrix, Z: np.ndarray, ks: Sequence[int], sample: int | None = SAMPLE
) -> tuple[np.ndarray, np.ndarray]:
    """For each k, the mean share of a row's k nearest that stay so on the map, and that of its k farthest.

    Both are NaN for a k above the number of other rows.
    """
    nearest, farthest = [], []
    for in_data, on_map in _distances(X, Z, sample):
        nearest.append(_shared_smallest(in_data, on_map, ks))
        farthest.append(_shared_smallest(-in_data, -on_map, ks))
    return np.vstack(nearest).mean(axis=0), np.vstack(farthest).mean(axis=0)


def epsilon_precision(
    X: Matrix, Z: np.ndarray, epsilons: Sequence[float], sample: int | None = SAMPLE, perplexity: float = PERPLEXITY
) -> tuple[np.ndarray, np.ndarray]:
    """For each ε, the mean share of a row's map neighbours that are data neighbours, and the share of rows with none.

    Data neighbours have a Gaussian p(j|i) above ε, and map neighbours a Student-t q(j|i) above ε, in the map's own
    units. Rows with no map neighbour are left out of the precision, which is NaN if that is all of them.
    """
    blocks = []
    for in_data, on_map in _distances(X, Z, sample):
        p, q = _gaussian(in_data, perplexity), 1 / (1 + on_map)
        q /= q.sum(axis=1, keepdims=True)
        blocks.append([((np.minimum(p, q) > e).sum(axis=1), (q > e).sum(axis=1)) for e in epsilons])
    right, drawn = np.concatenate(blocks, axis=2).swapaxes(0, 1)
    with np.errstate(invalid="ignore"):
        return np.nansum(right / drawn, axis=1) / (drawn > 0).sum(axis=1), (drawn == 0).mean(axis=1)


def lda_score(Z: np.ndarray, labels: np.ndarray) -> float:
    """The trace of the scatter between classes over that of the scatter within them. NaN if there is none within."""
    count_rows(labels, Z)
    Z = np.asarray(Z, np.float64)
    within = sum(_scatter(Z[labels == label]) for label in np.unique(labels))
    return (_scatter(Z) - within) / within if within else np.nan


def average_point_distance(Z: np.ndarray, reference: np.ndarray, align: bool = True) -> float:
    """The mean distance between two placements of the same rows, in radii (root mean square) of the reference.

    With `align`, Z is first shifted, scaled to the same radius, and turned or mirrored to fit best.
    """
    count_rows(reference, Z)
    Z, reference = np.asarray(Z, np.float64), np.asarray(reference, np.float64)
    if align:
        Z, reference = ((points - points.mean(axis=0)) / _radius(points) for points in (Z, reference))
        Z = Z @ orthogonal_procrustes(Z, reference)[0]
    return float(np.linalg.norm(Z - reference, axis=1).mean() / _radius(reference))


def _scatter(points: np.ndarray) -> float:
    return float(np.square(points - points.mean(axis=0)).sum())


def _radius(points: np.ndarray) -> float:
    return (_scatter(points) / len(points)) ** 0.5 or 1.0


def _distances(X: Matrix, Z: np.ndarray, sample: int | None) -> Iterator[list[np.ndarray]]:
    """Squared distances in the data and on the map, from a block of the sampled rows to all other rows."""
    n_rows = count_rows(X, Z)
    rows, spaces = sample_rows(n_rows, sample), (X.astype(np.float64), Z.astype(np.float64))
    for batch in gen_batches(len(rows), max(1, DISTANCES_AT_ONCE // n_rows)):
        others = np.arange(n_rows) != rows[batch, None]
        blocks = (euclidean_distances(space[rows[batch]], space, squared=True) for space in spaces)
        yield [block[others].reshape(-1, n_rows - 1) for block in blocks]


def _shared_smallest(a: np.ndarray, b: np.ndarray, ks: Sequence[int]) -> np.ndarray:
    """For each row and k, the share of the k smallest columns of `a` that are among the k smallest of `b`."""
    most = min(max(ks), a.shape[1])
    first, second = (_smallest(values, most) for values in (a, b))
    same = first[:, :, None] == second[:, None, :]
    return np.column_stack([same[:, :k, :k].sum(axis=(1, 2)) / (k if k <= most else np.nan) for k in ks])


def _smallest(values: np.ndarray, count: int) -> np.ndarray:
    columns = np.sort(np.argpartition(values, count - 1, axis=1)[:, :count], axis=1)
    order = np.take_along_axis(values, columns, axis=1).argsort(axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1)


def _gaussian(squared: np.ndarray, perplexity: float) -> np.ndarray:
    """t-SNE's p(j|i): each row's width is found by bisection, on a log scale, to give the perplexity."""
    gaps = squared - squared.min(axis=1, keepdims=True)
    rank = min(int(perplexity), gaps.shape[1] - 1)
    unit = np.partition(gaps, rank, axis=1)[:, [rank]]
    gaps = np.minimum(gaps / np.maximum(unit, 1e-300 + 1e-30 * gaps.max()), 1e30).astype(np.float32)
    log_sharpness = np.zeros((len(gaps), 1), np.float32)
    for step in (8 / 2**halvings for halvings in range(16)):
        energy = np.minimum(gaps * np.exp(log_sharpness), 60)  # beyond, float32 is slow and the weight is nil
        weights = np.exp(-energy)
        total = weights.sum(axis=1, keepdims=True)
        entropy = np.log(total) + (weights * energy).sum(axis=1, keepdims=True) / total
        log_sharpness += step * np.sign(entropy - np.log(perplexity))
    return weights / total
