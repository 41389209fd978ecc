"""Statistics of a view or a graph, of which `graph` makes its features. They are shifted and scaled as those are."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from autodv_exp.layout.views import TINY

TESTED = 12  # components that are compared with a Gaussian. Classes show in the first, and chance in any of many


def variance(view: np.ndarray) -> float:
    return float(np.einsum("ij,ij->", view, view)) / len(view) + TINY


def log_radii(view: np.ndarray) -> np.ndarray:
    """Each row's squared distance from the centre, against the mean of those."""
    return np.log(np.einsum("ij,ij->i", view, view) / variance(view) + 0.01)


def spectrum(components: np.ndarray, total: float, scatter: np.ndarray) -> dict[str, float]:
    """The first components' shares of the total variance, and how far neighbours agree in each component."""
    variances = components.var(axis=0) + TINY
    shares = variances / (total + TINY)
    agreement = np.sort(1 - scatter.diagonal() / variances)[::-1].clip(0.01, 1)
    return {
        "flatness": 2 * shares[:2].sum() - 1,
        "top_10_share": 2 * shares[:10].sum() - 1,
        "leading_agreement": 2 * agreement[:3].mean() - 1.5,
        "total_agreement": np.log(agreement.sum()) - 2,
    }


def non_gaussianity(components: np.ndarray) -> dict[str, float]:
    """How far the leading components are from Gaussian, in standard errors: √(6/n) for skew, √(24/n) for kurtosis."""
    white = components[:, :TESTED] / (components[:, :TESTED].std(axis=0) + np.float32(TINY))
    (n, dims), squares = white.shape, white * white
    skews = np.abs((squares * white).mean(axis=0)) * np.sqrt(n / 6)
    tails = ((squares * squares).mean(axis=0) - 3) * np.sqrt(n / 24)
    errors = {
        "largest_skew": skews.max(),
        "leading_skew": skews[:3].mean(),
        "lightest_tails": tails.min(),
        "leading_tails": tails[0],
        "radius_spread": (squares.sum(axis=1).var() / (2 * dims) - 1) * np.sqrt(n / 3),
    }
    return {name: np.arcsinh(value) / 2 for name, value in errors.items()}


def connected_parts(targets: np.ndarray, strengths: np.ndarray, bars: Sequence[int]) -> np.ndarray:
    """Bars x rows: each row's connected component, as ever weaker links are let in. A row's best edge always counts.

    Two ends of a trajectory are as far apart as two islands, but only they are joined by a chain of links.
    """
    n, strengths = len(targets), strengths.copy()
    strengths[np.arange(n), strengths.argmax(axis=1)] = max(bars)
    levels, parts, count = [], np.arange(n), n
    for bar in bars:
        ends = parts.take(targets)
        new = np.flatnonzero((strengths >= bar) & (ends != parts[:, None]))
        links = sparse.coo_array((np.ones(len(new)), (parts[new // ends.shape[1]], ends.take(new))), (count, count))
        count, merged = connected_components(links, directed=False)
        levels.append(parts := merged[parts])
    return np.stack(levels)
