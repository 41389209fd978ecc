"""Outliers: rows that lie farther from their neighbours than is usual in their region."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from scipy import sparse

from autodv_exp.explain.flags.copies import NEIGHBOURS
from autodv_exp.explain.flags.originals import Originals

STEPS = 24  # of a walk between neighbours, which covers a row's region and leaves a clump of outliers
OUTLYING = 2.8  # the score past which a row is an outlier
LEAST_SPREAD = 0.02  # as a share of the median, for rows on a lattice, whose distances tie


class Outliers(NamedTuple):
    flagged: np.ndarray
    scores: np.ndarray  # in robust standard deviations


def find_outliers(originals: Originals) -> Outliers:
    """A row and its near-copies are outliers together, or none of them is."""
    points, neighbours, scores = originals.points, originals.neighbours, np.zeros(len(originals.points))
    if neighbours.shape[1] == NEIGHBOURS:
        reach = originals.distances.mean(axis=1, dtype=float)
        contrast = _contrast(points, reach)
        reach_around, contrast_around = _regional(neighbours, reach, contrast)
        # A low contrast is excused where a whole region has it, as a wide cluster does.
        scores = _standardised(reach / reach_around * contrast_around.clip(max=np.median(contrast_around)) / contrast)
    return Outliers(scores[originals.places] > OUTLYING, scores[originals.places])


def _regional(neighbours: np.ndarray, *columns: np.ndarray) -> np.ndarray:
    """The geometric mean of each column where a walk from each row ends."""
    count, k = neighbours.shape
    walk = sparse.csr_array((np.full(count * k, 1 / k), neighbours.ravel(), np.arange(count + 1) * k), (count, count))
    logs = [np.log(column) for column in columns]
    for _ in range(STEPS):
        logs = [walk @ column for column in logs]
    return np.exp(logs)


def _contrast(points: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """How much nearer a row's neighbours are than rows at random, from 0 to 1.

    In many dimensions no row is much farther from its neighbours than others are, but a stranger's are hardly nearer
    to it than any row is.
    """
    centred = points - points.mean(axis=0, dtype=float).astype(points.dtype)
    squares = np.einsum("ij,ij->i", centred, centred).astype(float)
    return (1 - reach**2 / (squares + squares.mean())).clip(min=1e-3)


def _standardised(values: np.ndarray) -> np.ndarray:
    """The spread is that of the upper tail, which is often long, unless the tail is itself made of outliers."""
    median, quartile, tail = np.quantile(values, [0.5, 0.75, 0.95])
    body, tail = (quartile - median) / NormalDist().inv_cdf(0.75), (tail - median) / NormalDist().inv_cdf(0.95)
    return (values - median) / max(min(tail, 2.5 * body), LEAST_SPREAD * median)
