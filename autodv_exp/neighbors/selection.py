"""Keeps each query's nearest rows while blocks of rows are compared with it.

Blocks are compared by one matrix product, which loses small distances to rounding. So the product only rules rows out,
and the distances of the few that remain come from differences. A query's list holds *keys*, in rising order: the bits
of a squared distance, then the row's number, scrambled so that ties favour no part of the data.
"""

import numpy as np
from numba import njit

from autodv_exp._utils.jit import kernel

LANES = 64  # a block's rows are dealt into so many lanes, whose minima take a few vector instructions
BLOCK_QUERIES, BLOCK_ROWS = 128, 512  # of a cell, at a time
ROUNDING = np.float32(4e-6)  # bounds a product's error, as a share of the two squared lengths
FAR = np.float32(1e38)
SCRAMBLE = 0x9E3779B1


def empty_lists(queries: int, k: int) -> np.ndarray:
    return np.full((queries, k), np.int64(FAR.view(np.int32)) << 32)


def unpack(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows in the lists and their squared distances, which are FAR where a list is not full."""
    rows = keys.astype(np.uint32) * np.uint32(pow(SCRAMBLE, -1, 2**32))
    return rows.view(np.int32), (keys >> 32).astype(np.int32).view(np.float32)


def offsets_of(rows: np.ndarray) -> np.ndarray:
    """What `keep_nearest` needs of the rows: a lower bound on half their squared lengths, padded to whole lanes."""
    offsets = np.full(len(rows) + -len(rows) % LANES, FAR)
    offsets[: len(rows)] = np.einsum("ij,ij->i", rows, rows) * ((1 - ROUNDING) / 2)
    return offsets


def scratch_for(rows: int) -> tuple[np.ndarray, np.ndarray]:
    return np.empty(LANES, np.float32), np.empty(rows + 2 * LANES + 1, np.uint32)


@kernel
def keep_nearest(
    queries: np.ndarray,
    rows: np.ndarray,
    numbers: np.ndarray,
    products: np.ndarray,
    offsets: np.ndarray,
    keys: np.ndarray,
    minima: np.ndarray,
    passed: np.ndarray,
) -> None:
    """Merges the rows into the queries' lists. `products` is queries @ rows.T, flat, with LANES finite values more."""
    k, depth = keys.shape[1], len(offsets) // LANES
    for i in range(len(queries)):
        at, length = np.uint64(i * len(rows)), np.float32(0)
        for column in range(queries.shape[1]):
            length += queries[i, column] * queries[i, column]
        for lane in range(LANES):
            minima[lane] = FAR
        for level in range(depth):
            for lane in range(LANES):
                j = np.uint64(level * LANES + lane)
                value = offsets[j] - products[at + j]
                minima[lane] = value if value < minima[lane] else minima[lane]

        # A row's value is at most (squared distance - the query's squared length) / 2.
        worst = np.int32(keys[i, k - 1] >> 32).view(np.float32)
        bar = (worst - length + ROUNDING * length) * np.float32(0.5)
        if worst == FAR:  # k lanes have a row that is no farther than the kth smallest of their minima
            for lane in range(LANES):
                rank = np.int32(0)
                for other in range(LANES):
                    rank = np.int32(rank + (minima[other] <= minima[lane]))
                bound = minima[lane] + 8 * ROUNDING * (length + abs(minima[lane]))
                bar = np.float32(bound) if (rank >= k) & (bound < bar) else bar

        lanes, count = np.uint32(0), np.uint32(LANES)
        for lane in range(LANES):
            passed[lanes] = lane
            lanes = np.uint32(lanes + (minima[lane] <= bar))
        for lane in range(lanes):
            for level in range(depth):
                passed[count] = j = np.uint64(level * LANES + passed[lane])
                count = np.uint32(count + (offsets[j] - products[at + j] <= bar))

        for place in range(LANES, count):
            j, square = np.uint64(passed[place]), np.float32(0)
            for column in range(queries.shape[1]):
                square += (queries[i, column] - rows[j, column]) * (queries[i, column] - rows[j, column])
            key = np.int64(np.float32(square).view(np.int32)) << 32 | np.int64(numbers[j]) * SCRAMBLE & 0xFFFFFFFF
            for slot in range(k):  # an insertion with no branch to mispredict
                held = keys[i, slot]
                keys[i, slot], key = (held if held < key else key), (key if held < key else held)


@kernel
def scan_cells(
    queries: np.ndarray,
    askers: np.ndarray,
    asker_starts: np.ndarray,
    rows: np.ndarray,
    members: np.ndarray,
    member_starts: np.ndarray,
    centres: np.ndarray,
    keys: np.ndarray,
    scratch: tuple[np.ndarray, ...],
    start: int,
    stop: int,
) -> None:
    """Merges the members of the cells start..stop into the lists of the queries that ask for them."""
    some_queries, some_rows, some_keys, products, offsets, minima, passed = scratch
    for cell in range(start, stop):
        if asker_starts[cell] == asker_starts[cell + 1]:
            continue
        for first_row in range(member_starts[cell], member_starts[cell + 1], BLOCK_ROWS):
            numbers = members[first_row : min(first_row + BLOCK_ROWS, member_starts[cell + 1])]
            m = len(numbers)
            _centred(rows, numbers, centres[cell], some_rows)
            for j in range(m):
                length = np.float32(0)
                for column in range(rows.shape[1]):
                    length += some_rows[j, column] * some_rows[j, column]
                offsets[j] = length * (1 - ROUNDING) / 2
            padded = (m + LANES - 1) // LANES * LANES
            for j in range(m, padded):
                offsets[j] = FAR
            for first in range(asker_starts[cell], asker_starts[cell + 1], BLOCK_QUERIES):
                asking = askers[first : min(first + BLOCK_QUERIES, asker_starts[cell + 1])]
                n = len(asking)
                _centred(queries, asking, centres[cell], some_queries)
                for i in range(n):
                    for slot in range(keys.shape[1]):
                        some_keys[i, slot] = keys[asking[i], slot]
                _multiply(some_queries[:n], some_rows[:m], products)
                keep_nearest(
                    some_queries[:n], some_rows[:m], numbers, products, offsets[:padded], some_keys, minima, passed
                )
                for i in range(n):
                    for slot in range(keys.shape[1]):
                        keys[asking[i], slot] = some_keys[i, slot]


def scratch_for_cells(columns: int, k: int) -> tuple[np.ndarray, ...]:
    blocks = np.empty((BLOCK_QUERIES, columns), np.float32), np.empty((BLOCK_ROWS, columns), np.float32)
    products = np.zeros(BLOCK_QUERIES * BLOCK_ROWS + LANES, np.float32)
    return *blocks, empty_lists(BLOCK_QUERIES, k), products, np.empty(BLOCK_ROWS, np.float32), *scratch_for(BLOCK_ROWS)


@njit(_nrt=True)  # type: ignore[call-overload]
def _multiply(queries: np.ndarray, rows: np.ndarray, products: np.ndarray) -> None:
    """Not a kernel, as numba's call to BLAS needs reference counts."""
    np.dot(queries, rows.T, products[: len(queries) * len(rows)].reshape(len(queries), len(rows)))


@kernel
def _centred(rows: np.ndarray, numbers: np.ndarray, centre: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(numbers)):
        for column in range(len(centre)):
            out[i, column] = rows[numbers[i], column] - centre[column]
