"""The repulsion among many points in a plane, by the particle-mesh method.

The points' masses are spread on a mesh, and convolved with q = 1 / (1 + r²) by FFT. That gives each point's sum of q,
and the repulsion is half the downward slope of the same field. Quadratic B-splines go to the mesh and back: linear ones
line the points up along it.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import fft

from autodv_exp._utils.jit import kernel
from autodv_exp._utils.threads import in_parallel, in_parts
from autodv_exp.layout.kernels.repulsion import EXACT_POINTS

SPACINGS = 0.1, 0.8  # the kernel's width is 1. A finer mesh shows no more of it, and a coarser one loses neighbours
CELLS_ACROSS = 96  # of a small map, as far as those spacings allow
NODES_A_POINT = 24  # at most, where far islands leave the mesh nearly empty; the usual map has 5
MARGIN = 0.15  # the FFT wraps round: so much of the mesh's side, and CELLS_ACROSS at least, keeps its edges apart
BLUR = 5  # the splines blur by this power of sinc, which is undone. Their full 6 would amplify what they alias
ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)


def suits(dims: int, points: int) -> bool:
    return dims == 2 and points > EXACT_POINTS


class Mesh(NamedTuple):
    corner: np.ndarray
    spacing: np.float32
    nodes: tuple[int, int]  # along each axis, as far as points reach
    periods: tuple[int, int]  # with the margin; even, and quick to transform

    @classmethod
    def over(cls, low: np.ndarray, high: np.ndarray, points: int) -> Self:
        sides = high - low
        fine = np.clip(sides.max() / CELLS_ACROSS, *SPACINGS)
        spacing = np.float32(max(fine, np.sqrt(sides.prod() / (NODES_A_POINT * points))))
        rows, columns = (int(side / spacing) + 4 for side in sides)
        height, width = (
            2 * fft.next_fast_len(int(side + max(CELLS_ACROSS, MARGIN * side)) // 2, real=True)
            for side in (rows, columns)
        )
        return cls(low, spacing, (rows, columns), (height, width))

    def response(self) -> np.ndarray:
        """What the masses' real FFT is multiplied by. The kernel is even, so a quarter of it says all."""
        x, y = (np.arange(period // 2 + 1, dtype=np.float32) for period in self.periods)
        quarter = fft.dctn(1 / (1 + (self.spacing * x[:, None]) ** 2 + (self.spacing * y) ** 2), 1, overwrite_x=True)
        quarter *= np.sinc(x / self.periods[0])[:, None] ** -BLUR
        quarter *= np.sinc(y / self.periods[1]) ** -BLUR
        return np.vstack([quarter, quarter[-2:0:-1]])


def repulsion(Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `repulsion.repulsion`, of which it smooths the force between points that are less than a cell apart."""
    mesh = Mesh.over(Z.min(axis=1), Z.max(axis=1), Z.shape[1])
    places, (height, width) = np.ascontiguousarray((Z - mesh.corner[:, None]) / mesh.spacing), mesh.periods
    masses, sums = np.zeros(mesh.nodes, np.float32), np.empty((3, Z.shape[1]), np.float32)
    _deposit(places, masses)

    def convolve(columns: np.ndarray, response: np.ndarray) -> np.ndarray:
        return fft.ifft(fft.fft(columns, height, axis=0) * response, axis=0, overwrite_x=True)[: len(columns)]

    spectrum = in_parts(convolve, in_parts(lambda rows: fft.rfft(rows, width), masses), mesh.response(), axis=1)
    field = in_parts(lambda rows: fft.irfft(rows, width), spectrum)
    in_parallel(_interpolate, Z.shape[1], 2**14, places, field, -HALF / mesh.spacing, sums)
    return sums[:2], sums[2]


@kernel
def _spline(place: np.float32) -> tuple[np.uint32, tuple[np.float32, ...], tuple[np.float32, ...]]:
    """The first of the three nodes that share a place, their shares, and the slopes of those."""
    first = np.uint32(place)
    u = place - np.float32(first)
    v = ONE - u
    return first, (HALF * v * v, HALF + u * v, HALF * u * u), (-v, v - u, u)


@kernel
def _deposit(places: np.ndarray, masses: np.ndarray) -> None:
    for i in range(places.shape[1]):
        row, across, _ = _spline(places[0, i])
        column, along, _ = _spline(places[1, i])
        for a in range(3):
            for b in range(3):
                masses[np.uint32(row + a), np.uint32(column + b)] += across[a] * along[b]


@kernel
def _interpolate(places: np.ndarray, field: np.ndarray, scale: float, sums: np.ndarray, start: int, stop: int) -> None:
    for i in range(np.uint32(start), np.uint32(stop)):
        row, across, across_slopes = _spline(places[0, i])
        column, along, along_slopes = _spline(places[1, i])
        fx = fy = total = ZERO
        for a in range(3):
            value = slope = ZERO
            for b in range(3):
                value += along[b] * field[np.uint32(row + a), np.uint32(column + b)]
                slope += along_slopes[b] * field[np.uint32(row + a), np.uint32(column + b)]
            fx, fy, total = fx + across_slopes[a] * value, fy + across[a] * slope, total + across[a] * value
        sums[0, i], sums[1, i] = scale * fx, scale * fy
        sums[2, i] = total if total > ONE else ONE  # a point's own q, which the mesh gets right only on average
