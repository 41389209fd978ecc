"""Places rows on a finished map, each by its own nearest mapped rows alone."""

from collections.abc import Callable

import numpy as np

from autodv_exp._utils.threads import in_parallel, in_parts
from autodv_exp.neighbors.distances import squared_distances
from autodv_exp.neighbors.medians import geometric_medians, remoteness
from autodv_exp.neighbors.search import Search, search

NEIGHBOURS = 8
CANDIDATES = 15  # of which `spread` keeps NEIGHBOURS
TINY = np.float32(1e-30)


def weighted_neighbours(new: np.ndarray, rows: np.ndarray, search: Search = search) -> tuple[np.ndarray, np.ndarray]:
    """The mapped rows that each new row is placed by, nearest first, and their weights."""
    found, nearness = _discounted(rows, *search(new, rows, min(NEIGHBOURS, len(rows))), power=0.5)
    return found, _weights(nearness)


def spread(
    rows: np.ndarray, found: np.ndarray, squares: np.ndarray, Z: np.ndarray, room: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Places between the mapped points, from each new row's CANDIDATES nearest. A copy gets its original's place.

    A row goes to the median of its neighbours' places, and from there towards their mean, but by no more than the
    `room` between the points at that place. The mean itself would draw all new rows to the middle of their cluster.
    """
    found, nearness = _discounted(rows, found[:, :CANDIDATES], squares[:, :CANDIDATES], power=0.8)
    medians = geometric_medians(Z, found, _weights(nearness))
    offsets = Z[found] - medians[:, None]
    lengths = np.einsum("ikd,ikd->ik", offsets, offsets)
    usual = 2 * np.median(lengths, axis=1, keepdims=True) + TINY
    weights = nearness / (1 + (lengths / usual).clip(max=1e9) ** 2)  # neighbours in another cluster have no say
    steps = np.einsum("ik,ikd->id", weights / weights.sum(axis=1, keepdims=True), offsets)
    return medians + steps * np.minimum(1, room(medians) / (np.linalg.norm(steps, axis=1) + TINY))[:, None]


def place_as_format_1(new: np.ndarray, rows: np.ndarray, Z: np.ndarray, found: np.ndarray | None) -> np.ndarray:
    """The median alone, as maps of format 1 place rows. Without `found`, ties are broken as in their search."""
    found = np.ascontiguousarray(_nearest_by_lanes(new, rows) if found is None else found[:, :NEIGHBOURS])
    found, nearness = _discounted(rows, found, squared_distances(new, rows, found), power=0.5)
    return geometric_medians(Z, found, _weights(nearness))


def _discounted(
    rows: np.ndarray, found: np.ndarray, squares: np.ndarray, power: float
) -> tuple[np.ndarray, np.ndarray]:
    """The NEIGHBOURS nearest of the rows found, and the first one's squared distance as a share of each one's.

    In many dimensions a few central rows are near to everything. Unless discounted, they draw all new rows inward.
    """

    def rank(found: np.ndarray, squares: np.ndarray, scales: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        discounted = squares / scales.astype(float) ** power + TINY
        order = discounted.argsort(axis=1, kind="stable")[:, :NEIGHBOURS]
        discounted = np.take_along_axis(discounted, order, 1)
        return np.take_along_axis(found, order, 1), (discounted[:, :1] / discounted).astype(np.float32)

    return in_parts(rank, found, squares, remoteness(np.ascontiguousarray(rows), np.ascontiguousarray(found)))


def _weights(nearness: np.ndarray) -> np.ndarray:
    return nearness**2 / np.arange(1, nearness.shape[1] + 1, dtype=np.float32) ** 1.7


def _nearest_by_lanes(new: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Deals the shuffled rows into 64 lanes. Of two that are equally near, the one in the better lane wins."""
    shuffle, k = np.random.default_rng(0).permutation(len(rows)).astype(np.int32), min(NEIGHBOURS, len(rows))
    rows = np.pad(rows[shuffle], ((0, -len(rows) % 64), (0, 0)))
    offsets = np.einsum("ij,ij->i", rows, rows) / 2
    offsets[len(shuffle) :] = 1e38
    found = np.empty((len(new), k), np.int32)

    def search(start: int, stop: int) -> None:
        values = offsets - new[start:stop] @ rows.T
        lanes = values.reshape(len(values), -1, 64).min(axis=1).argsort(axis=1, kind="stable")[:, :k]
        columns = (lanes[:, :, None] + np.arange(0, len(rows), 64)).reshape(len(values), -1)
        best = np.take_along_axis(values, columns, 1).argsort(axis=1, kind="stable")[:, :k]
        found[start:stop] = shuffle[np.take_along_axis(columns, best, 1)]

    in_parallel(search, len(new), 192)
    return found
