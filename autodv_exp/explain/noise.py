"""Whether rows are noise: no closer together than rows that were drawn without any structure."""

from collections.abc import Callable

import numpy as np

from autodv_exp.metrics.sampling import sample_rows

ROWS = 600
COMPONENTS = 40
WIDTHS = np.array([1, 2, 4, 8, 16])
MOST_DRAWS = 4
MARGINS = np.array([0.03, 0.03, 0.02, 0.015, 0.01])  # the gap that counts as structure, among many rows
SCATTER = np.array([0.7, 0.9, 0.6, 0.4, 0.25])  # and what is added to it, over the root of their number
SPIKE = 0.3  # the log ratio of leading variances that shows columns to be correlated


def is_noise(points: np.ndarray) -> bool:
    """True if the rows could come from one Gaussian, or if their columns could be independent.

    As in the gap statistic and SigClust, the rows are set against draws of such noise.
    """
    rng = np.random.default_rng(0)
    rows = points[rng.permutation(sample_rows(len(points), ROWS))].astype(np.float64)
    components, variances = _principal_components(rows)
    observed, bars = _spacing(components), MARGINS + SCATTER / np.sqrt(len(rows))

    def gaussian() -> np.ndarray:
        drawn = rng.normal(size=components.shape) * np.sqrt(variances)
        return (_spacing(_principal_components(drawn)[0]) - observed) / bars

    def independent() -> np.ndarray:
        shuffled, theirs = _principal_components(rng.permuted(rows, axis=0))
        gaps = (_spacing(shuffled) - observed) / bars
        gaps[0] = np.log(variances[0] / theirs[0]) / SPIKE  # the first axis of such noise points anywhere
        return gaps

    return _within_bars(gaussian) or _within_bars(independent)


def _within_bars(draw: Callable[[], np.ndarray]) -> bool:
    gaps = []
    for _ in range(MOST_DRAWS):
        gaps.append(draw())
        if not 0.5 < (worst := np.mean(gaps, axis=0).max()) < 2:  # beyond doubt
            break
    return bool(worst < 1)


def _principal_components(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The leading components at unit variance, and the variances that they had."""
    rows = rows - rows.mean(axis=0)
    if rows.shape[1] > 2 * COMPONENTS:
        axes = rows[:COMPONENTS].T
        for _ in range(2):
            axes = np.linalg.qr(rows.T @ (rows @ axes))[0]
        rows = rows @ axes
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    variances = variances[::-1].clip(1e-300)
    return rows @ (axes[:, ::-1] / np.sqrt(variances + 1e-4 * variances[0])), variances


def _spacing(components: np.ndarray) -> np.ndarray:
    """The mean log distance to a near row, among the first 1, 2, 4, 8 and 16 components."""
    spacing = []
    for width in WIDTHS:
        rows = components[:, :width].astype(np.float32)
        rank = min(len(rows) - 1, max(2, round(1.5 * np.sqrt(len(rows)) / rows.shape[1])))
        norms = np.einsum("ij,ij->i", rows, rows)
        squares = np.partition(norms - 2 * rows @ rows.T, rank, axis=1)[:, rank] + norms
        spacing.append(np.log(np.maximum(squares, 1e-5)).mean() / 2)
    return np.array(spacing)
