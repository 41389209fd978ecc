"""Loops over a graph in which every row has the same number of edges, to its `targets`."""

import numpy as np

from autodv_exp._utils.jit import kernel
from autodv_exp._utils.threads import PART_CELLS, in_parallel
from autodv_exp.neighbors.distances import STEP_EDGES

NONE = 2**63 - 1
SEEN = 1024  # slots in a table of the rows that were met, in which few of one row's collide


def pass_messages(
    edges: np.ndarray, weights: np.ndarray, targets: np.ndarray, at_source: np.ndarray, at_target: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`edges @ weights` plus both ends' values, without what is negative, and each row's mean of that."""
    (n, k), width = targets.shape, weights.shape[1]
    values, means = np.empty((n, k, width), np.float32), np.zeros((n, width), np.float32)
    arguments = _indices(targets), values, _floats(at_source), _floats(at_target), means

    def step(start: int, stop: int) -> None:
        np.matmul(edges[start:stop].reshape(-1, len(weights)), weights, out=values[start:stop].reshape(-1, width))
        _pass_messages(*arguments, start, stop)

    in_parallel(step, n, 4 * PART_CELLS // (k * width))
    return values, means


def ranks_and_shared(pool: np.ndarray, targets: np.ndarray, absent: int) -> np.ndarray:
    """For each edge i -> j: the rank from 1 of j in i's pool, that of i in j's, and how many rows the pools share."""
    out, pool = np.empty((3, *targets.shape), np.float32), _indices(pool)
    step = max(STEP_EDGES // targets.shape[1], len(pool) // 64)

    def count(targets: np.ndarray, start: int, stop: int) -> None:
        _ranks_and_shared(targets, pool, absent, np.zeros(len(pool), np.int32), out, start, stop)

    in_parallel(count, len(targets), step, _indices(targets))
    return out


def nearest_in_two_steps(rows: np.ndarray, targets: np.ndarray, fan: int, k: int) -> np.ndarray:
    """Each row's k nearest of the new rows that its first `fan` targets' first `fan` targets are, nearest first.

    Where there are too few, its own targets fill the rest. This is one round of NN-descent.
    """
    found, rows = np.empty((len(targets), k), np.int32), _floats(rows)

    def step(targets: np.ndarray, start: int, stop: int) -> None:
        scratch = np.full(SEEN, -1), np.empty(fan * fan + 1, np.uint32), np.empty(fan * fan, np.int64)
        _nearest_in_two_steps(targets, rows, fan, found.view(np.uint32), *scratch, start, stop)

    in_parallel(step, len(targets), STEP_EDGES // targets.shape[1], _indices(targets))
    return found


def _floats(array: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(array, np.float32)


def _indices(array: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(array, np.int32).view(np.uint32)


@kernel
def _pass_messages(
    targets: np.ndarray,
    edges: np.ndarray,
    at_source: np.ndarray,
    at_target: np.ndarray,
    means: np.ndarray,
    start: int,
    stop: int,
) -> None:
    share = np.float32(1 / targets.shape[1])
    for i in range(start, stop):
        for k in range(targets.shape[1]):
            j = targets[i, k]
            for c in range(edges.shape[2]):
                value = edges[i, k, c] + at_source[i, c] + at_target[j, c]
                edges[i, k, c] = value = value if value > 0 else np.float32(0)
                means[i, c] += share * value


@kernel
def _ranks_and_shared(
    targets: np.ndarray, pool: np.ndarray, absent: int, ranks: np.ndarray, out: np.ndarray, start: int, stop: int
) -> None:
    for i in range(start, stop):
        for rank in range(pool.shape[1]):
            ranks[pool[i, rank]] = rank + 1
        for k in range(targets.shape[1]):
            j, back, shared = targets[i, k], 0, 0
            for rank in range(pool.shape[1]):
                shared += ranks[pool[j, rank]] > 0
                back += rank + 1 if pool[j, rank] == i else 0
            out[0, i, k] = ranks[j] if ranks[j] > 0 else absent
            out[1, i, k] = back if back > 0 else absent
            out[2, i, k] = shared
        for rank in range(pool.shape[1]):
            ranks[pool[i, rank]] = 0


@kernel
def _nearest_in_two_steps(
    targets: np.ndarray,
    rows: np.ndarray,
    fan: int,
    found: np.ndarray,
    seen: np.ndarray,
    new: np.ndarray,
    keys: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Lists the new rows, measures them, and picks the nearest, with no branch in any of the three to mispredict."""
    for i in range(start, stop):
        count, mark = np.uint32(0), np.int64(i) << 32
        seen[i % SEEN] = mark | i
        for slot in range(targets.shape[1]):
            seen[targets[i, slot] % SEEN] = mark | targets[i, slot]
        for first in range(fan):
            for second in range(fan):
                new[count] = j = targets[targets[i, first], second]
                count = np.uint32(count + (seen[j % SEEN] != mark | j))
                seen[j % SEEN] = mark | j
        for place in range(count):
            j, square = new[place], np.float32(0)
            for column in range(rows.shape[1]):
                square += (rows[i, column] - rows[j, column]) * (rows[i, column] - rows[j, column])
            keys[place] = np.int64(np.float32(square).view(np.int32)) << 32 | np.int64(place)
        filled = 0
        while filled < found.shape[1]:
            least = NONE
            for place in range(count):
                least = keys[place] if keys[place] < least else least
            if least == NONE:
                break
            j, keys[np.uint32(least)] = new[np.uint32(least)], NONE
            known = j == i  # a collision may have let it through
            for slot in range(targets.shape[1]):
                known |= targets[i, slot] == j
            for slot in range(filled):
                known |= found[i, slot] == j
            if not known:
                found[i, filled] = j
                filled += 1
        for slot in range(filled, found.shape[1]):
            found[i, slot] = targets[i, slot - filled]
