"""What sets each cluster apart from all other rows: genes, words, or a table's columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

MOST_MARKERS = 10
LEAST_EFFECT = 0.3
CELLS_AT_ONCE = 2**22
COLUMNS = ["cluster", "feature", "effect", "inside", "outside"]


@dataclass(frozen=True)
class Variables:
    """The values that clusters are told apart by, for some or all rows. NaN is a missing value."""

    kind: Literal["genes", "words", "columns"]
    names: Sequence[str]
    values: Any  # `rows` x `names`, dense or sparse
    rows: np.ndarray
    shares: frozenset[str] = frozenset()  # the columns that are categories, as 0 or 1


def some_of_each(clusters: np.ndarray, most: int) -> np.ndarray:
    """Row numbers in order, with at most `most` from each cluster: the same ones on every call."""
    order = np.random.default_rng(0).permutation(len(clusters))
    return np.sort(order[pd.Series(order).groupby(clusters[order]).cumcount().to_numpy() < most])


def membership(clusters: np.ndarray, weights: np.ndarray | None = None) -> sparse.csr_array:
    """The clusters x rows matrix that sums each cluster's rows. Clusters count from 0."""
    weights = np.ones(len(clusters)) if weights is None else weights
    return sparse.csr_array((weights, (clusters, np.arange(len(clusters)))))


def find_markers(variables: Variables, levels: dict[str, np.ndarray]) -> pd.DataFrame:
    """The best markers of each cluster of each level. The levels nest, and the finest comes last.

    `effect` is Cohen's d against all other rows; `inside` and `outside` are the two means.
    """
    _, first, finest, sizes = np.unique([*levels.values()][-1], True, True, True)
    sampled = finest[variables.rows]
    moments = _moments(variables.values, membership(sampled, (sizes / np.bincount(sampled))[sampled]))
    found, is_share = [], pd.Index(variables.names).isin(variables.shares)
    for level, clusters in levels.items():
        for cluster in range(clusters.max() + 1):
            own = clusters[first] == cluster
            markers = _contrast(variables, is_share, moments[:, own].sum(axis=1), moments[:, ~own].sum(axis=1))
            found += [(level, cluster, *marker) for marker in markers]
    return pd.DataFrame(found, columns=["level", *COLUMNS])


def _moments(values: Any, groups: sparse.csr_array) -> np.ndarray:
    """For each group and column: the count of values, their sum, and the sum of their squares."""
    if sparse.issparse(values):
        values = sparse.csr_array(values, dtype=np.float64)
        sums, squares = (groups @ values).toarray(), (groups @ values.power(2)).toarray()
        return np.stack([np.broadcast_to(groups.sum(axis=1)[:, None], sums.shape), sums, squares])
    moments = np.zeros((3, groups.shape[0], values.shape[1]))
    step, by_row = max(1, CELLS_AT_ONCE // values.shape[1]), groups.tocsc()
    for start in range(0, len(values), step):
        block = np.asarray(values[start : start + step], np.float64)
        known = ~np.isnan(block)
        block = np.where(known, block, 0)
        moments += [by_row[:, start : start + step] @ part for part in (known, block, block**2)]
    return moments


def _contrast(
    variables: Variables, is_share: np.ndarray, own: np.ndarray, others: np.ndarray
) -> list[tuple[str, float, float, float]]:
    with np.errstate(invalid="ignore", divide="ignore"):
        inside, outside, overall = own[1] / own[0], others[1] / others[0], (own + others)[1:] / (own + others)[0]
        variance = (own[2] / own[0] - inside**2 + others[2] / others[0] - outside**2) / 2
        # The floor keeps the effect finite where a column tells the two sides apart exactly.
        effect = (inside - outside) / np.sqrt(np.maximum(variance, (overall[1] - overall[0] ** 2) / 100))
        effect = np.where(np.isfinite(effect), effect, 0)
        if variables.kind == "columns":
            rank = np.where((effect < 0) & is_share, 0, np.abs(effect))
        else:
            # Weighing by the fold change keeps out what is high everywhere: ribosomal genes, common words.
            floor = 0.1 if variables.kind == "genes" else 0.005
            rank = np.where(effect > 0, effect * np.log1p(inside / (np.abs(outside) + floor)), 0)
    rank = np.where((np.abs(effect) >= LEAST_EFFECT) & (rank > 0), rank, 0)
    candidates = np.flatnonzero(rank)
    best = candidates[np.argsort(-rank[candidates], kind="stable")[:MOST_MARKERS]]
    return [(variables.names[at], effect[at], inside[at], outside[at]) for at in best]
