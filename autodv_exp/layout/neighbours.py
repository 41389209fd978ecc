"""Nearest neighbours on the CPU: exact among few rows, from an inverted-file index among many."""

import numpy as np
from numba import njit, prange

from autodv_exp._utils.threads import serial_blas

BATCH = 2**15  # queries between two chances for Ctrl-C
BLOCK = 192  # queries whose distances a thread holds at once
LANES = 64  # at least as many as the neighbours sought
EXACT_PAIRS = 2**28  # up to here, comparing all pairs is about as quick as building an index
CANDIDATES = 800  # rows that the index compares with each query, if four cells do not hold more


@njit(parallel=True, fastmath=True, cache=True)
def squared_gaps(queries: np.ndarray, rows: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The squared distance from each query to each of its target rows."""
    gaps = np.empty(targets.shape, np.float32)
    for i in prange(len(targets)):
        for k in range(targets.shape[1]):
            j, total = targets[i, k], np.float32(0)
            for column in range(rows.shape[1]):
                gap = queries[i, column] - rows[j, column]
                total += gap * gap
            gaps[i, k] = total
    return gaps


@njit(fastmath=True, cache=True)
def _leaders(values: np.ndarray, k: int, places: np.ndarray) -> None:
    """Puts the places of the k largest values first in `places`. Counting ranks has no branch to mispredict."""
    if len(values) > 4 * LANES:
        places[:k] = np.argsort(-values)[:k]
        return
    places[:k] = -1
    for i in range(len(values)):
        value, rank = values[i], np.int32(0)
        for j in range(len(values)):
            rank = np.int32(rank + (values[j] > value))
        while rank < k and places[rank] >= 0:  # a tie
            rank = np.int32(rank + 1)
        places[min(int(rank), k)] = i


@njit(fastmath=True, cache=True)
def _largest(products: np.ndarray, offsets: np.ndarray, found: np.ndarray) -> None:
    """Fills `found` with the columns where `products - offsets` is largest. The columns fill whole lanes.

    The k largest values lie in the k lanes whose own largest are largest, so only those are looked through.
    """
    (n, k), depth = found.shape, len(offsets) // LANES
    tops, places = np.empty(LANES, np.float32), np.empty(k + 1, np.int32)
    values, columns = np.empty(k * depth + 1, np.float32), np.empty(k * depth + 1, np.int32)
    for i in range(n):
        row = products[i]
        for lane in range(LANES):
            tops[lane] = row[lane] - offsets[lane]
        for level in range(1, depth):
            part, less = row[level * LANES :], offsets[level * LANES :]
            for lane in range(LANES):
                tops[lane] = max(tops[lane], part[lane] - less[lane])
        _leaders(tops, k, places)
        bar, count = tops[places[k - 1]], np.uint32(0)
        for lane in places[:k]:
            for level in range(depth):
                j = np.uint32(level * LANES + lane)
                values[count], columns[count] = row[j] - offsets[j], j
                count = np.uint32(count + (row[j] - offsets[j] >= bar))
        _leaders(values[:count], k, places)
        for rank in range(k):
            found[i, rank] = columns[places[rank]]


@njit(parallel=True, cache=True)
def _search(queries: np.ndarray, rows: np.ndarray, offsets: np.ndarray, found: np.ndarray) -> None:
    blocks = 2 * ((len(queries) + 2 * BLOCK - 1) // (2 * BLOCK))
    for block in prange(blocks):
        start, stop = np.int64(block) * len(queries) // blocks, (np.int64(block) + 1) * len(queries) // blocks
        _largest(queries[start:stop] @ rows.T, offsets, found[start:stop])


def exact(queries: np.ndarray, rows: np.ndarray, k: int) -> np.ndarray:
    """The indices of each query's k nearest rows."""
    shuffle = (
        np.random.default_rng(0).permutation(len(rows)).astype(np.int32)
    )  # so that ties favour no part of the data
    padding = -len(rows) % LANES
    rows = np.pad(rows[shuffle], ((0, padding), (0, 0)))
    offsets = np.einsum("ij,ij->i", rows, rows) / 2
    offsets[len(shuffle) :] = 1e38
    found, queries = np.zeros((len(queries), k), np.int32), np.ascontiguousarray(queries)
    with serial_blas():
        for start in range(0, len(queries), BATCH):
            _search(queries[start : start + BATCH], rows, offsets, found[start : start + BATCH])
    return shuffle[found]


def approximate(queries: np.ndarray, rows: np.ndarray, k: int) -> np.ndarray:
    """Like `exact`, among the rows of the few cells nearest to each query."""
    import faiss
    from faiss.contrib.ivf_tools import add_preassigned, search_preassigned

    cells = int(3 * np.sqrt(len(rows)))
    index = faiss.IndexIVFFlat(faiss.IndexFlatL2(rows.shape[1]), rows.shape[1], cells)
    index.cp.niter, index.cp.min_points_per_centroid, index.cp.max_points_per_centroid = 3, 1, 16
    index.train(rows)
    index.nprobe = max(4, round(CANDIDATES * cells / len(rows)))
    centres = index.quantizer.reconstruct_n()
    probed = exact(queries, centres, index.nprobe)
    homes = probed if queries is rows else exact(rows, centres, 1)
    add_preassigned(index, np.ascontiguousarray(rows), homes[:, 0].astype(np.int64))
    found = np.empty((len(queries), k), np.int32)
    by_cell = np.argsort(probed[:, 0], kind="stable")  # so that a cell's rows stay in the processor's cache
    for part in np.split(by_cell, range(BATCH, len(queries), BATCH)):
        unused = np.zeros((len(part), index.nprobe), np.float32)  # a flat index needs no distances to the cells
        found[part] = search_preassigned(index, queries[part], k, probed[part].astype(np.int64), unused)[1]
    short = np.flatnonzero((found < 0).any(axis=1))
    if short.size:
        found[short] = exact(queries[short], rows, k)
    return found


def nearest(queries: np.ndarray, rows: np.ndarray, k: int) -> np.ndarray:
    """Chooses by the rows alone, so that a query's neighbours do not depend on the other queries."""
    return (exact if len(rows) ** 2 <= EXACT_PAIRS else approximate)(queries, rows, k)


def by_distance(
    queries: np.ndarray, rows: np.ndarray, found: np.ndarray, *, skip_self: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The rows found and their squared distances, nearest first.

    Searches rank by dot products, which lose small distances to rounding; these distances come from differences.
    """
    gaps = squared_gaps(queries, rows, found)
    if skip_self:
        gaps[found == np.arange(len(found))[:, None]] = np.inf
    order = np.argsort(gaps, axis=1, kind="stable")[:, : found.shape[1] - skip_self]
    return np.take_along_axis(found, order, 1), np.take_along_axis(gaps, order, 1)
