"""Any input, under any metric, as dense float32 coordinates in which plain distance is the metric."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from autodv_exp.layout.sketch import MOST_ROWS

Matrix: TypeAlias = np.ndarray | sparse.csr_array

COMPONENTS = 256  # what wider rows are reduced to
WIDEST_FEW = 2048  # few rows are cheap to search, so they are reduced only past this width
CHUNK_CELLS = 2**20
FARTHEST = 1e9  # in usual radii; squares of this still fit float32


def width_for(rows: int, columns: int) -> int:
    """How many coordinates a row gets."""
    return columns if columns <= (WIDEST_FEW if rows <= MOST_ROWS else COMPONENTS) else COMPONENTS


@dataclass(frozen=True)
class Space:
    metric: str
    unit: np.ndarray  # a power of two near the largest value, so that nothing overflows
    axes: np.ndarray  # columns x coordinates, or empty if the columns are the coordinates
    centre: np.ndarray
    radius: np.ndarray
    columns: np.ndarray  # the order in which precomputed distances are read, or empty

    def coordinates(self, X: Matrix, rows: np.ndarray | None = None) -> np.ndarray:
        rows = np.arange(X.shape[0]) if rows is None else rows
        out = np.empty((len(rows), len(self.centre)), np.float32)
        for part in _chunks(X, len(rows), self.axes.size > 0):
            out[part] = ((self._projected(X[rows[part]]) - self.centre) / self.radius).clip(-FARTHEST, FARTHEST)
        return out

    def _prepared(self, X: Matrix) -> Matrix:
        X = X.astype(np.float64) * (1 / self.unit)
        if self.metric == "precomputed":
            return X[:, self.columns] ** 2
        return normalize(X, copy=False) if self.metric == "cosine" else X

    def _projected(self, X: Matrix) -> np.ndarray:
        X = self._prepared(X)
        return X @ self.axes if self.axes.size else _dense(X)


def fit_space(X: Matrix, metric: str) -> tuple[Space, np.ndarray, np.ndarray, np.ndarray]:
    """The space; the coordinates of the distinct rows; one input row for each; and each input row's place among them.

    The distinct rows come in an order that depends on their values alone, and hardly on their scale or rotation.
    """
    nothing: np.ndarray = np.empty(0)
    columns = np.lexsort((X.max(axis=1), np.sort(X).sum(axis=1, dtype=float))) if metric == "precomputed" else nothing
    _, first, places = np.unique(_hashes(X[:, columns] if columns.size else X), return_index=True, return_inverse=True)
    largest = max(abs(float(X.max())), abs(float(X.min())), 1e-300)
    space = Space(metric, np.array(2.0 ** np.floor(np.log2(largest))), nothing, nothing, nothing, columns)
    if metric == "precomputed":
        space = replace(space, axes=_scaling_axes(space._prepared(X[columns])))
    elif width_for(len(first), X.shape[1]) < X.shape[1]:
        space = replace(space, axes=_principal_axes(space, X, first[: 20 * X.shape[1]]))

    sample = first[:MOST_ROWS]
    projected = np.vstack([space._projected(X[sample[part]]) for part in _chunks(X, len(sample), space.axes.size > 0)])
    middle = len(sample[:101]) // 2
    centre = np.partition(projected[:101], middle, axis=0)[middle]  # a median, which an outlier cannot move
    spans = np.abs(projected - centre).max(axis=1)
    space = replace(space, centre=centre, radius=np.array(np.median(spans[spans > 0]) if spans.any() else 1.0))

    coordinates = space.coordinates(X, first)
    centred = coordinates - coordinates.mean(axis=0, dtype=float).astype(np.float32)
    order = np.argsort(np.einsum("ij,ij->i", centred, centred, dtype=float), kind="stable")
    return space, coordinates[order], first[order], np.argsort(order)[places]


def _dense(X: Matrix) -> np.ndarray:
    return X if isinstance(X, np.ndarray) else X.toarray()


def _chunks(X: Matrix, count: int, stays_sparse: bool) -> Iterator[slice]:
    cells = X.size // X.shape[0] + COMPONENTS if stays_sparse else X.shape[1]
    step = max(1, CHUNK_CELLS // cells)
    return (slice(start, start + step) for start in range(0, count, step))


def _hashes(X: Matrix) -> np.ndarray:
    """64 bits for each row's values. Zeros add nothing, so that sparse and dense rows agree."""
    salts = np.random.default_rng(0).integers(2**64, size=int(X.shape[1]), dtype=np.uint64) | 1

    def mixed(values: np.ndarray, salt: np.ndarray) -> np.ndarray:
        bits = np.add(values, 0.0, dtype=np.float64, order="C").view(np.uint64)  # adding 0 turns -0 into 0
        for _ in range(2):
            bits ^= bits >> 32
            bits *= salt
        return bits

    def hashed(part: Matrix) -> np.ndarray:
        if isinstance(part, np.ndarray):
            return mixed(part, salts).sum(axis=1)
        totals = np.insert(mixed(part.data, salts[part.indices]).cumsum(), 0, 0)
        return np.diff(totals[part.indptr])

    return np.concatenate([hashed(X[part]) for part in _chunks(X, X.shape[0], True)])


def _principal_axes(space: Space, X: Matrix, rows: np.ndarray) -> np.ndarray:
    """Whether the rows are worked on as sparse depends on their values, so every container gives the same axes."""
    sample = X[rows]
    filled = np.count_nonzero(sample if isinstance(sample, np.ndarray) else sample.data)
    if filled < 0.1 * len(rows) * X.shape[1]:
        sample = space._prepared(sparse.csr_array(sample))
    else:
        sample = space._prepared(_dense(sample))
        sample -= sample.mean(axis=0)
    return np.ascontiguousarray(randomized_svd(sample, COMPONENTS, n_iter=1, random_state=0)[2].T)


def _scaling_axes(squares: np.ndarray) -> np.ndarray:
    """Classical scaling, as a linear map from a row's squared distances to its coordinates."""
    squares = (squares + squares.T) / -4
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    left, values, right = randomized_svd(squares, COMPONENTS, n_iter=3, random_state=0)
    keep = (np.einsum("ij,ji->j", left, right) > 0) & (values > 1e-12 * values[0])
    axes = left[:, keep] / (-2 * np.sqrt(values[keep])) if keep.any() else left[:, :1]
    return axes - axes.mean(axis=0)
