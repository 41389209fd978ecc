"""How far a row lies from the fitted rows, against how far those lie from each other."""

import numpy as np

from autodv_exp.neighbors.distances import squared_distances
from autodv_exp.neighbors.search import CellIndex, ExactIndex, without_self

NOVEL = 0.97  # a row of higher novelty is flagged, which about 3% of ordinary rows are
NEIGHBOURS = 15
DISCOUNT = 0.6  # at 0 a row's isolation is its plain distance, and at 1 much like its local outlier factor
SAMPLE_ROWS = 4096


def spacing_of(rows: np.ndarray, near: np.ndarray) -> np.ndarray:
    """Each row's mean distance to its nearest rows."""
    return np.sqrt(squared_distances(rows, rows, near)).sum(axis=1) / max(1, near.shape[1])


def isolation(spacing: np.ndarray, found: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """The mean distance to the nearest fitted rows, discounted where those lie far apart themselves."""
    around = spacing[found[:, :NEIGHBOURS]].mean(axis=1, dtype=float) + 1e-30
    return np.sqrt(squares[:, :NEIGHBOURS]).mean(axis=1, dtype=float) / around**DISCOUNT


def usual_isolation(index: ExactIndex | CellIndex, spacing: np.ndarray) -> np.ndarray:
    """That of a sample of the fitted rows, each searched for like a new row but without itself."""
    rows = index.rows
    if len(rows) == 1:
        return np.zeros(1)
    sample = np.linspace(0, len(rows) - 1, min(SAMPLE_ROWS, len(rows))).round().astype(np.int32)
    found = without_self(*index.search(rows[sample], min(NEIGHBOURS + 1, len(rows))), sample)
    return np.sort(isolation(spacing, *found))


def share_below(values: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """About the share of the sorted `usual` that each value exceeds. Past the last, it goes on rising towards 1."""
    count = len(usual) + 1
    beyond = 1 - (usual[-1] / np.maximum(values, usual[-1] + 1e-300)) ** 4 / count
    return np.where(values > usual[-1], beyond, np.interp(values, usual, np.arange(1, count) / count, left=0))
