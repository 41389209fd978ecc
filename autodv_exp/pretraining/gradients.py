"""Backpropagation through the layout layers: the compiled forces, with their vector-Jacobian products."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from autodv_exp._utils.jit import kernel
from autodv_exp._utils.threads import in_parallel
from autodv_exp.layout.kernels.backend import CPU
from autodv_exp.layout.kernels.torch_backend import TorchBackend

POINT_GROWTH, TOTAL_GROWTH = 1.5, 4  # how far the gradient may grow on its way back, in one point and in all
ZERO, HALF, ONE, TWO = np.float32(0), np.float32(0.5), np.float32(1), np.float32(2)


class DifferentiableBackend(TorchBackend):
    """For one map in two or three dimensions, on the CPU."""

    def __init__(self) -> None:
        super().__init__("cpu")
        self.limits: tuple[float, float] | None = None

    def put(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array)

    def get(self, array: Tensor) -> np.ndarray:
        return _numpy(array)

    def sort_tree(self, Z: Tensor, order: Tensor) -> Tensor:
        return self.put(CPU.sort_tree(_numpy(Z), _numpy(order)))

    def attraction(self, Z: Tensor, targets: Tensor, weights: Tensor, springs: Tensor) -> Any:
        return _Attraction.apply(Z, targets, weights.expand(2, -1, -1), springs)

    def repulsion(self, Z: Tensor, order: Tensor) -> Any:
        return _Repulsion.apply(Z, order)

    def between_layers(self, Z: Tensor) -> Tensor:
        if Z.requires_grad:
            Z.register_hook(partial(self._clipped, float(_numpy(Z).std())))
        return Z

    def _clipped(self, size: float, gradient: Tensor) -> Tensor:
        """Where two points pass close by, the gradient grows without bound, and would drown that of all the others.

        The limits come from the last layer. A limit in median gradients would cut off scores that rest on few points.
        """
        values = _numpy(gradient)
        norms = size * np.sqrt((values * values).sum(axis=0)) + np.float32(1e-15)
        self.limits = self.limits or (POINT_GROWTH * norms.max(), TOTAL_GROWTH * np.linalg.norm(norms))
        shares = np.minimum(1, self.limits[0] / norms)
        return torch.from_numpy(values * shares * min(1, self.limits[1] / np.linalg.norm(norms * shares)))


def detached(value: Any) -> Any:
    """Tuples and dictionaries of tensors, as the same of NumPy arrays."""
    if isinstance(value, dict):
        return {key: detached(part) for key, part in value.items()}
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(detached, value))
    return value.detach().numpy() if isinstance(value, Tensor) else value


def _numpy(tensor: Tensor) -> np.ndarray:
    return np.ascontiguousarray(tensor.detach().numpy())


class _Attraction(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, Z: Tensor, targets: Tensor, weights: Tensor, springs: Tensor) -> Any:
        ctx.inputs = tuple(map(_numpy, (Z, targets, weights, springs)))
        return tuple(map(torch.from_numpy, CPU.attraction(*ctx.inputs)))

    @staticmethod
    def backward(ctx: Any, of_force: Tensor, of_stiffness: Tensor) -> Any:
        Z, targets, weights, springs = ctx.inputs
        points = np.zeros((Z.shape[1], 8), np.float32)
        points[:, : len(Z)], points[:, 3 : 3 + len(Z)], points[:, 6] = Z.T, _numpy(of_force).T, _numpy(of_stiffness)
        of_Z, of_weights, of_springs = np.zeros((len(points), 3), np.float32), np.empty_like(weights), 0 * springs
        scratch = np.empty((7, targets.shape[1]), np.float32)
        _attraction_vjp(points, targets.view(np.uint32), weights, springs, scratch, of_Z, of_weights, of_springs)
        return torch.from_numpy(of_Z.T[: len(Z)]), None, torch.from_numpy(of_weights), torch.from_numpy(of_springs)


class _Repulsion(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, Z: Tensor, order: Tensor) -> Any:
        ctx.Z = _numpy(Z)
        return tuple(map(torch.tensor, CPU.repulsion(ctx.Z, _numpy(order))))

    @staticmethod
    def backward(ctx: Any, of_force: Tensor, of_similarity: Tensor) -> Any:
        of_Z = np.empty_like(ctx.Z)
        in_parallel(_repulsion_vjp, of_Z.shape[1], 512, ctx.Z, _numpy(of_force), _numpy(of_similarity), of_Z)
        return torch.from_numpy(of_Z), None


@kernel
def _attraction_vjp(
    points: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    springs: np.ndarray,
    work: np.ndarray,
    of_Z: np.ndarray,
    of_weights: np.ndarray,
    of_springs: np.ndarray,
) -> None:
    """A row of `points` holds a place, the gradient in its force, and that in its stiffness. Each edge pulls both ends.

    A point's edges are gathered into `work` first, so that the arithmetic is vectorised.
    """
    strength_a, fade_a, strength_b, fade_b = HALF * springs[0], springs[1], HALF * springs[2], springs[3]
    of_strength_a = of_fade_a = of_strength_b = of_fade_b = ZERO
    for i in range(len(targets)):
        for k in range(targets.shape[1]):
            j = targets[i, k]
            for d in range(3):
                work[d, k], work[3 + d, k] = points[j, d] - points[i, d], points[i, 3 + d] - points[j, 3 + d]
            work[6, k] = points[i, 6] + points[j, 6]
        for k in range(targets.shape[1]):
            dx, dy, dz, ux, uy, uz = work[0, k], work[1, k], work[2, k], work[3, k], work[4, k], work[5, k]
            square, of_w = dx * dx + dy * dy + dz * dz, ux * dx + uy * dy + uz * dz + work[6, k]
            qa, qb = ONE / (ONE + fade_a * square), ONE / (ONE + fade_b * square)
            a, b = weights[0, i, k] * qa, weights[1, i, k] * qb
            of_weights[0, i, k], of_weights[1, i, k] = of_w * strength_a * qa, of_w * strength_b * qb
            of_strength_a, of_fade_a = of_strength_a + of_w * a, of_fade_a - of_w * a * qa * square
            of_strength_b, of_fade_b = of_strength_b + of_w * b, of_fade_b - of_w * b * qb * square
            w = strength_a * a + strength_b * b
            slope = -TWO * of_w * (strength_a * a * qa * fade_a + strength_b * b * qb * fade_b)
            work[0, k], work[1, k], work[2, k] = w * ux + slope * dx, w * uy + slope * dy, w * uz + slope * dz
        x = y = z = ZERO
        for k in range(targets.shape[1]):
            j = targets[i, k]
            x, y, z = x + work[0, k], y + work[1, k], z + work[2, k]
            for d in range(3):
                of_Z[j, d] += work[d, k]
        of_Z[i, 0], of_Z[i, 1], of_Z[i, 2] = of_Z[i, 0] - x, of_Z[i, 1] - y, of_Z[i, 2] - z
    of_springs[0], of_springs[1] = HALF * of_strength_a, strength_a * of_fade_a
    of_springs[2], of_springs[3] = HALF * of_strength_b, strength_b * of_fade_b


@kernel
def _repulsion_vjp(
    Z: np.ndarray, of_force: np.ndarray, of_similarity: np.ndarray, of_Z: np.ndarray, start: int, stop: int
) -> None:
    """Over all pairs, whatever the forward pass approximated."""
    last = len(Z) - 1
    solid = np.float32(last - 1)
    for i in range(start, stop):
        x = y = z = ZERO
        for j in range(Z.shape[1]):
            dx, dy, dz = Z[0, i] - Z[0, j], Z[1, i] - Z[1, j], solid * (Z[last, i] - Z[last, j])
            ux, uy = of_force[0, i] - of_force[0, j], of_force[1, i] - of_force[1, j]
            uz = of_force[last, i] - of_force[last, j]
            q = ONE / (ONE + dx * dx + dy * dy + dz * dz)
            along = TWO * (TWO * q * (ux * dx + uy * dy + uz * dz) + of_similarity[i] + of_similarity[j])
            x, y, z = x + q * q * (ux - along * dx), y + q * q * (uy - along * dy), z + q * q * (uz - along * dz)
        of_Z[last, i] = z
        of_Z[0, i], of_Z[1, i] = x, y
