"""A balanced k-d tree that is implicit in an order of the points. Maps are float32 arrays of dimensions x points.

Node 1 holds all points, and the children 2n and 2n + 1 of node n hold its halves.
"""

from typing import NamedTuple

import numpy as np

from autodv_exp._utils.jit import kernel
from autodv_exp._utils.threads import in_parallel

LEAF_POINTS = 32
SUBTREE_LEVELS = 7  # a thread takes a subtree of so many levels at a time, which stays in its cache


class PointTree(NamedTuple):
    points: np.ndarray  # dimensions x points, in the tree's order
    boxes: np.ndarray  # nodes x 3 x dimensions: the centre of mass, the low corner and the high corner
    sizes: np.ndarray  # nodes x 3: the mass, the squared diagonal, and the mean squared distance from the centre


def depth_of(points: int) -> int:
    return ((points - 1) // LEAF_POINTS).bit_length()


def sort_tree(Z: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The order that halves each node along its widest axis. Starting from the previous order is quicker."""
    order, points, depth = order.copy(), _in_order(Z, order), depth_of(len(order))
    top = max(0, depth - SUBTREE_LEVELS)
    for level in range(top):
        in_parallel(_split, 1 << level, 1 << level >> 6, points, order, level, level + 1)
    in_parallel(_split, 1 << top, 1, points, order, top, depth)
    return order


def summarise(Z: np.ndarray, order: np.ndarray) -> PointTree:
    depth = depth_of(len(order))
    top = max(0, depth - SUBTREE_LEVELS - 2)
    boxes, sizes = np.empty((2 << depth, 3, len(Z)), np.float32), np.empty((2 << depth, 3), np.float32)
    tree = PointTree(_in_order(Z, order), boxes, sizes)
    in_parallel(_summarise, 1 << top, 1, *tree, depth, top, depth + 1)
    _summarise(*tree, depth, 0, top, 0, 1)
    return tree


def _in_order(Z: np.ndarray, order: np.ndarray) -> np.ndarray:
    points = np.empty(Z.shape, np.float32)
    in_parallel(_gather, len(order), 2**16, np.ascontiguousarray(Z), order.view(np.uint32), points)
    return points


@kernel
def _gather(Z: np.ndarray, order: np.ndarray, points: np.ndarray, start: int, stop: int) -> None:
    for d in range(len(Z)):
        for i in range(np.uint32(start), np.uint32(stop)):
            points[d, i] = Z[d, order[i]]


@kernel
def _bounds(values: np.ndarray) -> tuple[float, float]:
    low = high = values[0]
    for i in range(len(values)):
        low = values[i] if values[i] < low else low
        high = values[i] if values[i] > high else high
    return low, high


@kernel
def _split(points: np.ndarray, order: np.ndarray, top: int, bottom: int, start: int, stop: int) -> None:
    """Halves the nodes start..stop of level `top`, and their descendants above level `bottom`, by quickselect."""
    dims, n = points.shape
    for level in range(top, bottom):
        for node in range(start << (level - top), stop << (level - top)):
            low, middle, high = node * n >> level, (2 * node + 1) * n >> (level + 1), ((node + 1) * n >> level) - 1
            widest, axis = -1.0, 0
            for d in range(dims):
                least, most = _bounds(points[d, low : high + 1])
                if most - least > widest:
                    widest, axis = most - least, d
            keys = points[axis]
            while low < high:
                pivot, i, j = keys[middle], low, high
                while i <= j:
                    while keys[np.uint32(i)] < pivot:
                        i += 1
                    while keys[np.uint32(j)] > pivot:
                        j -= 1
                    if i <= j:
                        a, b = np.uint32(i), np.uint32(j)
                        order[a], order[b] = order[b], order[a]
                        for d in range(dims):
                            points[d, a], points[d, b] = points[d, b], points[d, a]
                        i, j = i + 1, j - 1
                if j < middle:
                    low = i
                if middle < i:
                    high = j


@kernel
def _summarise(
    points: np.ndarray, boxes: np.ndarray, sizes: np.ndarray, depth: int, top: int, bottom: int, start: int, stop: int
) -> None:
    """Fills in the nodes start..stop of level `top`, and their descendants above level `bottom`, from below."""
    dims, n = points.shape
    for level in range(bottom - 1, top - 1, -1):
        for place in range(start << (level - top), stop << (level - top)):
            node, first, last = (1 << level) + place, place * n >> level, (place + 1) * n >> level
            a, b, mass = 2 * node, 2 * node + 1, np.float32(last - first)
            diagonal = squares = np.float32(0)
            if level < depth:
                squares = sizes[a, 0] * sizes[a, 2] + sizes[b, 0] * sizes[b, 2]
            for d in range(dims):
                if level < depth:
                    low = boxes[a, 1, d] if boxes[a, 1, d] < boxes[b, 1, d] else boxes[b, 1, d]
                    high = boxes[a, 2, d] if boxes[a, 2, d] > boxes[b, 2, d] else boxes[b, 2, d]
                    apart = boxes[b, 0, d] - boxes[a, 0, d]
                    centre = boxes[a, 0, d] + apart * sizes[b, 0] / mass
                    squares += apart * apart * sizes[a, 0] * sizes[b, 0] / mass
                else:
                    values = points[d, first:last]
                    low = high = values[0]
                    offsets = np.float32(0)
                    for i in range(len(values)):
                        low = values[i] if values[i] < low else low
                        high = values[i] if values[i] > high else high
                        offsets += values[i] - values[0]
                        squares += (values[i] - values[0]) * (values[i] - values[0])
                    centre = values[0] + offsets / mass
                    squares -= offsets * offsets / mass
                boxes[node, 0, d], boxes[node, 1, d], boxes[node, 2, d] = centre, low, high
                diagonal += (high - low) * (high - low)
            sizes[node, 0], sizes[node, 1], sizes[node, 2] = mass, diagonal, squares / mass
