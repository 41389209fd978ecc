"""The loops that place a new row among the mapped rows found for it."""

import numpy as np

from autodv_exp._utils.jit import kernel
from autodv_exp._utils.threads import in_parallel


def geometric_medians(Z: np.ndarray, found: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted median of the places of each row's found rows. Unlike a mean, it falls into no gap between them."""
    placed = np.empty((len(found), Z.shape[1]), np.float32)
    Z, weights = np.ascontiguousarray(Z, np.float32), np.ascontiguousarray(weights, np.float32)

    def iterate(start: int, stop: int) -> None:
        _weiszfeld(Z, found.view(np.uint32), weights, np.empty(found.shape[1]), placed, start, stop)

    in_parallel(iterate, len(found), 2048)
    return placed


def remoteness(rows: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Each found row's mean squared distance to the rows found with it."""
    squares = np.empty(found.shape, np.float32)

    def measure(start: int, stop: int) -> None:
        _from_mean(rows, found.view(np.uint32), np.empty(rows.shape[1], np.float32), squares, start, stop)
        squares[start:stop] += squares[start:stop].mean(axis=1, keepdims=True) + np.float32(1e-30)

    in_parallel(measure, len(found), 4096)
    return squares


@kernel
def _weiszfeld(
    Z: np.ndarray, found: np.ndarray, weights: np.ndarray, now: np.ndarray, placed: np.ndarray, start: int, stop: int
) -> None:
    for i in range(start, stop):
        for step in range(8):
            total = 0.0
            for k in range(found.shape[1]):
                square = 1e-18
                for d in range(Z.shape[1] if step else 0):
                    square += (Z[found[i, k], d] - placed[i, d]) * (Z[found[i, k], d] - placed[i, d])
                now[k] = weights[i, k] / np.sqrt(square)
                total += now[k]
            for d in range(Z.shape[1]):
                weighted = 0.0
                for k in range(found.shape[1]):
                    weighted += now[k] * Z[found[i, k], d]
                placed[i, d] = weighted / total


@kernel
def _from_mean(
    rows: np.ndarray, found: np.ndarray, mean: np.ndarray, squares: np.ndarray, start: int, stop: int
) -> None:
    for i in range(start, stop):
        for column in range(len(mean)):
            mean[column] = 0
        for k in range(found.shape[1]):
            for column in range(len(mean)):
                mean[column] += rows[found[i, k], column] / np.float32(found.shape[1])
        for k in range(found.shape[1]):
            square = np.float32(0)
            for column in range(len(mean)):
                square += (rows[found[i, k], column] - mean[column]) * (rows[found[i, k], column] - mean[column])
            squares[i, k] = square
