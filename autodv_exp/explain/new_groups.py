"""New rows that lie together and apart from the fitted ones, such as a topic or a cell type that the map never saw.

Many such rows are far stronger evidence than one, so this finds kinds whose single rows are not novel.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse, special

from autodv_exp.cluster.leaves import communities
from autodv_exp.explain.significance import RATE
from autodv_exp.neighbors.search import neighbours_of, search

FEWEST_ROWS = 8
NEIGHBOURS = 10
MOST_FITTED = 0.4  # the share of a candidate's edges that may lead to fitted rows
USUAL_FITTED = 0.6  # where fewer of all rows than this are fitted, that share shrinks in proportion
RESOLUTIONS = 0.01, 0.1, 1  # what fails as a whole may hold a new kind that hangs on to a known one
CLOSED = 0.97  # the share of a community's edges to candidates that must stay inside it
INSIDE = 8  # edges to a group, of about 20, that put a fitted row inside it
RIVALS = 3  # the nearest fitted rows of each new row, which a group must be told from
FARTHER = 1.6  # an unseen kind lies so many times as far from its rivals as the new rows that are nearest to those
MINGLED = 0.3  # the share of its rivals' nearest rows that a group must have, to be of their kind and batch
SHIFT = 1.2  # the most that a batch moves a kind, in its radii
MOST_NOVEL = 1 / 3  # where more of the other new rows are novel, as from another protocol, novelty marks no kind


def new_groups(
    fitted: np.ndarray, new: np.ndarray, novel: np.ndarray, fitted_share: float, may_be_shifted: bool = False
) -> np.ndarray:
    """A group for each new row, from 0, or -1.

    Args:
        fitted: The fitted rows, or at least those near the new ones.
        new: The new rows.
        novel: Which of those are novel by themselves.
        fitted_share: The share of all rows that are fitted.
        may_be_shifted: Whether the new rows may be of another batch, in which every known kind lies a little apart.
    """
    groups = np.full(len(new), -1)
    if len(new) < FEWEST_ROWS or len(fitted) <= RIVALS:
        return groups
    both = _BothSides(fitted, new, fitted_share)
    is_close = both.is_within_a_shift if may_be_shifted else both.mingles

    def lacks_a_counterpart(rows: np.ndarray) -> bool:
        return not (is_close(rows) and both.has_counterpart(rows))

    def are_novel_among_ordinary_rows(rows: np.ndarray) -> bool:
        others = novel[~rows & (groups < 0)]
        return len(others) >= FEWEST_ROWS and others.mean() < MOST_NOVEL

    far = both.far_from_fitted()
    searches = (far, lacks_a_counterpart), (far & (both.smoothed(novel) > 2 / 3), are_novel_among_ordinary_rows)
    for candidates, are_unseen in searches:
        for inside in _closed_communities(both.among_new, candidates):
            if (groups[inside] >= 0).mean() > 0.5:
                continue
            rows = (inside | (both.among_new @ inside > both.degrees / 2)) & (groups < 0)  # with those at its rim
            if both.chance(rows) < RATE and are_unseen(rows):
                groups[rows] = groups.max() + 1
    return groups


class _BothSides:
    """The neighbour graph of new and fitted rows together, and what it says of the new rows of a mask."""

    def __init__(self, fitted: np.ndarray, new: np.ndarray, fitted_share: float) -> None:
        self.fitted, self.new, self.fitted_share = fitted, new, fitted_share
        near = neighbours_of(np.concatenate([new, fitted]), NEIGHBOURS)[0]
        self._nearest_any = near[len(new) :, :RIVALS]
        ends = np.arange(len(near) + 1) * near.shape[1]
        directed = sparse.csr_array((np.ones(near.size), near.ravel(), ends), (len(near), len(near)))
        edges = sparse.csr_array(directed + directed.T)[: len(new)]
        self.among_new, self.to_fitted, self.degrees = edges[:, : len(new)], edges[:, len(new) :], edges.sum(axis=1)

    def far_from_fitted(self) -> np.ndarray:
        """The new rows that, with their neighbours, have few edges to fitted rows."""
        shares = self.smoothed(self.to_fitted.sum(axis=1) / self.degrees)
        return shares < MOST_FITTED * min(1, self.fitted_share / USUAL_FITTED)

    def smoothed(self, values: np.ndarray) -> np.ndarray:
        """The mean over each new row and its new neighbours."""
        return (values + self.among_new @ values) / (1 + self.among_new.sum(axis=1))

    def chance(self, rows: np.ndarray) -> float:
        """How many sets of this size would hold so few fitted rows by chance."""
        inside, all_rows = (rows @ self.to_fitted >= INSIDE).sum(), len(self.new) / (1 - self.fitted_share)
        return special.bdtr(inside, inside + rows.sum(), self.fitted_share) * all_rows / rows.sum()

    def mingles(self, rows: np.ndarray) -> bool:
        """Whether the rows' rivals, the fitted rows that are nearest to them, have them for neighbours in turn."""
        return np.isin(self._nearest_any[self._rivals[rows]], np.flatnonzero(rows)).mean() >= MINGLED

    def is_within_a_shift(self, rows: np.ndarray) -> bool:
        """Whether the rows lie as near to their rivals as another batch of those would."""
        members, rivals = self.new[rows], self.fitted[np.unique(self._rivals[rows])]
        return np.linalg.norm(members.mean(axis=0) - rivals.mean(axis=0)) < SHIFT * np.sqrt(members.var(axis=0).sum())

    def has_counterpart(self, rows: np.ndarray) -> bool:
        """Whether the rows stand in for a known kind, as those of one that has grown or is of another batch do.

        Then they are about the nearest new rows that their rivals have, or the nearest of a whole group of fitted rows.
        The rivals of an unseen kind belong to other kinds, and have nearer new rows of their own.
        """
        rivals = self._rivals[rows].ravel()
        centre, nearest = self.fitted[rivals].mean(axis=0), self._nearest_new[rivals].ravel()
        offset, least = (np.linalg.norm(self.new[side].mean(axis=0) - centre) for side in (rows, nearest))
        facing = rows[self._nearest_new].mean(axis=1) > 0.5
        face_a_group = facing.sum() >= FEWEST_ROWS and facing[self._among_fitted[facing]].mean() > 0.5
        return offset < FARTHER * least or face_a_group

    @cached_property
    def _rivals(self) -> np.ndarray:
        return search(self.new, self.fitted, RIVALS)[0]

    @cached_property
    def _nearest_new(self) -> np.ndarray:
        return search(self.fitted, self.new, RIVALS)[0]

    @cached_property
    def _among_fitted(self) -> np.ndarray:
        return neighbours_of(self.fitted, FEWEST_ROWS - 1)[0]


def _closed_communities(edges: sparse.csr_array, candidates: np.ndarray) -> Iterator[np.ndarray]:
    """Masks of the sets of candidates that few edges leave, from coarse to fine. Shared neighbours weigh the edges."""
    ties = sparse.csr_array(edges.sign().multiply(candidates).multiply(candidates[:, None]))
    weights = sparse.csr_array((ties @ ties).multiply(ties))
    tied = np.flatnonzero(weights.sum(axis=1))
    if len(tied) < FEWEST_ROWS:
        return
    for resolution in RESOLUTIONS:
        parts = np.full(len(candidates), -1)
        parts[tied] = communities(weights[tied][:, tied], resolution)
        sizes = np.bincount(parts[tied])
        for part in np.argsort(-sizes, kind="stable")[: (sizes >= FEWEST_ROWS).sum()]:
            reached = (inside := parts == part) @ ties
            if reached[inside].sum() >= CLOSED * reached[tied].sum():
                yield inside
