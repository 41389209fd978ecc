"""The builder of forces, at every size: each strength is the exponential of a linear function of named inputs.

A phase of the layout has a matrix of weights, outputs x width, for each input that it reads. `early.edges.rank` would
be that of the early phase for the edges' input `rank`. The edges have an output for each spring, and the rows one for
the anchor term and then one for each spring.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from autodv_exp.layout.edge_network import Weights
from autodv_exp.layout.kernels.backend import Array, Backend
from autodv_exp.layout.layers import Forces

EDGE_LOGS, ROW_LOGS = 25, 8  # the outputs' bounds, which keep sums and products of the strengths within float32


class Inputs(NamedTuple):
    targets: np.ndarray  # rows x edges
    edges: Mapping[str, Array]  # each width x rows x edges. Edges past the targets' are left out
    rows: Mapping[str, Array]  # each width x rows


def build(weights: Weights, phase: str, inputs: Inputs, backend: Backend, hold: float = 1) -> Forces:
    """A row's edge weights sum to its own output for that spring. `hold` multiplies the anchor terms."""
    own, read = _read(weights, f"{phase}.edges", inputs.edges)
    of_row = backend.xp.exp(row_outputs(weights, phase, inputs))

    def edge_weights(totals: Array, *read: Array) -> Array:
        shares = _exponential(own, read, inputs.targets, backend)
        return shares * (totals / shares.sum(2))[..., None]

    return Forces(inputs.targets, backend.pointwise(edge_weights, of_row[1:], *read, axis=1), hold * of_row[0])


def row_outputs(weights: Weights, phase: str, inputs: Inputs) -> Array:
    return _linear(*_read(weights, f"{phase}.rows", inputs.rows)).clip(-ROW_LOGS, ROW_LOGS)


def edge_strengths(weights: Weights, phase: str, inputs: Inputs, backend: Backend) -> Array:
    return _exponential(*_read(weights, f"{phase}.edges", inputs.edges), inputs.targets, backend)


def _read(weights: Weights, prefix: str, inputs: Mapping[str, Array]) -> tuple[list[Array], list[Array]]:
    """The matrices under the prefix, and their inputs."""
    names = [name for name in inputs if f"{prefix}.{name}" in weights]
    return [weights[f"{prefix}.{name}"] for name in names], [inputs[name] for name in names]


def _linear(matrices: list[Array], inputs: Sequence[Array]) -> Array:
    pairs = zip(matrices, inputs, strict=True)
    return sum((matrix @ x.reshape(len(x), -1)).reshape(-1, *x.shape[1:]) for matrix, x in pairs)


def _exponential(matrices: list[Array], inputs: Sequence[Array], targets: Array, backend: Backend) -> Array:
    return backend.xp.exp(_linear(matrices, inputs)[..., : targets.shape[1]].clip(-EDGE_LOGS, EDGE_LOGS))
