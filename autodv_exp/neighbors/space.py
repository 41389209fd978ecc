"""Any input, under any metric, as dense float32 coordinates in which plain distance stands for the metric."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy import sparse

from autodv_exp._utils.pca import principal_axes
from autodv_exp._utils.threads import gathered, in_parallel, in_parts
from autodv_exp.neighbors.axes import COMPONENTS, diffusion_axes, scaling_axes, transitions
from autodv_exp.neighbors.pivots import summed_differences

Matrix: TypeAlias = np.ndarray | sparse.csr_array

BY_PIVOTS = ("manhattan", "hamming", "jaccard")  # their coordinates come from the distances to PIVOTS rows
PIVOTS = 1024
FEW_ROWS, WIDEST_FEW = 4096, 2048  # few rows are cheap to search, so they are reduced only past this width
CHUNK_CELLS = 2**18
FARTHEST = 1e9  # in usual radii; squares of this still fit float32


def width_for(rows: int, columns: int) -> int:
    """How many coordinates a row gets."""
    return columns if columns <= (WIDEST_FEW if rows <= FEW_ROWS else COMPONENTS) else COMPONENTS


def _nothing() -> np.ndarray:
    return np.empty(0)


@dataclass(frozen=True)
class Space:
    """An array that a metric does not need is empty."""

    metric: str  # the estimator's, or "graph" for sparse precomputed distances
    unit: np.ndarray  # a power of two near the largest value, so that nothing overflows
    axes: np.ndarray = field(default_factory=_nothing)  # columns x coordinates, unless the columns are the coordinates
    centre: np.ndarray = field(default_factory=_nothing)
    radius: np.ndarray = field(default_factory=_nothing)
    columns: np.ndarray = field(default_factory=_nothing)  # the order in which precomputed distances are read
    pivots: np.ndarray = field(default_factory=_nothing)  # columns x pivots
    remainder: np.ndarray = field(default_factory=_nothing)  # the part of the mean row that principal axes leave out

    @property
    def linear(self) -> bool:
        """Whether the coordinates are a projection of the rows, once those are standardised as the metric asks."""
        return self.metric in ("euclidean", "cosine", "correlation")

    def coordinates(self, X: Matrix, rows: np.ndarray | None = None) -> np.ndarray:
        rows = np.arange(X.shape[0]) if rows is None else rows
        out = np.empty((len(rows), len(self.centre)), np.float32)

        def convert(start: int, stop: int) -> None:
            part = self._projected(X[rows[start:stop]])
            part -= self.centre
            part /= self.radius
            out[start:stop] = part.clip(-FARTHEST, FARTHEST, out=part)

        in_parallel(convert, len(rows), self._step(X))
        return out

    def original(self, coordinates: np.ndarray) -> np.ndarray:
        """Rows that have these coordinates. Under cosine and correlation they are standardised as the fit's were."""
        if not self.linear:
            raise ValueError("inverse_transform needs the metric euclidean, cosine or correlation.")
        rows = coordinates * self.radius + self.centre
        if self.axes.size:
            rows = rows @ self.axes.T + (self.remainder if self.remainder.size else 0)
        return rows * self.unit if self.metric == "euclidean" else rows

    def _step(self, X: Matrix) -> int:
        """Rows to convert at a time."""
        if not self.axes.size:
            return CHUNK_CELLS // X.shape[1]
        return 4 * CHUNK_CELLS // (X.size // X.shape[0] + (PIVOTS if self.pivots.size else COMPONENTS))

    def _scaled(self, X: Matrix) -> Matrix:
        if self.metric == "jaccard":
            return (X != 0).astype(np.float64)
        X = X.astype(np.float64)
        X *= 1 / self.unit
        return X

    def _prepared(self, X: Matrix) -> Matrix:
        """What the axes apply to."""
        X = self._scaled(X)
        if self.metric == "precomputed":
            return X[:, self.columns] ** 2
        if self.metric == "graph":
            return transitions(X[:, self.columns].sorted_indices())  # type: ignore[union-attr]
        if self.metric in BY_PIVOTS:
            return self._to_pivots(sparse.csr_array(X))
        if self.metric == "euclidean":
            return X
        squares = (X * X).sum(axis=1)
        if self.metric == "correlation" and isinstance(X, np.ndarray):
            X -= X.mean(axis=1, keepdims=True)
            squares = (X * X).sum(axis=1)
        elif self.metric == "correlation":  # centring would fill the rows, so the axes are centred instead
            squares = (squares - X.sum(axis=1) ** 2 / X.shape[1]).clip(0)
        lengths = np.sqrt(squares)
        lengths[lengths < 1e-150] = 1
        return X / lengths[:, None] if isinstance(X, np.ndarray) else sparse.csr_array(X / lengths[:, None])

    def _to_pivots(self, X: sparse.csr_array) -> np.ndarray:
        """These distances are the squares of Euclidean ones, as classical scaling needs, and rank the rows alike."""
        distances = summed_differences(X, self.pivots, self.metric != "manhattan") + self._from_zero
        if self.metric == "jaccard":
            distances *= 2 / (distances + X.sum(axis=1)[:, None] + self._from_zero).clip(1)
        return distances

    @cached_property
    def _from_zero(self) -> np.ndarray:
        return (np.abs(self.pivots) if self.metric == "manhattan" else self.pivots != 0).sum(axis=0)

    def _projected(self, X: Matrix) -> np.ndarray:
        return self._prepared(X) @ self.axes if self.axes.size else dense(self._prepared(dense(X)))


