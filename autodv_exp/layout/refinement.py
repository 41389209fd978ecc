"""The map of many rows: all start on the layout of the landmarks, and further layers bring out their detail."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from autodv_exp._utils.threads import gathered, in_parts
from autodv_exp.layout import landmarks, layers, views
from autodv_exp.layout.edge_network import REGIMES, Weights
from autodv_exp.layout.kernels.backend import Array, Backend
from autodv_exp.layout.kernels.edges import squared_distances
from autodv_exp.layout.kernels.placement import geometric_medians
from autodv_exp.layout.layers import Settings
from autodv_exp.layout.placement import weighted_neighbours

LAYERS = 72
NEAR = 12  # edges to a row's nearest rows
WIDE = 3  # further edges, each to a random row around one of its nearest landmarks
EDGE_FEATURES = ("local_length", "is_one_way", "smooth_length", "initial_length")
ROW_OUTPUTS = (*landmarks.SPRINGS, "anchor", "wide_edges")
RADIUS_POWER = 0.4  # the radius grows with this power of the number of rows


class Initialisation(NamedTuple):
    """All rows on the landmarks' layout, in an order that keeps neighbours close in memory."""

    order: np.ndarray
    start: np.ndarray
    targets: np.ndarray  # rows x edges: near, then wide
    features: np.ndarray  # EDGE_FEATURES x rows x edges
    landmark: np.ndarray  # each row's nearest


def initial_weights() -> dict[str, np.ndarray]:
    calm = {
        "detail_fade": 1,
        "anchor": 0.2,
        "gravity": 0.01,
        "rim": 2.5,
        "damping": 0.005,
        "momentum": 3,
        "crowding": 0.1,
    }
    first = Settings(class_attraction=1, class_fade=0.3, detail_attraction=0.1, radius=16, repulsion=0.25, **calm)
    last = Settings(class_attraction=0.15, class_fade=1, detail_attraction=1, radius=40, repulsion=0.9, **calm)
    class_weight = {"is_one_way": -0.5, "smooth_length": -1}
    detail_weight = {"is_one_way": -0.5, "initial_length": -1}
    slots = np.zeros((2, NEAR + WIDE))
    slots[1] = [*(-0.5 * np.log1p(range(NEAR))), *[-3] * WIDE]
    weights = {
        "knots": np.linspace(np.log(first), np.log(last), 4),
        "from_regimes": np.zeros((len(REGIMES), len(ROW_OUTPUTS))),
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
    nearest, weights = weighted_neighbours(smooth, smooth[chosen], backend)
    start = geometric_medians(Z, nearest, weights)
    order = backend.put(np.arange(len(rows), dtype=np.int32))
    order = backend.get(backend.sort_tree(backend.put(np.ascontiguousarray(start.T)), order))
    start, nearest = start[order], nearest[order, :WIDE]

    near, squares = backend.neighbours(gathered(rows, order), NEAR)
    targets = np.hstack([near, _members(nearest)])
    features = np.zeros((len(EDGE_FEATURES), *targets.shape), np.float32)
    named = dict(zip(EDGE_FEATURES, features, strict=True))
    named["local_length"][:, :NEAR] = _local_lengths(squares, near)
    named["is_one_way"][:, :NEAR] = squares > gathered(squares[:, -1].copy(), near)
    smooth = gathered(smooth, order)
    named["smooth_length"][:] = _local_lengths(squared_distances(smooth, smooth, targets), targets)
    unit = np.float32(10 / (start.var(axis=0).sum() + 1e-30))
    named["initial_length"][:] = in_parts(lambda part: np.log1p(unit * part), squared_distances(start, start, targets))
    return Initialisation(order, start, targets, features, nearest[:, 0])


def _members(nearest: np.ndarray) -> np.ndarray:
    """For each entry, a random one of the rows whose nearest landmark it names."""
    by_landmark = np.argsort(nearest[:, 0], kind="stable").astype(np.int32)
    sizes = np.bincount(nearest[:, 0], minlength=landmarks.MOST_ROWS).astype(np.int32)
    nearest = np.where(sizes[nearest] > 0, nearest, nearest[:, :1])  # near-copies leave a landmark with no row
    offsets = np.random.default_rng(0).integers(2**31, size=nearest.shape, dtype=np.int32) % sizes[nearest]
    return by_landmark[(sizes.cumsum(dtype=np.int32) - sizes)[nearest] + offsets]


def _local_lengths(squares: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Log squared edge lengths against those around both ends."""

    def logarithms(part: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logs = np.log(part + part[:, NEAR - 1 : NEAR] * np.float32(1e-3) + np.float32(1e-30))
        scale = logs[:, :NEAR].mean(axis=1) / 2
        return logs - scale[:, None], scale

    logs, scale = in_parts(logarithms, squares)
    return in_parts(lambda part, ends: (part - scale[ends]).clip(-3, 3), logs, targets)


def affinities(initial: Initialisation) -> np.ndarray:
    """The edges' weights in the graph, by a rule: high where an edge is mutual, and short in the smooth view."""
    named = dict(zip(EDGE_FEATURES, initial.features, strict=True))
    return np.exp(-named["smooth_length"] - named["is_one_way"] / 2)


def draw(
    weights: Weights,
    initial: Initialisation,
    regimes: np.ndarray,
    backend: Backend,
    tick: Callable[[float], object] = lambda share: None,
) -> Array:
    """The map, dimensions x rows, in the initialisation's order.

    `regimes` holds the landmarks' probabilities. The anchor term is stronger the larger the landmarks' share of the
    rows, so that a map of one row more than the landmarks is their map.
    """
    xp, (n, k) = backend.xp, initial.targets.shape
    own = {name.partition(".")[2]: value for name, value in weights.items() if name.startswith("refinement.")}
    of_landmark = (backend.put(regimes) @ own["from_regimes"]).T
    of_row = dict(zip(ROW_OUTPUTS, of_landmark[:, backend.put(initial.landmark)], strict=True))
    log_weights = own["from_features"] @ backend.put(initial.features).reshape(-1, n * k)
    log_weights = log_weights.reshape(2, n, k)
    log_weights += own["from_slots"][:, None]
    log_weights[..., NEAR:] += of_row["wide_edges"][:, None]
    totals = xp.exp(xp.stack([of_row[name] for name in landmarks.SPRINGS]))
    edge_weights = layers.normalised(log_weights, backend) * totals[..., None]

    growth = [RADIUS_POWER * np.log(n / len(regimes)) * (name == "radius") for name in Settings._fields]
    shift = backend.put(np.array(growth, np.float32)) + own["slopes"] @ backend.put(regimes.mean(axis=0))
    settings = layers.schedule(own["knots"] + shift, LAYERS, backend)
    anchors = xp.exp(of_row["anchor"]) * (n / (n - len(regimes))) ** 2
    return layers.run(
        initial.start,
        initial.targets,
        edge_weights,
        settings,
        backend,
        anchors=anchors,
        tick=tick,
        restless=LAYERS // 2,
    )
