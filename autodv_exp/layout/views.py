"""Other views of the rows, in which classes often stand out better than in the rows as given."""

import numpy as np
from scipy import sparse

from autodv_exp._utils.pca import products, whitening
from autodv_exp._utils.threads import in_parts

SURROUNDING_STEPS = 5
TINY = 1e-12


def outliers_clipped(rows: np.ndarray) -> np.ndarray:
    """The rows at unit scale, with far outliers drawn in so that they do not own the principal components."""
    radii = np.sqrt(np.einsum("ij,ij->i", rows, rows)) + np.float32(1e-30)
    usual = max(np.quantile(radii, 0.9), 1e-9 * radii.max())
    return rows * (np.minimum(3 / radii, 1 / usual)).astype(np.float32)[:, None]


def on_sphere(rows: np.ndarray) -> np.ndarray:
    """Rows of unit length. With few dimensions the length matters, so they are first lifted off their plane."""
    variances = np.einsum("ij,ij->j", rows, rows) / len(rows) + np.float32(TINY)
    dimensions = variances.sum() ** 2 / (variances**2).sum()

    def lift(part: np.ndarray) -> np.ndarray:
        lifted = np.hstack([part, np.full((len(part), 1), np.sqrt(variances.sum()) * 2 / dimensions, np.float32)])
        return lifted / np.sqrt(np.einsum("ij,ij->i", lifted, lifted))[:, None]

    return in_parts(lift, rows)


def scatter(components: np.ndarray, near: np.ndarray) -> np.ndarray:
    """The covariance of the rows' differences from their surroundings, which are where a short walk ends."""
    step, surroundings = walk(near, np.ones(near.shape, np.float32)), components
    for _ in range(SURROUNDING_STEPS):
        surroundings = step @ surroundings
    return products(components - surroundings) / len(components)


def smooth_view(components: np.ndarray, within: np.ndarray) -> np.ndarray:
    """The components, shrunk in the directions of their scatter: discriminant analysis with surroundings as classes."""
    shrink = whitening(within, floor=0.03)
    variances, axes = np.linalg.eigh(shrink.T * components.var(axis=0) @ shrink)
    evened = (variances + 1e-3 * variances.mean() + TINY) ** -0.15  # so that no one direction owns the view
    return on_sphere(components @ (shrink @ axes * evened).astype(np.float32))


def carried_over(view: np.ndarray, sample: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """All rows in a smooth view that was made of a sample of them. Before it goes on the sphere, it is linear."""
    flat, centre = view[:, :-1] / view[:, -1:], sample.mean(axis=0)
    sample = (sample - centre).astype(float)
    whitened = whitening(products(sample), floor=1e-7)
    matrix = (whitened @ ((sample @ whitened).T @ flat)).astype(np.float32)
    return on_sphere(in_parts(lambda part: part @ matrix - centre @ matrix, rows))


def walk(targets: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    """The transition matrix of a random walk along the edges, in either direction."""
    matrix = adjacency(targets, weights)
    matrix = matrix + matrix.T
    matrix.data /= np.repeat(matrix.sum(axis=1), np.diff(matrix.indptr))
    return matrix


def adjacency(targets: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    n, k = targets.shape
    return sparse.csr_array((weights.ravel(), targets.ravel(), np.arange(n + 1, dtype=np.int32) * k), shape=(n, n))


def diffused(matrix: sparse.csr_array, values: np.ndarray) -> dict[int, np.ndarray]:
    """The values, centred, after about 2, 8 and 32 steps of the walk. Momentum covers those in half the steps."""
    now, before, kept = values, values, {}
    for reach, steps, momentum in ((2, 2, 0), (8, 4, 0.25), (32, 9, 0.5)):
        for _ in range(steps):
            moved = matrix @ now
            now, before = moved + momentum * (moved - before), now
        kept[reach] = now - now.mean(axis=0)
    return kept
