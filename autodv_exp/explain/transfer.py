"""Labels and clusters for new rows, from their nearest fitted rows."""

import numpy as np

VOTERS = 10


def vote(codes: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row of `codes`, the one with most weight and its share. A code of -1 wins only where all are."""
    totals = np.stack([(weights * (codes == column[:, None])).sum(axis=1) for column in codes.T], axis=1)
    totals[codes < 0] = 0
    rows, best = np.arange(len(codes)), totals.argmax(axis=1)
    return codes[rows, best], totals[rows, best] / weights.sum(axis=1)


def transfer(codes: np.ndarray, neighbours: np.ndarray, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each new row's code, by a vote in which nearer rows count more, and the winner's share of it."""
    neighbours, distances = neighbours[:, :VOTERS], distances[:, :VOTERS].astype(np.float64) + 1e-30
    return vote(codes[neighbours], (distances.min(axis=1, keepdims=True) / distances) ** 2)
