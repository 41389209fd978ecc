"""The edge network: does an edge stay inside a class, and has the data classes at all?

Its one implementation runs on NumPy arrays for users, and on torch tensors for training and on a GPU.
"""

from collections.abc import Mapping

import numpy as np

from autodv_exp.layout.graph import EDGE_FEATURES, ROW_FEATURES, SET_FEATURES, Graph
from autodv_exp.layout.kernels.backend import Array, Backend

WIDTH = 32
ROUNDS = 3


def initial_weights(rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Random layers, and zero heads: untrained, the network holds every edge equally likely."""
    weights = {"edges.head": np.zeros(WIDTH), "edges.set_head": np.zeros(WIDTH), "edges.head_bias": np.zeros(2)}
    for step in range(ROUNDS):
        edge, row, whole = (WIDTH,) * 3 if step else (EDGE_FEATURES, ROW_FEATURES, SET_FEATURES)
        for name, inputs in {"edge": edge, "source": row, "target": row, "whole": whole}.items():
            weights[f"edges.{step}.{name}"] = rng.normal(size=(inputs, WIDTH)) / np.sqrt(2 * inputs)
        weights[f"edges.{step}.bias"] = np.zeros(WIDTH)
    for name, inputs in {"set_pooled": WIDTH, "set_plain": SET_FEATURES}.items():
        weights[f"edges.{name}"] = rng.normal(size=(inputs, WIDTH)) / np.sqrt(inputs)
    return {name: value.astype(np.float32) for name, value in weights.items()}


def forward(weights: Mapping[str, Array], graph: Graph, backend: Backend) -> tuple[Array, Array]:
    """The logits of each edge, rows x edges, and of the data set."""
    edges, rows, whole = graph.edges, graph.rows, graph.whole
    n, k = graph.targets.shape
    for step in range(ROUNDS):
        layer = {name: weights[f"edges.{step}.{name}"] for name in ("edge", "source", "target", "whole", "bias")}
        hidden = (edges.reshape(n * k, -1) @ layer["edge"]).reshape(n, k, WIDTH)
        at_source = rows @ layer["source"] + whole @ layer["whole"] + layer["bias"]
        edges, rows = backend.pass_messages(hidden, graph.targets, at_source, rows @ layer["target"])
        whole = rows.mean(0)
    bias = weights["edges.head_bias"]
    logits = edges.reshape(n * k, WIDTH) @ weights["edges.head"] + bias[0]
    whole = (whole @ weights["edges.set_pooled"] + graph.whole @ weights["edges.set_plain"]).clip(min=0)
    return logits.reshape(n, k), whole @ weights["edges.set_head"] + bias[1]
