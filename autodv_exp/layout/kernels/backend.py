"""The heavy steps of a map, as one object that says where they run. Maps are float32, dimensions x points."""

from collections.abc import Callable
from typing import Any

import numpy as np

from autodv_exp._utils.threads import in_parts
from autodv_exp.layout.kernels import attraction, edges, mesh, repulsion, tree
from autodv_exp.neighbors.search import Found, neighbours_of, search

Array = Any  # a NumPy array or a torch tensor; code that takes one uses only what both have


class Backend:
    """Runs on the CPU, compiled. `TorchBackend` does the same on a torch device."""

    xp: Any = np  # the library of its arrays

    def put(self, array: np.ndarray) -> Array:
        return array

    def get(self, array: Array) -> np.ndarray:
        return array

    def search(self, queries: np.ndarray, rows: np.ndarray, k: int) -> Found:
        """Each query's k nearest rows and their squared distances, nearest first. Approximate among many rows."""
        return search(queries, rows, k)

    def nearest(self, queries: np.ndarray, rows: np.ndarray, k: int) -> np.ndarray:
        return self.search(queries, rows, k)[0]

    def neighbours(self, rows: np.ndarray, k: int) -> Found:
        """Like `search`, for each row's k nearest other rows, or all if there are fewer."""
        return neighbours_of(rows, k, self.search)

    def pass_messages(
        self, values: Array, weights: Array, targets: Array, at_source: Array, at_target: Array
    ) -> tuple[Array, Array]:
        """Each edge's `values @ weights` plus both ends' values, without what is negative, and each row's mean."""
        return edges.pass_messages(values, weights, targets, at_source, at_target)

    def pointwise(self, function: Callable[..., Any], *arrays: Array, axis: int = -1) -> Any:
        """`function(*arrays)`, where it treats each point along the axis alone."""
        return in_parts(function, *arrays, axis=axis) if self.xp is np else function(*arrays)

    def sort_tree(self, Z: Array, order: Array) -> Array:
        """The order of the points in a k-d tree, which `repulsion` takes if it `needs_tree`."""
        return tree.sort_tree(Z, order)

    def repulsion(self, Z: Array, order: Array) -> tuple[Array, Array]:
        return mesh.repulsion(Z) if mesh.suits(*Z.shape) else repulsion.repulsion(Z, order)

    def between_layers(self, Z: Array) -> Array:
        """Where training limits the gradient."""
        return Z

    def attraction(self, Z: Array, targets: Array, weights: Array, springs: Array) -> tuple[Array, Array]:
        return attraction.attraction(Z, targets, weights, springs)


def needs_tree(dims: int, points: int) -> bool:
    return points > repulsion.EXACT_POINTS and not mesh.suits(dims, points)


CPU = Backend()
