"""Antithetic evolution strategies for the schedule of the early layers.

Those layers decide which clusters form and where. Backpropagation sees only how a given arrangement would shift, and
so would give up early exaggeration for nothing.
"""

from collections.abc import Callable

import numpy as np

from autodv_exp.layout.layers import Settings, interpolation

EARLY_KNOTS = 6
SPREAD = 0.3
LARGEST_GAIN = 0.05  # so that one lucky k-means run does not decide a step
VARIED = [name not in ("step", "damping", "momentum", "crowding") for name in Settings._fields]


def ascent(
    knots: np.ndarray, reward: Callable[[np.ndarray], float], pairs: int, rng: np.random.Generator
) -> np.ndarray:
    """An estimate of the reward's gradient in the early knots, smoothed over them. It is 0 in the later ones."""
    gradient, smoothing = np.zeros_like(knots), interpolation(3, EARLY_KNOTS)
    for _ in range(pairs):
        noise = np.zeros_like(knots)
        noise[:EARLY_KNOTS] = smoothing @ rng.standard_normal((3, knots.shape[1])) * VARIED
        gain = reward(knots + SPREAD * noise) - reward(knots - SPREAD * noise)
        gradient += noise * (np.clip(gain, -LARGEST_GAIN, LARGEST_GAIN) / (2 * SPREAD * pairs))
    return gradient
