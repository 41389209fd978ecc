"""Cells x genes to principal components, a block of cells at a time, so that the matrix is never dense whole."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from scipy import linalg, sparse
from tqdm import tqdm

from autodv_exp.prepare.columns import listing

Matrix: TypeAlias = np.ndarray | sparse.spmatrix | sparse.sparray

TOTAL = 10_000
LARGEST_LOGARITHM = 30  # 2 ** 30 is more than any count
BLOCK = 2048
STEPS = {
    "counts": f"counts: normalised to {TOTAL:,} a cell, log(1 + x)",
    "normalised": "already normalised: log(1 + x)",
    "logged": "already log-normalised: values left as they are",
    "scaled": "already scaled: values left as they are",
}


@dataclass(frozen=True)
class Expression:
    """Cells x genes as they were read, to be looked at log-normalised, as they were mapped."""

    matrix: Matrix
    genes: list[str] | None
    state: str  # a key of STEPS

    def blocks(self, rows: np.ndarray | None = None) -> Iterator[sparse.csr_array]:
        """All the cells, or those at these rising positions, a block at a time."""
        return _logged_blocks(_by_rows(self.matrix) if rows is None else _by_rows(self.matrix)[rows], self.state)

    def columns(self, positions: Sequence[int]) -> sparse.csr_array:
        """Cells x these genes."""
        return sparse.vstack([block[:, positions] for block in self.blocks()], format="csr")


@dataclass(frozen=True)
class CountsRecipe:
    """Normalises and logs unless that has been done, keeps the most variable genes, and projects them."""

    state: str  # a key of STEPS
    n_genes: int
    kept: np.ndarray
    kept_names: list[str] | None
    mean: np.ndarray
    components: np.ndarray

    @classmethod
    def fit(
        cls,
        matrix: Matrix,
        genes: Sequence[str] | None = None,
        *,
        n_variable: int = 2000,
        n_components: int = 50,
        verbose: bool = False,
    ) -> Self:
        """Learns the steps from a matrix with a row for each cell."""
        matrix = _by_rows(matrix)
        state, (n_cells, n_genes) = state_of(matrix), matrix.shape
        sums, squares = np.zeros(n_genes), np.zeros(n_genes)
        for block in _logged_blocks(matrix, state, "Variable genes" if verbose else None):
            sums += np.bincount(block.indices, block.data, n_genes)
            squares += np.bincount(block.indices, np.square(block.data, dtype=np.float64), n_genes)
        mean = sums / n_cells
        kept = np.sort(np.argsort(mean**2 - squares / n_cells, kind="stable")[:n_variable])
        mean = mean[kept].astype(np.float32)

        scatter = np.zeros((len(kept), len(kept)), np.float32)
        for block in _logged_blocks(matrix, state, "Principal components" if verbose else None):
            centred = block[:, kept].toarray() - mean
            scatter += centred.T @ centred
        rank = max(1, min(n_components, len(kept), n_cells - 1))
        components = linalg.eigh(scatter, subset_by_index=(len(kept) - rank, len(kept) - 1))[1][:, ::-1]
        components = components * np.sign(components[np.abs(components).argmax(axis=0), np.arange(rank)])
        names = None if genes is None else _distinct(genes)[kept].tolist()
        return cls(state, n_genes, kept, names, mean, np.ascontiguousarray(components))

    def apply(self, matrix: Matrix, genes: Sequence[str] | None = None) -> np.ndarray:
        """The cells' principal components. Genes are matched by name where both sides have names."""
        matrix = _by_rows(matrix)
        state = state_of(matrix)
        if (state in ("logged", "scaled")) != (self.state in ("logged", "scaled")):
            raise ValueError(f"the map was made from a matrix of {_noun(self.state)}, but this holds {_noun(state)}")
        columns = self._columns(matrix, genes)
        found = columns >= 0
        centre = self.mean @ self.components
        blocks = _logged_blocks(matrix, self.state)
        return np.vstack([block[:, columns[found]] @ self.components[found] - centre for block in blocks])

    def describe(self, matrix: Matrix, genes: Sequence[str] | None = None) -> list[str]:
        """A few lines on what `apply` does to this matrix."""
        lines = [
            f"{STEPS[self.state]}; the {len(self.kept):,} most variable of {self.n_genes:,} genes; "
            f"{self.components.shape[1]} principal components"
        ]
        if lacking := (self._columns(matrix, genes) < 0).sum():
            lines.append(f"Warning: {lacking:,} of the map's variable genes are not in this file, and count as zero")
        return lines

    def _columns(self, matrix: Matrix, genes: Sequence[str] | None) -> np.ndarray:
        """Where each kept gene is in a matrix, or -1."""
        if genes is None or self.kept_names is None:
            if matrix.shape[1] != self.n_genes:
                raise ValueError(f"the map was made from {self.n_genes:,} genes, but this has {matrix.shape[1]:,}")
            return self.kept
        columns = _distinct(genes).get_indexer(self.kept_names)
        if (columns < 0).mean() > 0.5:
            lacking = listing(np.array(self.kept_names)[columns < 0], 4)
            raise ValueError(f"most of the genes that the map was made from are missing: {lacking}")
        return columns

    def to_arrays(self) -> dict[str, np.ndarray | str]:
        """The recipe as plain values."""
        fields = {"state": self.state, "n_genes": self.n_genes, "kept_names": self.kept_names}
        return {"counts": json.dumps(fields), "kept": self.kept, "mean": self.mean, "components": self.components}

    @classmethod
    def from_arrays(cls, stored: Mapping[str, Any]) -> Self:
        """The recipe that `to_arrays` stored."""
        return cls(**json.loads(stored["counts"]), **{key: stored[key] for key in ("kept", "mean", "components")})


