"""Nearest neighbours on the CPU: exact among few rows, from an inverted-file index among many."""

import numpy as np

from autodv_exp._utils.threads import in_parallel, serial_blas
from autodv_exp.layout.kernels.edges import squared_distances
from autodv_exp.layout.kernels.jit import kernel

BATCH = 2**15  # queries between two chances for Ctrl-C
BLOCK = 192  # queries whose distances a thread holds at once
LANES = 64  # at least as many as the neighbours sought
EXACT_PAIRS = 2**28  # up to here, comparing all pairs is about as quick as building an index
CANDIDATES = 800  # rows that the index compares with each query, if four cells do not hold more


@kernel
def _leaders(values: np.ndarray, count: int, k: int, places: np.ndarray) -> None:
    """Puts the places of the k largest of `count` values first in `places`. Counting ranks needs no branches."""
    for rank in range(k):
        places[rank] = -1
    for i in range(count):
        value, rank = values[i], np.int32(0)
        for j in range(count):
            rank = np.int32(rank + (values[j] > value))
        while rank < k and places[rank] >= 0:  # a tie
            rank = np.int32(rank + 1)
        places[rank if rank < k else k] = i


@kernel
def _largest(
    products: np.ndarray, offsets: np.ndarray, found: np.ndarray, values: np.ndarray, places: np.ndarray
) -> None:
    """Fills `found` with the columns where `products - offsets` is largest. The columns fill whole lanes.

    The k largest values lie in the k lanes whose own largest are largest, so only those are looked through.
    """
    (n, k), depth = found.shape, len(offsets) // LANES
    leaders, columns, lanes = places[0], places[1], np.int64(LANES)
    for i in range(n):
        for lane in range(LANES):
            values[lane] = products[i, lane] - offsets[lane]
        for level in range(1, depth):
            for lane in range(LANES):
                j = np.uint64(level * LANES + lane)
                value = products[i, j] - offsets[j]
                values[lane] = value if value > values[lane] else values[lane]
        _leaders(values, lanes, k, leaders)
        bar, count = values[leaders[k - 1]], np.uint32(0)
        for rank in range(k):
            for level in range(depth):
                j = np.uint64(level * LANES + leaders[rank])
                value = products[i, j] - offsets[j]
                values[count], columns[count] = value, j
                count = np.uint32(count + (value >= bar))
        _leaders(values, np.int64(count), k, leaders)
        for rank in range(k):
            found[i, rank] = columns[leaders[rank]]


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
    room = max(k * len(rows) // LANES, LANES) + 1

    def search(start: int, stop: int) -> None:
        scratch = np.empty(room, np.float32), np.empty((2, room), np.int32)
        _largest(queries[start:stop] @ rows.T, offsets, found[start:stop], *scratch)

    with serial_blas():
        in_parallel(search, len(queries), BLOCK)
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
    gaps = squared_distances(queries, rows, found)
    if skip_self:
        gaps[found == np.arange(len(found))[:, None]] = np.inf
    order = np.argsort(gaps, axis=1, kind="stable")[:, : found.shape[1] - skip_self]
    return np.take_along_axis(found, order, 1), np.take_along_axis(gaps, order, 1)
