"""Order statistics of many columns at once."""

import numpy as np


def quantiles(columns: np.ndarray, shares: np.ndarray | list[float]) -> np.ndarray:
    """Each column's values at these shares of its filled cells. NumPy's `nanquantile` would loop over the columns."""
    last = np.maximum(np.isfinite(columns).sum(axis=1, keepdims=True) - 1, 0)
    return np.take_along_axis(np.sort(columns, axis=1), np.rint(last * np.asarray(shares)).astype(int), axis=1)


def smaller(ordered: np.ndarray) -> np.ndarray:
    """For each cell of sorted columns, how many come before the first that has its value."""
    changes = np.diff(ordered, axis=1, prepend=np.nan) != 0
    return np.maximum.accumulate(changes * np.arange(ordered.shape[1]), axis=1)


def ranks(columns: np.ndarray) -> np.ndarray:
    """Each cell's place in its column, from 0 to 1. Equal values share the middle of their places."""
    order = np.argsort(columns, axis=1)
    ordered = np.take_along_axis(columns, order, axis=1)
    middles = (smaller(ordered) + columns.shape[1] - smaller(ordered[:, ::-1])[:, ::-1]) / 2
    places = np.empty(columns.shape)
    np.put_along_axis(places, order, middles, axis=1)
    filled = np.isfinite(columns)
    return np.where(filled, places / np.maximum(filled.sum(axis=1, keepdims=True), 1), np.nan)


def distinct(columns: np.ndarray) -> np.ndarray:
    """The number of values in each column."""
    return (np.diff(np.sort(columns, axis=1), axis=1, prepend=-np.inf) > 0).sum(axis=1)


def mean(columns: np.ndarray) -> np.ndarray:
    """The mean of the filled cells along the last axis, which is kept. It is 0 where there are none."""
    filled = np.isfinite(columns)
    return np.where(filled, columns, 0).sum(-1, keepdims=True) / np.maximum(filled.sum(-1, keepdims=True), 1)


def deviation(columns: np.ndarray) -> np.ndarray:
    """Their standard deviation."""
    return np.sqrt(mean((columns - mean(columns)) ** 2))