def state_of(matrix: Matrix) -> str:
    """How far a matrix has been processed, as a key of STEPS."""
    if not min(matrix.shape):
        raise ValueError(f"the matrix is empty: {matrix.shape[0]:,} cells x {matrix.shape[1]:,} genes")
    low, high, whole = 0.0, 0.0, True
    totals: list[np.ndarray] = []
    for block in _blocks(_by_rows(matrix)):
        if not np.isfinite(block.data).all():
            row, gene = (int(index[np.argmin(np.isfinite(block.data))]) for index in block.tocoo().coords)
            raise ValueError(f"cell {len(totals) * BLOCK + row + 1:,} has no finite value for gene {gene + 1:,}")
        low, high = block.data.min(initial=low), block.data.max(initial=high)
        whole = whole and bool((block.data == np.rint(block.data)).all())
        totals.append(block.sum(axis=1))
    if low < 0:
        return "scaled"
    if whole:
        return "counts"
    total = np.concatenate(totals)
    if len(total) > 2 and np.allclose(total[total > 0], total.max(), rtol=1e-3):
        return "normalised"
    return "logged" if high <= LARGEST_LOGARITHM else "counts"


def _noun(state: str) -> str:
    return "counts" if state == "counts" else f"{state} values"


def _distinct(genes: Sequence[str]) -> pd.Index:
    """Gene names, with a number after each repeat."""
    names = pd.Series(list(genes), dtype=str)
    repeat = names.groupby(names).cumcount()
    return pd.Index(names.where(repeat == 0, names + "\t" + repeat.astype(str)))


def _by_rows(matrix: Any) -> Matrix:
    return matrix.tocsr() if sparse.issparse(matrix) else matrix


def _blocks(matrix: Any, progress: str | None = None) -> Iterator[sparse.csr_array]:
    starts = range(0, matrix.shape[0], BLOCK)
    for start in tqdm(starts, progress, leave=False, delay=1, disable=None if progress else True):
        yield sparse.csr_array(matrix[start : start + BLOCK].astype(np.float32))


def _logged_blocks(matrix: Matrix, state: str, progress: str | None = None) -> Iterator[sparse.csr_array]:
    for block in _blocks(matrix, progress):
        if state == "counts":
            totals = block.sum(axis=1)
            block.data *= np.repeat(TOTAL / np.where(totals > 0, totals, 1), np.diff(block.indptr))
        if state in ("counts", "normalised"):
            np.log1p(block.data, out=block.data)
        yield block
