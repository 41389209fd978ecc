"""The attraction along the edges of a graph. Maps are float32 arrays of dimensions x points."""

import numpy as np

from autodv_exp._utils.jit import kernel
from autodv_exp._utils.threads import in_parallel

ONE = np.float32(1)


def attraction(
    Z: np.ndarray, starts: np.ndarray, targets: np.ndarray, weights: np.ndarray, springs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each point i, the sums over its edges of w (z_j - z_i) and of w. The edges come as from `symmetrise`.

    An edge has two weights, and each has a spring (strength, fade): w = Σ weight * strength / (1 + fade |z_i - z_j|²).
    """
    dims, n = Z.shape
    edges = starts.view(np.uint32), targets.view(np.uint32), weights, springs
    total = np.empty(n, np.float32)
    if dims in (2, 3):
        force = np.empty((dims, n), np.float32)
        in_parallel(_attract_in_space, n, max(1024, n >> 7), np.ascontiguousarray(Z), *edges, force, total)
        return force, total
    force = np.zeros((n, dims), np.float32)
    in_parallel(_attract, n, 1024, np.ascontiguousarray(Z.T), *edges, force, total)
    return np.ascontiguousarray(force.T), total


@kernel
def _attract_in_space(
    Z: np.ndarray,
    starts: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    springs: np.ndarray,
    force: np.ndarray,
    total: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """In two or three dimensions, where a point fits in registers."""
    last = len(Z) - 1
    strength_a, fade_a, strength_b, fade_b = springs[0], springs[1], springs[2], springs[3]
    for i in range(start, stop):
        x, y, z = Z[0, i], Z[1, i], Z[last, i]
        fx = fy = fz = stiffness = np.float32(0)
        for edge in range(starts[i], starts[i + 1]):
            j = targets[edge]
            dx, dy = Z[0, j] - x, Z[1, j] - y
            dz = Z[2, j] - z if last == 2 else np.float32(0)
            square = dx * dx + dy * dy + dz * dz
            a, b = ONE + fade_a * square, ONE + fade_b * square
            w = (strength_a * weights[0, edge] * b + strength_b * weights[1, edge] * a) / (a * b)
            fx += w * dx
            fy += w * dy
            fz += w * dz
            stiffness += w
        force[last, i] = fz
        force[0, i], force[1, i], total[i] = fx, fy, stiffness


@kernel
def _attract(
    points: np.ndarray,
    starts: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    springs: np.ndarray,
    force: np.ndarray,
    total: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """In any number of dimensions, on points x dimensions."""
    strength_a, fade_a, strength_b, fade_b = springs[0], springs[1], springs[2], springs[3]
    for i in range(start, stop):
        stiffness = np.float32(0)
        for edge in range(starts[i], starts[i + 1]):
            j, square = targets[edge], np.float32(0)
            for d in range(points.shape[1]):
                square += (points[j, d] - points[i, d]) * (points[j, d] - points[i, d])
            a, b = ONE + fade_a * square, ONE + fade_b * square
            w = (strength_a * weights[0, edge] * b + strength_b * weights[1, edge] * a) / (a * b)
            for d in range(points.shape[1]):
                force[i, d] += w * (points[j, d] - points[i, d])
            stiffness += w
        total[i] = stiffness
