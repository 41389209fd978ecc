"""The edge network: a message-passing network that reads the graph and tells what each edge and row is part of.

Its one implementation runs on NumPy arrays for users, and on torch tensors for training and on a GPU.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from autodv_exp.layout.graph import EDGE_FEATURES, ROW_FEATURES, SET_FEATURES, Graph
from autodv_exp.layout.kernels.backend import Array, Backend

Weights = Mapping[str, Array]

WIDTH = 32
ROUNDS = 3
REGIMES = ("continuum", "noise", "outlier")  # a row in none of them is in a class


class Predictions(NamedTuple):
    edge_states: Array  # rows x edges x WIDTH
    row_states: Array  # rows x WIDTH
    same_class: Array  # logits, rows x edges
    regimes: Array  # logits, rows x REGIMES


def initial_weights(rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Random layers, and zero heads: untrained, the network holds everything equally likely."""
    weights = {
        "same_class": np.zeros(WIDTH),
        "same_class_bias": np.zeros(1),
        "regimes": np.zeros((WIDTH, len(REGIMES))),
        "regimes_bias": np.zeros(len(REGIMES)),
    }
    for step in range(ROUNDS):
        edge, row, whole = (WIDTH,) * 3 if step else map(len, (EDGE_FEATURES, ROW_FEATURES, SET_FEATURES))
        for name, inputs in {"edge": edge, "source": row, "target": row, "whole": whole}.items():
            weights[f"{step}.{name}"] = rng.normal(size=(inputs, WIDTH)) / np.sqrt(2 * inputs)
        weights[f"{step}.bias"] = np.zeros(WIDTH)
    for name, inputs in {
        "own": WIDTH,
        "around": WIDTH,
        "whole": WIDTH,
        "row": len(ROW_FEATURES),
        "set": len(SET_FEATURES),
    }.items():
        weights[f"rows.{name}"] = rng.normal(size=(inputs, WIDTH)) / np.sqrt(3 * inputs)
    weights["rows.bias"] = np.zeros(WIDTH)
    return {f"edges.{name}": value for name, value in weights.items()}


def pass_messages(weights: Weights, graph: Graph, backend: Backend) -> tuple[Array, Array]:
    """The states of the edges and the rows after all rounds. The graph is on the backend's device."""
    edges, rows, whole = graph.edges, graph.rows, graph.whole
    for step in range(ROUNDS):
        layer = {name: weights[f"edges.{step}.{name}"] for name in ("edge", "source", "target", "whole", "bias")}
        at_source = rows @ layer["source"] + whole @ layer["whole"] + layer["bias"]
        edges, rows = backend.pass_messages(edges, layer["edge"], graph.targets, at_source, rows @ layer["target"])
        whole = rows.mean(0)
    return edges, rows


def predict(weights: Weights, graph: Graph, backend: Backend) -> Predictions:
    on_device = graph.on(backend)
    edges, rows = pass_messages(weights, on_device, backend)
    same_class = (edges.reshape(-1, WIDTH) @ weights["edges.same_class"]).reshape(graph.targets.shape)

    around = rows
    for slots in (slice(4, 8), slice(0, 4)):  # two hops, since one row's edges say little of the part that it is in
        around = around[on_device.targets[:, slots]].mean(1)
    inputs = {"own": rows, "around": around, "whole": rows.mean(0), "row": on_device.rows, "set": on_device.whole}
    rows = sum((value @ weights[f"edges.rows.{name}"] for name, value in inputs.items()), weights["edges.rows.bias"])
    rows = rows.clip(min=0)
    regimes = rows @ weights["edges.regimes"] + weights["edges.regimes_bias"]
    return Predictions(edges, rows, same_class + weights["edges.same_class_bias"], regimes)


def probability(logits: Array, backend: Backend) -> Array:
    return 0.5 + backend.xp.tanh(logits / 2) / 2
