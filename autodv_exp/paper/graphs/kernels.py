"""Eq. 2: the Gaussian graphs of a data set, all of which follow from one matrix of distances."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from sklearn.metrics.pairwise import euclidean_distances

from autodv_exp._utils.memory import available_memory

SMALLEST_EXPONENT = -60.0  # lower weights add nothing, and their subnormal products are slow
SMALLEST_SCALE = 0.1  # of the rows' mean scale; a row among many copies has none of its own


def scaled_distances(X: Any, *, precomputed: bool = False) -> np.ndarray:
    """Squared distances between rows, divided by their median. With `precomputed`, X holds plain distances."""
    if sparse.issparse(X) and precomputed:
        raise ValueError("The paper's network needs all distances, so a precomputed matrix must be dense.")
    X = X.astype(np.float64)
    if not (precomputed or sparse.issparse(X)):
        X -= X.mean(axis=0)
    X /= abs(X).max() or 1  # so that no square overflows
    squared = ((X + X.T) / 2) ** 2 if precomputed else euclidean_distances(X, squared=True)
    return rescaled(squared)


def rescaled(squared: np.ndarray) -> np.ndarray:
    """Squared distances over their median off the diagonal, or that of the distinct pairs where most are copies."""
    pairs = squared[np.tri(len(squared), k=-1, dtype=bool)]
    distinct = pairs[pairs > 1e-14 * pairs.max(initial=0)]
    if len(distinct) <= len(pairs) / 2:
        pairs = distinct
    median = np.median(pairs, overwrite_input=True) if len(pairs) else 1
    return np.divide(squared, median, out=np.empty(squared.shape, np.float32), casting="same_kind")


def locally_scaled(distances: torch.Tensor, neighbours: int) -> torch.Tensor:
    """Squared distances on each row's own scale: 0 at its nearest row, and 1 at the last of its `neighbours`.

    A pair gets the mean of its two rows' values. Then one bandwidth takes in about as many rows in any data set.
    """
    nearest = distances.topk(min(neighbours + 1, len(distances)), largest=False).values
    first = nearest[:, :2][:, -1:]  # after the row itself, if there is another
    scale = nearest[:, -1:] - first
    own = (distances - first).clamp_(min=0).div_(2 * scale.clamp(min=SMALLEST_SCALE * scale.mean() + 1e-9))
    return own + own.T


def gaussian_graph(distances: np.ndarray, bandwidth: float) -> np.ndarray:
    """The weights S of one graph, from `scaled_distances`."""
    S = distances * np.float32(-1 / bandwidth)
    return np.exp(np.maximum(S, SMALLEST_EXPONENT, out=S), out=S)


def require_memory(n_rows: int, bytes_a_pair: float, way_out: str) -> None:
    """Refuses work on all pairs of rows that the free memory cannot hold."""
    needed, free = bytes_a_pair * n_rows**2, available_memory()
    if needed > free:
        raise MemoryError(
            f"A graph of {n_rows:,} rows needs {needed / 1e9:,.1f} GB, and {free / 1e9:.1f} GB are free. {way_out}"
        )
