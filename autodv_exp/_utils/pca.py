"""Principal component analysis, for every part of the project."""

import numpy as np
from scipy import sparse
from scipy.linalg import eigh, qr
from scipy.linalg.lapack import dtrtri

EXACT_SIDE = 1024  # if the rows or the columns are so few, an eigendecomposition is quicker than a randomised SVD


def leading_axes(scatter: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues of a scatter matrix, falling, and their axes as columns."""
    if len(scatter) > EXACT_SIDE:
        values, axes = eigh(scatter, subset_by_index=(max(0, len(scatter) - count), len(scatter) - 1))
    else:
        values, axes = np.linalg.eigh(scatter)
    return values[: -count - 1 : -1], axes[:, : -count - 1 : -1]


def rough_leading_axes(scatter: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """As `leading_axes`, in a fifth of the time. Axes whose variances hardly differ, as those of noise, come mixed."""
    if len(scatter) <= EXACT_SIDE // 2:
        return leading_axes(scatter, count)
    basis = np.random.default_rng(0).standard_normal((len(scatter), count + 30), np.float32)
    for _ in range(7):
        basis = qr(scatter @ basis, mode="economic", check_finite=False)[0]
    variances, axes = leading_axes(basis.T @ (scatter @ basis), count)
    return variances, basis @ axes


def principal_axes(sample: np.ndarray | sparse.csr_array, count: int) -> np.ndarray:
    """Columns x components. A dense sample is centred in place; a sparse one spends a component on its mean."""
    if isinstance(sample, np.ndarray):
        sample -= sample.mean(axis=0)
        if sample.shape[1] <= min(EXACT_SIDE, len(sample)):
            return np.ascontiguousarray(leading_axes(sample.T @ sample, count)[1])
        if len(sample) <= EXACT_SIDE:
            values, vectors = leading_axes(sample @ sample.T, count)
            keep = values > 1e-14 * values[0]
            return sample.T @ (vectors[:, keep] / np.sqrt(values[keep])) if keep.any() else sample[:1].T.copy()
    from sklearn.utils.extmath import randomized_svd  # slow to import, and most maps need none

    return np.ascontiguousarray(randomized_svd(sample, count, n_iter=1, random_state=0)[2].T)


def principal_components(rows: np.ndarray, count: int) -> tuple[np.ndarray, float]:
    """The leading components of float32 rows, each with its longer tail on the positive side, and the total variance.

    It is quicker and rougher than `principal_axes`, and gives the same components for rotated rows.
    """
    rows = rows - rows.mean(axis=0)
    total = float(np.einsum("ij,ij->", rows, rows)) / len(rows)
    if rows.shape[1] > 2 * count:
        # Subspace iteration that starts from rows, not from random columns, turns with the data.
        axes = rows[:: max(1, len(rows) // (count + 16))][: count + 16].T
        for _ in range(2):
            axes = rows.T @ (rows @ axes)
            axes = axes @ whitening(products(axes), floor=1e-12).astype(np.float32)
        rows = rows @ axes
    variances, axes = leading_axes(products(rows), count)
    components = rows @ axes[:, variances >= 1e-11 * variances[0]].astype(np.float32)
    signs = np.where(np.einsum("ij,ij->j", components * components, components) < 0, -1, 1)
    return components * signs.astype(np.float32), total


def products(columns: np.ndarray) -> np.ndarray:
    """Of each two columns, in double precision."""
    columns = columns.astype(np.float64)
    return columns.T @ columns


def whitening(covariance: np.ndarray, floor: float) -> np.ndarray:
    """The matrix that turns a covariance into the identity, once a share of its mean variance is added all round."""
    ridge = np.eye(len(covariance)) * (floor * covariance.diagonal().mean() + 1e-12)
    return dtrtri(np.linalg.cholesky(covariance + ridge), lower=True)[0].T
