"""The heavy steps of a map, as one object that says where they run."""

from typing import Any

import numpy as np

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

    def sort_tree(self, Z: Array, order: Array) -> Array:
        return forces.sort_tree(Z, order)

    def push(self, Z: Array, order: Array) -> tuple[Array, Array]:
        return forces.push(Z, order)

    def pull(self, Z: Array, starts: Array, targets: Array, weights: Array, springs: Array) -> tuple[Array, Array]:
        return forces.pull(Z, starts.view(np.uint32), targets.view(np.uint32), weights, springs)

    def neighbours(self, rows: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Each row's k nearest other rows, or all if there are fewer, and their squared distances, nearest first."""
        return neighbours.by_distance(rows, rows, self.nearest(rows, rows, min(k + 1, len(rows))), skip_self=True)


CPU = Backend()
