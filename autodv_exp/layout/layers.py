"""The layout layers: a fixed number of steps of attraction and repulsion, under a learned schedule of settings.

All of it runs on NumPy arrays and on torch tensors alike, so that training differentiates what users run.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from autodv_exp.layout.kernels.backend import Array, Backend, needs_tree

SORT_EVERY = 4  # layers between two builds of the Barnes-Hut tree; its boxes are fitted anew in every layer
STABLE = {"step": 1.15, "momentum": 4}  # beyond these, the map oscillates


class Settings(NamedTuple):
    """What one layer does. An edge has a class weight and a detail weight, each with a spring of its own."""

    class_attraction: float
    class_fade: float  # how quickly the attraction fades with squared distance; t-SNE's is 1
    detail_attraction: float
    detail_fade: float
    radius: float  # the map's root-mean-square radius
    repulsion: float
    anchor: float = 0.02  # the attraction of each point to its initial place
    step: float = 1
    damping: float = 0.02
    momentum: float = 2  # as odds
    crowding: float = 1e-20  # further damping, in proportion to the repulsion that a point is under


class Forces(NamedTuple):
    attraction: Array
    stiffness: Array  # the sum of a point's springs
    repulsion: Array
    similarity: Array  # the sum of a point's Student-t kernel
    strength: Array  # one number, by which the repulsion is to be scaled


def schedule(knots: Array, layers: int, backend: Backend) -> Array:
    """Layers x settings, from the settings' logarithms at evenly spaced knots."""
    settings = backend.xp.exp(backend.put(interpolation(len(knots), layers)) @ knots)
    most = [STABLE.get(name, np.inf) for name in Settings._fields]
    return backend.xp.minimum(settings, backend.put(np.array(most, np.float32)))


def interpolation(knots: int, places: int) -> np.ndarray:
    """The matrix that takes values at evenly spaced knots to evenly spaced places."""
    return (1 - np.abs(np.linspace(0, knots - 1, places)[:, None] - np.arange(knots))).clip(0).astype(np.float32)


def normalised(log_weights: Array, backend: Backend) -> Array:
    """Edge weights that sum to 1 over each point's own edges, which are the last axis."""
    weights = backend.xp.exp(log_weights.clip(-25, 25))
    return weights / weights.sum(-1)[..., None]


def run(
    start: np.ndarray,
    targets: np.ndarray,
    weights: Array,
    settings: Array,
    backend: Backend,
    *,
    anchors: Array = 1,
    tick: Callable[[], object] = lambda: None,
    moving_layers: int = 0,
    rescale: Callable[[int, Array, Array], Array] = lambda layer, radius, Z: radius * Z,
) -> Array:
    """The map, dimensions x points, from the initial one, points x dimensions. `weights` is 2 x points x edges.

    `anchors` scales each point's anchor term. In the first `moving_layers`, points move so far that an old tree costs
    more time than building a new one. `rescale` takes the standardised map to a layer's radius.
    """
    edges = backend.put(np.ascontiguousarray(targets)), weights
    home = standardised(backend.put(np.ascontiguousarray(start.T, np.float32)))
    order = backend.put(np.arange(len(start), dtype=np.int32))
    Z, velocity = home, 0 * home
    for layer, values in enumerate(settings):
        now = Settings(*values)
        Z = backend.between_layers(backend.pointwise(partial(rescale, layer, now.radius), standardised(Z)))
        if needs_tree(*Z.shape) and (layer < moving_layers or layer % SORT_EVERY == 0):
            order = backend.sort_tree(Z, order)
        found = forces(Z, order, edges, values[:4], now.repulsion, backend)
        Z, velocity = backend.pointwise(partial(moved, now), Z, velocity, home, anchors, *found)
        tick()
    return Z


def forces(
    Z: Array, order: Array, edges: tuple[Array, Array], springs: Array, repulsion: Array, backend: Backend
) -> Forces:
    attraction, stiffness = backend.attraction(Z, *edges, springs)
    outward, similarity = backend.repulsion(Z, order)
    return Forces(attraction, stiffness, outward, similarity, repulsion / (similarity.sum() / Z.shape[1] - 0.999))


def contracted(Z: Array, targets: np.ndarray, weights: Array, share: Array, backend: Backend) -> Array:
    """Each point moved a share of the way to where a random walk of about 32 steps from it ends, on average."""
    edges = backend.put(np.ascontiguousarray(targets)), backend.xp.stack([weights, weights])
    plain_spring = backend.put(np.array([1, 0, 0, 0], np.float32))
    Z = now = before = Z - Z.mean(1)[:, None]
    for momentum in (0,) * 2 + (0.25,) * 4 + (0.5,) * 9:
        pull, stiffness = backend.attraction(now, *edges, plain_spring)
        moved = now + pull / stiffness
        now, before = moved + momentum * (moved - before), now
    return Z + share * (now - now.mean(1)[:, None] - Z)


def moved(now: Settings, Z: Array, velocity: Array, home: Array, anchors: Array, *forces: Array) -> tuple[Array, Array]:
    """The map and its velocity after one step under the `Forces`."""
    attraction, stiffness, repulsion, similarity, strength = forces
    repulsion, damping = repulsion * strength, similarity * (strength * now.crowding) + now.damping
    anchor = now.anchor / now.radius**2 * anchors
    force = attraction + repulsion + anchor * (now.radius * home - Z)
    velocity = velocity * (now.momentum / (1 + now.momentum)) + force * (now.step / (stiffness + anchor + damping))
    return Z + velocity, velocity


def standardised(Z: Array) -> Array:
    """The map centred and at a root-mean-square radius of 1."""
    Z = Z - Z.mean(1)[:, None]
    return Z / ((Z * Z).sum() / Z.shape[1] + 1e-30) ** 0.5
