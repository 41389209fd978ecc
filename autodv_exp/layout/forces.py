"""The compiled forces of a layout layer. Maps are float32 arrays of dimensions x points.

The push between all pairs goes through a balanced k-d tree that is implicit in an order of the points: node 1 holds
them all, and the children 2n and 2n + 1 of node n hold its halves.
"""

import numpy as np
from numba import njit, prange

LEAF_POINTS = 32
OPENING = 0.6  # a node acts as one mass if its squared diagonal is under this share of its squared distance


@njit(cache=True)
def depth_of(points: int) -> int:
    depth = 0
    while points > LEAF_POINTS << depth:
        depth += 1
    return depth


@njit(cache=True)
def _select(points: np.ndarray, axis: int, order: np.ndarray, low: int, high: int, middle: int) -> None:
    """Quickselect: afterwards no point in low..middle lies beyond one in middle..high. `order` moves with them."""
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
                for d in range(len(points)):
                    points[d, a], points[d, b] = points[d, b], points[d, a]
                i, j = i + 1, j - 1
        if j < middle:
            low = i
        if middle < i:
            high = j


@njit(parallel=True, cache=True)
def _gathered(Z: np.ndarray, order: np.ndarray, dims: int) -> np.ndarray:
    """The points in the given order, padded with zeros to `dims`."""
    points = np.empty((dims, len(order)), np.float32)
    for i in prange(len(order)):
        for d in range(dims):
            points[d, i] = Z[d, order[i]] if d < len(Z) else 0
    return points


@njit(fastmath=True, cache=True)
def _bounds(values: np.ndarray) -> tuple[float, float]:
    low = high = values[0]
    for i in range(len(values)):
        low, high = min(low, values[i]), max(high, values[i])
    return low, high


