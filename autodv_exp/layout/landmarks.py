"""The layout of up to a few thousand rows: all of a small data set, or the landmarks of a large one.

It has three phases, whose forces are learned: early exaggeration, the opening of the map, and a contraction.
"""

from typing import NamedTuple

import numpy as np

from autodv_exp._utils.pca import principal_components
from autodv_exp.layout import forces, layers
from autodv_exp.layout.edge_network import REGIMES, WIDTH, Predictions, Weights, probability
from autodv_exp.layout.graph import EDGE_FEATURES, MID_RANGE, Graph
from autodv_exp.layout.kernels.backend import Array, Backend
from autodv_exp.layout.layers import Settings

MOST_ROWS = 4096  # the edge network was trained up to here. Its searches are exact, and so quadratic in the rows
EARLY_LAYERS, LAYERS = 18, 24
CLASS_FEATURES = ("smooth_rank", "smooth_rank_back", "smooth_shared", "is_near")  # few, for the evolution strategies
CONTEXT = ("log_rows", "flatness", "over_two_dimensions", "mid_range_same_class", *REGIMES)
KNOTS, SLOPE_KNOTS = 5, 3
LEAST_SAME_CLASS = 1e-3  # so that an outlier, all of whose edges are unlikely, is still held by them
HOLD = 100  # how much stronger the anchor term is to a start that was given; islands then keep their places


def initial_weights() -> dict[str, np.ndarray]:
    """A start in the manner of t-SNE: an exaggerated map that opens out, with edges weighted by their rank.

    Continua and noise start with an anchor term in early exaggeration, which would otherwise cut them into clumps.
    """
    soft = {"class_fade": 0.8, "detail_fade": 0.8, "anchor": 1, "step": 1.1, "damping": 0.012, "momentum": 2.6}
    first = Settings(class_attraction=1.5, detail_attraction=0.6, radius=4, repulsion=0.6, crowding=0.07, **soft)
    last = Settings(class_attraction=0.15, detail_attraction=1.3, radius=20, repulsion=1.5, crowding=0.07, **soft)
    slopes = np.zeros((SLOPE_KNOTS, len(Settings._fields), len(CONTEXT)))
    slopes[:, Settings._fields.index("radius"), CONTEXT.index("log_rows")] = 0.1, 0.25, 0.4
    of_class = {"smooth_rank": -0.4, "smooth_rank_back": -0.4, "smooth_shared": 1}
    of_detail = {"rank": -0.2, "rank_back": -0.2, "is_top_ten": 2.5, "is_near": 1}
    loose = {"continuum": (1.6, -0.2), "noise": (1, -1)}
    weights = {
        "early.edges.same_class": [[2]],
        "early.edges.class_features": [[of_class.get(name, 0) for name in CLASS_FEATURES]],
        "early.rows.bias": [[0], [0]],
        "early.rows.regimes": np.transpose([loose.get(name, (0, 0)) for name in REGIMES]),
        "opening.edges.same_class": [[3], [2]],
        "opening.edges.features": [[own.get(name, 0) for name in EDGE_FEATURES] for own in (of_class, of_detail)],
        "opening.edges.states": np.zeros((2, WIDTH)),
        "opening.rows.bias": [[0], [-0.5], [0]],
        "opening.rows.regimes": np.zeros((3, len(REGIMES))),
        "opening.rows.states": np.zeros((3, WIDTH)),
        "opening.knots": np.linspace(np.log(first), np.log(last), KNOTS),
        "opening.slopes": slopes,
        "contraction.edges.same_class": [[6]],
        "contraction.edges.features": np.zeros((1, len(EDGE_FEATURES))),
        "contraction.edges.states": np.zeros((1, WIDTH)),
        "contraction.rows.bias": [[-0.8]],
        "contraction.rows.regimes": np.zeros((1, len(REGIMES))),
        "contraction.rows.states": np.zeros((1, WIDTH)),
    }
    return {f"landmarks.{name}": np.array(value, np.float32) for name, value in weights.items()}


class Opening(NamedTuple):
    """What the phases after early exaggeration are to do with one graph."""

    forces: layers.Forces
    schedule: layers.LayerSchedule
    walk_weights: Array  # of the contraction's random walk, rows x edges
    contraction: Array  # the share of the way that each row moves


def inputs_of(graph: Graph, predictions: Predictions, backend: Backend) -> forces.Inputs:
    xp, features = backend.xp, backend.put(graph.edges)
    edges = {
        "same_class": xp.log(probability(predictions.same_class, backend).clip(min=LEAST_SAME_CLASS))[None],
        "features": xp.moveaxis(features, -1, 0),
        "class_features": xp.stack([features[..., EDGE_FEATURES.index(name)] for name in CLASS_FEATURES]),
        "states": xp.moveaxis(predictions.edge_states, -1, 0),
    }
    regimes = probability(predictions.regimes, backend).T
    rows = {"bias": xp.ones_like(regimes[:1]), "regimes": regimes, "states": predictions.row_states.T}
    return forces.Inputs(graph.local, edges, rows)


def gathered(weights: Weights, inputs: forces.Inputs, start: Array, backend: Backend, hold: float = 1) -> Array:
    """The map after early exaggeration, dimensions x rows."""
    early = forces.build(weights, "landmarks.early", inputs, backend, hold)
    return layers.run(start, early, layers.exaggeration(EARLY_LAYERS, backend), backend)


def plan(weights: Weights, graph: Graph, inputs: forces.Inputs, dims: int, backend: Backend) -> Opening:
    xp = backend.xp
    given = np.array([graph.of_whole("log_rows"), graph.of_whole("flatness"), dims > 2], np.float32)
    mid_range = 4 * xp.exp(inputs.edges["same_class"][..., MID_RANGE]).mean() - 2.5  # about -2 to 1.5
    context = xp.concatenate([backend.put(given), mid_range[None], inputs.rows["regimes"].mean(1)])
    shifts = backend.put(layers.interpolation(SLOPE_KNOTS, KNOTS)) @ (weights["landmarks.opening.slopes"] @ context)
    return Opening(
        forces.build(weights, "landmarks.opening", inputs, backend),
        layers.opening(weights["landmarks.opening.knots"] + shifts, LAYERS, backend),
        forces.edge_strengths(weights, "landmarks.contraction", inputs, backend)[0],
        probability(forces.row_outputs(weights, "landmarks.contraction", inputs)[0], backend),
    )


def opened(plan: Opening, start: Array, backend: Backend) -> Array:
    """The map from the gathered one, both dimensions x rows."""
    Z = layers.run(start, plan.forces, plan.schedule, backend)
    return layers.contracted(Z, plan.forces.targets, plan.walk_weights, plan.contraction, backend)


def initial_map(graph: Graph, dims: int) -> np.ndarray:
    """The principal components of a mix of the graph's views, dimensions x rows."""
    leading = principal_components(graph.initial_views, graph.initial_views.shape[1])[0][:, :dims]
    return np.ascontiguousarray(np.pad(leading, ((0, 0), (0, dims - leading.shape[1]))).T)
