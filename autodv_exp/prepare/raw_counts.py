"""Each cell's counts, as a matrix holds them or as they are recovered from normalised or logged values."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from autodv_exp.metrics.sampling import sample_rows
from autodv_exp.prepare.expression import LARGEST_LOGARITHM, Matrix, blocks_of, by_rows, state_of

CELLS_CHECKED = 200


@dataclass(frozen=True)
class RawCounts:
    """Cells x genes, to be read as counts."""

    matrix: Matrix
    normalised: bool = False  # if so, the least value of a cell stands for one count
    base: float | None = None  # of the logarithm that was taken
    columns: np.ndarray | None = None  # where the matrix has the genes that are wanted, or -1

    @classmethod
    def behind(cls, matrix: Matrix) -> Self | None:
        """None for values that do not come from counts by scaling each cell and taking logs, such as TPM."""
        matrix = by_rows(matrix)
        some = matrix[sample_rows(matrix.shape[0], CELLS_CHECKED)]
        values = sparse.csr_array(some.astype(np.float32)).data
        if not np.isfinite(values).all() or (values < 0).any():
            return None
        if (values == np.rint(values)).all():
            return cls(matrix)
        for base in (None, math.e, 2.0, 10.0) if values.max() <= LARGEST_LOGARITHM else (None,):
            counts = next(cls(some, True, base).blocks()).data
            small = counts[(counts > 1) & (counts < 20)]  # rounding in a file blurs the larger ones
            if len(small) and (small % 1 == 0).mean() > 0.9:
                return cls(matrix, True, base)
        return cls(matrix) if state_of(some) == "counts" else None

    def blocks(self, rows: np.ndarray | None = None, progress: str | None = None) -> Iterator[sparse.csr_array]:
        """All the cells, or those at these rising positions, a block at a time."""
        for block in blocks_of(self.matrix, rows, progress):
            block.eliminate_zeros()
            if self.base:
                block.data = np.expm1(block.data * math.log(self.base))
            if self.normalised and block.nnz:
                sizes = np.diff(block.indptr)
                least = np.minimum.reduceat(block.data, block.indptr[:-1][sizes > 0])
                block.data = (block.data / np.repeat(least, sizes[sizes > 0])).round(1)
            yield block if self.columns is None else _columns_of(block, self.columns)


def depths_of(block: sparse.csr_array) -> np.ndarray:
    """Each cell's total. That of an empty cell is taken as 1, so that it can be divided by."""
    return np.maximum(block.sum(axis=1), 1)


def of_entries(block: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """For each stored entry, the value of its cell."""
    return np.repeat(values, np.diff(block.indptr))


def _columns_of(block: sparse.csr_array, columns: np.ndarray) -> sparse.csr_array:
    block.resize(block.shape[0], block.shape[1] + 1)  # so that column -1 is empty
    return block[:, columns]
