"""The map of many rows: all start on the layout of the landmarks, and further layers bring out their detail.

Its forces have the form of the landmarks', but fixed weights, found on the validation sources. Training added nothing.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from autodv_exp._utils.threads import gathered, in_parts
from autodv_exp.layout import forces, landmarks, layers, views
from autodv_exp.layout.edge_network import REGIMES, Weights
from autodv_exp.layout.kernels.backend import Array, Backend
from autodv_exp.layout.layers import Settings
from autodv_exp.layout.local_edges import NEAR, local_edges
from autodv_exp.neighbors.distances import squared_distances
from autodv_exp.neighbors.medians import geometric_medians
from autodv_exp.neighbors.placement import weighted_neighbours

# By the number of rows. The longer phase joins more split classes, for 0.008 of NMI, but many rows would wait for it.
EARLY_LAYERS = {25_000: 36, 60_000: 20}
LAYERS = 24  # with more, the validation cases gain nothing; with fewer, they lose detail
OPENING_EDGES = 10  # the nearest, which recall counts
RADIUS_POWER = 0.4  # the radius grows with this power of the number of rows, as the landmarks' learned to
LONG_EDGE = 0.1  # a squared length in the initial map, against its variance, past which an edge likely joins classes
_CALM = {"class_fade": 1, "detail_fade": 1, "anchor": 2, "step": 1.15, "damping": 1e-3, "momentum": 4, "crowding": 0.03}
_KNOTS = (
    Settings(class_attraction=0.8, detail_attraction=0.37, radius=16, repulsion=0.5, **_CALM),
    Settings(class_attraction=0.25, detail_attraction=0.7, radius=26, repulsion=0.7, **_CALM),
    Settings(class_attraction=0.09, detail_attraction=1, radius=53, repulsion=1.15, **_CALM),
)
_WEIGHTS = {
    "early.edges.smooth_rank": [[-2]],  # classes gather along the edges that are short in the smooth view,
    "early.edges.initial_length": [[-0.5]],  # and that the landmarks' layout did not stretch, or haze fills the gaps
    "early.rows.bias": [[-0.2], [0.3]],
    "early.rows.no_classes": [[5], [0]],  # continua and noise keep to the landmarks' layout, and so get no false gaps
    "opening.edges.smooth_rank": [[-2], [0]],
    "opening.edges.local_length": [[0], [-0.6]],  # detail comes from edges that are short as given,
    "opening.edges.is_one_way": [[0], [-1]],  # and mutual
    "opening.rows.no_classes": [[2.3], [0], [0]],
    "opening.knots": np.log(_KNOTS),
}
WEIGHTS = {f"refinement.{name}": np.array(value, np.float32) for name, value in _WEIGHTS.items()}


class Initialisation(NamedTuple):
    """All rows on the landmarks' layout, in an order that keeps neighbours close in memory."""

    order: np.ndarray
    start: np.ndarray  # rows x dimensions
    targets: np.ndarray  # rows x edges: near, then smooth
    features: dict[str, np.ndarray]  # each rows x edges
    landmark: np.ndarray  # each row's nearest
    no_classes: np.ndarray  # the probability that it lies on a continuum or in noise


def landmarks_of(count: int) -> np.ndarray:
    """Rows come sorted by their distance from the centre, so an even step stratifies them."""
    return np.linspace(0, count - 1, landmarks.MOST_ROWS).round().astype(int)


def initialise(
    rows: np.ndarray, smooth: np.ndarray, Z: np.ndarray, regimes: np.ndarray, backend: Backend
) -> Initialisation:
    """`smooth` is the landmarks' smooth view, Z their map and `regimes` their probabilities, each a row to a landmark.

    A row starts among its nearest landmarks. In a class, any but a landmark then goes to the median of its neighbours'
    places: a few landmarks are easily of the wrong class, and a row that starts there is left in a gap.
    """
    chosen = landmarks_of(len(rows))
    smooth = views.carried_over(smooth, rows[chosen], rows)
    nearest, weights = weighted_neighbours(smooth, smooth[chosen], backend.search)
    order = np.argsort(_ranks_along_curve(Z)[nearest[:, 0]], kind="stable").astype(np.int32)
    start, landmark = gathered(geometric_medians(Z, nearest, weights), order), nearest[order, 0]
    near, squares = backend.neighbours(gathered(rows, order), NEAR)
    targets, features = local_edges(near, squares, gathered(smooth, order))

    no_classes = (regimes @ np.array([name != "outlier" for name in REGIMES], np.float32))[landmark]
    voted = geometric_medians(start, targets, in_parts(lambda ranks: np.exp(-2 * ranks), features["smooth_rank"]))
    start = np.where(((no_classes < 0.5) & (chosen[landmark] != order))[:, None], voted, start)
    unit = np.float32(1 / (LONG_EDGE * Z.var(axis=0).sum() + 1e-30))
    features["initial_length"] = in_parts(lambda part: np.log1p(unit * part), squared_distances(start, start, targets))
    return Initialisation(order, start, targets, features, landmark, no_classes)


def _ranks_along_curve(Z: np.ndarray) -> np.ndarray:
    """Each point's place on a Z-order curve through the first two axes. NumPy sorts 16 bits in linear time."""
    cells = Z[:, :2].argsort(axis=0).argsort(axis=0) * 256 // len(Z)
    keys = np.packbits(np.unpackbits(cells.astype(np.uint8)[:, None], axis=1).reshape(len(Z), -1), axis=1)
    return np.lexsort(keys.T[::-1]).argsort().astype(np.uint16)


def draw(weights: Weights, initial: Initialisation, backend: Backend, tick: Callable[[float], object]) -> Array:
    """The map, dimensions x rows, in the initialisation's order. `tick` is told each share of the work.

    The anchor terms are stronger the larger the landmarks' share of the rows, so that a map of one row more than the
    landmarks is their map.
    """
    n, put = len(initial.targets), backend.put
    edges = {name: put(value[None]) for name, value in initial.features.items()}
    rows = {"bias": put(np.ones((1, n), np.float32)), "no_classes": put(initial.no_classes[None])}
    early = round(np.interp(n, list(EARLY_LAYERS), list(EARLY_LAYERS.values())))
    hold, after_layer = n / (n - landmarks.MOST_ROWS), partial(tick, 1 / (early + LAYERS))
    growth = [RADIUS_POWER * np.log(n / landmarks.MOST_ROWS) * (name == "radius") for name in Settings._fields]
    knots = weights["refinement.opening.knots"] + put(np.array(growth, np.float32))

    def run(Z: Array, phase: str, targets: np.ndarray, hold: float, schedule: layers.LayerSchedule) -> Array:
        built = forces.build(weights, f"refinement.{phase}", forces.Inputs(targets, edges, rows), backend, hold)
        return layers.run(Z, built, schedule, backend, after_layer)

    start = put(np.ascontiguousarray(initial.start.T))
    Z = run(start, "early", initial.targets, hold**2, layers.exaggeration(early, backend))
    return run(Z, "opening", initial.targets[:, :OPENING_EDGES], hold, layers.opening(knots, LAYERS, backend))
