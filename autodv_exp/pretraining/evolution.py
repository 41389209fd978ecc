"""Antithetic evolution strategies. Gradients through all the layers blow up, and k-means has none."""

from collections.abc import Callable, Mapping

import numpy as np

Weights = Mapping[str, np.ndarray]

SPREAD = 0.12
LARGEST_GAIN = 0.12  # so that one lucky k-means run does not decide a step


def ascent(
    weights: Weights, prefix: str, reward: Callable[[Weights], float], pairs: int, rng: np.random.Generator
) -> tuple[dict[str, np.ndarray], float]:
    """An estimate of the reward's gradient in the weights whose names have the prefix, and the mean reward met."""
    gradient = {name: np.zeros_like(value) for name, value in weights.items() if name.startswith(prefix)}
    total = 0.0
    for _ in range(pairs):
        noise = {name: rng.standard_normal(value.shape, np.float32) for name, value in gradient.items()}
        up, down = (
            reward({**weights, **{name: weights[name] + size * step for name, step in noise.items()}})
            for size in (SPREAD, -SPREAD)
        )
        gain = float(np.clip(up - down, -LARGEST_GAIN, LARGEST_GAIN))
        for name, step in noise.items():
            gradient[name] += step * (gain / (2 * SPREAD * pairs))
        total += (up + down) / (2 * pairs)
    return gradient, total
