"""Each cluster's share in each group of rows, with its interval, and whether it differs between the groups."""

import numpy as np
import pandas as pd

from autodv_exp.explain import limma
from autodv_exp.explain.significance import exact_test, wilson_interval


def crossed(first: np.ndarray, second: np.ndarray, width: int) -> np.ndarray:
    """The number of rows with each pair of codes. A second code of -1 counts in a last column, after `width` others."""
    counts = np.zeros((first.max() + 1, width + 1), np.int64)
    np.add.at(counts, (first, second), 1)
    return counts


def shares_of_rows(counts: np.ndarray) -> pd.DataFrame:
    """For independent rows: Wilson's interval, and Fisher's test of each group against all others.

    `counts` is groups x clusters, as `crossed` gives it. The result goes by cluster, and then by group.
    """
    totals, counts = counts.sum(axis=1, keepdims=True), counts[:, :-1]
    p = exact_test(counts, totals, counts.sum(axis=0) - counts, totals.sum() - totals)
    return _table(counts, counts / totals, *wilson_interval(counts / totals, totals), p)


def shares_of_samples(counts: np.ndarray, design: limma.Design) -> pd.DataFrame:
    """The same where `counts` is units x clusters, by moderated tests of logits, as in propeller (Phipson et al. 2022).

    A share is the mean of the samples' shares. Its interval is Wilson's, for the number of independent rows that would
    be as precise as the samples are (Korn and Graubard 1998). A group of one sample has none.
    """
    totals, counts = counts.sum(axis=1, keepdims=True), counts[:, :-1]
    model = limma.moderated(limma.fit(np.log((counts + 0.5) / (totals - counts + 0.5)), design))
    found = []
    for group in np.unique(design.groups):
        own = design.groups == group
        shares, p = counts[own] / totals[own], model.test(group)[1]
        mean, interval = shares.mean(axis=0), np.full((2, len(p)), np.nan)
        if len(shares) > 1:
            with np.errstate(invalid="ignore", divide="ignore"):
                effective = np.fmin(mean * (1 - mean) * len(shares) / shares.var(axis=0, ddof=1), totals[own].sum())
            interval = np.array(wilson_interval(mean, effective, len(shares) - 1))
        # Samples that happen to agree are no stronger evidence than their rows would be if all were independent.
        of_rows = exact_test(counts[own].sum(axis=0), totals[own].sum(), counts[~own].sum(axis=0), totals[~own].sum())
        found.append((counts[own].sum(axis=0), mean, *interval, np.maximum(p, of_rows)))
    return _table(*map(np.array, zip(*found, strict=True)))


def _table(*by_group_and_cluster: np.ndarray) -> pd.DataFrame:
    columns = ("rows", "share", "low", "high", "p")
    return pd.DataFrame({name: part.T.ravel() for name, part in zip(columns, by_group_and_cluster, strict=True)})
