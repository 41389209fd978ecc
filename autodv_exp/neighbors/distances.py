"""Distances from each query to a few chosen rows."""

import numpy as np

from autodv_exp._utils.jit import kernel
from autodv_exp._utils.threads import in_parallel

STEP_EDGES = 2**14  # pairs of rows that a thread takes at a time


def squared_distances(queries: np.ndarray, rows: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """From each query to each of its target rows."""
    squares, indices = np.empty(targets.shape, np.float32), np.ascontiguousarray(targets, np.int32).view(np.uint32)
    queries, rows = (np.ascontiguousarray(side, np.float32) for side in (queries, rows))
    step = STEP_EDGES // max(1, targets.shape[1])
    in_parallel(_squared_distances, len(targets), step, indices, queries, rows, squares)
    return squares


def neighbour_distances(points: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """The distance from each row to each of its neighbours, for rows of any type and in their own precision."""
    squares = np.empty(neighbours.shape)
    for start in range(0, len(points), 256):
        offsets = points[neighbours[start : start + 256]] - points[start : start + 256, None].astype(
            np.result_type(points, np.float32)
        )
        squares[start : start + 256] = np.einsum("ijk,ijk->ij", offsets, offsets)
    return np.sqrt(squares + 1e-30)


@kernel
def _squared_distances(
    targets: np.ndarray, queries: np.ndarray, rows: np.ndarray, squares: np.ndarray, start: int, stop: int
) -> None:
    for i in range(start, stop):
        for k in range(targets.shape[1]):
            j, total = targets[i, k], np.float32(0)
            for column in range(rows.shape[1]):
                difference = queries[i, column] - rows[j, column]
                total += difference * difference
            squares[i, k] = total
