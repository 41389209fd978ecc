"""Rows that deserve a second look: near-copies, outliers, and labels at odds with their neighbours'."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from autodv_exp.explain.transfer import vote

NEAR = 0.2  # a near-copy's distance, at most, as a share of that to the row's tenth neighbour
CHANCE = 1e-3  # and the chance, at most, of so near a row among rows that lie at random
OUTLYING = 1.5  # an outlier's distance to its neighbours, at least, over theirs to their own
DEVIATIONS = 5  # and how far that ratio's logarithm stands out from the other rows', in robust standard deviations
AGREEMENT = 0.8  # the share of a row's neighbours that must have one other label
FEWEST_NEIGHBOURS = 10


def audit(places: np.ndarray, neighbours: np.ndarray, distances: np.ndarray, labels: pd.Series | None) -> pd.DataFrame:
    """`near_copy_of`, `outlier` and, with labels, `suggested_label`, for all rows.

    `neighbours` and `distances` are those among the distinct rows, and `places` says which of them each row is.
    """
    count, usable = len(neighbours), neighbours.shape[1] >= FEWEST_NEIGHBOURS
    row, rank = np.nonzero(_too_near(distances) if usable else np.zeros((0, 0)))
    links = sparse.coo_array((np.ones(len(row)), (row, neighbours[row, rank])), (count, count))
    groups = connected_components(links, directed=False)[1][places]
    earliest = np.unique(groups, return_index=True)[1][groups]
    copies = pd.arrays.IntegerArray(earliest, earliest == np.arange(len(places)))
    table = pd.DataFrame({"near_copy_of": copies, "outlier": outlying(neighbours, distances)[places]})
    if labels is None:
        return table
    codes, classes = pd.factorize(labels)
    suggested = np.full(len(places), -1)
    if usable:
        first = np.unique(places, return_index=True)[1]
        winner, share = (found[places] for found in vote(codes[first][neighbours], np.ones(neighbours.shape)))
        suggested = np.where((share >= AGREEMENT) & (winner != codes) & (codes >= 0), winner, -1)
    return table.assign(suggested_label=classes.array.take(suggested, allow_fill=True))


def neighbour_distances(points: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """The distance from each row to each of its neighbours."""
    squares = np.empty(neighbours.shape)
    for start in range(0, len(points), 256):
        offsets = points[neighbours[start : start + 256]] - points[start : start + 256, None].astype(
            np.result_type(points, np.float32)
        )
        squares[start : start + 256] = np.einsum("ijk,ijk->ij", offsets, offsets)
    return np.sqrt(squares + 1e-30)


def outlying(neighbours: np.ndarray, distances: np.ndarray, ratio: float = OUTLYING) -> np.ndarray:
    """By the simplified local outlier factor. A row that is no farther from others than most are is no outlier."""
    if neighbours.shape[1] < FEWEST_NEIGHBOURS:
        return np.zeros(len(neighbours), bool)
    reach = np.log(distances.mean(axis=1))
    factor = reach - np.median(reach[neighbours], axis=1)
    usual = np.median(factor)
    bar = max(np.log(ratio), usual + DEVIATIONS * 1.4826 * np.median(np.abs(factor - usual)))
    return np.minimum(factor, reach - np.median(reach)) > bar


def _too_near(distances: np.ndarray) -> np.ndarray:
    """In few dimensions rows come very near by chance, so the bar depends on the intrinsic dimension."""
    farthest, k = distances.max(axis=1, keepdims=True), distances.shape[1]
    inverse_dimension = np.median(np.log(farthest[:, 0] / distances[:, k // 2 - 1])) / np.log(2)
    bar = min(NEAR, (CHANCE / k) ** inverse_dimension)
    return distances <= bar * np.maximum(farthest, np.median(farthest) / 100)  # many copies are all a row's neighbours
