"""The layout layers: a fixed number of moves of all points, under settings that are learned curves over the layers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from autodv_exp.layout.kernels.backend import Array, Backend
from autodv_exp.layout.kernels.edges import symmetrise

SORT_EVERY = 4  # layers between two builds of the tree; its boxes are fitted anew in every layer


class Settings(NamedTuple):
    """What one layer does. An edge has a class weight and a detail weight, each with a spring of its own."""

    class_pull: float
    class_fade: float  # how quickly the pull fades with squared distance
    detail_pull: float
    detail_fade: float
    radius: float  # the map's root-mean-square radius
    push: float
    tether: float  # the pull back to the first map
    gravity: float  # the share of the way that a point beyond the rim is drawn back
    rim: float  # in radii
    step: float
    damping: float
    momentum: float  # as odds


def schedule(knots: np.ndarray, slopes: np.ndarray, context: np.ndarray, layers: int) -> np.ndarray:
    """Layers x settings, from their logarithms at evenly spaced knots and their slopes in the data set's context."""

    def spread(values: np.ndarray) -> np.ndarray:
        places = np.linspace(0, len(values) - 1, layers)
        return (1 - np.abs(places[:, None] - np.arange(len(values)))).clip(0) @ values

    return np.exp(spread(knots) + spread(slopes @ context)).astype(np.float32)


def edge_weights(powers: np.ndarray, cues: np.ndarray, evenness: np.ndarray) -> np.ndarray:
    """The class and detail weights, 2 x points x edges. At an evenness of 1, each point's own edges sum to 1."""
    weights = np.exp((powers @ cues.reshape(len(cues), -1)).clip(-25, 25)).reshape(2, *cues.shape[1:])
    weights /= weights.sum(axis=2, keepdims=True) ** evenness[:, None, None]
    return weights / (weights.sum(axis=(1, 2), keepdims=True) / cues.shape[1])


def _unit(Z: Array) -> Array:
    Z = Z - Z.sum(1)[:, None] / Z.shape[1]
    return Z / ((Z * Z).sum() / Z.shape[1] + 1e-30) ** 0.5


def run(
    start: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    settings: np.ndarray,
    backend: Backend,
    tick: Callable[[], object] = lambda: None,
    restless: int = 0,
) -> np.ndarray:
    """Moves the first map, points x dimensions, through the layers. `weights` is 2 x points x edges.

    In the first `restless` layers points move so far that an old tree costs more time than building a new one.
    """
    edges = [backend.put(part) for part in symmetrise(targets, weights)]
    home = _unit(backend.put(np.ascontiguousarray(start.T, np.float32)))
    order = backend.put(np.arange(len(start), dtype=np.int32))
    springs = backend.put(np.ascontiguousarray(settings[:, :4]))
    Z, velocity = home, 0 * home
    for layer, values in enumerate(settings.tolist()):
        now = Settings(*values)
        Z = _unit(Z)
        beyond = 1 - now.rim / (((Z * Z).sum(0)) ** 0.5).clip(min=now.rim)
        Z = Z * (now.radius * (1 - now.gravity / (1 + now.gravity) * beyond))
        if layer < restless or layer % SORT_EVERY == 0:
            order = backend.sort_tree(Z, order)
        pulled, stiffness = backend.attraction(Z, edges[0], edges[1], edges[2], springs[layer])
        pushed, closeness = backend.repulsion(Z, order)
        tether = now.tether / now.radius**2
        force = pulled + pushed * (now.push / (closeness.sum() / len(start) - 0.999)) + tether * (now.radius * home - Z)
        move = force * (now.step / (stiffness + (tether + now.damping)))
        velocity = velocity * (now.momentum / (1 + now.momentum)) + move
        Z = Z + velocity
        tick()
    return np.ascontiguousarray(backend.get(Z).T)
