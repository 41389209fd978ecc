"""A rule for turning and mirroring a finished map, so that maps of nearly the same rows come out the same way up."""

import numpy as np

from autodv_exp.neighbors.space import Space

SAMPLE_ROWS = 2048


def oriented(Z: np.ndarray, rows: np.ndarray, space: Space) -> np.ndarray:
    """Z, turned about the origin to match a projection of the rows that changes smoothly with them.

    That is a fixed random one, bent towards the leading principal components by a step of power iteration. The
    components themselves would flip and swap. Where the coordinates are not linear in the columns, Z stays as it is.
    """
    if not space.linear:
        return Z
    step = -(-len(rows) // SAMPLE_ROWS)
    sample = rows[::step].astype(float)
    radii = np.linalg.norm(sample, axis=1) + 1e-30
    sample *= np.minimum(1, 3 * np.quantile(radii, 0.9) / radii)[:, None]  # so that no outlier sets a direction
    sample -= sample.mean(axis=0)
    directions = np.random.default_rng(0).normal(size=(len(space.axes) or rows.shape[1], Z.shape[1]))
    directions = space.axes.T @ directions if space.axes.size else directions
    projection = _orthonormal(sample @ (sample.T @ (sample @ directions)))
    return Z @ _orthonormal(Z[::step].T @ projection).astype(np.float32)


def _orthonormal(matrix: np.ndarray) -> np.ndarray:
    """The nearest matrix with orthonormal columns."""
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    return left @ right
