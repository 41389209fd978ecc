"""Whether a cluster's stability tells if it comes back: two halves of a data set, each explored on its own."""

import warnings
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from autodv_exp.atlas import explore
from autodv_exp.evaluation.benchmark import quality

BANDS = (0, 0.3, 0.5, 0.7, 0.85, 1)
BACK = 0.75  # the Jaccard index from which a cluster counts as having come back (Hennig 2007)


def returns(first: np.ndarray, second: np.ndarray) -> pd.DataFrame:
    """The clusters of each sample, with their Jaccard index with the likest cluster of the other sample's map."""
    with warnings.catch_warnings(action="ignore"):
        a, b, tables = explore(first, device="cpu"), explore(second, device="cpu"), []
        for rows, own, other in ((first, a, b), (second, b, a)):
            placed = other.place(rows).table["cluster"]  # novel rows and new groups are in none of its clusters
            counts = pd.crosstab(own.table["cluster"], placed.where(placed.isin(other.clusters["cluster"])))
            unions = np.add.outer(counts.sum(axis=1).to_numpy(), counts.sum().to_numpy()) - counts
            jaccard = (counts / unions).max(axis=1).reindex(own.clusters["cluster"], fill_value=0)
            tables.append(own.clusters[["size", "stability"]].assign(jaccard=jaccard.to_numpy()))
    return pd.concat(tables)


def run(data: Path | None) -> pd.DataFrame:
    """A row for each cluster of each half of the quality benchmark's cases."""
    return pd.concat(
        returns(dataset.X[rows[::2]], dataset.X[rows[1::2]]).assign(case=case)
        for case, (dataset, rows) in enumerate(tqdm(list(quality.cases(data)), desc="Stability", disable=None))
    )


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    bands = pd.cut(runs["stability"], BANDS, labels=[f"{a} to {b}" for a, b in pairwise(BANDS)], include_lowest=True)
    by_band = runs.assign(back=runs["jaccard"] >= BACK).groupby(bands.rename("Stability"), observed=True)
    columns = {"Clusters": ("size", "size"), "Mean stability": ("stability", "mean")}
    columns |= {"Mean Jaccard": ("jaccard", "mean"), "SE": ("jaccard", "sem"), "Came back": ("back", "mean")}
    return by_band.agg(**columns)
