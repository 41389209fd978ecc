"""The middle of the mapped rows that were found for each new row."""

import numpy as np
from scipy import sparse

from autodv_exp._utils.threads import in_parts
from autodv_exp.neighbors.distances import squared_distances

STEPS = 7  # of Weiszfeld's algorithm


def geometric_medians(Z: np.ndarray, found: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted median of the places of each row's found rows. Unlike a mean, it falls into no gap between them."""

    # Unlike NumPy's sum, Python's adds in the same order for one row as for many.
    def medians(found: np.ndarray, weights: np.ndarray) -> np.ndarray:
        places = np.ascontiguousarray(Z.take(found.T, axis=0).swapaxes(1, 2), np.float32)  # found x dimensions x rows
        given = np.ascontiguousarray(weights.T[:, None], np.float32)
        placed = sum(places * (given / sum(given)))
        for _ in range(STEPS):
            now = given / np.sqrt(sum(np.square(places - placed).swapaxes(0, 1), np.float32(1e-18)))[:, None]
            placed = sum(places * (now / sum(now)))
        return np.ascontiguousarray(np.transpose(placed))

    return in_parts(medians, found, weights)


def remoteness(rows: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Each found row's mean squared distance to the rows found with it."""

    def measure(found: np.ndarray) -> np.ndarray:
        count, k = found.shape
        shares = np.full(found.size, 1 / k, np.float32), found.ravel(), np.arange(count + 1, dtype=found.dtype) * k
        squares = squared_distances(sparse.csr_array(shares, (count, len(rows))) @ rows, rows, found)
        return squares + (squares.mean(axis=1, keepdims=True) + np.float32(1e-30))

    return in_parts(measure, found)
