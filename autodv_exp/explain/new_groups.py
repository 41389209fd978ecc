"""New rows that lie together and apart from the fitted ones, such as a topic or a cell type that the map never saw.

Many such rows are far stronger evidence than one, so this finds kinds whose single rows are not novel.
"""

from functools import cached_property

import numpy as np
from scipy import sparse, special
from scipy.sparse.csgraph import connected_components

from autodv_exp.explain.significance import RATE
from autodv_exp.neighbors.search import neighbours_of, search

FEWEST_ROWS = 8
NEIGHBOURS = 10
MOST_FITTED = 0.33  # the share of a candidate's edges that may lead to fitted rows
USUAL_FITTED = 0.6  # where fewer of all rows than this are fitted, that share shrinks in proportion
INSIDE = 8  # edges to a group, of about 20, that put a fitted row inside it
RIVALS = 3  # the nearest fitted rows of each row, which a group must be told apart from
# The neighbours that an edge's ends must share to hold a group together, and the area under the ROC curve that the
# group then needs against its rivals. What fails at first may be a group that hangs on to a known one.
TRIALS = {2: 0.77, 4: 0.9, 6: 0.95}
# Rows are their rivals in another batch if they lie within this many times the distance of the new rows that are
# nearest to the rivals, and within this many times their own radius.
SHIFT, SHIFT_IN_RADII = 2, 1.15


def new_groups(fitted: np.ndarray, new: np.ndarray, fitted_share: float, may_be_shifted: bool = False) -> np.ndarray:
    """A group for each new row, from 0, or -1.

    Args:
        fitted: The fitted rows, or at least those near the new ones.
        new: The new rows.
        fitted_share: The share of all rows that are fitted.
        may_be_shifted: Whether the new rows may be of another batch, in which every known kind lies a little apart.
    """
    groups = np.full(len(new), -1)
    if len(new) < FEWEST_ROWS or len(fitted) <= RIVALS:
        return groups
    both = _BothSides(fitted, new, fitted_share)
    candidates = both.far_from_fitted()
    for shared, separation in TRIALS.items():
        for rows in _connected(both.among_new, np.flatnonzero(candidates & (groups < 0)), shared):
            is_apart = both.chance(rows) < RATE and both.separation(rows) > separation
            if is_apart and not (may_be_shifted and both.is_shifted(rows)):
                groups[rows] = groups.max() + 1
    for group in range(groups.max() + 1):  # the rows at its rim join it
        groups[(groups < 0) & (both.among_new @ (groups == group) > both.degrees / 2)] = group
    return groups


class _BothSides:
    """The neighbour graph of new and fitted rows together, and what it says of a set of new rows."""

    def __init__(self, fitted: np.ndarray, new: np.ndarray, fitted_share: float) -> None:
        self.fitted, self.new, self.fitted_share = fitted, new, fitted_share
        near = neighbours_of(np.concatenate([new, fitted]), NEIGHBOURS)[0]
        ends = np.arange(len(near) + 1) * near.shape[1]
        directed = sparse.csr_array((np.ones(near.size), near.ravel(), ends), (len(near), len(near)))
        edges = sparse.csr_array(directed + directed.T)[: len(new)]
        self.among_new, self.to_fitted, self.degrees = edges[:, : len(new)], edges[:, len(new) :], edges.sum(axis=1)

    def far_from_fitted(self) -> np.ndarray:
        """The new rows that, with their neighbours, have few edges to fitted rows."""
        own = self.to_fitted.sum(axis=1) / self.degrees
        smoothed = (own + self.among_new @ own) / (1 + self.among_new.sum(axis=1))
        return smoothed < MOST_FITTED * min(1, self.fitted_share / USUAL_FITTED)

    def chance(self, rows: np.ndarray) -> float:
        """How many sets of this size would hold so few fitted rows by chance."""
        inside, all_rows = (self.to_fitted[rows].sum(axis=0) >= INSIDE).sum(), len(self.new) / (1 - self.fitted_share)
        return special.bdtr(inside, inside + len(rows), self.fitted_share) * all_rows / len(rows)

    def separation(self, rows: np.ndarray) -> float:
        """How well the nearer centre tells the rows from their rivals, as it does not for a cluster that has grown.

        This is the area under the ROC curve, with each row left out of its own centre.
        """
        distinct, counts = np.unique(self._rivals[rows], return_counts=True)
        members, others, weights = self.new[rows], self.fitted[distinct].astype(np.float64), counts / counts.sum()
        own_centre, other_centre = members.mean(axis=0, dtype=np.float64), weights @ others
        own = _side(members, (len(members) * own_centre - members) / (len(members) - 1), other_centre)
        theirs = _side(others, own_centre, (other_centre - weights[:, None] * others) / (1 - weights[:, None]))
        return float(weights @ (1 - np.searchsorted(np.sort(own), theirs, side="right") / len(own)))

    def is_shifted(self, rows: np.ndarray) -> bool:
        """Whether the rows are their rivals in another batch. Rivals of an unseen kind have nearer new rows."""
        rivals = self._rivals[rows].ravel()
        centre, members, nearest = self.fitted[rivals].mean(axis=0), self.new[rows], self._nearest_new[rivals].ravel()
        offset, least = (np.linalg.norm(side.mean(axis=0) - centre) for side in (members, self.new[nearest]))
        return offset < min(SHIFT * least, SHIFT_IN_RADII * np.sqrt(members.var(axis=0).sum()))

    @cached_property
    def _rivals(self) -> np.ndarray:
        return search(self.new, self.fitted, RIVALS)[0]

    @cached_property
    def _nearest_new(self) -> np.ndarray:
        return search(self.fitted, self.new, RIVALS)[0]


def _connected(edges: sparse.csr_array, rows: np.ndarray, shared: int) -> list[np.ndarray]:
    """The sets of these rows that edges with so many shared neighbours hold together. The largest comes first."""
    ties = edges[rows][:, rows].sign()
    parts = connected_components((ties @ ties).multiply(ties) >= shared, directed=False)[1]
    sizes = np.bincount(parts)
    return [rows[parts == part] for part in np.argsort(-sizes, kind="stable")[: (sizes >= FEWEST_ROWS).sum()]]


def _side(points: np.ndarray, towards: np.ndarray, away: np.ndarray) -> np.ndarray:
    """How far each point lies past the middle of the line between two centres."""
    direction = towards - away
    return ((points - (towards + away) / 2) * direction).sum(axis=1) / (np.linalg.norm(direction, axis=1) + 1e-30)
