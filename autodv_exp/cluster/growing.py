"""Grows a tree: leaves, the network's merges, and last the groups that no edge joins."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from autodv_exp._utils.labels import membership
from autodv_exp.cluster import merging
from autodv_exp.cluster.groups import Groups
from autodv_exp.cluster.leaves import FEWEST_ROWS, find_leaves, find_strays, settled
from autodv_exp.cluster.tree import DEFAULT, Tree
from autodv_exp.layout.edge_network import REGIMES
from autodv_exp.layout.network import Layout

FEWEST_DISTINCT = 12  # rows, for a graph to say anything
MORE_AT_FINE = 4, 40  # the fine level has twice the default's clusters, but at least and at most so many more


def grow(rows: np.ndarray, layout: Layout | None, places: np.ndarray, weights: Mapping[str, np.ndarray]) -> Tree:
    """The tree over input rows, of which `places` says which of the distinct `rows` each is."""
    repeats = np.bincount(places)
    if layout is None or len(rows) < FEWEST_DISTINCT:
        leaves = np.arange(len(rows)) * (len(places) >= FEWEST_ROWS * len(rows))
        return _Linkage.of(rows, leaves, repeats).finished(leaves[places], np.zeros(leaves.max() + 1))

    strays = find_strays(rows, layout.neighbours)
    leaves = find_leaves(layout.graph, strays)
    groups = Groups.of(rows, repeats, layout, leaves, strays)
    repeated = np.flatnonzero(strays & (repeats >= FEWEST_ROWS))  # a far row that is there many times is a group
    leaves[strays], leaves[repeated] = -1, len(groups.sizes) + np.arange(len(repeated))
    linkage = _Linkage.of(rows[leaves >= 0], leaves[leaves >= 0], repeats[leaves >= 0])
    standing = np.arange(len(groups.sizes))  # the leaf that stands for each group
    for made in merging.agglomerate(groups, weights):
        for pair in made.merged:
            a, b = standing[made.pairs[:, pair]]
            standing[made.pairs[:, pair]] = linkage.join(a, b, made.scores[pair], made.least_score, made.costs[pair])
        standing = standing[np.unique(made.into, return_index=True)[1]]
    on_continuum = layout.regimes[leaves >= 0, REGIMES.index("continuum")]
    continuum = np.bincount(leaves[leaves >= 0], on_continuum) / np.bincount(leaves[leaves >= 0])
    tree = linkage.finished(leaves, continuum)
    return replace(tree, leaves=settled(layout.graph, tree.leaves, tree.levels[DEFAULT])[places])


@dataclass
class _Linkage:
    """The links so far. A group's size, centre and height are kept with the leaf that stands for it."""

    sizes: np.ndarray
    centres: np.ndarray
    heights: list[tuple[float, float]]  # the level's bar, negated, and the cost; never below those of its parts
    links: list[tuple[tuple[float, float], int, int, float]] = field(default_factory=list)

    @classmethod
    def of(cls, rows: np.ndarray, leaves: np.ndarray, repeats: np.ndarray) -> "_Linkage":
        sizes = np.bincount(leaves, repeats)
        return cls(
            sizes, membership(leaves, (repeats / sizes[leaves]).astype(np.float32)) @ rows, [(-1.0, 0.0)] * len(sizes)
        )

    def join(self, a: int, b: int, score: float, bar: float, cost: float) -> int:
        """Links two groups, and gives the leaf that stands for both."""
        smaller, larger = (a, b) if self.sizes[a] < self.sizes[b] else (b, a)
        share = self.sizes[smaller] / (self.sizes[a] + self.sizes[b])
        self.centres[larger] += share * (self.centres[smaller] - self.centres[larger])
        self.sizes[larger], self.sizes[smaller] = self.sizes[a] + self.sizes[b], 0
        self.heights[larger] = max(self.heights[a], self.heights[b], (-bar, cost))
        self.links.append((self.heights[larger], smaller, larger, score))
        return larger

    def finished(self, leaves: np.ndarray, continuum: np.ndarray) -> Tree:
        """The tree, once the groups that are left have been joined by Ward's method, the smallest first."""
        while len(left := np.flatnonzero(self.sizes)) > 1:
            smallest = left[self.sizes[left].argmin()]
            others = left[left != smallest]
            squares = np.square(self.centres[others] - self.centres[smallest]).sum(axis=1)
            costs = squares / (1 / self.sizes[others] + 1 / self.sizes[smallest])
            self.join(smallest, others[costs.argmin()], 0.0, -1, costs.min())
        links = sorted(self.links, key=lambda link: link[0])
        bars = np.array([-height[0] for height, *_ in links])
        coarse, default = (1 + int((bars < bar).sum()) for bar in (merging.COARSE_SCORE, merging.DEFAULT_SCORE))
        fine = min(len(self.sizes), default + np.clip(default, *MORE_AT_FINE)) if default > 1 else 1
        ends, scores = np.array([link[1:3] for link in links], np.int32), np.array([link[3] for link in links])
        return Tree(
            leaves.astype(np.int32),
            ends.reshape(-1, 2),
            scores,
            continuum,
            np.array([coarse, default, fine]),
        )
