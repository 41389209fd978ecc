"""Sums and samples over rows that are labelled with groups, counted from 0."""

import numpy as np
from scipy import sparse


def membership(groups: np.ndarray, weights: np.ndarray | None = None) -> sparse.csr_array:
    """The groups x rows matrix that sums each group's rows."""
    weights = np.ones(len(groups)) if weights is None else weights
    return sparse.csr_array((weights, (groups, np.arange(len(groups)))))


def some_of_each(groups: np.ndarray, most: int | np.ndarray) -> np.ndarray:
    """Row numbers in order, with at most `most` from each group: the same ones on every call."""
    order = np.random.default_rng(0).permutation(len(groups))
    order = order[np.argsort(groups[order], kind="stable")]
    ranks = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return np.sort(order[ranks < (most[groups[order]] if isinstance(most, np.ndarray) else most)])
