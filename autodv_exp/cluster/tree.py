"""One tree of groups over a map's rows, and its cuts."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

COARSE, DEFAULT, FINE = LEVELS = ("cluster_coarse", "cluster", "cluster_fine")


@dataclass(frozen=True)
class Tree:
    """Links join the leaves in order, so that all but the last n - 1 of them make n clusters.

    A link runs from the leaf that stands for the smaller of two groups to the larger's, which then stands for both.
    """

    leaves: np.ndarray  # each row's; -1 for a row that fits no cluster
    links: np.ndarray  # links x 2 leaves
    scores: np.ndarray  # the merge network's, for each link
    continuum: np.ndarray  # for each leaf, the probability that it lies on one
    counts: np.ndarray  # the number of clusters at each of the LEVELS

    @property
    def n_leaves(self) -> int:
        return len(self.links) + 1

    @property
    def levels(self) -> dict[str, np.ndarray]:
        """The three cuts that every atlas has, from coarse to fine."""
        return {level: self.cut(int(count)) for level, count in zip(LEVELS, self.counts, strict=True)}

    def uncut(self) -> Self:
        """The tree of rows that are known to form no groups."""
        return replace(self, scores=np.ones_like(self.scores), counts=np.ones_like(self.counts))

    def cut(self, n_clusters: int) -> np.ndarray:
        """Each row's cluster, from 0 by falling size."""
        if not 1 <= n_clusters <= self.n_leaves:
            raise ValueError(f"these rows can be cut into 1 to {self.n_leaves:,} clusters, not {n_clusters:,}")
        groups = self.joined(np.arange(len(self.links))[None] < self.n_leaves - n_clusters)[0]
        sizes = np.bincount(groups[self.leaves[self.leaves >= 0]], minlength=n_clusters)
        return np.append(np.argsort(-sizes, kind="stable").argsort()[groups], -1)[self.leaves]

    def joined(self, kept: np.ndarray) -> np.ndarray:
        """For each row of `kept`, which marks links, the leaves' groups. No two rows share a group's number."""
        copy, link = np.nonzero(kept)
        ends, count = self.links[link].T + copy * self.n_leaves, len(kept) * self.n_leaves
        graph = sparse.coo_array((np.ones(len(link)), tuple(ends)), (count, count))
        return connected_components(graph, directed=False)[1].reshape(len(kept), -1)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {part.name: getattr(self, part.name) for part in fields(self)}

    @classmethod
    def from_arrays(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**stored)
