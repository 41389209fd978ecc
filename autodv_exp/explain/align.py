"""Keeps the map of grown data recognisable."""

import numpy as np


def aligned(Z: np.ndarray, targets: np.ndarray, trusted: np.ndarray) -> tuple[np.ndarray, float]:
    """Z turned, mirrored, scaled and shifted to where an earlier map puts its rows, and the median miss.

    Only the `trusted` rows count, and those that stay far off count less. The miss is a share of the radius.
    """
    if trusted.sum() <= Z.shape[1]:
        raise ValueError("the map to align with has no rows like these")
    points, goals = Z[trusted].astype(np.float64), targets[trusted].astype(np.float64)
    weights = np.ones(len(points))
    for _ in range(10):
        here, there = (np.average(side, axis=0, weights=weights) for side in (points, goals))
        left, _, right = np.linalg.svd((points - here).T * weights @ (goals - there))
        turn = left @ right * (_radius(goals) / _radius(points))
        misses = np.linalg.norm((points - here) @ turn + there - goals, axis=1)
        weights = 1 / np.maximum(misses, 0.05 * _radius(goals))
    return ((Z - here) @ turn + there).astype(np.float32), float(np.median(misses) / _radius(goals))


def _radius(points: np.ndarray) -> float:
    return float(np.sqrt(points.var(axis=0).sum())) or 1.0
