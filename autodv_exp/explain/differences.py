"""What differs between groups of rows inside one cluster: genes, phrases or columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special

from autodv_exp.explain import limma
from autodv_exp.explain.significance import exact_test, rank_test

FEWEST_ROWS = 10  # of a group that is compared, of the cells that a sample needs, and of those that express a gene
FEWEST_HOLDERS = 5  # of a phrase or a category
LEAST_EXPRESSED = 0.05  # the share of a cluster's cells that must express a gene
RANKED_AT_ONCE = 2**22


@dataclass(frozen=True, eq=False)
class Members:
    """The rows of one cluster."""

    names: np.ndarray
    values: Any  # rows x names, dense or sparse. NaN is an empty cell
    is_share: np.ndarray  # for each name: whether its values are 0 or 1
    groups: np.ndarray
    units: np.ndarray | None  # each row's place in a design; None if the rows are independent
    are_cells: bool = False
    counts: Any = None  # the same cells and genes before they were normalised, if they came so


def differences(members: Members, design: limma.Design | None, compared: list[int]) -> pd.DataFrame:
    """Each of the `compared` groups against the others, in each feature that enough rows have."""
    holders = np.asarray((members.values != 0).sum(axis=0)).ravel()
    fewest = max(FEWEST_ROWS, LEAST_EXPRESSED * len(members.groups)) if members.are_cells else FEWEST_HOLDERS
    kept = np.flatnonzero(holders >= fewest)
    values, found = members.values[:, kept], []
    model = _fit_samples(members, kept, design) if design and len(kept) else None
    for group in compared:
        inside = members.groups == group
        if min(inside.sum(), (~inside).sum()) < FEWEST_ROWS or not len(kept):
            continue
        table = _compare_rows(values, inside, members.is_share[kept], by_ranks=not (design and members.are_cells))
        if design:
            difference, p = model.test(group) if model else (np.nan, np.nan)
            # Samples are no stronger evidence than their rows would be if all were independent. This keeps out a
            # gene that a few odd cells hold in plenty.
            table["p"] = np.maximum(p, table["p"])
            if members.counts is not None:
                table["log2_fold_change"] = difference
        found.append(table.assign(group=group, feature=members.names[kept]).dropna(subset="effect"))
    return pd.concat(found) if found else pd.DataFrame()


def _compare_rows(values: Any, inside: np.ndarray, is_share: np.ndarray, by_ranks: bool) -> pd.DataFrame:
    """The two means, Cohen's d, and a test that takes the rows for independent."""
    (n, mean, variance), (other_n, other_mean, other_variance) = _moments(values[inside]), _moments(values[~inside])
    with np.errstate(invalid="ignore", divide="ignore"):
        effect = (mean - other_mean) / np.sqrt((n * variance + other_n * other_variance) / (n + other_n - 2))
        p = 2 * special.ndtr(-np.abs(mean - other_mean) / np.sqrt(variance / n + other_variance / other_n))
    p[is_share] = exact_test((n * mean)[is_share], inside.sum(), (other_n * other_mean)[is_share], (~inside).sum())
    numbers, step = np.flatnonzero(~is_share & by_ranks), max(1, RANKED_AT_ONCE // len(inside))
    for start in range(0, len(numbers), step):
        block = values[:, numbers[start : start + step]]
        p[numbers[start : start + step]] = rank_test(block.toarray() if sparse.issparse(block) else block, inside)
    return pd.DataFrame({"effect": effect, "inside": mean, "outside": other_mean, "p": p})


def _moments(values: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's count of filled cells, mean and variance."""
    if sparse.issparse(values):
        values = values.astype(np.float64)
        mean = values.mean(axis=0)
        return np.full(len(mean), values.shape[0]), mean, (values.power(2).mean(axis=0) - mean**2).clip(min=0)
    frame = pd.DataFrame(values, dtype=np.float64)
    return frame.count().to_numpy(), frame.mean().to_numpy(), frame.var(ddof=0).to_numpy()


def _fit_samples(members: Members, kept: np.ndarray, design: limma.Design) -> limma.LinearFit | None:
    """A model of each sample's summed counts (its pseudobulk), or else of its means."""
    assert members.units is not None
    sizes = np.bincount(members.units)
    units = np.flatnonzero(sizes >= (FEWEST_ROWS if members.are_cells else 1))
    if not (design := design.take(units)).df:
        return None
    summing = sparse.csr_array((np.ones(len(members.units)), (members.units, np.arange(len(members.units)))))[units]
    if members.counts is not None:
        return limma.fit_counts((summing @ members.counts[:, kept]).toarray(), design)
    values = members.values[:, kept]
    if sparse.issparse(values):
        means = (summing @ values).toarray() / sizes[units, None]
    else:
        frame = pd.DataFrame(values).groupby(members.units).mean().loc[units]
        means = frame.fillna(frame.mean()).fillna(0).to_numpy()
    model = limma.fit(means, design)
    return limma.moderated(model, means.mean(axis=0)) if members.are_cells else model
