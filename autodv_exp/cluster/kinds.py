"""What a cluster looks like on the map: an island, a group that touches another, or a stretch of a continuum."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from autodv_exp.cluster.tree import DEFAULT, LEVELS, Tree

CELLS_ACROSS = 100  # a gap narrower than one of these is not seen
SPACINGS = 1.5  # nor one narrower than so many times the usual distance to a point's third neighbour
BODY = 0.1  # a piece with less of its cluster's rows is a few strays, and touches nothing


def kinds(tree: Tree | None, clusters: np.ndarray, coordinates: np.ndarray) -> np.ndarray:
    """For each cluster, from 0. Without a tree, no cluster is known to be a stretch."""
    own = clusters >= 0
    touching = _touching(clusters[own], coordinates[own])
    found = np.where(touching.any(axis=1), "touching", "island").astype(object)
    if tree is None:
        return found
    # Two that touch are stretches if both lie on a continuum, or if the default level sees no border between them.
    sizes, default = np.bincount(clusters[own]), tree.cut(int(tree.counts[LEVELS.index(DEFAULT)]))
    continuum = np.bincount(clusters[own], np.append(tree.continuum, 0)[tree.leaves[own]]) > sizes / 2
    homes = sparse.coo_array((np.ones(own.sum()), (clusters[own], default[own] + 1))).argmax(axis=1)
    found[(touching & (np.outer(continuum, continuum) | (homes[:, None] == homes))).any(axis=1)] = "stretch"
    return found


def _touching(clusters: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Clusters x clusters: whether the bodies of two lie in the same or adjacent cells of a grid over the map."""
    count, sample = clusters.max(initial=0) + 1, points[:: 1 + len(points) // 2000]
    touching = np.zeros((count, count), bool)
    if count == 1:
        return touching
    sample = np.unique(sample, axis=0)
    spacing = np.median(KDTree(sample).query(sample, [4])[0]) if len(sample) > 10 else 0
    side = max(np.ptp(points, axis=0).max() / CELLS_ACROSS, SPACINGS * spacing * (len(points) < 4000), 1e-30)
    cells = np.c_[(points - points.min(axis=0)) // (side / 2), clusters].astype(np.int64)
    keys = np.ravel_multi_index(tuple(cells.T), tuple(cells.max(axis=0) + 1))
    _, first, held = np.unique(keys, return_index=True, return_counts=True)
    owners, (a, b) = clusters[first], KDTree(points[first]).query_pairs(1.5 * side, output_type="ndarray").T
    alike = owners[a] == owners[b]
    links = sparse.coo_array((np.ones(alike.sum()), (a[alike], b[alike])), (len(first), len(first)))
    pieces = connected_components(links, directed=False)[1]
    shares = np.bincount(pieces, held)[pieces] / np.bincount(clusters)[owners]
    largest = np.zeros(count)
    np.maximum.at(largest, owners, shares)
    is_body = shares >= np.minimum(BODY, largest[owners] / 2)
    meet = ~alike & is_body[a] & is_body[b]
    touching[owners[a[meet]], owners[b[meet]]] = True
    return touching | touching.T
