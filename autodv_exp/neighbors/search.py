"""Nearest neighbours on the CPU: exact among few rows, from an inverted-file index among many."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy import sparse

from autodv_exp._utils.threads import in_parallel, in_parts
from autodv_exp.neighbors import selection

Found: TypeAlias = tuple[np.ndarray, np.ndarray]  # each query's nearest rows and their squared distances, nearest first
Search: TypeAlias = Callable[[np.ndarray, np.ndarray, int], Found]  # of queries, rows and k

EXACT_ROWS = 16_384
CANDIDATES = 1000  # rows that the index compares with each query, if LEAST_PROBES cells do not hold more
LEAST_PROBES = 4
TILE_ROWS = 2048  # that an exact search reads at a time, so that they stay in cache
STEP_PAIRS = 2**20  # of a query and a row, that a thread takes at a time


def index_of(rows: np.ndarray, effort: int = 1) -> "ExactIndex | CellIndex":
    """Chooses by the rows alone, so that a query's neighbours do not depend on the other queries."""
    return ExactIndex(rows) if len(rows) <= EXACT_ROWS else CellIndex(rows, effort)


class ExactIndex:
    def __init__(self, rows: np.ndarray) -> None:
        self.rows = np.ascontiguousarray(rows, np.float32)

    def search(self, queries: np.ndarray, k: int) -> Found:
        found, squares = np.empty((len(queries), k), np.int32), np.empty((len(queries), k), np.float32)
        queries, numbers = np.ascontiguousarray(queries, np.float32), np.arange(len(self.rows), dtype=np.uint32)
        tiles = np.array_split(numbers, 1 + len(numbers) // TILE_ROWS)

        def compare(start: int, stop: int) -> None:
            keys, askers = selection.empty_lists(stop - start, k), _one_cell(np.arange(stop - start, dtype=np.uint32))
            for tile in tiles:
                selection.scan_cells(queries[start:stop], askers, self.rows, _one_cell(tile), keys, 0, 1)
            found[start:stop], squares[start:stop] = selection.unpack(keys[:, -k:])

        in_parallel(compare, len(queries), max(256, STEP_PAIRS // len(self.rows)))
        return found, squares


class CellIndex:
    """Compares a query with the rows of the few k-means cells nearest to it. `effort` multiplies their number."""

    def __init__(self, rows: np.ndarray, effort: float = 1) -> None:
        self.rows = np.ascontiguousarray(rows, np.float32)
        self.centres = ExactIndex(cell_centres(self.rows, lambda a, b, k: ExactIndex(b).search(a, k)))
        self.probes = min(round(effort * probes_for(len(rows))), len(self.centres.rows))
        self.probed = self.centres.search(self.rows, probes_for(len(rows)))[0]
        self.members = _grouped(self.probed[:, 0], len(self.centres.rows))

    def search(self, queries: np.ndarray, k: int) -> Found:
        queries, cells = np.ascontiguousarray(queries, np.float32), len(self.centres.rows)
        known = queries is self.rows and self.probed.shape[1] == self.probes
        probed = self.probed if known else self.centres.search(queries, self.probes)[0]
        keys = selection.empty_lists(len(queries), k)
        step = max(8, cells * 2048 // max(1, len(queries)))
        for asked in probed.T:  # a query asks one cell at a time, so no two threads write to its list
            askers = _grouped(asked, cells)
            in_parallel(selection.scan_cells, cells, step, queries, askers, self.rows, self.members, keys)
        found, squares = in_parts(selection.unpack, keys[:, -k:])
        short = np.flatnonzero(squares[:, -1] == selection.FAR)
        if short.size:
            found[short], squares[short] = ExactIndex(self.rows).search(queries[short], k)
        return found, squares


def search(queries: np.ndarray, rows: np.ndarray, k: int) -> Found:
    """For one use. Very many queries among a few thousand rows, as for their nearest landmarks, get a coarse index."""
    coarse = EXACT_ROWS // 8 <= len(rows) <= EXACT_ROWS < len(queries) // 2
    return (CellIndex(rows, effort=0.25) if coarse else index_of(rows)).search(queries, k)


def neighbours_of(rows: np.ndarray, k: int, search: Search = search) -> Found:
    """Each row's k nearest other rows, or all if there are fewer."""
    rows = np.ascontiguousarray(rows, np.float32)
    found = search(rows, rows, min(k + 1, len(rows)))
    return in_parts(without_self, *found, np.arange(len(rows), dtype=np.int32))


def without_self(found: np.ndarray, squares: np.ndarray, selves: np.ndarray) -> Found:
    """What a search for some of the rows themselves found besides. One that its copies pushed out loses its last."""
    others = found != selves[:, None]
    others[others.all(axis=1), -1] = False
    return found[others].reshape(len(found), -1), squares[others].reshape(len(found), -1)


def probes_for(rows: int) -> int:
    return max(LEAST_PROBES, round(CANDIDATES * _cells_for(rows) / rows))


def cell_centres(rows: np.ndarray, exact: Search) -> np.ndarray:
    """Three rounds of k-means on 16 rows for each cell. `exact(queries, rows, k)` does the searches."""
    cells = _cells_for(len(rows))
    sample = rows[np.random.default_rng(0).choice(len(rows), min(16 * cells, len(rows)), replace=False)]
    centres = sample[:cells]
    for _ in range(3):
        homes = exact(sample, centres, 1)[0][:, 0]
        members = sparse.csr_array((np.ones(len(sample)), (homes, np.arange(len(sample)))))
        sizes = members.sum(axis=1)
        centres = ((members @ sample)[sizes > 0] / sizes[sizes > 0, None]).astype(np.float32)
    return centres


def _cells_for(rows: int) -> int:
    return int(min(2 * np.sqrt(rows), rows / 64 + 1))


def _grouped(cells: np.ndarray, count: int) -> selection.Cells:
    """NumPy sorts 16 bits in linear time."""
    starts = np.zeros(count + 1, np.int64)
    np.cumsum(np.bincount(cells, minlength=count), out=starts[1:])
    return np.argsort(cells.astype(np.uint16), kind="stable").astype(np.uint32), starts


def _one_cell(items: np.ndarray) -> selection.Cells:
    return items, np.array([0, len(items)], np.int64)
