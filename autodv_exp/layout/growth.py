"""The map of many rows: all are placed on the sketch of a sample, and further layers bring out their detail."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from autodv_exp.layout import layers, sketch, styles, views
from autodv_exp.layout.kernels.backend import CPU, Backend
from autodv_exp.layout.kernels.edges import squared_distances
from autodv_exp.layout.placement import place

LAYERS = 96
NEIGHBOURS = 12
CUES = 4


class Seedling(NamedTuple):
    """The rows placed on the sketch, in an order that keeps neighbours close in memory."""

    order: np.ndarray
    start: np.ndarray
    targets: np.ndarray
    cues: (
        np.ndarray
    )  # CUES x rows x edges: log rank, log scaled length, whether it runs one way only, log length at the start
    plainness: float


def initial_weights() -> dict[str, np.ndarray]:
    first = layers.Settings(1, 0.3, 0.1, 1, 16, 0.25, 0.6, 0.02, 2.5, 1, 0.005, 3)
    last = layers.Settings(0.1, 1, 1, 1, 40, 0.75, 0.6, 0.02, 2.5, 1, 0.005, 3)
    slopes = np.zeros((1, len(first), 2))
    slopes[0, first._fields.index("radius"), 0] = 0.4
    knots = np.linspace(np.log(first), np.log(last), 3)
    powers = np.array([[0, 0, -0.5, 0], [-0.5, 0, -0.5, -1]])
    held = layers.Settings(1, 0.3, 1, 0.3, 0.5, 1, 200, 1, 1, 1, 1, 1)  # free of the sketch, a thin ring buckles
    return styles.twice("growth", {"knots": knots, "slopes": slopes, "powers": powers}, knots=knots + np.log(held))


def sample_of(count: int) -> np.ndarray:
    """The rows to sketch. Rows come sorted by their distance from the centre, so an even step stratifies them."""
    return np.linspace(0, count - 1, sketch.MOST_ROWS).round().astype(int)


def plant(rows: np.ndarray, sketched: np.ndarray, reading: sketch.Reading, backend: Backend = CPU) -> Seedling:
    sample = sample_of(len(rows))
    smooth = views.carried_over(reading.smooth, rows[sample], rows)
    start = place(smooth, smooth[sample], sketched, backend)
    del smooth
    order = backend.put(np.arange(len(rows), dtype=np.int32))
    order = backend.get(backend.sort_tree(backend.put(np.ascontiguousarray(start.T)), order))
    targets, gaps = backend.neighbours(rows[order], NEIGHBOURS)
    logs = np.log(gaps + gaps[:, -1:] * np.float32(1e-3) + np.float32(1e-30))
    level = logs.mean(axis=1)
    cues = np.empty((CUES, *targets.shape), np.float32)
    cues[0] = np.log1p(np.arange(NEIGHBOURS))
    cues[1] = (logs - (level[:, None] + level[targets]) / 2).clip(-3, 3)
    cues[2] = gaps > gaps[:, -1][targets]
    start = start[order]
    cues[3] = np.log1p(squared_distances(start, start, targets) * np.float32(10 / (start.var(axis=0).sum() + 1e-30)))
    return Seedling(order, start, targets, cues, reading.plainness)


def draw(
    weights: Mapping[str, np.ndarray],
    seedling: Seedling,
    dims: int,
    backend: Backend = CPU,
    tick: Callable[[], object] = lambda: None,
) -> np.ndarray:
    own = styles.blended(weights, "growth", seedling.plainness)
    context = np.array([np.log(len(seedling.order) / sketch.MOST_ROWS), dims == 3])
    settings = layers.schedule(own["knots"], own["slopes"], context, LAYERS)
    pulls = layers.edge_weights(own["powers"], seedling.cues, np.ones(2, np.float32))
    Z = np.empty_like(seedling.start)
    Z[seedling.order] = layers.run(seedling.start, seedling.targets, pulls, settings, backend, tick, LAYERS // 2)
    return Z
