"""The repulsion between all pairs of points: exact among few, and by Barnes-Hut among many.

The tree is walked once for each leaf. That lists the *sources* that act on the leaf's points, so that the sum over them
is vectorised. A source is a column of coordinates, a mass, and 1 + the mean squared distance of that mass from there.
"""

import numpy as np

from autodv_exp._utils.jit import kernel
from autodv_exp._utils.threads import in_parallel
from autodv_exp.layout.kernels.tree import LEAF_POINTS, depth_of, summarise

EXACT_POINTS = 1024  # up to here, all pairs take no longer than the tree or the mesh
OPENING = 0.6  # a node acts as one mass if its squared diagonal is under this share of its squared distance
BEAM = 8  # outside two and three dimensions, so many nodes of each level are opened
LISTED = 1024  # sources summed at a time
RUN = 8  # leaves that follow each other in the tree are listed together, up to so many
LANES = 64  # the number of sources is padded to a multiple of this, with sources of no mass
ZERO, ONE = np.float32(0), np.float32(1)


def repulsion(Z: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each point i, the sums over all j of q² (z_i - z_j) and of q, where q = 1 / (1 + |z_i - z_j|²).

    `order` is from `sort_tree`, for this map or a recent one.
    """
    dims, n = Z.shape
    if n <= EXACT_POINTS:
        sources, sums = np.zeros((dims + 3, n + -n % LANES), np.float32), np.zeros((dims + 1, n), np.float32)
        sources[:dims, :n], sources[dims, :n], sources[dims + 1] = Z, 1, 1
        (_add_in_space if dims in (2, 3) else _add)(sources, 0, n, sources, sources.shape[1], sums)
        return sums[:dims], sums[dims]

    tree, depth, sums = summarise(Z, order), depth_of(n), np.empty((dims + 1, n), np.float32)

    def walk(start: int, stop: int) -> None:
        sources = np.empty((dims + 3, (1 << depth) + LISTED + RUN * LEAF_POINTS + LANES), np.float32)
        scratch = sources, np.empty((dims + 1, LEAF_POINTS), np.float32), np.empty((3, (1 << depth) + 2), np.uint32)
        arguments = *tree, depth, order.view(np.uint32), sums, *scratch
        if dims in (2, 3):
            _barnes_hut(*arguments, start, stop)
        else:
            _beam(*arguments, np.empty(2 * BEAM, np.float32), start, stop)

    in_parallel(walk, 1 << depth, max(16, 1 << depth >> 7))
    return sums[:dims], sums[dims]


@kernel
def _add_in_space(points: np.ndarray, start: int, stop: int, sources: np.ndarray, count: int, sums: np.ndarray) -> None:
    """Adds what `count` point masses do to the points start..stop, in two or three dimensions."""
    dims = len(sums) - 1
    for i in range(stop - start):
        x, y, z = points[0, start + i], points[1, start + i], points[dims - 1, start + i]
        fx = fy = fz = total = ZERO
        if dims == 2:
            for j in range(count):
                dx, dy = x - sources[0, j], y - sources[1, j]
                q = ONE / (ONE + dx * dx + dy * dy)
                w = sources[2, j] * q
                fx, fy, total = fx + w * q * dx, fy + w * q * dy, total + w
        else:
            for j in range(count):
                dx, dy, dz = x - sources[0, j], y - sources[1, j], z - sources[2, j]
                q = ONE / (ONE + dx * dx + dy * dy + dz * dz)
                w = sources[3, j] * q
                fx, fy, fz, total = fx + w * q * dx, fy + w * q * dy, fz + w * q * dz, total + w
        sums[0, i] += fx
        sums[1, i] += fy
        sums[2, i] += fz
        sums[dims, i] += total


@kernel
def _add(points: np.ndarray, start: int, stop: int, sources: np.ndarray, count: int, sums: np.ndarray) -> None:
    """The same in any number of dimensions, for masses with a spread. The last row of `sources` is scratch space."""
    dims = len(sums) - 1
    masses, spreads, work = sources[dims], sources[dims + 1], sources[dims + 2]
    for i in range(stop - start):
        for j in range(count):
            work[j] = spreads[j]
        for d in range(dims):
            x = points[d, start + i]
            for j in range(count):
                work[j] += (x - sources[d, j]) * (x - sources[d, j])
        total = ZERO
        for j in range(count):
            q = ONE / work[j]
            total += masses[j] * q
            work[j] = masses[j] * q * q
        sums[dims, i] += total
        for d in range(dims):
            x, force = points[d, start + i], ZERO
            for j in range(count):
                force += work[j] * (x - sources[d, j])
            sums[d, i] += force


@kernel
def _list_points(points: np.ndarray, start: int, stop: int, sources: np.ndarray, count: int) -> int:
    dims, first, at = len(points), np.uint64(start), np.uint64(count)
    for d in range(dims):
        for j in range(np.uint64(stop - start)):
            sources[d, at + j] = points[d, first + j]
    for j in range(np.uint64(stop - start)):
        sources[dims, at + j] = sources[dims + 1, at + j] = ONE
    return count + stop - start


@kernel
def _padded(sources: np.ndarray, dims: int, count: int) -> int:
    whole = (count + LANES - 1) // LANES * LANES
    for j in range(np.uint64(count), np.uint64(whole)):
        for d in range(dims + 1):
            sources[d, j] = ZERO
        sources[dims + 1, j] = ONE
    return whole


@kernel
def _barnes_hut(
    points: np.ndarray,
    boxes: np.ndarray,
    sizes: np.ndarray,
    depth: int,
    order: np.ndarray,
    sums: np.ndarray,
    sources: np.ndarray,
    of_leaf: np.ndarray,
    nodes: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Goes down a level at a time, with no branch on whether a node is far: it would be mispredicted half the time."""
    (dims, n), leaves, last_axis = points.shape, 1 << depth, np.uint64(len(points) - 1)
    tested, opens, closed = nodes[0], nodes[1], nodes[2]
    for place in range(start, stop):
        leaf, first, last = leaves + place, place * n >> depth, (place + 1) * n >> depth
        left, bottom, front = boxes[leaf, 1, 0], boxes[leaf, 1, 1], boxes[leaf, 1, last_axis]
        right, top, back = boxes[leaf, 2, 0], boxes[leaf, 2, 1], boxes[leaf, 2, last_axis]
        listed, opened, opens[0] = np.uint64(0), np.uint64(1), 0
        for level in range(depth + 1):
            children = np.uint64(2 * opened if level else 1)
            for c in range(children):
                node = np.uint64(2 * opens[c >> 1] + (c & 1) if level else 1)
                x, y, z = boxes[node, 0, 0], boxes[node, 0, 1], boxes[node, 0, last_axis]
                dx, dy = x - min(max(x, left), right), y - min(max(y, bottom), top)
                dz = z - min(max(z, front), back) if dims == 3 else ZERO
                tested[c] = 2 * node + (sizes[node, 1] < np.float32(OPENING) * (ONE + dx * dx + dy * dy + dz * dz))
            opened = np.uint64(0)
            for c in range(children):
                child, far = tested[c] >> 1, np.uint64(tested[c] & 1)
                closed[listed] = opens[opened] = child
                listed, opened = listed + far, opened + np.uint64(1) - far
        for d in range(dims):
            for c in range(listed):
                sources[d, c] = boxes[closed[c], 0, d]
        for c in range(listed):
            sources[dims, c] = sizes[closed[c], 0]

        of_leaf[:] = ZERO
        count, run = np.int64(listed), 0
        for c in range(np.int64(opened)):
            run += 1
            if run < RUN and c + 1 < opened and opens[c + 1] == opens[c] + 1:
                continue
            end = opens[c] + 1 - leaves
            count, run = _list_points(points, (end - run) * n >> depth, end * n >> depth, sources, count), 0
            if count >= LISTED:
                _add_in_space(points, first, last, sources, _padded(sources, dims, count), of_leaf)
                count = np.int64(0)
        _add_in_space(points, first, last, sources, _padded(sources, dims, count), of_leaf)
        for d in range(dims + 1):
            for i in range(last - first):
                sums[d, order[first + i]] = of_leaf[d, i]


@kernel
def _beam(
    points: np.ndarray,
    boxes: np.ndarray,
    sizes: np.ndarray,
    depth: int,
    order: np.ndarray,
    sums: np.ndarray,
    sources: np.ndarray,
    of_leaf: np.ndarray,
    nodes: np.ndarray,
    nearness: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Opens only the BEAM nodes of each level that are widest for their distance, and always the leaf's own.

    In many dimensions Barnes-Hut's rule would open nearly all nodes. But distances vary little there, so a node acts
    much like one mass at the root-mean-square distance of its points.
    """
    dims, n = points.shape
    for place in range(start, stop):
        leaf, first, last = (1 << depth) + place, place * n >> depth, (place + 1) * n >> depth
        of_leaf[:] = ZERO
        count, opened, nodes[0, 0] = np.int64(0), 1, 1
        for level in range(1, depth + 1):
            children, opened = 2 * opened, 0
            for c in range(children):
                nodes[1, c] = node = 2 * np.int64(nodes[0, c >> 1]) + (c & 1)
                distance = ONE + sizes[leaf, 2]
                for d in range(dims):
                    distance += (boxes[node, 0, d] - boxes[leaf, 0, d]) * (boxes[node, 0, d] - boxes[leaf, 0, d])
                nearness[c] = 1e30 if node == leaf >> (depth - level) else (ONE + sizes[node, 2]) / distance
            for c in range(children):
                node, rank = nodes[1, c], 0
                for other in range(children):
                    rank += (nearness[other] > nearness[c]) | ((nearness[other] == nearness[c]) & (other < c))
                if rank < BEAM and opened < BEAM:
                    nodes[0, opened] = node
                    opened += 1
                else:
                    for d in range(dims):
                        sources[d, count] = boxes[node, 0, d]
                    sources[dims, count], sources[dims + 1, count] = sizes[node, 0], ONE + sizes[node, 2]
                    count += 1
        for c in range(opened):
            other = nodes[0, c] - (1 << depth)
            count = _list_points(points, other * n >> depth, (other + 1) * n >> depth, sources, count)
        _add(points, first, last, sources, _padded(sources, dims, count), of_leaf)
        for d in range(dims + 1):
            for i in range(last - first):
                sums[d, order[first + i]] = of_leaf[d, i]
