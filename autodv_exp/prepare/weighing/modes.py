"""Whether a column holds groups by itself."""

import numpy as np

from autodv_exp.prepare.weighing.order import smaller

BINS, REACH = 256, 6.0  # over so many units on each side of the centre
WINDOWS = (2, 4, 8, 16, 32)  # bins
MOST_ALIKE = 4  # cells of one value that count: a heap of equal values is no mode, and nor is each step of a scale
DEPTH = 0.5  # the most that a valley holds, as a share of the lower peak
EVIDENCE = 3.2  # between the roots of those two counts, each of which varies by 0.5


def has_modes(scaled: np.ndarray) -> np.ndarray:
    """For each column, whether its histogram, at any of a few bin widths, has a deep valley between two peaks."""
    ordered = np.sort(scaled, axis=1)
    column, cell = np.nonzero((np.abs(ordered) < REACH) & (np.arange(scaled.shape[1]) - smaller(ordered) < MOST_ALIKE))
    bins = ((ordered[column, cell] + REACH) / (2 * REACH) * BINS).astype(int)
    below = (
        np.bincount(column * (BINS + 1) + bins, minlength=len(scaled) * (BINS + 1))
        .reshape(-1, BINS + 1)
        .cumsum(1, np.float32)
    )
    found = np.zeros(len(scaled), bool)
    for width in WINDOWS:
        counts = below[:, width:] - below[:, :-width]
        peaks = np.minimum(np.maximum.accumulate(counts, 1), np.maximum.accumulate(counts[:, ::-1], 1)[:, ::-1])
        found |= ((counts < DEPTH * peaks) & (np.sqrt(peaks + 0.375) - np.sqrt(counts + 0.375) > EVIDENCE)).any(axis=1)
    return found