def fit_space(X: Matrix, metric: str) -> tuple[Space, np.ndarray, np.ndarray, np.ndarray]:
    """The space; the coordinates of the distinct rows; one input row for each; and each input row's place among them.

    The distinct rows come in an order that depends on their values alone, and hardly on their scale or rotation.
    """
    space = Space(metric, np.array(2.0 ** np.floor(np.log2(max(largest_magnitude(X), 1e-300)))))
    if metric == "precomputed":
        space = _precomputed(space, X)
    hashes = _hashes(X[:, space.columns] if space.columns.size else X, stored=space.metric == "graph")
    _, first, places = np.unique(hashes, return_index=True, return_inverse=True)
    if metric in BY_PIVOTS:
        space = replace(space, pivots=np.ascontiguousarray(dense(space._scaled(X[first[:PIVOTS]])).T))
        space = replace(space, axes=scaling_axes(dense(space._prepared(X[first[:PIVOTS]]))))
    elif metric != "precomputed" and width_for(len(first), X.shape[1]) < X.shape[1]:
        space = _reduced(space, X[first[: 20 * X.shape[1]]])

    sample, step = first[:FEW_ROWS], max(1, space._step(X))
    projected = np.vstack([space._projected(X[sample[at : at + step]]) for at in range(0, len(sample), step)])
    middle = len(sample[:101]) // 2
    centre = np.partition(projected[:101], middle, axis=0)[middle]  # a median, which an outlier cannot move
    spans = np.abs(projected - centre).max(axis=1)
    space = replace(space, centre=centre, radius=np.array(np.median(spans[spans > 0]) if spans.any() else 1.0))

    coordinates, order = _outward(space.coordinates(X, first))
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return space, coordinates, first[order], ranks[places]


def _outward(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows by their distance from their mean, and that order."""
    mean = rows.mean(axis=0, dtype=float).astype(np.float32)

    def squares(part: np.ndarray) -> np.ndarray:
        centred = part - mean
        return np.einsum("ij,ij->i", centred, centred, dtype=float)

    order = np.argsort(in_parts(squares, rows), kind="stable")
    return gathered(rows, order), order


def _precomputed(space: Space, X: Matrix) -> Space:
    if isinstance(X, np.ndarray):
        space = replace(space, columns=np.lexsort((X.max(axis=1), np.sort(X).sum(axis=1, dtype=float))))
        return replace(space, axes=scaling_axes(dense(space._prepared(X[space.columns]))))
    order = np.lexsort([extreme.reduceat(X.data, X.indptr[:-1]) for extreme in (np.minimum, np.maximum)])
    space = replace(space, metric="graph", columns=order)
    return replace(space, axes=diffusion_axes(sparse.csr_array(space._prepared(X[order]))))


def _reduced(space: Space, sample: Matrix) -> Space:
    """Whether the rows are worked on as sparse depends on their values, so every container gives the same axes."""
    filled = np.count_nonzero(sample if isinstance(sample, np.ndarray) else sample.data)
    thin = filled < 0.1 * sample.shape[0] * sample.shape[1]
    sample = space._prepared(sparse.csr_array(sample) if thin else dense(sample))
    mean, axes = sample.mean(axis=0), principal_axes(sample, COMPONENTS)
    if space.metric == "correlation":
        mean, axes = mean - mean.mean(), axes - axes.mean(axis=0)
    return replace(space, axes=axes, remainder=mean - axes @ (mean @ axes))


def largest_magnitude(X: Matrix) -> float:
    """NaN if any value is. NumPy compares half-precision numbers faster once they are cast."""
    values = X if isinstance(X, np.ndarray) else X.data
    dtype = np.result_type(values.dtype, np.float32)
    return float(np.abs([end.reduce(values, None, dtype, initial=0) for end in (np.minimum, np.maximum)]).max())


def dense(X: Matrix) -> np.ndarray:
    return X if isinstance(X, np.ndarray) else X.toarray()


def _hashes(X: Matrix, stored: bool) -> np.ndarray:
    """64 bits for each row's values. Unless `stored` zeros count, sparse and dense rows agree."""
    salts = np.random.default_rng(0).integers(2**64, size=int(X.shape[1]), dtype=np.uint64) | 1
    hashes = np.empty(X.shape[0], np.uint64)

    def mixed(values: np.ndarray, salt: np.ndarray) -> np.ndarray:
        bits = np.add(values, 0.0, dtype=np.float64, order="C").view(np.uint64)  # adding 0 turns -0 into 0
        if stored:
            bits += 1
        for _ in range(2):
            bits ^= bits >> 32
            bits *= salt
        return bits

    def digest(start: int, stop: int) -> None:
        part = X[start:stop]
        if isinstance(part, np.ndarray):
            hashes[start:stop] = mixed(part, salts).sum(axis=1)
        else:
            hashes[start:stop] = np.diff(np.insert(mixed(part.data, salts[part.indices]).cumsum(), 0, 0)[part.indptr])

    in_parallel(digest, X.shape[0], CHUNK_CELLS // 2 // (X.size // X.shape[0] + 1))
    return hashes
