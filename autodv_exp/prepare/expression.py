"""Cells x genes, a block of cells at a time so that the matrix is never dense whole, and how far it is processed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

Matrix: TypeAlias = np.ndarray | sparse.spmatrix | sparse.sparray

TOTAL = 10_000
LARGEST_LOGARITHM = 30  # 2 ** 30 is more than any count
BLOCK = 2048
STATES = {
    "counts": f"counts: normalised to {TOTAL:,} a cell, log(1 + x)",
    "normalised": "already normalised: log(1 + x)",
    "logged": "already log-normalised: values left as they are",
    "scaled": "already scaled: values left as they are",
}


@dataclass(frozen=True)
class Expression:
    """Cells x genes as they were read, to be looked at log-normalised."""

    matrix: Matrix
    genes: list[str] | None
    total: float | None  # what each cell is scaled to, if it is
    base: float | None  # of the logarithm, if one is taken
    variable: Sequence[str] = ()  # the genes that the map was made from

    def blocks(self, rows: np.ndarray | None = None, progress: str | None = None) -> Iterator[sparse.csr_array]:
        """All the cells, or those at these rising positions, a block at a time."""
        for block in blocks_of(self.matrix, rows, progress):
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


def state_of(matrix: Matrix) -> str:
    """How far a matrix has been processed, as a key of STATES."""
    if not min(matrix.shape):
        raise ValueError(f"the matrix is empty: {matrix.shape[0]:,} cells x {matrix.shape[1]:,} genes")
    low, high, whole = 0.0, 0.0, True
    totals: list[np.ndarray] = []
    for block in blocks_of(by_rows(matrix)):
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


def scale_of(matrix: Matrix, state: str) -> tuple[float | None, float]:
    """The total that the cells were normalised to, if the first ones agree on it, and the base of their logarithm."""
    for base in {"normalised": [math.e], "logged": [math.e, 2.0, 10.0]}.get(state, []):
        block = next(blocks_of(matrix[:200])).astype(np.float64)
        block.data = base**block.data - 1 if state == "logged" else block.data
        totals = block.sum(axis=1)
        # Genes that were filtered out after normalising take a little from each total.
        if len(totals := totals[totals > 0]) > 2 and np.allclose(totals, np.median(totals), rtol=0.02):
            return float(f"{totals.max():.5g}"), base
    return None, math.e


def by_rows(matrix: Any) -> Matrix:
    return matrix.tocsr() if sparse.issparse(matrix) else matrix


def blocks_of(matrix: Any, rows: np.ndarray | None = None, progress: str | None = None) -> Iterator[sparse.csr_array]:
    """Copies of all the cells, or of those at these rising positions, a block at a time."""
    from tqdm import tqdm

    starts = range(0, matrix.shape[0] if rows is None else len(rows), BLOCK)
    for start in tqdm(starts, progress, leave=False, delay=1, disable=None if progress else True):
        block = matrix[start : start + BLOCK] if rows is None else matrix[rows[start : start + BLOCK]]
        yield sparse.csr_array(block.astype(np.float32))
