"""New rows that lie together and apart from the fitted ones, such as a topic or a cell type that the map never saw.

Many such rows are far stronger evidence than one, so this finds kinds whose single rows are not novel.
"""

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
# group then needs against its rivals. What fails at first may be a group that hangs on to a grown cluster.
TRIALS = {2: 0.77, 4: 0.9, 6: 0.95}


def new_groups(fitted: np.ndarray, new: np.ndarray, fitted_share: float) -> np.ndarray:
    """A group for each new row, from 0, or -1.

    `fitted` needs to hold only the fitted rows near the new ones, and `fitted_share` is the share of all rows that
    are fitted. In the neighbour graph of both, a group is connected new rows with fewer fitted rows among them than
    chance would leave. A cluster that has merely grown is that too, so a group must also differ from the fitted rows
    that are nearest to it.
    """
    groups = np.full(len(new), -1)
    if len(new) < FEWEST_ROWS or len(fitted) <= RIVALS:
        return groups
    edges = _graph(np.concatenate([new, fitted]))[: len(new)]
    among_new, to_fitted = edges[:, : len(new)], edges[:, len(new) :]
    rivals, all_rows = search(new, fitted, RIVALS)[0], len(new) / (1 - fitted_share)
    own = to_fitted.sum(axis=1) / edges.sum(axis=1)
    smoothed = (own + among_new @ own) / (1 + among_new.sum(axis=1))
    candidates = smoothed < MOST_FITTED * min(1, fitted_share / USUAL_FITTED)
    for shared, separation in TRIALS.items():
        for rows in _connected(among_new, np.flatnonzero(candidates & (groups < 0)), shared):
            inside = (to_fitted[rows].sum(axis=0) >= INSIDE).sum()
            by_chance = special.bdtr(inside, inside + len(rows), fitted_share) * all_rows / len(rows)
            if by_chance < RATE and _separation(new[rows], fitted, rivals[rows]) > separation:
                groups[rows] = groups.max() + 1
    for group in range(groups.max() + 1):  # the rows at its rim join it
        groups[(groups < 0) & (among_new @ (groups == group) > edges.sum(axis=1) / 2)] = group
    return groups


def _connected(edges: sparse.csr_array, rows: np.ndarray, shared: int) -> list[np.ndarray]:
    """The sets of these rows that edges with so many shared neighbours hold together. The largest comes first."""
    ties = edges[rows][:, rows].sign()
    parts = connected_components((ties @ ties).multiply(ties) >= shared, directed=False)[1]
    sizes = np.bincount(parts)
    return [rows[parts == part] for part in np.argsort(-sizes, kind="stable")[: (sizes >= FEWEST_ROWS).sum()]]


def _graph(points: np.ndarray) -> sparse.csr_array:
    near = neighbours_of(points, NEIGHBOURS)[0]
    ends = np.arange(len(near) + 1) * near.shape[1]
    directed = sparse.csr_array((np.ones(near.size), near.ravel(), ends), (len(near), len(near)))
    return sparse.csr_array(directed + directed.T)


def _separation(members: np.ndarray, fitted: np.ndarray, rivals: np.ndarray) -> float:
    """The area under the ROC curve of a nearest-centre classifier of the two sides, each row left out of its centre."""
    distinct, counts = np.unique(rivals, return_counts=True)
    others, weights = fitted[distinct].astype(np.float64), counts / counts.sum()
    own_centre, other_centre = members.mean(axis=0, dtype=np.float64), weights @ others
    own = _side(members, (len(members) * own_centre - members) / (len(members) - 1), other_centre)
    theirs = _side(others, own_centre, (other_centre - weights[:, None] * others) / (1 - weights[:, None]))
    return float(weights @ (1 - np.searchsorted(np.sort(own), theirs, side="right") / len(own)))


def _side(points: np.ndarray, towards: np.ndarray, away: np.ndarray) -> np.ndarray:
    """How far each point lies past the middle of the line between two centres."""
    direction = towards - away
    return ((points - (towards + away) / 2) * direction).sum(axis=1) / (np.linalg.norm(direction, axis=1) + 1e-30)
