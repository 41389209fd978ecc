"""The heavy steps of a map, as one object that says where they run."""

from typing import Any

import numpy as np
from numba import njit, prange

from autodv_exp.layout import forces, neighbours

Array = Any  # a NumPy array or a torch tensor; code that takes one uses only what both have


class Backend:
    """Runs on the CPU, compiled. `TorchBackend` does the same on a torch device."""

    def put(self, array: np.ndarray) -> Array:
        return array

    def get(self, array: Array) -> np.ndarray:
        return array

    def nearest(self, queries: np.ndarray, rows: np.ndarray, k: int) -> np.ndarray:
        return neighbours.nearest(queries, rows, k)

    def meet(self, edges: Array, targets: Array, at_source: Array, at_target: Array) -> tuple[Array, Array]:
        """Adds both ends' values to each edge's and drops what is negative, in place. Also gives each row's mean."""
        return edges, _meet(edges, targets, at_source, at_target)

    def sort_tree(self, Z: Array, order: Array) -> Array:
        return forces.sort_tree(Z, order)

    def push(self, Z: Array, order: Array) -> tuple[Array, Array]:
        return forces.push(Z, order)

    def pull(self, Z: Array, starts: Array, targets: Array, weights: Array, springs: Array) -> tuple[Array, Array]:
        return forces.pull(Z, starts.view(np.uint32), targets.view(np.uint32), weights, springs)

    def neighbours(self, rows: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Each row's k nearest other rows, or all if there are fewer, and their squared distances, nearest first."""
        return neighbours.by_distance(rows, rows, self.nearest(rows, rows, min(k + 1, len(rows))), skip_self=True)


@njit(parallel=True, fastmath=True, cache=True)
def _meet(edges: np.ndarray, targets: np.ndarray, at_source: np.ndarray, at_target: np.ndarray) -> np.ndarray:
    means, share = np.zeros_like(at_source), np.float32(1 / targets.shape[1])
    for i in prange(len(targets)):
        for k in range(targets.shape[1]):
            j = np.uint32(targets[i, k])
            for c in range(edges.shape[2]):
                edges[i, k, c] = value = max(edges[i, k, c] + at_source[i, c] + at_target[j, c], np.float32(0))
                means[i, c] += share * value
    return means


CPU = Backend()
