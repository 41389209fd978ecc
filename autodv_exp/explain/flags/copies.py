"""Near-copies: rows that are far nearer to each other than rows around them are.

A row's scale is the distance to its tenth neighbour. That fails in a crowd of more than ten copies, whose neighbours
are all each other, so a crowd takes its scale from the rows outside it.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from autodv_exp.neighbors.search import search

NEIGHBOURS = 10
NEAR = 0.2  # a near-copy's distance, at most, as a share of the scale
CHANCE = 1e-3  # and the chance, at most, of so near a row among rows that lie at random
USUAL = 0.8  # this quantile of the scales bounds them all, so that a tight cluster far from others stays a cluster


class Copies(NamedTuple):
    groups: np.ndarray  # each row's group, counted from 0; most groups have one row
    radii: np.ndarray  # the distance within which another row is a near-copy of each


def find_copies(points: np.ndarray, neighbours: np.ndarray, distances: np.ndarray) -> Copies:
    """The groups of near-copies among distinct rows, from the ten nearest neighbours of each."""
    count = len(points)
    if neighbours.shape[1] < NEIGHBOURS:
        return Copies(np.arange(count), np.zeros(count))
    share, scales = _near_share(distances), distances.max(axis=1)
    widest = share * np.quantile(scales, USUAL)
    radii, crowded = np.minimum(share * scales, widest), scales < widest
    while crowded.any():
        widths, outer_scales = _measure_crowds(points, neighbours, crowded)
        outer_radii = np.minimum(share * outer_scales, widest)
        copied = np.flatnonzero(crowded)[widths <= outer_radii]
        radii[copied], crowded[copied] = outer_radii[widths <= outer_radii], False
        if crowded.any():  # what is left are dense regions, which may hold crowds of their own
            widest = share * np.quantile(scales[crowded], USUAL)
            crowded &= scales < widest
    return Copies(_components(neighbours, distances <= np.minimum(radii[:, None], radii[neighbours])), radii)


def _near_share(distances: np.ndarray) -> float:
    """In few dimensions rows come very near by chance, so the share depends on the intrinsic dimension."""
    growth = distances.max(axis=1) / np.partition(distances, NEIGHBOURS // 2 - 1)[:, NEIGHBOURS // 2 - 1]
    growth = growth[growth < 1 / NEAR]  # a greater step is that from a row's copies to other rows
    inverse_dimension = np.log2(np.median(growth)) if len(growth) else 0
    return min(NEAR, (CHANCE / NEIGHBOURS) ** inverse_dimension)


def _components(neighbours: np.ndarray, linked: np.ndarray) -> np.ndarray:
    row, rank = np.nonzero(linked)
    links = sparse.coo_array((np.ones(len(row), bool), (row, neighbours[row, rank])), (len(linked), len(linked)))
    return connected_components(links, directed=False)[1]


def _measure_crowds(points: np.ndarray, neighbours: np.ndarray, crowded: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each crowded row: its crowd's width, and its scale where each crowd counts as one row."""
    members, crowds = points[crowded], _components(neighbours, crowded[:, None] & crowded[neighbours])
    _, own, sizes = np.unique(crowds[crowded], return_inverse=True, return_counts=True)
    centres = (sparse.csr_array((1 / sizes[own], (own, np.arange(len(own))))) @ members).astype(np.float32)
    widths = np.zeros(len(centres))
    np.maximum.at(widths, own, 2 * np.linalg.norm(members - centres[own], axis=1))
    others = np.vstack([centres, points[~crowded]])
    squares = search(centres, others, min(NEIGHBOURS + 1, len(others)))[1]
    return widths[own], np.sqrt(squares[own, -1])
