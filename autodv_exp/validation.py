"""What the estimator accepts, and the errors for the rest."""

import sys
from typing import Any

import numpy as np
import psutil
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from autodv_exp.layout.space import COMPONENTS, Matrix, width_for

MOST_ROWS = 20_000_000  # the edges of more rows overflow 32-bit indices
BYTES_A_ROW = 1_000  # graph and layout, measured at a million rows


def as_matrix(estimator: BaseEstimator, X: Any, metric: str, *, fitting: bool) -> Matrix:
    """A finite dense or CSR matrix. It may share the caller's memory, and is never written to."""
    torch = sys.modules.get("torch")
    if torch and isinstance(X, torch.Tensor):
        X = X.detach().cpu().to(torch.promote_types(X.dtype, torch.float32))
        if X.layout != torch.strided:
            X = X.to_sparse_coo().coalesce()
            X = sparse.coo_array((X.values().numpy(), X.indices().numpy()), shape=X.shape)
    if fitting and len(getattr(X, "shape", ())) == 2:
        check_size(*X.shape, precomputed=metric == "precomputed")
    formats = "csr" if metric != "precomputed" else False
    X = validate_data(estimator, X, reset=fitting, accept_sparse=formats, ensure_all_finite=False)
    if X.dtype == object:  # a list with None in it
        X = X.astype(np.float64)
    if sparse.issparse(X):
        X = sparse.csr_array(X, copy=not X.has_canonical_format)
        X.sum_duplicates()
    _check_finite(X)
    if metric == "precomputed":
        _check_distances(X, fitting)
    return X


def check_size(rows: int, columns: int, *, precomputed: bool = False) -> None:
    """Refuses a fit that would not fit in the free memory, before any work."""
    width = width_for(rows, columns)
    need = rows * (BYTES_A_ROW + 12 * width) + (width < columns) * 32 * COMPONENTS * columns
    need += precomputed * 24 * rows**2
    free = psutil.virtual_memory().available
    if need > free or rows > MOST_ROWS:
        raise MemoryError(
            f"Mapping {rows:,} rows x {columns:,} columns needs about {need / 1e9:,.1f} GB; {free / 1e9:,.1f} GB are "
            f"free, and the limit is {MOST_ROWS:,} rows. Fit a sample, then place the other rows with transform."
        )


def _check_finite(X: Matrix) -> None:
    values = X if isinstance(X, np.ndarray) else X.data
    if values.size == 0 or (np.isfinite(values.min()) and np.isfinite(values.max())):
        return
    bad = np.argwhere(~np.isfinite(values))
    row, column = bad[0] if values is X else (axis[bad[0, 0]] for axis in sparse.coo_array(X).coords)
    raise ValueError(
        f"X has {len(bad):,} NaN or infinite value{'s' * (len(bad) > 1)}, the first in row {row}, column {column} "
        "(counted from 0). Fill them in or leave those rows out."
    )


def _check_distances(X: np.ndarray, fitting: bool) -> None:
    if fitting and X.shape[0] != X.shape[1]:
        raise ValueError(f"metric='precomputed' needs a square matrix of distances, not {X.shape[0]} x {X.shape[1]}.")
    if X.min() < 0:
        raise ValueError("Negative values in data: metric='precomputed' takes distances.")
    if fitting and X.diagonal().max() > 0.01 * X.max():
        raise ValueError("metric='precomputed' takes distances, but the diagonal is not 0. Are these similarities?")
