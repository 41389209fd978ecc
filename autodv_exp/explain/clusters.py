"""Three nested levels of clusters: Leiden on the model's graph, with featureless islands left whole."""

from typing import Any, NamedTuple

import graspologic_native
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from autodv_exp.explain.noise import is_noise
from autodv_exp.explain.variables import some_of_each
from autodv_exp.layout.network import Layout
from autodv_exp.neighbors.distances import neighbour_distances

COARSE, DEFAULT, FINE = LEVELS = ("cluster_coarse", "cluster", "cluster_fine")
RESOLUTIONS = {COARSE: 0.2, DEFAULT: 0.7, FINE: 3.0}
MOST_NODES = 30_000
FEW_ROWS = 128
FEWEST_ROWS = 4  # in a cluster
FEWEST_DISTINCT = 12  # for a graph to say anything
NEIGHBOURS = 3  # the clusters that each is tested against for a valley
VALLEY = 1 / 3  # an island's density falls below this share of its own, and of theirs, on the way to each
FRINGE = 0.1  # a cluster smaller than this share of an island may touch it


class Level(NamedTuple):
    clusters: np.ndarray  # each row's, from 0 by falling size; -1 for none
    islands: np.ndarray  # for each cluster, whether it stands apart from all others


def strays(points: np.ndarray, layout: Layout | None) -> np.ndarray:
    """The rows that fit no cluster: four times as far from their neighbours as those are from theirs."""
    if layout is None or layout.neighbours.shape[1] < 10:
        return np.zeros(len(points), bool)
    reach = np.log(neighbour_distances(points, layout.neighbours).mean(axis=1))
    factor = reach - np.median(reach[layout.neighbours], axis=1)
    bar = max(np.log(4), np.median(factor) + 5 * 1.4826 * np.median(np.abs(factor - np.median(factor))))
    return np.minimum(factor, reach - np.median(reach)) > bar


def find_clusters(
    graph: sparse.csr_array | None, points: np.ndarray, places: np.ndarray, strays: np.ndarray
) -> dict[str, Level]:
    """The levels from coarse to fine, for all rows.

    `graph` and `points` are those of the distinct rows, and `places` says which of them each row is.
    The `strays` among them belong to no cluster.
    """
    if graph is None or len(points) < FEWEST_DISTINCT:
        alone = places if len(places) >= FEWEST_ROWS * len(points) else np.zeros_like(places)
        return dict.fromkeys(LEVELS, _by_size(alone, np.ones(len(points), bool)))
    kept = np.flatnonzero(~strays)
    if strays.any():
        graph, points = graph[kept][:, kept], points[kept]
    if len(points) < FEW_ROWS:
        graph = _near_edges(graph, points)
    parts = _leiden(graph)
    parts = _without_crumbs(_between(graph, parts).toarray(), np.bincount(parts, np.bincount(places)[kept]))[parts]
    between, sizes = _between(graph, parts).toarray(), np.bincount(parts)
    merged = {FINE: np.arange(len(between)), DEFAULT: _merge(between, RESOLUTIONS[DEFAULT])}

    joined = _joined(between, merged[DEFAULT], parts, points)
    islands = connected_components(joined, directed=False)[1]
    for island in np.flatnonzero(np.bincount(islands) > 1):
        if is_noise(points[(within := islands == island)[parts]]):
            for groups in merged.values():
                groups[within] = groups[within][0]
    merged = {level: np.unique(groups, return_inverse=True)[1] for level, groups in merged.items()}
    merged[COARSE] = _merge(_between(between, merged[DEFAULT]), RESOLUTIONS[COARSE])[merged[DEFAULT]]

    of_rows = np.full(len(strays), -1)
    of_rows[kept] = parts
    of_rows = of_rows[places]
    fine = np.append(merged[FINE], -1)[of_rows]
    of_rows[np.bincount(fine + 1)[fine + 1] < FEWEST_ROWS] = -1
    levels = {}
    for level in LEVELS:
        # Coarse clusters may bend too much for a test along a line, so they go by the default level's.
        touching = _between(_joined(between, merged[FINE], parts, points) if level == FINE else joined, merged[level])
        np.fill_diagonal(touching, 0)
        own = np.bincount(merged[level], sizes)
        alone = ~((touching > 0) & (own >= FRINGE * own[:, None])).any(axis=1)
        levels[level] = _by_size(np.append(merged[level], -1)[of_rows], alone)
    return levels


