"""Labels and clusters for new rows, from their nearest fitted rows."""

from typing import NamedTuple

import numpy as np

VOTERS = 10


class Vote(NamedTuple):
    winner: np.ndarray
    share: np.ndarray  # the winner's, of all weight
    with_nearest: np.ndarray  # whether the nearest row voted for it


def transfer(codes: np.ndarray, neighbours: np.ndarray, distances: np.ndarray) -> Vote:
    """Each new row's code, by a vote in which nearer rows count more. A code of -1 wins only where all are."""
    votes, distances = codes[neighbours[:, :VOTERS]], distances[:, :VOTERS].astype(np.float64) + 1e-30
    weights = (distances.min(axis=1, keepdims=True) / distances) ** 2
    totals = np.stack([(weights * (votes == column[:, None])).sum(axis=1) for column in votes.T], axis=1)
    totals[votes < 0] = 0
    best = np.arange(len(votes)), totals.argmax(axis=1)
    return Vote(votes[best], totals[best] / weights.sum(axis=1), votes[best] == votes[:, 0])
