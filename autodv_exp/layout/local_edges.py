"""Each row's edges to its nearest rows. The refinement pulls along them, and at every size they are the map's graph."""

from collections.abc import Mapping

import numpy as np

from autodv_exp._utils.threads import gathered, in_parts
from autodv_exp.layout.kernels.edges import nearest_in_two_steps
from autodv_exp.neighbors.distances import squared_distances

NEAR = 12  # edges to a row's nearest rows
SMOOTH = 6  # further edges, to its nearest in the smooth view
FAN = 8  # those are sought among so many near rows of so many near rows


def local_edges(near: np.ndarray, squares: np.ndarray, smooth: np.ndarray) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The targets, rows x edges, and the edges' features. `near` and `squares` are of the NEAR nearest, or of all."""
    further = len(near) > NEAR + SMOOTH
    targets = np.hstack([near, nearest_in_two_steps(smooth, near, FAN, SMOOTH)]) if further else near
    padding = (0, 0), (0, targets.shape[1] - near.shape[1])
    features = {
        "local_length": np.pad(_local_lengths(squares, near), padding),
        "is_one_way": np.pad(squares > gathered(squares[:, -1].copy(), near), padding).astype(np.float32),
    }
    squares = squared_distances(smooth, smooth, targets)
    features |= {"smooth_length": _local_lengths(squares, targets), "smooth_rank": in_parts(_log_ranks, squares)}
    return targets, features


def affinities(features: Mapping[str, np.ndarray]) -> np.ndarray:
    """The edges' weights in the graph: high where an edge is mutual, and short in the smooth view."""
    return np.exp(-features["smooth_length"] - features["is_one_way"] / np.float32(2))


def _log_ranks(squares: np.ndarray) -> np.ndarray:
    """Of each edge among its row's. The offset keeps the first few from taking all the weight."""
    by_slot = np.ascontiguousarray(squares.T)
    return np.log((by_slot[:, None] > by_slot).sum(axis=1, dtype=np.uint8).T + np.float32(4))


def _local_lengths(squares: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Log squared edge lengths against those around both ends."""

    def logarithms(part: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logs = np.log(part + part[:, :NEAR][:, -1:] * np.float32(1e-3) + np.float32(1e-30))
        scale = logs[:, :NEAR].mean(axis=1) / 2
        return logs - scale[:, None], scale

    logs, scale = in_parts(logarithms, squares)
    return in_parts(lambda part, ends: (part - scale[ends]).clip(-3, 3), logs, targets)
