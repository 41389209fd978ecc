"""What keeps the measures affordable on large data, and repeatable."""

from typing import TypeAlias

import numpy as np
from scipy import sparse

Matrix: TypeAlias = np.ndarray | sparse.csr_matrix | sparse.csr_array

SAMPLE = 2000
"""How many rows a measure is averaged over, unless it is told otherwise."""


def sample_rows(n_rows: int, sample: int | None) -> np.ndarray:
    """All row numbers, or `sample` of them where there are more: the same ones on every call."""
    if sample is None or n_rows <= sample:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, sample, replace=False))


def count_rows(data: Matrix, Z: np.ndarray, at_least: int = 2) -> int:
    """The number of rows of a map, which must be that of the data or labels it is scored against."""
    if data.shape[0] != len(Z):
        raise ValueError(f"The map has {len(Z)} rows, but what it is scored against has {data.shape[0]}.")
    if len(Z) < at_least:
        raise ValueError(f"This measure needs at least {at_least} rows, and the map has {len(Z)}.")
    return len(Z)
