"""Whether a map invents gaps and clusters, and shows real ones. Gaps are shares of the map's width."""

import numpy as np
from scipy.cluster.hierarchy import DisjointSet, linkage
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from autodv_exp.metrics.sampling import sample_rows

STRAYS = 5  # so many points in a gap do not close it
SMALLEST_PIECE = 0.05


def widest_gap(Z: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The width of the widest gap between two pieces of at least 5% of the points each, and both pieces' points.

    It is a merge of single linkage on the mutual reachability distance, as in HDBSCAN.
    """
    core = KDTree(Z).query(Z, [min(STRAYS + 1, len(Z))])[0]
    reachability = np.maximum(np.maximum(squareform(pdist(Z)), core), core.T)
    pieces, member, widest = DisjointSet(range(len(Z))), list(range(len(Z))), (0.0, {0}, {0})
    for left, right, height, _ in linkage(squareform(reachability, checks=False), "single"):
        a, b = member[int(left)], member[int(right)]
        if min(pieces.subset_size(a), pieces.subset_size(b)) >= SMALLEST_PIECE * len(Z):
            widest = height, pieces.subset(a), pieces.subset(b)
        pieces.merge(a, b)
        member.append(a)
    return float(widest[0]), np.array(list(widest[1])), np.array(list(widest[2]))


def false_gap(Z: np.ndarray, continuum: np.ndarray, sample: int = 3000) -> float:
    """The widest gap among the rows that `continuum` marks."""
    return widest_gap(Z[continuum][sample_rows(int(continuum.sum()), sample)])[0] / float(np.ptp(Z, axis=0).max())


def true_gap(Z: np.ndarray, continuum: np.ndarray, island: np.ndarray) -> float:
    """The distance from the continuum to the nearest tenth of an island's rows."""
    distances = KDTree(Z[continuum]).query(Z[island], [STRAYS + 1])[0]
    return float(np.quantile(distances, 0.1) / np.ptp(Z, axis=0).max())


def false_clusters(Z: np.ndarray) -> float:
    """The best silhouette that k-means reaches on a map of noise."""
    counts = [k for k in (2, 3, 4, 6, 10, 16, 25, 40) if k == 2 or k <= len(Z) / 25]
    return max(silhouette_score(Z, KMeans(k, n_init=3, random_state=0).fit_predict(Z)) for k in counts)
