"""How likely each cluster is to come back when another sample of the same population is mapped."""

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from autodv_exp._utils.labels import membership
from autodv_exp.cluster.merging import DEFAULT_SCORE
from autodv_exp.cluster.tree import Tree

DRAWS = 32
SPREAD = 0.5  # of a merge's logit from one sample to the next
BORDER = 1.0  # the power of the share of a cluster's neighbours that are its own


def stability(tree: Tree, clusters: np.ndarray, neighbours: np.ndarray | None) -> np.ndarray:
    """For each cluster, from 0, the Jaccard index that is expected with the likest default cluster of another sample.

    Each link of the tree is kept or cut at random, by how far its score lies from the bar. What is left of a cluster
    then is lowered for the rows along its border, which may fall on either side.
    """
    chances = expit((logit(tree.scores.clip(1e-4, 1 - 1e-4)) - logit(DEFAULT_SCORE)) / SPREAD)
    groups = tree.joined(np.random.default_rng(0).random((DRAWS, len(chances))) < chances)
    own, in_tree = clusters >= 0, tree.leaves >= 0
    sizes, both = np.bincount(clusters[own]), own & in_tree
    counts = sparse.csr_array((np.ones(both.sum()), (tree.leaves[both], clusters[both])), (tree.n_leaves, len(sizes)))
    shared = (membership(groups.ravel()) @ sparse.vstack([counts] * DRAWS)).tocoo()
    group_sizes = np.bincount(groups.ravel(), np.tile(np.bincount(tree.leaves[in_tree]), DRAWS))
    draw_of, best = np.empty(len(group_sizes), int), np.zeros((DRAWS, len(sizes)))
    draw_of[groups] = np.arange(DRAWS)[:, None]
    jaccard = shared.data / (group_sizes[shared.row] + sizes[shared.col] - shared.data)
    np.maximum.at(best, (draw_of[shared.row], shared.col), jaccard)
    if neighbours is None or len(neighbours) == 0 or not tree.scores.any():
        return best.mean(axis=0)
    inside = (clusters[neighbours[own]] == clusters[own, None]).mean(axis=1)
    return best.mean(axis=0) * (np.bincount(clusters[own], inside) / sizes) ** BORDER
