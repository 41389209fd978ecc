"""The leaves of the tree: Leiden's communities, at a resolution so fine that few of them hold two groups."""

import graspologic_native
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from autodv_exp._utils.labels import membership
from autodv_exp.neighbors.distances import squared_distances

MOST_NODES = 30_000  # a larger graph is coarsened first
RESOLUTIONS = 2, 14  # between these, a fifth of the root of the number of rows
FEWEST_ROWS = 4
STRAY = 4  # a row that is so many times as far from its neighbours as they are from theirs fits no cluster


def find_strays(rows: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """The rows that fit no cluster. Each also stands five robust standard deviations out from the others."""
    reach = np.log(np.sqrt(squared_distances(rows, rows, neighbours)).mean(axis=1) + 1e-30)
    factor = reach - np.median(reach[neighbours], axis=1)
    bar = max(np.log(STRAY), np.median(factor) + 5 * 1.4826 * np.median(np.abs(factor - np.median(factor))))
    return np.minimum(factor, reach - np.median(reach)) > bar


def find_leaves(graph: sparse.csr_array, strays: np.ndarray) -> np.ndarray:
    """Each node's leaf, from 0. Strays do not count towards a leaf's size."""
    leaves = _leiden(graph)
    sizes = np.bincount(leaves, ~strays)
    members, small = membership(leaves), np.flatnonzero(sizes < FEWEST_ROWS)  # too small to judge: it follows its ties
    ties = (members[small] @ graph @ members.T).toarray() * (sizes >= FEWEST_ROWS)
    joins, into = ties.any(axis=1) | (sizes[small] == 0), np.arange(len(sizes))
    ties[:, sizes.argmax()] += 1e-30
    into[small[joins]] = ties[joins].argmax(axis=1)
    return np.unique(into, return_inverse=True)[1][leaves]


def settled(graph: sparse.csr_array, leaves: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """The leaves, once each node that is tied more to another cluster than to its own has moved over.

    Leiden weighed a node's ties to single leaves, and a cluster of many leaves can hold it more than any one does.
    No leaf gives up half of its nodes, so small groups stay. Nodes in no cluster, -1, neither move nor draw others.
    """
    own = np.flatnonzero(clusters >= 0)
    ties = (graph @ membership(clusters + 1)[1:].T)[own]
    stronger = ties.max(axis=1).toarray().ravel() > ties[np.arange(len(own)), clusters[own]]
    leaving = np.bincount(leaves[own], stronger) < np.bincount(leaves[own]) / 2
    moving = np.flatnonzero(stronger & leaving[leaves[own]])
    if not len(moving):
        return leaves
    edges, homes = graph[own[moving]].tocoo(), ties[moving].argmax(axis=1)
    edges.data *= clusters[edges.col] == homes[edges.row]
    moved = leaves.copy()
    moved[own[moving]] = leaves[edges.argmax(axis=1)]
    return moved


def _leiden(graph: sparse.csr_array) -> np.ndarray:
    graph = _without_loops(graph)
    count = graph.shape[0]
    nodes = np.arange(count)
    while count > MOST_NODES:
        fewer, groups = _joined_by_strongest_ties(graph)
        if fewer == count:
            break
        graph, nodes, count = _without_loops(_contracted(graph, groups)), groups[nodes], fewer
    graph.sum_duplicates()
    return communities(graph, float(np.clip(np.sqrt(len(nodes)) / 5, *RESOLUTIONS)))[nodes]


def communities(graph: sparse.csr_array, resolution: float) -> np.ndarray:
    """Each node's, from 0, by Leiden's algorithm. The graph has edges, and no loops."""
    count = graph.shape[0]
    arrays = graph.indptr.astype(np.int64), graph.indices.astype(np.int32), graph.data.astype(np.float64)
    found = graspologic_native.leiden_csr(*arrays, count, resolution, iterations=1, seed=1)[1]
    return np.unique([found[node] for node in range(count)], return_inverse=True)[1]


def _joined_by_strongest_ties(graph: sparse.csr_array) -> tuple[int, np.ndarray]:
    count, owners = graph.shape[0], graph.tocoo(copy=False).row
    heaviest, strongest = np.zeros(count, graph.dtype), np.arange(count)
    np.maximum.at(heaviest, owners, graph.data)
    best = np.flatnonzero(graph.data == heaviest[owners])
    strongest[owners[best]] = graph.indices[best]
    ties = sparse.csr_array((np.ones(count), strongest, np.arange(count + 1)), graph.shape)
    return connected_components(ties, directed=False)


def _without_loops(graph: sparse.csr_array) -> sparse.csr_array:
    """A copy. The library takes no loops."""
    graph = graph.copy()
    graph.data[graph.tocoo(copy=False).row == graph.indices] = 0
    graph.eliminate_zeros()
    return graph


def _contracted(graph: sparse.csr_array, groups: np.ndarray) -> sparse.csr_array:
    to_groups = sparse.csr_array((graph.data, groups[graph.indices], graph.indptr), (len(groups), groups.max() + 1))
    return membership(groups) @ to_groups
