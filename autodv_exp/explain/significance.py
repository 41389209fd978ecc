"""Tests and intervals for comparing groups of independent rows."""

import numpy as np
from numpy.typing import ArrayLike

RATE = 0.05  # of false findings among the findings, and one minus the level of the intervals


def q_values(p: ArrayLike) -> np.ndarray:
    """Benjamini and Hochberg's false discovery rates. NaN stands for no test, and stays."""
    from scipy.stats import false_discovery_control

    q = np.array(p, float)
    if (tested := ~np.isnan(q)).any():
        q[tested] = false_discovery_control(q[tested])
    return q


def wilson_interval(share: np.ndarray, rows: np.ndarray, df: ArrayLike = np.inf) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval of a share of so many rows. `df` widens it where that number is itself an estimate."""
    from scipy.stats import t

    spread = t.isf(RATE / 2, df) ** 2 / rows
    centre, half = share + spread / 2, np.sqrt(spread * share * (1 - share) + spread**2 / 4)
    return np.clip((centre - half) / (1 + spread), 0, share), np.clip((centre + half) / (1 + spread), share, 1)


def exact_test(count: ArrayLike, rows: ArrayLike, other_count: ArrayLike, other_rows: ArrayLike) -> np.ndarray:
    """Fisher's exact test of two shares: twice the smaller tail."""
    from scipy.stats import hypergeom

    tables = np.stack(np.broadcast_arrays(count, np.add(rows, other_rows), np.add(count, other_count), rows), axis=-1)
    distinct, which = np.unique(tables.reshape(-1, 4).round().astype(np.int64), axis=0, return_inverse=True)
    found, *margins = distinct.T
    tail = np.minimum(hypergeom.cdf(found, *margins), hypergeom.sf(found - 1, *margins))
    return np.minimum(2 * tail, 1)[which].reshape(tables.shape[:-1])


def rank_test(values: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """For each column, Mann and Whitney's test of the rows `inside` against the others, without empty cells."""
    from scipy.special import ndtr
    from scipy.stats import rankdata

    ranks, filled = rankdata(values, axis=0, nan_policy="omit"), ~np.isnan(values)
    total, own = filled.sum(axis=0), filled[inside].sum(axis=0)
    centred = np.where(filled, ranks - (total + 1) / 2, 0)
    with np.errstate(invalid="ignore", divide="ignore"):
        variance = own * (total - own) / (total * (total - 1)) * (centred**2).sum(axis=0)
        return np.where(variance > 0, 2 * ndtr(-np.abs(centred[inside].sum(axis=0)) / np.sqrt(variance)), np.nan)
