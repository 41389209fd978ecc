"""Eq. 3 and Algorithm 1: the positional encodings of Gaussian graphs, and the rules that fix their signs."""

import warnings
import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from scipy.linalg import blas, eigh
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning

from autodv_exp.paper.graphs.kernels import gaussian_graph, locally_scaled

LANCZOS_ROWS_A_VECTOR = 12  # with fewer rows than this for each eigenvector, the dense solver is faster


class EncodedGraph(NamedTuple):
    """The network's input for one data set."""

    distances: np.ndarray
    """N x N, from `scaled_distances`. The k graphs are rebuilt from it."""
    encodings: np.ndarray
    """k x N x width."""


@dataclass
class Encoding:
    """The graphs of a data set, and their positional encoding.

    Args:
        kind: The paper's SVD encoding, or one of those in its appendix L.
        size: The number of vectors, d_e.
        sign: The rule that picks each vector's sign. l0 is Algorithm 1.
        bandwidths: A graph for each, as a multiple of the median squared distance.
        shared_bandwidth: If given, all graphs get the encoding of the graph at this bandwidth in place of their own.
        neighbours: If given, bandwidths are multiples of each row's own scale over this many nearest rows, as in UMAP.
    """

    kind: Literal["svd", "lap_v", "lap_vs", "nmf", "rrwp", "signnet"] = "svd"
    size: int = 64
    sign: Literal["l0", "l1", "l2", "linf", "sum", "random", "none"] = "l0"
    bandwidths: list[float] = field(default_factory=lambda: [0.1, 0.5, 1.0, 2.0, 5.0])
    shared_bandwidth: float | None = None
    neighbours: int | None = None

    def __post_init__(self) -> None:
        self.bandwidths = [float(bandwidth) for bandwidth in self.bandwidths]
        if self.size < 1 or not self.bandwidths or min(self.bandwidths + self._encoded) <= 0:
            raise ValueError("An encoding needs a size of 1 or more, and at least one bandwidth, all above 0.")
        if self.neighbours is not None and self.neighbours < 2:
            raise ValueError(f"A row's own scale needs 2 neighbours or more, not {self.neighbours}.")

    def recipe(self) -> dict[str, Any]:
        """The settings as shards and checkpoints store them, where `neighbours` stands only if it is given."""
        return {name: value for name, value in asdict(self).items() if name != "neighbours" or value}

    def scaled(self, distances: torch.Tensor) -> torch.Tensor:
        """A graph's `distances` in the unit of the bandwidths."""
        return locally_scaled(distances, self.neighbours) if self.neighbours else distances

    @property
    def _encoded(self) -> list[float]:
        return self.bandwidths if self.shared_bandwidth is None else [self.shared_bandwidth]

    @property
    def width(self) -> int:
        return 2 * self.size if self.kind == "lap_vs" else self.size

    @property
    def signed(self) -> bool:
        """Whether the first `size` columns are eigenvectors, whose signs are arbitrary."""
        return self.kind not in ("nmf", "rrwp")

    def __call__(self, distances: np.ndarray) -> EncodedGraph:
        scaled = self.scaled(torch.from_numpy(distances)).numpy()
        encodings = [KINDS[self.kind](gaussian_graph(scaled, width), self.size) for width in self._encoded]
        if self.signed:
            for P in encodings:
                P[:, : self.size] *= np.where(SIGN_RULES[self.sign](P[:, : self.size]) < 0, -1, 1)
        return EncodedGraph(
            distances, np.stack(encodings * (len(self.bandwidths) // len(encodings))).astype(np.float32)
        )


def leading_eigenpairs(S: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues of a symmetric matrix and their vectors, padded with zeros to `count`."""
    n_rows, found = len(S), min(count, len(S))
    pairs = _lanczos(S, found) if n_rows > LANCZOS_ROWS_A_VECTOR * found else None
    values, vectors = pairs or eigh(S, subset_by_index=(n_rows - found, n_rows - 1), check_finite=False)
    order = np.argsort(-values)
    values = np.where(values > 1e-6 * values.max(), values, 0)[order]  # below that, the vectors are rounding noise
    return np.pad(values, (0, count - len(values))), _widened(vectors[:, order] * (values > 0), count)


def _lanczos(S: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray] | None:
    symmetric_product = blas.get_blas_funcs("symv", (S,))  # reads half the matrix
    operator = LinearOperator(S.shape, lambda vector: symmetric_product(1, S.T, vector), dtype=S.dtype)
    try:
        return eigsh(operator, count, which="LA", tol=1e-5, maxiter=100, rng=0)
    except ArpackError:  # many equal eigenvalues
        return None


def _widened(P: np.ndarray, width: int) -> np.ndarray:
    return np.pad(P, ((0, 0), (0, width - P.shape[1])))


def _normalised(S: np.ndarray) -> np.ndarray:
    """I minus the normalised Laplacian."""
    scale = S.sum(axis=1) ** -0.5
    return S * scale * scale[:, None]


def _svd(S: np.ndarray, size: int) -> np.ndarray:
    values, vectors = leading_eigenpairs(S, size)  # Eq. 2's eigenvalues are its singular values
    return vectors * np.sqrt(values)


def _laplacian_vectors(S: np.ndarray, size: int) -> np.ndarray:
    return _laplacian_pairs(S, size)[:, :size]


def _laplacian_pairs(S: np.ndarray, size: int) -> np.ndarray:
    values, vectors = leading_eigenpairs(_normalised(S), size + 1)
    return np.hstack([vectors[:, 1:], np.broadcast_to(1 - values[1:], (len(S), size))])


def _nmf(S: np.ndarray, size: int) -> np.ndarray:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return _widened(NMF(min(size, len(S)), init="nndsvda", max_iter=100, random_state=0).fit_transform(S), size)


def _random_walks(S: np.ndarray, size: int) -> np.ndarray:
    """The nodes' part of RRWP: the chance that a walk is back at its start after 1, 2, ... steps."""
    values, vectors = eigh(_normalised(S), driver="evd")
    return vectors**2 @ values.astype(np.float64)[:, None] ** np.arange(1, size + 1)


def _by_norm(order: float) -> Callable[[np.ndarray], np.ndarray]:
    return lambda P: np.linalg.norm(P.clip(min=0), order, axis=0) - np.linalg.norm(P.clip(max=0), order, axis=0)


KINDS = {
    "svd": _svd,
    "lap_v": _laplacian_vectors,
    "lap_vs": _laplacian_pairs,
    "nmf": _nmf,
    "rrwp": _random_walks,
    "signnet": _laplacian_vectors,  # the network does the rest
}
# Each gives a number for each column, which is flipped where that is negative.
SIGN_RULES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "l0": _by_norm(0),
    "l1": _by_norm(1),
    "l2": _by_norm(2),
    "linf": _by_norm(np.inf),
    "sum": lambda P: P.sum(axis=0),
    "random": lambda P: np.random.default_rng(zlib.crc32(P.tobytes())).standard_normal(P.shape[1:2]),
    "none": lambda P: np.ones(P.shape[1]),
}
