"""Early exaggeration: the first layers, in which attraction far outweighs repulsion, so that classes gather.

The map finds its own size here, as in t-SNE. Held to a scheduled radius, the dense stretches of a continuum would
shrink to clumps, and the rescaling would pull those apart.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from autodv_exp._utils.threads import in_parts
from autodv_exp.layout import layers
from autodv_exp.layout.kernels.backend import CPU, Array, Backend, needs_tree
from autodv_exp.layout.layers import Settings

ROW_OUTPUTS = ("attraction", "anchor")  # logarithms; the further outputs are the powers of the edges' features
ONE_SPRING = {"class_attraction": 1, "class_fade": 1, "detail_attraction": 0, "detail_fade": 1}
FIRST = Settings(**ONE_SPRING, radius=2, repulsion=0.25, damping=0.003, momentum=4, crowding=0.1)
IMBALANCE = 0.7, 1.6  # of repulsion to attraction, as far as the radius follows it in one layer


class Exaggeration(NamedTuple):
    """What the early layers are to do with one graph."""

    targets: np.ndarray  # rows x edges
    features: np.ndarray  # features x rows x edges
    outputs: Array  # ROW_OUTPUTS and features x rows
    steps: int

    def shifted(self, shift: np.ndarray, backend: Backend) -> "Exaggeration":
        """With the same added to every row's outputs."""
        return self._replace(outputs=self.outputs + backend.put(shift.astype(np.float32))[:, None])

    def held(self, factor: float, backend: Backend) -> "Exaggeration":
        """With a stronger anchor term."""
        return self.shifted(np.log(factor) * np.eye(len(self.outputs))[ROW_OUTPUTS.index("anchor")], backend)

    def draw(self, start: np.ndarray, backend: Backend, tick: Callable[[], object] = lambda: None) -> np.ndarray:
        """The map from the initial one, both rows x dimensions."""
        outputs = backend.get(self.outputs)
        weights = in_parts(_edge_weights, self.features, outputs, axis=1)
        edges = backend.put(np.ascontiguousarray(self.targets)), backend.put(weights)
        anchors = backend.put(np.exp(outputs[1]))
        home = layers.standardised(backend.put(np.ascontiguousarray(start.T, np.float32)))
        order, springs = map(backend.put, (np.arange(len(start), dtype=np.int32), np.array(FIRST[:4], np.float32)))
        now, Z, velocity = FIRST, FIRST.radius * home, 0 * home
        for _ in range(self.steps):
            order = backend.sort_tree(Z, order) if needs_tree(*Z.shape) else order
            forces = layers.forces(Z, order, edges, springs, now.repulsion, backend)
            imbalance = np.clip(_imbalance(Z, forces), *IMBALANCE)
            Z, velocity = backend.pointwise(partial(layers.moved, now), Z, velocity, home, anchors, *forces)
            Z = (Z - Z.mean(1)[:, None]) * float(imbalance**0.5)
            now = now._replace(radius=max(1e-3, (float((Z * Z).sum()) / len(start)) ** 0.5))
            tick()
        return backend.get(Z).T


def _edge_weights(features: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """2 x rows x edges, as the two springs take them."""
    logs = np.einsum("fik,fi->ik", features, outputs[len(ROW_OUTPUTS) :])
    weights = layers.normalised(logs, CPU) * np.exp(outputs[0])[:, None]
    return np.stack([weights, weights])


def _imbalance(Z: Array, forces: layers.Forces) -> float:
    """The ratio of the virials, the sums of force times position. It is 1 in a map of the size that they agree on."""
    outward, inward = float(forces.strength * (forces.repulsion * Z).sum()), -float((forces.attraction * Z).sum())
    return outward / max(inward, 1e-30)
