"""How well batches mix, and whether classes stay apart."""

import numpy as np
import pandas as pd

from autodv_exp.metrics.neighbours import nearest
from autodv_exp.metrics.sampling import SAMPLE, Matrix, sample_rows

K = 30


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