def _near_edges(graph: sparse.csr_array, points: np.ndarray) -> sparse.csr_array:
    """Among few rows, a row's edges reach into every group. Only those to the nearest fifth of the rows are kept."""
    near = cdist(points, points).argsort().argsort() <= max(3, len(points) // 5)
    return sparse.csr_array(graph.toarray() * (near | near.T))


def _leiden(graph: sparse.csr_array) -> np.ndarray:
    """The fine clusters. A large graph is first coarsened: each node joins the one that it is most strongly tied to."""
    graph = _without_loops(graph.tocoo().tocsr())  # a copy, in which no edge is listed twice
    count = graph.shape[0]
    nodes = np.arange(count)
    while count > MOST_NODES:
        heaviest = graph.max(axis=1).toarray().ravel()
        owners, strongest = np.repeat(np.arange(count), np.diff(graph.indptr)), np.arange(count)
        best = graph.data == heaviest[owners]
        strongest[owners[best]] = graph.indices[best]
        ties = sparse.csr_array((np.ones(count), strongest, np.arange(count + 1)), graph.shape)
        fewer, groups = connected_components(ties, directed=False)
        if fewer == count:
            break
        graph, nodes, count = _without_loops(_between(graph, groups)), groups[nodes], fewer
    resolution = float(np.clip(len(nodes) / 100, 1, RESOLUTIONS[FINE]))  # few rows would each be left alone
    arrays = graph.indptr.astype(np.int64), graph.indices.astype(np.int32), graph.data.astype(np.float64)
    passes = 2 if len(nodes) < 5000 else 1
    found = graspologic_native.leiden_csr(*arrays, count, resolution, iterations=passes, seed=1)[1]
    return np.unique([found[node] for node in range(count)], return_inverse=True)[1][nodes]


def _without_loops(graph: sparse.csr_array) -> sparse.csr_array:
    """The library takes none."""
    return graph - sparse.diags_array(graph.diagonal())


def _between(graph: Any, clusters: np.ndarray) -> Any:
    """The graph, dense or sparse, with each cluster as one node."""
    groups = sparse.csr_array((np.ones(len(clusters)), (clusters, np.arange(len(clusters)))))
    return groups @ graph @ groups.T


def _merge(between: np.ndarray, resolution: float) -> np.ndarray:
    """Joins the two most strongly tied clusters for as long as that raises the modularity at this resolution."""
    between, groups = between.copy(), np.arange(len(between))
    while True:
        volumes = between.sum(axis=1) + 1e-30
        ties = np.triu(between * volumes.sum() / np.outer(volumes, volumes), 1)
        a, b = np.unravel_index(ties.argmax(), ties.shape)
        if ties[a, b] < resolution:
            return np.unique(groups, return_inverse=True)[1]
        between[a] += between[b]
        between[:, a] += between[:, b]
        between[b] = between[:, b] = 0
        groups[groups == b] = a


def _without_crumbs(between: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Joins each cluster of too few rows to the larger one that it has most ties to, if it has any."""
    ties = between * (sizes >= FEWEST_ROWS)
    joins = (sizes < FEWEST_ROWS) & ties.any(axis=1)
    return np.unique(np.where(joins, ties.argmax(axis=1), np.arange(len(sizes))), return_inverse=True)[1]


def _joined(between: np.ndarray, merged: np.ndarray, parts: np.ndarray, points: np.ndarray) -> np.ndarray:
    """For each two parts, whether their merged clusters are one, or have edges between them and no valley."""
    weights, clusters = _between(between, merged), merged[parts]
    sample, sizes = some_of_each(clusters, 300), np.bincount(clusters)
    members = [points[sample[clusters[sample] == cluster]] for cluster in range(len(sizes))]
    np.fill_diagonal(weights, 0)
    nearest = np.argsort(-weights, axis=1)[:, :NEIGHBOURS]
    joined = np.eye(len(weights), dtype=bool)
    for a, b in {(min(a, b), max(a, b)) for a, others in enumerate(nearest) for b in others if weights[a, b]}:
        joined[a, b] = joined[b, a] = _valley(members[a], members[b], sizes[a], sizes[b]) > VALLEY
    return joined[np.ix_(merged, merged)]


def _valley(a: np.ndarray, b: np.ndarray, size_a: int, size_b: int) -> float:
    """The least density on the line between two clusters' centres, as a share of that at the sparser centre.

    Each row is projected on the line as it would run without that row: in many dimensions, a row pulls it its way.
    """
    centre_a, centre_b = a.mean(axis=0, dtype=np.float64), b.mean(axis=0, dtype=np.float64)
    line = centre_b - centre_a
    along = []
    for rows, centre, end, sign in ((a, centre_a, 0, 1), (b, centre_b, 1, -1)):
        offsets = rows - centre
        own_pull = np.einsum("ij,ij->i", offsets, offsets) / max(1, len(rows) - 1)
        along.append(end + (offsets @ line + sign * own_pull) / (line @ line + 1e-300))
    start, stop = np.median(along[0]), np.median(along[1])
    if stop <= start:
        return 1.0
    steps = np.linspace(0, 1, 11)
    density = np.array([size_a, size_b]) @ [
        np.exp(-50 * np.square((at[:, None] - start) / (stop - start) - steps)).mean(axis=0) for at in along
    ]
    return float((density.min() + 1) / (density[[0, -1]].min() + 1))


def _by_size(clusters: np.ndarray, islands: np.ndarray) -> Level:
    sizes = np.bincount(clusters[clusters >= 0], minlength=len(islands))
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    numbers = np.full(len(sizes) + 1, -1)
    numbers[order] = np.arange(len(order))
    return Level(numbers[clusters], islands[order])
