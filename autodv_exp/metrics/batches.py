"""How well batches mix, and whether classes stay apart."""

import numpy as np
import pandas as pd

from autodv_exp.metrics.neighbours import nearest
from autodv_exp.metrics.sampling import SAMPLE, Matrix, sample_rows

K = 30
FEWEST_OF_EACH = 20  # rows that are sampled from a batch


def integration(X: Matrix, batches: pd.Series, labels: pd.Series | None = None) -> dict[str, float]:
    """Batch mixing, and with labels their agreement, among each row's 30 nearest.

    Mixing is the share of them from another batch, over that among all rows. Agreement is the share with its label.
    """
    rows = sample_rows(X.shape[0], SAMPLE)
    near, batch = nearest(X, K, rows), pd.factorize(batches, use_na_sentinel=False)[0]
    chance = 1 - np.square(np.bincount(batch) / len(batch)).sum()
    scores = {"Batch mixing": float((batch[near] != batch[rows, None]).mean() / chance)}
    if labels is not None:
        label = pd.factorize(labels)[0]
        if (known := (label[near] >= 0) & (label[rows, None] >= 0)).any():
            scores["Label agreement"] = float((label[near] == label[rows, None])[known].mean())
    return scores


def by_batch(X: Matrix, batches: np.ndarray, labels: pd.Series | None = None) -> pd.DataFrame:
    """The `mixing` and, with labels, the `agreement` of each batch, from some of its rows. Batches count from 0."""
    sizes, order = np.bincount(batches), np.random.default_rng(0).permutation(len(batches))
    ranks = pd.Series(order).groupby(batches[order]).cumcount().to_numpy()
    rows = order[ranks < max(FEWEST_OF_EACH, SAMPLE // 2 // len(sizes))]
    near, own = nearest(X, K, rows), batches[rows]
    near_enough = np.arange(near.shape[1]) <= sizes[own, None] // 3  # a small batch cannot fill a neighbourhood
    foreign = np.average(batches[near] != own[:, None], axis=1, weights=near_enough)
    scores = pd.DataFrame({"mixing": foreign / (1 - sizes[own] / len(batches))})
    if labels is not None:
        label = pd.factorize(labels)[0]
        known = (label[near] >= 0) & (label[rows, None] >= 0) & near_enough
        scores["agreement"] = pd.DataFrame(label[near] == label[rows, None]).where(known).astype(float).mean(axis=1)
    return scores.groupby(own).mean().reindex(range(len(sizes)))
