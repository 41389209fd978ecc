"""Cells x genes to principal components, a block of cells at a time, so that the matrix is never dense whole."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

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
    """Cells x genes as they were read, to be looked at log-normalised, as they are mapped."""

    matrix: Matrix
    genes: list[str] | None
    total: float | None  # what each cell is scaled to, if it is
    base: float | None  # of the logarithm, if one is taken

    def blocks(self, rows: np.ndarray | None = None, progress: str | None = None) -> Iterator[sparse.csr_array]:
        """All the cells, or those at these rising positions, a block at a time."""
        for block in _blocks(self.matrix if rows is None else self.matrix[rows], progress):
            if self.total:
                totals = block.sum(axis=1)
                block.data *= np.repeat(self.total / np.where(totals > 0, totals, 1), np.diff(block.indptr))
            if self.base:
                np.log1p(block.data, out=block.data)
                block.data /= math.log(self.base)
            yield block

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
    total: float | None = None  # of a cell, if the matrix came normalised and shows it
    base: float = math.e  # of its logarithm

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
        from scipy import linalg

        matrix = _by_rows(matrix)
        state, (n_cells, n_genes) = state_of(matrix), matrix.shape
        cells = as_it_comes(matrix, None, state)
        sums, squares = np.zeros(n_genes), np.zeros(n_genes)
        for block in cells.blocks(progress="Variable genes" if verbose else None):
            sums += np.bincount(block.indices, block.data, n_genes)
            squares += np.bincount(block.indices, np.square(block.data, dtype=np.float64), n_genes)
        mean = sums / n_cells
        kept = np.sort(np.argsort(mean**2 - squares / n_cells, kind="stable")[:n_variable])
        mean = mean[kept].astype(np.float32)

        scatter = np.zeros((len(kept), len(kept)), np.float32)
        for block in cells.blocks(progress="Principal components" if verbose else None):
            centred = block[:, kept].toarray() - mean
            scatter += centred.T @ centred
        rank = max(1, min(n_components, len(kept), n_cells - 1))
        components = linalg.eigh(scatter, subset_by_index=(len(kept) - rank, len(kept) - 1))[1][:, ::-1]
        components = components * np.sign(components[np.abs(components).argmax(axis=0), np.arange(rank)])
        names = None if genes is None else _distinct(genes)[kept].tolist()
        return cls(state, n_genes, kept, names, mean, np.ascontiguousarray(components), *_scale_of(matrix, state))

    def apply(self, matrix: Matrix, genes: Sequence[str] | None = None) -> np.ndarray:
        """The cells' principal components. Genes are matched by name where both sides have names."""
        return self.project(self.expression(matrix, genes))

    def expression(self, matrix: Matrix, genes: Sequence[str] | None = None) -> Expression:
        """A matrix on the scale of the one that was fitted, or an error if it cannot be brought there."""
        matrix, names = _by_rows(matrix), None if genes is None else list(genes)
        state = state_of(matrix)
        if state == "logged" and self.state == "normalised" and np.allclose(matrix[:2].sum(axis=1), self.total or 0):
            state = "normalised"  # one or two cells do not show that all have one total
        total, base = _scale_of(matrix, state)
        if state in ("counts", "normalised") and self.total:
            if state != self.state or not np.isclose(total or 0, self.total, rtol=0.01):
                return Expression(matrix, names, self.total, self.base)
        elif state != self.state and (state, self.state) != ("normalised", "counts"):
            raise ValueError(
                f"the map was made from a matrix of {_noun(self.state)}, but this holds {_noun(state)}. "
                "Prepare both alike, or choose the same kind of matrix in both with --part"
            )
        elif (
            total and self.total and not (0.5 < total / self.total < 2 and base == self.base)
        ):  # a median varies with the sample
            raise ValueError(
                f"the map was made from cells normalised to {self.total:,.0f} and logged to base {self.base:.3g}, "
                f"but these to {total:,.0f} and base {base:.3g}. Give their raw counts"
            )
        return as_it_comes(matrix, names, self.state)

    def project(self, cells: Expression) -> np.ndarray:
        """The principal components of what `expression` gave."""
        columns = self._columns(cells.matrix, cells.genes)
        found = columns >= 0
        centre = self.mean @ self.components
        return np.vstack([block[:, columns[found]] @ self.components[found] - centre for block in cells.blocks()])

    def describe(self, matrix: Matrix, genes: Sequence[str] | None = None, *, rescaled: bool = False) -> list[str]:
        """A few lines on what `apply` does to this matrix, which it may have `rescaled` to the fitted one's total."""
        step = (
            f"normalised as the map's cells were, to {self.total:,.0f}, and logged" if rescaled else STEPS[self.state]
        )
        lines = [
            f"{step}; the {len(self.kept):,} most variable of {self.n_genes:,} genes; "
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
        fields = {name: getattr(self, name) for name in ("state", "n_genes", "kept_names", "total", "base")}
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


def as_it_comes(matrix: Matrix, genes: list[str] | None, state: str) -> Expression:
    """A matrix with the steps that its state still lacks."""
    total, base = TOTAL if state == "counts" else None, math.e if state in ("counts", "normalised") else None
    return Expression(matrix, genes, total, base)


def _scale_of(matrix: Matrix, state: str) -> tuple[float | None, float]:
    """The total that the cells were normalised to, if the first ones agree on it, and the base of their logarithm."""
    for base in {"normalised": [math.e], "logged": [math.e, 2.0, 10.0]}.get(state, []):
        block = next(_blocks(matrix[:200])).astype(np.float64)
        block.data = base**block.data - 1 if state == "logged" else block.data
        totals = block.sum(axis=1)
        # Genes that were filtered out after normalising take a little from each total.
        if len(totals := totals[totals > 0]) > 2 and np.allclose(totals, np.median(totals), rtol=0.02):
            return float(f"{totals.max():.5g}"), base
    return None, math.e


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
    from tqdm import tqdm

    starts = range(0, matrix.shape[0], BLOCK)
    for start in tqdm(starts, progress, leave=False, delay=1, disable=None if progress else True):
        yield sparse.csr_array(matrix[start : start + BLOCK].astype(np.float32))
