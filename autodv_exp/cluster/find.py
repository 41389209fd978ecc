"""The tree of a fitted map. Near-copies fill each other's neighbourhoods, so it grows on rows that have none."""

import numpy as np

from autodv_exp._utils.labels import membership
from autodv_exp.cluster.growing import grow
from autodv_exp.cluster.tree import DEFAULT, Tree
from autodv_exp.fitted import FittedMap
from autodv_exp.layout.network import LayoutNetwork, shipped
from autodv_exp.models import load_model
from autodv_exp.neighbors.search import neighbours_of

CROWD = 5  # so many near-copies of a row bend the graph around it
MANY_COPIES = 0.1  # and so does this share of the rows, in smaller groups
FEWEST_HEAPS, HEAP = 60, 0.07  # a heap's radius is at most this share of the distance to the next


def find_tree(fitted: FittedMap, originals: np.ndarray) -> Tree:
    """The tree of a fresh fit. `originals` gives each input row a number from 0, which its near-copies share."""
    copies = np.bincount(originals[fitted.first])
    if copies.max() >= CROWD or len(copies) < (1 - MANY_COPIES) * len(fitted.rows):
        return _of_one_each(fitted, originals)
    tree = _of_fit(fitted, np.asarray(fitted.places))
    # Where every row has many near-copies, no row shows the usual distance, and the heaps of copies pass for clusters.
    clusters = tree.levels[DEFAULT]
    if _are_heaps(fitted.rows, clusters[fitted.first]):
        of_heaps = _of_one_each(fitted, np.where(clusters < 0, clusters.max() + np.cumsum(clusters < 0), clusters))
        return of_heaps if of_heaps.counts.max() > 1 else tree
    return tree


def _of_one_each(fitted: FittedMap, groups: np.ndarray) -> Tree:
    """The tree of a second map, which has the first row of each group."""
    rows = fitted.rows[np.asarray(fitted.places)[np.unique(groups, return_index=True)[1]]]
    fewer = FittedMap.fit(rows, model=fitted.parameters["model"], device=fitted.parameters["device"])
    return _of_fit(fewer, np.asarray(fewer.places)[groups])


def _of_fit(fitted: FittedMap, places: np.ndarray) -> Tree:
    network = load_model(fitted.parameters["model"])
    own = network.weights if isinstance(network, LayoutNetwork) else {}
    return grow(fitted.rows, fitted.layout, places, shipped().weights | own)  # weights may lack a merge network


def _are_heaps(rows: np.ndarray, clusters: np.ndarray) -> bool:
    """Whether there are very many clusters, most of which are points beside the distance to the next."""
    if clusters.max() < FEWEST_HEAPS:
        return False
    rows, clusters = rows[clusters >= 0], clusters[clusters >= 0]
    centres = membership(clusters, 1 / np.bincount(clusters)[clusters]) @ rows
    sample = slice(None, None, 1 + len(rows) // 5000)
    radii = np.linalg.norm(rows[sample] - centres[clusters[sample]], axis=1)
    return bool(np.median(radii / np.sqrt(neighbours_of(centres, 1)[1][clusters[sample], 0] + 1e-30)) < HEAP)
