"""The linear maps that give rows, distances or a graph at most COMPONENTS coordinates."""

import numpy as np
from scipy import sparse

from autodv_exp._utils.threads import in_parallel

COMPONENTS = 256
EXACT_SIDE = 1024  # if the rows or the columns are so few, an eigendecomposition is quicker than a randomised SVD
DIFFUSION_STEPS, DIFFUSION_COMPONENTS = 64, 128


def principal_axes(sample: np.ndarray | sparse.csr_array) -> np.ndarray:
    """Columns x components. A dense sample is centred in place; a sparse one spends a component on its mean."""
    if isinstance(sample, np.ndarray):
        sample -= sample.mean(axis=0)
        if sample.shape[1] <= min(EXACT_SIDE, len(sample)):
            return np.ascontiguousarray(np.linalg.eigh(sample.T @ sample)[1][:, : -COMPONENTS - 1 : -1])
        if len(sample) <= EXACT_SIDE:
            values, vectors = (part[..., : -COMPONENTS - 1 : -1] for part in np.linalg.eigh(sample @ sample.T))
            keep = values > 1e-14 * values[0]
            return sample.T @ (vectors[:, keep] / np.sqrt(values[keep])) if keep.any() else sample[:1].T.copy()
    return np.ascontiguousarray(_leading_svd(sample, iterations=1)[2].T)


def scaling_axes(squares: np.ndarray) -> np.ndarray:
    """Classical scaling, as a linear map from a row's squared distances to its coordinates."""
    squares = (squares + squares.T) / -4
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    left, values, right = _leading_svd(squares, iterations=3)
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


def _leading_svd(matrix: np.ndarray | sparse.csr_array, iterations: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    from sklearn.utils.extmath import randomized_svd  # slow to import, and most maps need none

    return randomized_svd(matrix, COMPONENTS, n_iter=iterations, random_state=0)
