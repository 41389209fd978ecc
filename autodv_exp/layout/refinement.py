"""The map of many rows: all start on the layout of the landmarks, and further layers bring out their detail."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from autodv_exp._utils.threads import gathered, in_parts
from autodv_exp.layout import exaggeration, landmarks, layers, views
from autodv_exp.layout.edge_network import REGIMES, Weights
from autodv_exp.layout.exaggeration import Exaggeration
from autodv_exp.layout.kernels.backend import Array, Backend
from autodv_exp.layout.layers import Settings
from autodv_exp.layout.local_edges import NEAR, SMOOTH, local_edges
from autodv_exp.neighbors.distances import squared_distances
from autodv_exp.neighbors.medians import geometric_medians
from autodv_exp.neighbors.placement import weighted_neighbours

EARLY_LAYERS, LAYERS = 28, 36
EDGE_FEATURES = ("smooth_rank", "is_one_way", "smooth_length", "local_length", "initial_length")
EARLY_FEATURES = 2  # the first so many weigh the edges in early exaggeration
ROW_OUTPUTS = (*landmarks.SPRINGS, "anchor")
RADIUS_POWER = 0.4  # the radius grows with this power of the number of rows


class Initialisation(NamedTuple):
    """All rows on the landmarks' layout, in an order that keeps neighbours close in memory."""

    order: np.ndarray
    start: np.ndarray
    targets: np.ndarray  # rows x edges: near, then smooth
    features: np.ndarray  # EDGE_FEATURES x rows x edges
    landmark: np.ndarray  # each row's nearest


class RefinementForces(NamedTuple):
    """What the layers are to do with all rows."""

    early: Exaggeration
    edge_weights: Array  # class and detail weights, 2 x rows x edges
    anchors: Array  # for each row
    knots: Array  # the settings' logarithms, knots x settings


def initial_weights() -> dict[str, np.ndarray]:
    calm = {"class_fade": 1, "detail_fade": 1, "anchor": 1.5, "damping": 0.003, "momentum": 4, "crowding": 0.1}
    first = Settings(class_attraction=0.7, detail_attraction=0.4, radius=12, repulsion=0.5, **calm)
    last = Settings(class_attraction=0.1, detail_attraction=1, radius=35, repulsion=1.1, **calm)
    class_weight = {"smooth_rank": -2}
    detail_weight = {"local_length": -0.4, "is_one_way": -1}
    slots = np.zeros((2, NEAR + SMOOTH))
    slots[1] = [*(-0.07 * np.arange(10)), *[-3] * (NEAR - 10), *[-5] * SMOOTH]
    early = np.array([0.2, 0, *(class_weight.get(name, 0) for name in EDGE_FEATURES[:EARLY_FEATURES])])
    no_classes = [name != "outlier" for name in REGIMES]  # such rows keep to the landmarks' layout
    weights = {
        "early": early,
        "early_from_regimes": 4 * np.outer(no_classes, np.eye(len(early))[exaggeration.ROW_OUTPUTS.index("anchor")]),
        "knots": np.linspace(np.log(first), np.log(last), 3),
        "from_regimes": 2.5 * np.outer(no_classes, [name == "anchor" for name in ROW_OUTPUTS]),
        "slopes": np.zeros((len(Settings._fields), len(REGIMES))),
        "from_features": np.array(
            [[own.get(name, 0) for name in EDGE_FEATURES] for own in (class_weight, detail_weight)]
        ),
        "from_slots": slots,
    }
    return {f"refinement.{name}": value for name, value in weights.items()}


def landmarks_of(count: int) -> np.ndarray:
    """Rows come sorted by their distance from the centre, so an even step stratifies them."""
    return np.linspace(0, count - 1, landmarks.MOST_ROWS).round().astype(int)


def initialise(rows: np.ndarray, smooth: np.ndarray, Z: np.ndarray, backend: Backend) -> Initialisation:
    """`smooth` is the landmarks' smooth view, and Z their map, landmarks x dimensions."""
    chosen = landmarks_of(len(rows))
    smooth = views.carried_over(smooth, rows[chosen], rows)
    nearest, weights = weighted_neighbours(smooth, smooth[chosen], backend.search)
    start = geometric_medians(Z, nearest, weights)
    order = backend.put(np.arange(len(rows), dtype=np.int32))
    order = backend.get(backend.sort_tree(backend.put(np.ascontiguousarray(start.T)), order))
    start, smooth = gathered(start, order), gathered(smooth, order)

    near, squares = backend.neighbours(gathered(rows, order), NEAR)
    targets, named = local_edges(near, squares, smooth)
    unit = np.float32(10 / (start.var(axis=0).sum() + 1e-30))
    named["initial_length"] = in_parts(lambda part: np.log1p(unit * part), squared_distances(start, start, targets))
    features = np.empty((len(EDGE_FEATURES), *targets.shape), np.float32)
    for feature, name in zip(features, EDGE_FEATURES, strict=True):
        feature[:] = named.pop(name)
    return Initialisation(order, start, targets, features, nearest[order, 0])


def forces(weights: Weights, initial: Initialisation, regimes: np.ndarray, backend: Backend) -> RefinementForces:
    """`regimes` holds the landmarks' probabilities.

    The anchor terms are stronger the larger the landmarks' share of the rows, so that a map of one row more than the
    landmarks is their map.
    """
    xp, (n, k), landmark = backend.xp, initial.targets.shape, backend.put(initial.landmark)
    own = {name.partition(".")[2]: value for name, value in weights.items() if name.startswith("refinement.")}
    of_row = dict(zip(ROW_OUTPUTS, xp.exp(backend.put(regimes) @ own["from_regimes"]).T[:, landmark], strict=True))

    def edge_weights(features: Array, totals: Array) -> Array:
        logs = (own["from_features"] @ features.reshape(len(features), -1)).reshape(2, -1, k)
        return layers.normalised(logs + own["from_slots"][:, None], backend) * totals[..., None]

    totals = xp.stack([of_row[name] for name in landmarks.SPRINGS])
    outputs = (backend.put(regimes) @ own["early_from_regimes"] + own["early"]).T[:, landmark]
    early = Exaggeration(initial.targets, initial.features[:EARLY_FEATURES], outputs, EARLY_LAYERS)
    hold = (n / (n - len(regimes))) ** 2
    growth = [RADIUS_POWER * np.log(n / len(regimes)) * (name == "radius") for name in Settings._fields]
    shift = backend.put(np.array(growth, np.float32))
    return RefinementForces(
        early=early.held(hold, backend),
        edge_weights=backend.pointwise(edge_weights, backend.put(initial.features), totals, axis=1),
        anchors=of_row["anchor"] * hold**0.5,
        knots=own["knots"] + shift + own["slopes"] @ backend.put(regimes.mean(axis=0)),
    )


def draw(
    forces: RefinementForces, start: np.ndarray, backend: Backend, tick: Callable[[], object] = lambda: None
) -> Array:
    """The map, dimensions x rows, from the exaggerated one. Both are in the initialisation's order."""
    given = start, forces.early.targets, forces.edge_weights, layers.schedule(forces.knots, LAYERS, backend), backend
    return layers.run(*given, anchors=forces.anchors, tick=tick, moving_layers=LAYERS // 3)
