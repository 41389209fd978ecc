"""The attraction along the edges of a graph. Maps are float32 arrays of dimensions x points."""

import numpy as np

from autodv_exp._utils.jit import kernel
from autodv_exp._utils.threads import in_parallel, in_parts

PARTS, FEWEST_ROWS = 4, 1024  # an edge writes to both ends, so each part of the rows costs an array of sums
BLOCK_ROWS = 48  # whose edges are gathered at a time, so that the arithmetic on them is vectorised
ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)


def attraction(
    Z: np.ndarray, targets: np.ndarray, weights: np.ndarray, springs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each point i, the sums of w (z_j - z_i) and of w over its edges, both its own and those that run to it.

    `targets` is points x edges, and `weights` 2 x points x edges, or 1 x where both are the same. Each has a spring
    (strength, fade): w = Σ weight * strength / (1 + fade |z_i - z_j|²) / 2.
    """
    (dims, n), k = Z.shape, targets.shape[1]
    points, parts = np.stack(list(Z), axis=1), min(PARTS, -(-n // FEWEST_ROWS))
    edges = targets.ravel().view(np.uint32), weights[0].ravel(), weights[-1].ravel(), springs
    sums = np.empty((parts, n, dims + 1), np.float32)

    def pull(part: int, _: int) -> None:
        sums[part], work = 0, np.empty((dims + 1, BLOCK_ROWS * k), np.float32)
        _attract((0,) * dims, points, *edges, work, sums[part], part * n // parts, (part + 1) * n // parts)

    in_parallel(pull, parts, 1)
    total = in_parts(lambda part: np.ascontiguousarray(sum(part[1:], part[0]).T), sums, axis=1)
    return total[:dims], total[dims]


@kernel
def _attract(
    axes: tuple[int, ...],
    points: np.ndarray,
    targets: np.ndarray,
    weights_a: np.ndarray,
    weights_b: np.ndarray,
    springs: np.ndarray,
    work: np.ndarray,
    sums: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """`axes` has an item for each dimension. A tuple's length is known when compiling, so the loops over it unroll."""
    dims, k = len(axes), len(targets) // len(points)
    strength_a, fade_a, strength_b, fade_b = HALF * springs[0], springs[1], HALF * springs[2], springs[3]
    for first in range(start, stop, BLOCK_ROWS):
        rows, at = min(BLOCK_ROWS, stop - first), np.uint64(first * k)
        for row in range(rows):
            for slot in range(k):
                place = np.uint64(row * k + slot)
                j = targets[at + place]
                for d in range(dims):
                    work[d, place] = points[j, d] - points[np.uint64(first + row), d]
        for edge in range(np.uint64(rows * k)):
            square = ZERO
            for d in range(dims):
                square += work[d, edge] * work[d, edge]
            a, b = ONE + fade_a * square, ONE + fade_b * square
            w = (strength_a * weights_a[at + edge] * b + strength_b * weights_b[at + edge] * a) / (a * b)
            work[dims, edge] = w
            for d in range(dims):
                work[d, edge] *= w
        for edge in range(np.uint64(rows * k)):
            j = targets[at + edge]
            for d in range(dims):
                sums[j, d] -= work[d, edge]
            sums[j, dims] += work[dims, edge]
        for row in range(rows):
            for d in range(dims + 1):
                total = ZERO
                for slot in range(k):
                    total += work[d, np.uint64(row * k + slot)]
                sums[np.uint64(first + row), d] += total
