"""Antithetic evolution strategies, for early exaggeration.

Those layers decide which clusters form and where. Backpropagation sees only how a given arrangement would shift, and
so would give up the edges that gather a class for nothing.
"""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

SPREAD = 0.4
LARGEST_GAIN = 0.05  # so that one lucky k-means run does not decide a step


def ascent(
    reward: Callable[[Mapping[str, np.ndarray]], float],
    weights: Mapping[str, np.ndarray],
    names: Iterable[str],
    pairs: int,
    rng: np.random.Generator,
) -> dict[str, np.ndarray]:
    """An estimate of the reward's gradient in the named weights."""
    gradient = {name: np.zeros_like(weights[name]) for name in names}
    for _ in range(pairs):
        noise = {name: rng.standard_normal(value.shape, np.float32) for name, value in gradient.items()}
        up, down = ({**weights, **{n: weights[n] + step * noise[n] for n in noise}} for step in (SPREAD, -SPREAD))
        gain = float(np.clip(reward(up) - reward(down), -LARGEST_GAIN, LARGEST_GAIN))
        for name in gradient:
            gradient[name] += noise[name] * (gain / (2 * SPREAD * pairs))
    return gradient
