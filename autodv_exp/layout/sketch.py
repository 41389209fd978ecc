"""The map of up to a few thousand rows: the edge network's verdict weighs the edges, and the layers lay them out."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from autodv_exp.layout import edge_network, layers, styles, views
from autodv_exp.layout.graph import HANDFULS, PLAIN_FEATURES, Graph
from autodv_exp.layout.kernels.backend import CPU, Backend

MOST_ROWS = 4096
LAYERS = 48
CONTEXT = 4
DECISIVENESS = 3  # sharpens the verdict on the data set, as neither style is trained for a blend
CUES = PLAIN_FEATURES + 1


class Reading(NamedTuple):
    """All that the layers need of a graph."""

    targets: np.ndarray
    cues: np.ndarray  # CUES x rows x edges: the log chance that an edge stays in its class, then its plain features
    context: np.ndarray  # log N, the chance that a mid-range edge stays in its class, flatness
    plainness: float  # 0 if the data has classes, 1 if it has none
    starts: np.ndarray
    smooth: np.ndarray


def initial_weights() -> dict[str, np.ndarray]:
    """A start in the manner of t-SNE: a tight, smooth map that opens out, with edges weighted by their rank."""
    knots = [
        layers.Settings(1, 1, 0.1, 1, 2, 0.2, 0.02, 0.1, 2, 1, 0.02, 1),
        layers.Settings(1, 1, 0.2, 1, 3, 0.4, 0.02, 0.1, 2, 1, 0.02, 2),
        layers.Settings(1, 1, 0.4, 1, 9, 0.8, 0.02, 0.2, 2, 1, 0.02, 3),
        layers.Settings(1, 1, 0.5, 1, 20, 0.8, 0.02, 0.1, 2, 1, 0.02, 3),
        layers.Settings(0.3, 1, 1.3, 1, 21, 1.5, 0.02, 0.1, 2, 0.8, 0.02, 2),
    ]
    slopes = np.zeros((2, len(knots[0]), CONTEXT))
    slopes[1, layers.Settings._fields.index("radius"), 0] = 0.4
    powers = np.zeros((2, CUES))
    powers[0, [0, 3, 4, 6, 7]] = 2, -0.4, -0.4, 1, -2
    powers[1, [0, 1, 2, 7, 8]] = 2, -0.3, -0.3, -2, 1.7
    start = np.array([0.6, -1, 0.5, -1, -0.2, -1])  # the rows as given keep the overall shape better than their view
    weights = {"knots": np.log(knots), "slopes": slopes, "powers": powers, "evenness": np.ones(2), "start": start}
    return styles.twice("sketch", weights | {"gather": np.array([-0.8])}, gather=np.array([-6.0]))


def read(weights: Mapping[str, np.ndarray], graph: Graph, backend: Backend = CPU) -> Reading:
    on_device = {name: backend.put(value) for name, value in weights.items()}
    logits, set_logit = map(backend.get, edge_network.forward(on_device, Graph(*map(backend.put, graph)), backend))
    chances = (0.5 + np.tanh(logits / 2) / 2).clip(1e-3)
    cues = np.concatenate([np.log(chances)[None], np.moveaxis(graph.edges[..., :PLAIN_FEATURES], -1, 0)])
    wide = chances[:, -len(HANDFULS) :].mean()
    context = np.array([graph.whole[0], 4 * wide - 2.5, graph.whole[1]], np.float32)
    return Reading(graph.targets, cues, context, float(expit(-DECISIVENESS * set_logit)), graph.starts, graph.smooth)


def draw(weights: Mapping[str, np.ndarray], reading: Reading, dims: int, backend: Backend = CPU) -> np.ndarray:
    own = styles.blended(weights, "sketch", reading.plainness)
    pulls = layers.edge_weights(own["powers"], reading.cues, own["evenness"])

    mixed = (reading.starts * np.exp(own["start"])[:, None]).reshape(len(reading.starts), -1)
    leading = views.principal_components(mixed, mixed.shape[1])[0][:, :dims]
    start = np.zeros((len(mixed), max(dims, 2)), np.float32)
    start[:, : leading.shape[1]] = leading

    settings = layers.schedule(own["knots"], own["slopes"], np.append(reading.context, dims == 3), LAYERS)
    return _gathered(layers.run(start, reading.targets, pulls, settings, backend), reading, expit(own["gather"]))


def _gathered(Z: np.ndarray, reading: Reading, share: np.ndarray) -> np.ndarray:
    """Each point moved a share of the way to where a long walk along the edges inside its class ends, on average."""
    Z = Z - Z.mean(axis=0)
    return Z + share * (views.diffused(views.walk(reading.targets, np.exp(4 * reading.cues[0])), Z)[-1] - Z)
