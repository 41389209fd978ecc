"""Draws with weights of format 1, as the release that wrote them did. Nothing else needs this file.

They share the graph, the message passing and the layers with today's. But they decide once for the whole data set
whether it has classes, and hold every other weight twice: for data with classes, and for data without.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit

from autodv_exp.layout import edge_network, landmarks, layers, refinement
from autodv_exp.layout.edge_network import Weights
from autodv_exp.layout.graph import MID_RANGE_SAMPLES, Graph
from autodv_exp.layout.kernels.backend import Array, Backend
from autodv_exp.layout.local_edges import NEAR

LANDMARK_LAYERS, REFINEMENT_LAYERS = 48, 96
EDGE_FEATURES, ROW_FEATURES = 28, 7  # the first so many are those that there were
GRAVITY = [7, 8]  # the settings for the odds by which a point beyond the rim is drawn back, and for the rim, in radii
DIRECT_FEATURES = 11  # and these shape the edge weights directly
NOISE = np.array([name == "noise" for name in edge_network.REGIMES], np.float32)


def lay_out(
    stored: Weights, of: Graph, dims: int, backend: Backend, start: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """As `LayoutNetwork.lay_out`. Its one regime is noise: the probability that the data set has no classes."""
    of = of._replace(edges=of.edges[..., :EDGE_FEATURES], rows=of.rows[:, :ROW_FEATURES])
    on_device = {name: backend.put(value) for name, value in stored.items()}
    edges, rows = map(backend.get, edge_network.pass_messages(on_device, of.on(backend), backend))
    same_class = expit(edges @ stored["edges.head"] + stored["edges.head_bias"][0]).clip(1e-3)
    whole = (rows.mean(axis=0) @ stored["edges.set_pooled"] + of.whole @ stored["edges.set_plain"]).clip(0)
    no_classes = expit(-3 * (whole @ stored["edges.set_head"] + stored["edges.head_bias"][1]))

    own = _blended(stored, "sketch", no_classes)
    features = np.concatenate([np.log(same_class)[None], np.moveaxis(of.edges[..., :DIRECT_FEATURES], -1, 0)])
    weights = _edge_weights(own["powers"], features, own["evenness"])
    context = [of.log_rows, 4 * same_class[:, -len(MID_RANGE_SAMPLES) :].mean() - 2.5, of.flatness, dims > 2]
    start = landmarks.initial_map(of, dims, np.exp(own["start"])) if start is None else start
    Z = _run(start, of.targets, weights, _schedule(own, context, LANDMARK_LAYERS), backend)
    Z = layers.contracted(Z, of.targets, backend.put(same_class**4), expit(own["gather"]).item(), backend)
    return backend.get(Z).T, np.outer(np.full(len(rows), no_classes), NOISE)


def refine(
    stored: Weights,
    initial: refinement.Initialisation,
    regimes: np.ndarray,
    backend: Backend,
    tick: Callable[[float], object],
) -> np.ndarray:
    own = _blended(stored, "growth", float(regimes[0] @ NOISE))
    named = dict(zip(refinement.EDGE_FEATURES, initial.features[..., :NEAR], strict=True))
    targets = np.ascontiguousarray(initial.targets[:, :NEAR])
    ranks = np.broadcast_to(np.log1p(np.arange(NEAR, dtype=np.float32)), targets.shape)
    features = np.stack([ranks, named["local_length"], named["is_one_way"], named["initial_length"]])
    weights = _edge_weights(own["powers"], features, np.ones(2, np.float32))
    context = [np.log(len(targets) / landmarks.MOST_ROWS), initial.start.shape[1] > 2]
    settings = _schedule(own, context, REFINEMENT_LAYERS)
    Z = _run(
        initial.start, targets, weights, settings, backend, tick=partial(tick, 1 / len(settings)), moving_layers=48
    )
    return backend.get(Z).T


def _blended(stored: Weights, stage: str, no_classes: float) -> dict[str, np.ndarray]:
    classes, plain = f"{stage}.classes.", f"{stage}.plain."
    names = [name.removeprefix(plain) for name in stored if name.startswith(plain)]
    return {n: (1 - no_classes) * stored[classes + n] + no_classes * stored[plain + n] for n in names}


def _edge_weights(powers: np.ndarray, features: np.ndarray, evenness: np.ndarray) -> np.ndarray:
    weights = np.exp(np.tensordot(powers, features, 1).clip(-25, 25))
    weights /= weights.sum(axis=2, keepdims=True) ** evenness[:, None, None]
    return weights / weights.sum(axis=2, keepdims=True).mean(axis=1, keepdims=True)


def _schedule(own: dict[str, np.ndarray], context: list, count: int) -> np.ndarray:
    logs = sum(layers.interpolation(len(part), count) @ part for part in (own["knots"], own["slopes"] @ context))
    return np.exp(logs).astype(np.float32)


def _run(
    start: np.ndarray, targets: np.ndarray, weights: np.ndarray, schedule: np.ndarray, backend: Backend, **options: Any
) -> Array:
    """Today's layers, with gravity. The settings that came later keep their defaults, which change nothing."""
    gravity = backend.put(schedule[:, GRAVITY])

    def rescale(layer: int, radius: Array, Z: Array) -> Array:
        odds, rim = gravity[layer]
        return Z * (radius * (1 - odds / (1 + odds) * (1 - rim / (Z * Z).sum(0).clip(min=rim**2) ** 0.5)))

    settings = np.array([layers.Settings(*values) for values in np.delete(schedule, GRAVITY, axis=1)], np.float32)
    return layers.run(start, targets, backend.put(weights), backend.put(settings), backend, rescale=rescale, **options)
