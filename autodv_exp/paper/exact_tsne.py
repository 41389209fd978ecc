"""t-SNE's gradient over all pairs, for openTSNE's optimiser. On a subset's few rows it is faster than Barnes-Hut."""

from typing import Any

import numpy as np
from numba import njit
from scipy import sparse


def exact_gradient(embedding: np.ndarray, P: sparse.csr_matrix, **_: Any) -> tuple[float, np.ndarray]:
    """An openTSNE `negative_gradient_method` for maps of 2 or 3 dimensions. It leaves the loss out: no step uses it."""
    n_rows, n_components = embedding.shape
    axes = np.zeros((3, n_rows), np.float32)
    axes[:n_components] = np.asarray(embedding).T
    return np.nan, _gradient(axes, P.indptr, P.indices.view(f"u{P.indices.itemsize}"), P.data)[:, :n_components]


@njit(fastmath=True, cache=True, error_model="numpy")
def _gradient(axes: np.ndarray, starts: np.ndarray, neighbours: np.ndarray, p: np.ndarray) -> np.ndarray:
    x, y, z = axes[0], axes[1], axes[2]
    attraction, repulsion, total = np.empty((len(x), 3)), np.empty((len(x), 3)), -float(len(x))  # less the pairs u = u
    zero, one = np.float32(0), np.float32(1)
    for u in range(len(x)):
        fx = fy = fz = row_total = zero
        for v in range(len(x)):
            dx, dy, dz = x[u] - x[v], y[u] - y[v], z[u] - z[v]
            q = one / (one + dx * dx + dy * dy + dz * dz)
            fx, fy, fz, row_total = fx + q * q * dx, fy + q * q * dy, fz + q * q * dz, row_total + q
        repulsion[u] = fx, fy, fz
        total += float(row_total)

        fx = fy = fz = zero
        ends, weights = neighbours[starts[u] : starts[u + 1]], p[starts[u] : starts[u + 1]]
        for edge in range(len(ends)):
            dx, dy, dz = x[u] - x[ends[edge]], y[u] - y[ends[edge]], z[u] - z[ends[edge]]
            q = np.float32(weights[edge]) / (one + dx * dx + dy * dy + dz * dz)
            fx, fy, fz = fx + q * dx, fy + q * dy, fz + q * dz
        attraction[u] = fx, fy, fz
    return attraction - repulsion / total
