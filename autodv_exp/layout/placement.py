"""Places rows on a finished map, each by its own nearest mapped rows alone."""

import numpy as np
from numba import njit, prange

from autodv_exp.layout.backend import CPU, Backend
from autodv_exp.layout.neighbours import squared_gaps

NEIGHBOURS = 8


@njit(parallel=True, fastmath=True, cache=True)
def _medians(Z: np.ndarray, found: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Weighted geometric medians. Unlike a mean, a median does not fall into the gap between two clusters."""
    placed = np.empty((len(found), Z.shape[1]), np.float32)
    for i in prange(len(found)):
        for step in range(8):
            x = y = z = total = 0.0
            for k in range(found.shape[1]):
                j, weight = found[i, k], ((gaps[i, 0] + 1e-30) / (gaps[i, k] + 1e-30)) ** 2 / (k + 1) ** 1.7
                if step:
                    squared = 1e-18
                    for d in range(Z.shape[1]):
                        squared += (Z[j, d] - placed[i, d]) ** 2
                    weight /= np.sqrt(squared)
                x, y, z = x + weight * Z[j, 0], y + weight * Z[j, Z.shape[1] // 2], z + weight * Z[j, Z.shape[1] - 1]
                total += weight
            placed[i, 0], placed[i, Z.shape[1] // 2], placed[i, Z.shape[1] - 1] = x / total, y / total, z / total
    return placed


@njit(parallel=True, fastmath=True, cache=True)
def _remoteness(rows: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Each found row's mean squared distance to the rows found with it."""
    squares = np.zeros(found.shape, np.float32)
    for i in prange(len(found)):
        for column in range(rows.shape[1]):
            mean = np.float32(0)
            for j in found[i]:
                mean += rows[j, column] / np.float32(found.shape[1])
            for k, j in enumerate(found[i]):
                squares[i, k] += (rows[j, column] - mean) ** 2
        squares[i] += squares[i].mean() + np.float32(1e-30)
    return squares


def place(new: np.ndarray, rows: np.ndarray, Z: np.ndarray, backend: Backend = CPU) -> np.ndarray:
    """The places of `new` on Z, the map of `rows`. A copy of a mapped row gets that row's place.

    In many dimensions a few central rows are near to everything. Unless discounted, they draw all new rows inward.
    """
    found = backend.nearest(new, rows, min(NEIGHBOURS, len(rows)))
    gaps = squared_gaps(new, rows, found) / np.sqrt(_remoteness(rows, found))
    order = gaps.argsort(axis=1, kind="stable")
    return _medians(np.ascontiguousarray(Z, np.float32), *(np.take_along_axis(a, order, 1) for a in (found, gaps)))
