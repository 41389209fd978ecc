"""A rule for turning and mirroring a finished map, so that maps of nearly the same rows come out the same way up."""

import numpy as np

SAMPLE_ROWS = 2048


def oriented(Z: np.ndarray, rows: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Z, turned about the origin to match the rows' leading principal components. `axes` are those of their Space.

    Each component points the way in which its largest loadings on the input's columns are positive. That flips far
    less often than the side of its longer tail, or than the match with a fixed projection of the rows.
    """
    step, dims = -(-len(rows) // SAMPLE_ROWS), Z.shape[1]
    sample = rows[::step].astype(float)
    radii = np.linalg.norm(sample, axis=1) + 1e-30
    sample *= np.minimum(1, 3 * np.quantile(radii, 0.9) / radii)[:, None]  # so that no outlier owns a component
    sample -= sample.mean(axis=0)

    basis = sample[:: max(1, len(sample) // (dims + 10))][: dims + 10].T
    for _ in range(4):
        basis = np.linalg.qr(sample.T @ (sample @ basis))[0]
    scores, _, turn = np.linalg.svd(sample @ basis, full_matrices=False)
    loadings = basis @ turn[:dims].T
    loadings = axes @ loadings if axes.size else loadings
    loadings /= np.abs(loadings).max(axis=0) + 1e-300
    lean = np.linspace(2, 1, len(loadings)) @ loadings**3  # earlier columns count more, which settles (1, -1)

    match = np.zeros((dims, dims))
    match[:, : len(lean)] = Z[::step].T @ (scores[:, :dims] * np.where(lean < 0, -1, 1))
    left, _, right = np.linalg.svd(match)
    return Z @ (left @ right).astype(np.float32)
