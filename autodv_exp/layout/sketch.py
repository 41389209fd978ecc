"""The map of up to a few thousand rows: the edge network's verdict weighs the edges, and the layers lay them out."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from autodv_exp.layout import edge_network, layers, views
from autodv_exp.layout.backend import CPU, Backend
from autodv_exp.layout.graph import HANDFULS, PLAIN_FEATURES, START_VIEWS, Graph

MOST_ROWS = 4096
LAYERS = 56
CONTEXT = 5
CUES = PLAIN_FEATURES + 1


class Reading(NamedTuple):
    """All that the layers need of a graph."""

    targets: np.ndarray
    cues: np.ndarray  # CUES x rows x edges: the log chance that an edge stays in its class, then its plain features
    context: np.ndarray  # log N, chance of no classes, chance that a mid-range edge stays in one, flatness
    starts: np.ndarray


def initial_weights() -> dict[str, np.ndarray]:
    """A start in the manner of t-SNE: a tight, smooth map that opens out, with edges weighted by their rank."""
    first = layers.Settings(1, 1, 0.1, 1, 2, 0.1, 0.02, 0.1, 2, 1, 0.02, 1)
    middle = layers.Settings(1, 1, 0.3, 1, 8, 0.4, 0.02, 0.1, 2, 1, 0.02, 3)
    last = layers.Settings(0.1, 1, 1, 1, 20, 1, 0.02, 0.1, 2, 0.8, 0.02, 2)
    logs = np.log([first, middle, last])
    knots = np.stack([logs[0], logs[:2].mean(0), logs[1], logs[1:].mean(0), logs[2]])
    slopes = np.zeros((2, len(first), CONTEXT))
    slopes[1, first._fields.index("radius"), 0] = 0.4
    powers = np.zeros((2, CUES))
    powers[0, [0, 3, 4, 7]] = 2, -0.3, -0.3, -1
    powers[1, [0, 1, 2, 7, 8]] = 0.5, -0.5, -0.5, -2, 1
    weights = {
        "sketch.knots": knots,
        "sketch.slopes": slopes,
        "sketch.powers": powers,
        "sketch.power_slopes": np.zeros((2, CUES)),
        "sketch.evenness": np.ones(2),
        "sketch.start": np.zeros((START_VIEWS, 2)),
    }
    return {name: value.astype(np.float32) for name, value in weights.items()}


def read(weights: Mapping[str, np.ndarray], graph: Graph, backend: Backend = CPU) -> Reading:
    on_device = {name: backend.put(value) for name, value in weights.items()}
    logits, set_logit = map(backend.get, edge_network.forward(on_device, Graph(*map(backend.put, graph)), backend))
    chances = (0.5 + np.tanh(logits / 2) / 2).clip(1e-3)
    cues = np.concatenate([np.log(chances)[None], np.moveaxis(graph.edges[..., :PLAIN_FEATURES], -1, 0)])
    wide = chances[:, -len(HANDFULS) :].mean()
    context = np.array([graph.whole[0], 1 - expit(set_logit), 4 * wide - 2.5, graph.whole[1]], np.float32)
    return Reading(graph.targets, cues, context, graph.starts)


def draw(weights: Mapping[str, np.ndarray], reading: Reading, dims: int, backend: Backend = CPU) -> np.ndarray:
    targets, cues, context, starts = reading
    unclustered = context[1]
    powers = weights["sketch.powers"] + weights["sketch.power_slopes"] * unclustered
    pulls = layers.edge_weights(powers, cues, weights["sketch.evenness"])

    shares = np.exp(weights["sketch.start"] @ np.array([1, unclustered], np.float32))
    leading = views.principal_components((starts * shares[:, None]).reshape(len(starts), -1), 48)[0][:, :dims]
    start = np.zeros((len(starts), max(dims, 2)), np.float32)
    start[:, : leading.shape[1]] = leading

    context = np.append(context, dims == 3)
    settings = layers.schedule(weights["sketch.knots"], weights["sketch.slopes"], context, LAYERS)
    return layers.run(start, targets, pulls, settings, backend)
