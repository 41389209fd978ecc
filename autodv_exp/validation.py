"""What a map can be made of, the errors for the rest, and warnings of columns that would take a map over."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

from autodv_exp._utils.memory import available_memory
from autodv_exp.columns.missing_codes import stray_values
from autodv_exp.neighbors.axes import COMPONENTS
from autodv_exp.neighbors.space import BY_PIVOTS, PIVOTS, Matrix, dense, largest_magnitude, width_for

METRICS = ("euclidean", "cosine", "correlation", *BY_PIVOTS, "precomputed")
OTHER_NAMES = {"l2": "euclidean", "l1": "manhattan", "cityblock": "manhattan", "taxicab": "manhattan"}
MOST_COMPONENTS = 50
MOST_ROWS = 20_000_000  # the edges of more rows overflow 32-bit indices
BYTES_A_ROW, BYTES_A_COMPONENT = 1_000, 50  # graph and layout, measured at a million rows
DOMINANT = 50  # a column's variance, in units of all the others' together


def check_settings(n_components: int, metric: str) -> str:
    """The metric's own name."""
    if not isinstance(n_components, Integral) or not 1 <= n_components <= MOST_COMPONENTS:
        raise ValueError(f"n_components must be a whole number from 1 to {MOST_COMPONENTS}, not {n_components!r}.")
    if metric not in (*METRICS, *OTHER_NAMES):
        raise ValueError(f"metric must be one of {', '.join(METRICS)}, not {metric!r}.")
    return OTHER_NAMES.get(metric, metric)


def check_size(X: Any, n_components: int, metric: str) -> None:
    """Refuses a fit that would not fit in the free memory, before any work. It reads only X's shape."""
    rows, columns = X.shape
    width = COMPONENTS if metric in BY_PIVOTS else width_for(rows, columns)
    need = rows * (BYTES_A_ROW + BYTES_A_COMPONENT * n_components + 12 * width)
    if metric == "precomputed":
        need += 24 * rows * (COMPONENTS if sparse.issparse(X) else rows)
    elif metric in BY_PIVOTS:
        need += 24 * min(rows, PIVOTS) * columns
    elif width < columns:
        need += 32 * COMPONENTS * columns
    free = available_memory()
    if need > free or rows > MOST_ROWS:
        raise MemoryError(
            f"Mapping {rows:,} rows x {columns:,} columns needs about {need / 1e9:,.1f} GB; {free / 1e9:,.1f} GB are "
            f"free, and the limit is {MOST_ROWS:,} rows. Fit a sample, then place the other rows with transform."
        )


def checked_matrix(X: Any, metric: str, *, fitting: bool) -> Matrix:
    """A finite dense or CSR matrix. It may share the caller's memory, and is never written to."""
    if sparse.issparse(X):
        X = sparse.csr_array(X)
        if not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
    else:
        X = np.asarray(unmasked(X))
        X = X.astype(np.float64) if X.dtype == object else X  # from a list with None in it
    _check_finite(X)
    if metric in ("precomputed", "graph"):
        _check_distances(X, metric, fitting)
    return X


def unmasked(X: Any) -> Any:
    """What a mask hides is missing, as NaN is."""
    return np.ma.filled(X.astype(np.float64), np.nan) if isinstance(X, np.ma.MaskedArray) and X.mask.any() else X


def warn_of_columns(X: Matrix, distinct: np.ndarray) -> None:
    """Looks for a missing-value code, or else one dominant column, in a sample of the distinct rows."""
    sample = X[distinct[:: -(-len(distinct) * max(256, X.size // X.shape[0]) // 2**21)]].astype(np.float64)
    scaled = sample / max(abs(sample).max(), 1e-300)
    variances = scaled.var(axis=0) if isinstance(scaled, np.ndarray) else (scaled**2).mean(0) - scaled.mean(0) ** 2
    widest = np.argsort(-variances)[:16]
    for column, (code, count) in stray_values(widest.tolist(), dense(sample[:, widest]).T).items():
        if 2 <= count < sample.shape[0] / 2 and variances[column] > 0.01 * variances.sum():
            warnings.warn(
                f"Column {column} (counted from 0) holds {code:g} in {count / sample.shape[0]:.1%} of the rows, "
                "far from its other values. If that marks a missing value, fill it in: it shapes the map.",
                stacklevel=4,
            )
            return
    if sample.shape[0] >= 10 and variances[widest[0]] > DOMINANT * np.delete(variances, widest[0]).sum() > 0:
        warnings.warn(
            f"Column {widest[0]} (counted from 0) holds {variances[widest[0]] / variances.sum():.1%} of the variance, "
            "so the map shows little else. Standardise the columns if their units differ.",
            stacklevel=4,
        )


def _check_finite(X: Matrix) -> None:
    if np.isfinite(largest_magnitude(X)):
        return
    values = X if isinstance(X, np.ndarray) else X.data
    bad = np.argwhere(~np.isfinite(values))
    row, column = bad[0] if values is X else (axis[bad[0, 0]] for axis in sparse.coo_array(X).coords)
    raise ValueError(
        f"X has {len(bad):,} NaN or infinite value{'s' * (len(bad) > 1)}, the first in row {row}, column {column} "
        "(counted from 0). Fill them in or leave those rows out."
    )


def _check_distances(X: Matrix, metric: str, fitting: bool) -> None:
    if fitting and X.shape[0] != X.shape[1]:
        raise ValueError(f"metric='precomputed' needs a square matrix of distances, not {X.shape[0]} x {X.shape[1]}.")
    if not fitting and sparse.issparse(X) != (metric == "graph"):
        kind = "a sparse neighbour graph" if metric == "graph" else "dense distances"
        raise ValueError(f"The map was fitted on {kind}, and new rows must come in the same form.")
    if X.min() < 0:
        raise ValueError("Negative values in data: metric='precomputed' takes distances.")
    if isinstance(X, np.ndarray):
        if fitting and X.diagonal().max() > 0.01 * X.max():
            raise ValueError("metric='precomputed' takes distances, but the diagonal is not 0. Are these similarities?")
    elif not np.diff(X.indptr).all():
        raise ValueError(f"Row {np.diff(X.indptr).argmin()} (counted from 0) of the sparse graph has no neighbour.")