@njit(parallel=True, fastmath=True, cache=True)
def sort_tree(Z: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The order that halves each node along its widest axis. Starting from the previous order is quicker."""
    dims, n = Z.shape
    order, points = order.copy(), _gathered(Z, order, dims)
    for level in range(depth_of(n)):
        for place in prange(1 << level):
            node = np.int64(place)
            start, stop = node * n >> level, (node + 1) * n >> level
            widest, axis = -1.0, 0
            for d in range(dims):
                low, high = _bounds(points[d, start:stop])
                if high - low > widest:
                    widest, axis = high - low, d
            _select(points, axis, order, start, stop - 1, (2 * node + 1) * n >> (level + 1))
    return order


@njit(fastmath=True, cache=True)
def _summarise(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's corners and its (centre, mass, squared diagonal), from 3-D points in tree order."""
    n = points.shape[1]
    depth = depth_of(n)
    leaves = 1 << depth
    low, high = np.zeros((2 * leaves, 3), np.float32), np.zeros((2 * leaves, 3), np.float32)
    nodes = np.zeros((2 * leaves, 5), np.float32)
    for node in range(2 * leaves - 1, 0, -1):
        a, b = 2 * node, 2 * node + 1
        start, stop = (node - leaves) * n >> depth, (node - leaves + 1) * n >> depth
        nodes[node, 3] = stop - start if node >= leaves else nodes[a, 3] + nodes[b, 3]
        for d in range(3):
            if node >= leaves:
                (least, most), total = _bounds(points[d, start:stop]), points[d, start:stop].sum()
            else:
                least, most = min(low[a, d], low[b, d]), max(high[a, d], high[b, d])
                total = nodes[a, d] * nodes[a, 3] + nodes[b, d] * nodes[b, 3]
            low[node, d], high[node, d], nodes[node, d] = least, most, total / nodes[node, 3]
            nodes[node, 4] += (most - least) ** 2
    return low, high, nodes


@njit(fastmath=True, error_model="numpy", cache=True)
def _add_push(target: np.ndarray, sources: np.ndarray, count: int, flat: bool, out: np.ndarray) -> None:
    """Adds to `out`, as x, y, z and kernel sum, what the first `count` sources (x, y, z, mass) do to the targets."""
    xs, ys, zs, masses, one = sources[0], sources[1], sources[2], sources[3], np.float32(1)
    for i in range(target.shape[1]):
        x, y, z = target[0, i], target[1, i], target[2, i]
        fx = fy = fz = total = np.float32(0)
        if flat:
            for j in range(count):
                dx, dy = x - xs[j], y - ys[j]
                q = one / (one + dx * dx + dy * dy)
                w = masses[j] * q
                fx, fy, total = fx + w * q * dx, fy + w * q * dy, total + w
        else:
            for j in range(count):
                dx, dy, dz = x - xs[j], y - ys[j], z - zs[j]
                q = one / (one + dx * dx + dy * dy + dz * dz)
                w = masses[j] * q
                fx, fy, fz, total = fx + w * q * dx, fy + w * q * dy, fz + w * q * dz, total + w
        out[0, i], out[1, i], out[2, i], out[3, i] = out[0, i] + fx, out[1, i] + fy, out[2, i] + fz, out[3, i] + total


@njit(fastmath=True, cache=True)
def _push_leaf(
    leaf: int, points: np.ndarray, low: np.ndarray, high: np.ndarray, nodes: np.ndarray, flat: bool, out: np.ndarray
) -> None:
    """Walks the tree once for all points of a leaf, and lists the sources so that their sum is vectorised."""
    n, leaves = points.shape[1], len(nodes) // 2
    start, stop = (leaf - leaves) * n // leaves, (leaf - leaves + 1) * n // leaves
    sources = np.empty((4, 512 + 2 * LEAF_POINTS), np.float32)
    count, node = 0, 1
    while node:
        distance = np.float32(1)
        for d in range(3):
            distance += max(low[leaf, d] - nodes[node, d], nodes[node, d] - high[leaf, d], np.float32(0)) ** 2
        if nodes[node, 4] < np.float32(OPENING) * distance:
            for d in range(4):
                sources[d, count] = nodes[node, d]
            count += 1
        elif node >= leaves:
            for j in range((node - leaves) * n // leaves, (node - leaves + 1) * n // leaves):
                sources[0, count], sources[1, count], sources[2, count] = points[0, j], points[1, j], points[2, j]
                sources[3, count] = 1
                count += 1
        else:
            node *= 2
            continue
        while node & 1:  # on to the next node that is not below this one
            node >>= 1
        node += node > 0
        if count >= 512 or not node:
            padded = (count + 31) // 32 * 32  # whole vectors; the padding has no mass
            sources[:, count:padded] = 0
            _add_push(points[:, start:stop], sources, padded, flat, out[:, start:stop])
            count = 0


@njit(parallel=True, cache=True)
def push(Z: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each point i, the sums over all j of q² (z_i - z_j) and of q, where q = 1 / (1 + |z_i - z_j|²)."""
    dims, n = Z.shape
    points = _gathered(Z, order, 3)
    low, high, nodes = _summarise(points)
    leaves = len(nodes) // 2
    sums, force, total = np.empty((4, n), np.float32), np.empty_like(Z), np.empty(n, np.float32)
    for leaf in prange(leaves):
        start, stop = np.int64(leaf) * n // leaves, (np.int64(leaf) + 1) * n // leaves
        for i in range(start, stop):
            sums[0, i] = sums[1, i] = sums[2, i] = sums[3, i] = 0
        _push_leaf(leaves + int(np.int64(leaf)), points, low, high, nodes, dims < 3, sums)
        for i in range(start, stop):
            total[order[i]] = sums[3, i]
            for d in range(dims):
                force[d, order[i]] = sums[d, i]
    return force, total


@njit(parallel=True, fastmath=True, error_model="numpy", cache=True)
def pull(
    Z: np.ndarray, starts: np.ndarray, targets: np.ndarray, weights: np.ndarray, springs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each point i, the sums over its edges of w (z_j - z_i) and of w.

    An edge has two weights, and each has a spring (strength, fade): w = Σ weight * strength / (1 + fade |z_i - z_j|²).
    """
    dims, n = Z.shape
    force, total = np.empty_like(Z), np.empty(n, np.float32)
    xs, ys, zs, firsts, seconds, one = Z[0], Z[1], Z[dims - 1], weights[0], weights[1], np.float32(1)
    strength_a, fade_a, strength_b, fade_b = springs[0], springs[1], springs[2], springs[3]
    for i in prange(n):
        x, y, z = xs[i], ys[i], zs[i]
        fx = fy = fz = stiffness = np.float32(0)
        for edge in range(starts[i], starts[i + 1]):
            j = targets[edge]
            dx, dy = xs[j] - x, ys[j] - y
            dz = zs[j] - z if dims == 3 else np.float32(0)
            gap = dx * dx + dy * dy + dz * dz
            a, b = one + fade_a * gap, one + fade_b * gap
            w = (strength_a * firsts[edge] * b + strength_b * seconds[edge] * a) / (a * b)
            fx += w * dx
            fy += w * dy
            fz += w * dz
            stiffness += w
        force[dims - 1, i] = fz
        force[0, i], force[1, i], total[i] = fx, fy, stiffness
    return force, total
