"""Other views of the rows, in which classes often stand out better than in the rows as given."""

import numpy as np
from numba import njit, prange
from scipy import sparse

COMPONENTS = 48
DIFFUSED_COLUMNS = 16
SURROUNDING_STEPS = 5
TINY = 1e-12


def principal_components(rows: np.ndarray, count: int = COMPONENTS) -> tuple[np.ndarray, float]:
    """The leading components that vary, each with its longer tail on the positive side, and the total variance."""
    rows = rows - rows.mean(axis=0)
    total = float(np.einsum("ij,ij->", rows, rows)) / len(rows)
    if rows.shape[1] > 2 * count:
        # Subspace iteration that starts from rows, not from random columns, turns with the data.
        axes = rows[:: max(1, len(rows) // (count + 16))][: count + 16].T
        for _ in range(3):
            axes = rows.T @ (rows @ axes)
            axes = axes @ _whitening(axes)
        rows = rows @ axes
    variances, axes = np.linalg.eigh(_products(rows))
    keep = np.flatnonzero(variances >= 1e-7 * variances[-1])[::-1][:count]
    components = rows @ axes[:, keep].astype(np.float32)
    signs = np.where(np.einsum("ij,ij->j", components * components, components) < 0, -1, 1)
    return components * signs.astype(np.float32), total


def _products(columns: np.ndarray) -> np.ndarray:
    columns = columns.astype(np.float64)
    return columns.T @ columns


def _whitening(columns: np.ndarray) -> np.ndarray:
    """The matrix that makes the columns orthonormal and drops those that add nothing."""
    values, vectors = np.linalg.eigh(_products(columns))
    keep = values > 1e-12 * values[-1]
    return (vectors[:, keep] / np.sqrt(values[keep])).astype(np.float32)


def tamed(rows: np.ndarray) -> np.ndarray:
    """The rows at unit scale, with far outliers drawn in so that they do not own the principal components."""
    radii = np.sqrt(np.einsum("ij,ij->i", rows, rows)) + np.float32(1e-30)
    usual = max(np.quantile(radii, 0.9), 1e-9 * radii.max())
    return rows * (np.minimum(3 / radii, 1 / usual)).astype(np.float32)[:, None]


def on_sphere(rows: np.ndarray) -> np.ndarray:
    """Rows of unit length. With few dimensions the length matters, so they are first lifted off their plane."""
    variances = np.mean(rows * rows, axis=0) + np.float32(TINY)
    dimensions = variances.sum() ** 2 / (variances**2).sum()
    height = np.full((len(rows), 1), np.sqrt(variances.sum()) * 2 / dimensions, np.float32)
    lifted = np.hstack([rows, height])
    return lifted / np.sqrt(np.einsum("ij,ij->i", lifted, lifted))[:, None]


def smooth_view(components: np.ndarray, near: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The components, shrunk in the directions in which rows differ from their surroundings.

    This is discriminant analysis with a short walk's reach in place of each class. Also gives, for each direction,
    how well rows agree with their surroundings, best first.
    """
    step, surroundings = walk(near, np.ones(near.shape, np.float32)), components
    for _ in range(SURROUNDING_STEPS):
        surroundings = step @ surroundings
    scatter = _products(components - surroundings) / len(components)
    spread = components.std(axis=0, dtype=float) + TINY
    agreement = 1 - np.linalg.eigvalsh(scatter / np.outer(spread, spread))
    shrink = _power(scatter, -0.5, floor=0.03)
    shrink = shrink @ _power(shrink * spread**2 @ shrink, -0.15, floor=1e-3)  # so that no one direction owns the view
    return components @ shrink.astype(np.float32), agreement.clip(0.01, 1)


def _power(matrix: np.ndarray, exponent: float, floor: float) -> np.ndarray:
    """A power of a covariance matrix, after adding a share of its mean variance in every direction."""
    variances, axes = np.linalg.eigh(matrix)
    return axes * (variances.clip(0) + floor * variances.mean() + TINY) ** exponent @ axes.T


def walk(targets: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    """The transition matrix of a random walk along the edges, in either direction."""
    matrix = adjacency(targets, weights)
    matrix = matrix + matrix.T
    matrix.data /= np.repeat(matrix.sum(axis=1), np.diff(matrix.indptr))
    return matrix


def adjacency(targets: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    n, k = targets.shape
    return sparse.csr_array((weights.ravel(), targets.ravel(), np.arange(n + 1, dtype=np.int32) * k), shape=(n, n))


@njit(parallel=True, fastmath=True, cache=True)
def _step(starts: np.ndarray, targets: np.ndarray, chances: np.ndarray, values: np.ndarray, out: np.ndarray) -> None:
    for i in prange(len(values)):
        for column in range(0, DIFFUSED_COLUMNS, 4):  # four sums at a time stay in registers
            a = b = c = d = np.float32(0)
            for edge in range(starts[i], starts[i + 1]):
                j, chance = targets[edge], chances[edge]
                a += chance * values[j, column]
                b += chance * values[j, column + 1]
                c += chance * values[j, column + 2]
                d += chance * values[j, column + 3]
            out[i, column], out[i, column + 1], out[i, column + 2], out[i, column + 3] = a, b, c, d


def diffused(matrix: sparse.csr_array, values: np.ndarray) -> list[np.ndarray]:
    """The values, centred, after about 2, 8 and 32 steps of the walk. Momentum covers those in half the steps."""
    now = before = np.pad(values, ((0, 0), (0, DIFFUSED_COLUMNS - values.shape[1])))
    starts, targets, kept = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), []
    for steps, momentum in ((2, 0), (4, 0.25), (9, 0.5)):
        for _ in range(steps):
            moved = np.empty_like(now)
            _step(starts, targets, matrix.data, now, moved)
            now, before = moved + momentum * (moved - before), now
        kept.append(now - now.mean(axis=0))
    return kept
