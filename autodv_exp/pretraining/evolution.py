"""Antithetic evolution strategies, for early exaggeration.

Those layers decide which clusters form and where. Backpropagation sees only how a given arrangement would shift, and
so would give up the edges that gather a class for nothing.
"""

from collections.abc import Callable

import numpy as np

SPREAD = 0.4
LARGEST_GAIN = 0.05  # so that one lucky k-means run does not decide a step


def ascent(reward: Callable[[np.ndarray], float], size: int, pairs: int, rng: np.random.Generator) -> np.ndarray:
    """An estimate of the gradient at 0 of a reward that takes a vector of that size."""
    gradient = np.zeros(size, np.float32)
    for noise in rng.standard_normal((pairs, size)):
        gain = reward(SPREAD * noise) - reward(-SPREAD * noise)
        gradient += noise * (np.clip(gain, -LARGEST_GAIN, LARGEST_GAIN) / (2 * SPREAD * pairs))
    return gradient
