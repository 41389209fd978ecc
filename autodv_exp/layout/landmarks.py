"""The layout of up to a few thousand rows: all of a small data set, or the landmarks of a large one."""

from typing import NamedTuple

import numpy as np

from autodv_exp._utils.pca import principal_components
from autodv_exp.layout import layers
from autodv_exp.layout.edge_network import REGIMES, WIDTH, Predictions, Weights, probability
from autodv_exp.layout.exaggeration import Exaggeration
from autodv_exp.layout.graph import EDGE_FEATURES, Graph
from autodv_exp.layout.kernels.backend import Array, Backend
from autodv_exp.layout.layers import Settings

MOST_ROWS = 4096
EARLY_LAYERS, LAYERS = 18, 24
EARLY_FEATURES = ("smooth_rank", "smooth_rank_back", "smooth_shared", "is_near")  # after the same-class probability
SPRINGS = ("class_weight", "detail_weight")
EDGE_OUTPUTS = (*SPRINGS, "walk_weight")
ROW_OUTPUTS = (*SPRINGS, "anchor", "contraction")
CONTEXT = ("log_rows", "flatness", "over_two_dimensions", "mid_range_same_class", *REGIMES)
INITIAL_VIEWS = np.exp([0.6, -1, 0.5, -1, -0.2, -1])  # the rows as given keep the overall shape better than smoothed


def initial_weights() -> dict[str, np.ndarray]:
    """A start in the manner of t-SNE: an exaggerated map that opens out, with edges weighted by their rank."""
    soft = {"class_fade": 1, "detail_fade": 1, "anchor": 1, "momentum": 3, "crowding": 0.1}
    first = Settings(class_attraction=1, detail_attraction=0.4, radius=5, repulsion=0.5, **soft)
    last = Settings(class_attraction=0.15, detail_attraction=1.3, radius=18, repulsion=1.5, **soft)
    slopes = np.zeros((3, len(Settings._fields), len(CONTEXT)))
    slopes[:, Settings._fields.index("radius"), CONTEXT.index("log_rows")] = 0.2, 0.3, 0.4
    class_weight = {"smooth_rank": -0.4, "smooth_rank_back": -0.4, "smooth_shared": 1}
    detail_weight = {"rank": -0.3, "rank_back": -0.3, "is_top_ten": 1.7}
    early = np.array([0, 0, 2, *(class_weight.get(name, 0) for name in EARLY_FEATURES)])
    weights = {
        "early": early,
        "early_from_regimes": np.zeros((len(REGIMES), len(early))),
        "early_slopes": np.zeros((len(early), len(CONTEXT))),
        "knots": np.linspace(np.log(first), np.log(last), 5),
        "slopes": slopes,
        "from_features": np.array(
            [[own.get(name, 0) for own in (class_weight, detail_weight, {})] for name in EDGE_FEATURES]
        ),
        "from_same_class": np.array([3, 1.5, 6]),
        "from_edge_states": np.zeros((WIDTH, len(EDGE_OUTPUTS))),
        "from_row_states": np.zeros((WIDTH, len(ROW_OUTPUTS))),
        "from_regimes": np.zeros((len(REGIMES), len(ROW_OUTPUTS))),
        "row_bias": np.array([-0.8 if name == "contraction" else 0 for name in ROW_OUTPUTS]),
    }
    return {f"landmarks.{name}": value for name, value in weights.items()}


class LandmarkForces(NamedTuple):
    """What the layers are to do with one graph."""

    early: Exaggeration
    edge_weights: Array  # class and detail weights, 2 x rows x local edges
    anchors: Array  # for each row
    knots: Array  # the settings' logarithms, knots x settings
    walk_weights: Array  # of the contraction's random walk, rows x local edges
    contraction: Array  # the share of the way that each row moves


def forces(weights: Weights, graph: Graph, predictions: Predictions, dims: int, backend: Backend) -> LandmarkForces:
    xp, (n, k), local = backend.xp, graph.targets.shape, graph.local.shape[1]
    own = {name.partition(".")[2]: value for name, value in weights.items() if name.startswith("landmarks.")}
    same_class = probability(predictions.same_class, backend).clip(min=1e-3)
    regimes = probability(predictions.regimes, backend)

    outputs = predictions.row_states @ own["from_row_states"] + regimes @ own["from_regimes"] + own["row_bias"]
    of_row = dict(zip(ROW_OUTPUTS, outputs.clip(-8, 8).T, strict=True))
    log_weights = (
        own["from_features"].T @ backend.put(graph.edges).reshape(n * k, -1).T
        + own["from_edge_states"].T @ predictions.edge_states.reshape(n * k, WIDTH).T
        + own["from_same_class"][:, None] * xp.log(same_class).reshape(n * k)
    )
    of_edge = dict(zip(EDGE_OUTPUTS, log_weights.reshape(-1, n, k)[..., :local], strict=True))
    springs = [layers.normalised(of_edge[name], backend) * xp.exp(of_row[name])[:, None] for name in SPRINGS]

    given = backend.put(np.array([graph.log_rows, graph.flatness, dims > 2], np.float32))
    mid_range = 4 * same_class[:, local:].mean()[None] - 2.5
    context = xp.concatenate([given, mid_range, regimes.mean(0)])
    to_knots = backend.put(layers.interpolation(len(own["slopes"]), len(own["knots"])))
    early = regimes @ own["early_from_regimes"] + own["early"] + own["early_slopes"] @ context
    features = [np.log(backend.get(same_class)), *(graph.edges[..., EDGE_FEATURES.index(f)] for f in EARLY_FEATURES)]
    return LandmarkForces(
        early=Exaggeration(graph.local, np.stack(features)[..., :local], early.T, EARLY_LAYERS),
        edge_weights=xp.stack(springs),
        anchors=xp.exp(of_row["anchor"]),
        knots=own["knots"] + to_knots @ (own["slopes"] @ context),
        walk_weights=xp.exp(of_edge["walk_weight"].clip(-25, 25)),
        contraction=probability(of_row["contraction"], backend),
    )


def draw(forces: LandmarkForces, start: np.ndarray, backend: Backend) -> Array:
    """The map, dimensions x rows, from the exaggerated one."""
    targets, settings = forces.early.targets, layers.schedule(forces.knots, LAYERS, backend)
    Z = layers.run(start, targets, forces.edge_weights, settings, backend, anchors=forces.anchors)
    return layers.contracted(Z, targets, forces.walk_weights, forces.contraction, backend)


def initial_map(graph: Graph, dims: int, shares: np.ndarray = INITIAL_VIEWS) -> np.ndarray:
    """The principal components of a mix of the graph's views, rows x dimensions."""
    mixed = (graph.initial_views * shares[:, None].astype(np.float32)).reshape(len(graph.targets), -1)
    leading = principal_components(mixed, mixed.shape[1])[0][:, :dims]
    return np.pad(leading, ((0, 0), (0, dims - leading.shape[1])))
