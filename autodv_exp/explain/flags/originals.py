"""A map's rows with each group of copies as one, so that copies do not fill each other's neighbourhoods."""

from typing import NamedTuple

import numpy as np

from autodv_exp.explain.flags.copies import NEIGHBOURS, find_copies
from autodv_exp.fitted import FittedMap
from autodv_exp.neighbors.distances import squared_distances
from autodv_exp.neighbors.search import ExactIndex, neighbours_of, search, without_self

ROUNDING = 1e-6  # a row that is prepared again lies this near to itself
FEW_QUERIES = 2000  # these are compared with all rows, which is quicker than building an index


class Originals(NamedTuple):
    points: np.ndarray
    neighbours: np.ndarray  # the ten nearest other originals of each, nearest first
    distances: np.ndarray
    first: np.ndarray  # each original's earliest input row
    places: np.ndarray  # each input row's original; a loaded map does not know it for exact repeats, which get -1
    radii: np.ndarray  # the distance within which a row is a near-copy of each input row

    def repeated_by(self, nearest: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """For new rows at these distances from their nearest input rows, the first row that each repeats, or -1."""
        return np.where(distances <= np.maximum(self.radii[nearest], ROUNDING), self.first[self.places[nearest]], -1)


def find_originals(fitted: FittedMap, known: np.ndarray | None) -> Originals:
    """`known` are the input rows' neighbours, as in `FittedMap.neighbours`. Without them, they are searched for."""
    points, places = fitted.rows, fitted.places
    if places is None:
        places = np.full(len(fitted.embedding), -1)
        places[fitted.first] = np.arange(len(points))
    neighbours = neighbours_of(points, NEIGHBOURS)[0] if known is None else places[known[fitted.first]]
    groups, radii = find_copies(points, neighbours, _distances(points, neighbours))

    by_age = np.argsort(fitted.first)
    kept = by_age[np.unique(groups[by_age], return_index=True)[1]]
    points, neighbours = points[kept], neighbours[kept, : len(kept) - 1]
    near = groups[neighbours]
    if len(stale := np.flatnonzero((kept[near] != neighbours).any(axis=1))):
        queries, k = points[stale], near.shape[1] + 1
        found, squares = (
            ExactIndex(points).search(queries, k) if len(stale) <= FEW_QUERIES else search(queries, points, k)
        )
        near[stale] = without_self(found, squares, stale)[0]
    originals = np.where(places < 0, -1, groups[places])
    return Originals(points, near, _distances(points, near), fitted.first[kept], originals, radii[places])


def _distances(points: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    return np.sqrt(squared_distances(points, points, neighbours) + 1e-30)
