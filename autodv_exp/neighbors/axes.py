"""The linear maps that give distances or a graph at most COMPONENTS coordinates."""

import numpy as np
from scipy import sparse

from autodv_exp._utils.threads import in_parallel

COMPONENTS = 256
DIFFUSION_STEPS, DIFFUSION_COMPONENTS = 64, 128


def scaling_axes(squares: np.ndarray) -> np.ndarray:
    """Classical scaling, as a linear map from a row's squared distances to its coordinates."""
    from sklearn.utils.extmath import randomized_svd  # slow to import, and most maps need none

    squares = (squares + squares.T) / -4
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    left, values, right = randomized_svd(squares, COMPONENTS, n_iter=3, random_state=0)
    keep = (np.einsum("ij,ji->j", left, right) > 0) & (values > 1e-12 * values[0])
    axes = left[:, keep] / (-2 * np.sqrt(values[keep])) if keep.any() else left[:, :1]
    return axes - axes.mean(axis=0)


def transitions(distances: sparse.csr_array) -> sparse.csr_array:
    """A neighbour graph's rows as probabilities, which fall off as in UMAP. Every row needs a stored value."""
    starts, counts = distances.indptr[:-1], np.diff(distances.indptr)
    nearest = np.minimum.reduceat(np.where(distances.data > 0, distances.data, np.inf), starts)
    beyond = (distances.data - nearest.repeat(counts)).clip(0)
    weights = np.exp(-beyond / (np.add.reduceat(beyond, starts) / counts + 1e-300).repeat(counts))
    weights /= np.add.reduceat(weights, starts).repeat(counts)
    return sparse.csr_array((weights, distances.indices, distances.indptr), shape=distances.shape)


def diffusion_axes(steps: sparse.csr_array) -> np.ndarray:
    """Coordinates for the nodes of a graph: a random projection of where walks from each go, near and far."""
    walk = (steps + steps.T).astype(np.float32)
    walk = sparse.csr_array(walk / walk.sum(axis=1)[:, None])
    axes = np.random.default_rng(0).standard_normal((walk.shape[0], DIFFUSION_COMPONENTS), np.float32)

    def diffuse(start: int, stop: int) -> None:
        now = total = np.ascontiguousarray(axes[:, start:stop])
        for _ in range(DIFFUSION_STEPS):
            now = walk @ now
            total = total + now
        axes[:, start:stop] = total

    in_parallel(diffuse, DIFFUSION_COMPONENTS, 16)
    return axes.astype(np.float64)
