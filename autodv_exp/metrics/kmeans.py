"""k-means for the path of `explore`. scikit-learn's takes long to import, and its OpenMP does not survive a fork."""

import numpy as np

STEPS = 30


def k_means(rows: np.ndarray, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, float]:
    """The centres, each row's cluster and the inertia, from a greedy k-means++ start."""
    norms = np.einsum("ij,ij->i", rows, rows)

    def squared_distances(centres: np.ndarray) -> np.ndarray:
        return np.maximum(norms - 2 * centres @ rows.T + np.einsum("ij,ij->i", centres, centres)[:, None], 0)

    centres = rows[rng.integers(len(rows), size=count)]
    least = squared_distances(centres[:1])[0]
    for at in range(1, count):
        drawn = np.searchsorted(least.cumsum(), rng.random(2 + int(np.log(count))) * least.sum()).clip(0, len(rows) - 1)
        after = np.minimum(least, squared_distances(rows[drawn]))
        best = after.sum(axis=1).argmin()
        centres[at], least = rows[drawn[best]], after[best]
    clusters = np.full(len(rows), -1)
    for _ in range(STEPS):
        before, clusters = clusters, (np.einsum("ij,ij->i", centres, centres) / 2 - rows @ centres.T).argmin(axis=1)
        if (before == clusters).all():
            break
        sizes = np.bincount(clusters, minlength=count)[:, None]
        sums = np.column_stack([np.bincount(clusters, column, count) for column in rows.T])
        centres = np.where(sizes > 0, sums / np.maximum(sizes, 1), centres)
    return centres, clusters, float(np.square(rows - centres[clusters]).sum())
