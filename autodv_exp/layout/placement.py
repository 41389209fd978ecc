"""Places rows on a finished map, each by its own nearest mapped rows alone."""

import numpy as np

from autodv_exp.layout.kernels.backend import CPU, Backend
from autodv_exp.layout.kernels.edges import squared_distances
from autodv_exp.layout.kernels.placement import geometric_medians, remoteness

NEIGHBOURS = 8


def place(new: np.ndarray, rows: np.ndarray, Z: np.ndarray, backend: Backend = CPU) -> np.ndarray:
    """The places of `new` on Z, the map of `rows`. A copy of a mapped row gets that row's place.

    In many dimensions a few central rows are near to everything. Unless discounted, they draw all new rows inward.
    """
    found = backend.nearest(new, rows, min(NEIGHBOURS, len(rows)))
    squares = squared_distances(new, rows, found) / np.sqrt(remoteness(np.ascontiguousarray(rows), found))
    order = squares.argsort(axis=1, kind="stable")
    squares = np.take_along_axis(squares, order, 1) + np.float32(1e-30)
    weights = (squares[:, :1] / squares) ** 2 / np.arange(1, found.shape[1] + 1, dtype=np.float32) ** 1.7
    return geometric_medians(Z, np.take_along_axis(found, order, 1), weights)
