"""The optimiser: a fixed number of steps of attraction and repulsion, or *layers*, under a schedule of settings.

All of it runs on NumPy arrays and on torch tensors alike, so that training differentiates what users run.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from autodv_exp.layout.kernels.backend import Array, Backend, needs_tree

STABLE = {"step": 1.15, "momentum": 4}  # beyond these, the map oscillates
IMBALANCE = 0.7, 1.6  # of repulsion to attraction, as far as a free map's size follows it in one layer
SMALLEST_RADIUS = 1e-3  # of a free map; the anchor term is divided by its square
OWN_SIMILARITY = 0.999  # a point's kernel with itself is 1. A little is left, for a map with no two points in reach
WALK = (0,) * 2 + (0.25,) * 4 + (0.5,) * 9  # with these momenta, 15 steps of a random walk reach as far as 32


class Settings(NamedTuple):
    """What one layer does. An edge has a class weight and a detail weight, each with a spring of its own."""

    class_attraction: float
    class_fade: float  # how quickly the attraction fades with squared distance; t-SNE's is 1
    detail_attraction: float
    detail_fade: float
    radius: float  # the map's root-mean-square radius
    repulsion: float
    anchor: float  # the attraction of each point to its initial place
    step: float
    damping: float
    momentum: float  # as odds
    crowding: float  # further damping, in proportion to the repulsion that a point is under


class LayerSchedule(NamedTuple):
    settings: Array  # layers x Settings
    free: bool = False  # whether the map finds its own size, from the first layer's radius on


class Forces(NamedTuple):
    """What acts on the points beside their repulsion."""

    targets: np.ndarray  # points x edges
    edge_weights: Array  # springs x points x edges. One alone serves as both the class and the detail weight
    anchors: Array  # each point's factor on the anchor term


def exaggeration(layers: int, backend: Backend) -> LayerSchedule:
    """Attraction at four times the repulsion, so that classes gather, as in t-SNE's early exaggeration.

    The size is free: held to a radius, the dense stretches of a continuum would shrink to clumps, and the rescaling
    would pull those apart.
    """
    spring = {"class_attraction": 1, "class_fade": 1, "detail_attraction": 0, "detail_fade": 1}
    now = Settings(**spring, radius=2, repulsion=0.25, anchor=0.02, step=1, damping=0.003, momentum=4, crowding=0.1)
    return LayerSchedule(backend.put(np.tile(np.array(now, np.float32), (layers, 1))), free=True)


def opening(knots: Array, layers: int, backend: Backend) -> LayerSchedule:
    """From the settings' logarithms at evenly spaced knots, knots x settings."""
    settings = backend.xp.exp(backend.put(interpolation(len(knots), layers)) @ knots)
    most = [STABLE.get(name, np.inf) for name in Settings._fields]
    return LayerSchedule(backend.xp.minimum(settings, backend.put(np.array(most, np.float32))))


def interpolation(knots: int, places: int) -> np.ndarray:
    """The matrix that takes values at evenly spaced knots to evenly spaced places."""
    return (1 - np.abs(np.linspace(0, knots - 1, places)[:, None] - np.arange(knots))).clip(0).astype(np.float32)


def run(
    start: Array, forces: Forces, schedule: LayerSchedule, backend: Backend, tick: Callable[[], object] = lambda: None
) -> Array:
    """The map from the initial one, both dimensions x points. `tick` is called after each layer."""
    targets, (dims, n) = backend.put(np.ascontiguousarray(forces.targets)), start.shape
    order = backend.put(np.arange(n, dtype=np.int32))
    home = start - start.mean(1)[:, None]
    Z = home = home / _radius(home)
    velocity, growth = 0 * home, None
    for values in schedule.settings:
        now, Z = Settings(*values), Z - Z.mean(1)[:, None]
        radius = _radius(Z)
        now = now._replace(radius=(growth * radius).clip(min=SMALLEST_RADIUS)) if growth is not None else now
        Z = backend.between_layers(Z * (now.radius / radius))
        order = backend.sort_tree(Z, order) if needs_tree(dims, n) else order
        attraction, stiffness = backend.attraction(Z, targets, forces.edge_weights, values[:4])
        repulsion, similarity = backend.repulsion(Z, order)
        strength = now.repulsion / (similarity.sum() / n - OWN_SIMILARITY)
        if schedule.free:  # the virials, or sums of force times position, are equal in a map of the right size
            outward, inward = strength * (repulsion * Z).sum(), -(attraction * Z).sum()
            growth = (outward / inward.clip(min=1e-30)).clip(*IMBALANCE) ** 0.5
        state = Z, velocity, home, forces.anchors, attraction, stiffness, repulsion, similarity
        Z, velocity = backend.pointwise(partial(_moved, now, strength), *state)
        tick()
    return Z


def contracted(Z: Array, targets: np.ndarray, weights: Array, share: Array, backend: Backend) -> Array:
    """Each point moved a share of the way to where a random walk from it ends, on average."""
    edges = backend.put(np.ascontiguousarray(targets)), weights[None]
    plain_spring = backend.put(np.array([1, 0, 0, 0], np.float32))
    Z = now = before = Z - Z.mean(1)[:, None]
    for momentum in WALK:
        pull, stiffness = backend.attraction(now, *edges, plain_spring)
        moved = now + pull / stiffness
        now, before = moved + momentum * (moved - before), now
    return Z + share * (now - now.mean(1)[:, None] - Z)


def _moved(now: Settings, strength: Array, *state: Array) -> tuple[Array, Array]:
    """The map and its velocity after a step, which for each point is its force over the sum of its springs."""
    Z, velocity, home, anchors, attraction, stiffness, repulsion, similarity = state
    anchor = now.anchor / now.radius**2 * anchors
    force = attraction + strength * repulsion + anchor * (now.radius * home - Z)
    springs = stiffness + anchor + similarity * (strength * now.crowding) + now.damping
    velocity = velocity * (now.momentum / (1 + now.momentum)) + force * (now.step / springs)
    return Z + velocity, velocity


def _radius(centred: Array) -> Array:
    return ((centred * centred).sum() / centred.shape[1] + 1e-30) ** 0.5
