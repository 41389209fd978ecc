"""The layers have two sets of weights: one for data with classes, and one for continua and noise.

In one shared set, the large penalties on noise drown what classes have to teach.
"""

from collections.abc import Mapping

import numpy as np

STYLES = ("classes", "plain")


def twice(stage: str, weights: dict[str, np.ndarray], **plain: np.ndarray) -> dict[str, np.ndarray]:
    """Both styles of a stage from one set of weights, but for those that the plain style has of its own."""
    both = zip(STYLES, (weights, weights | plain), strict=True)
    return {f"{stage}.{style}.{name}": value.astype(np.float32) for style, own in both for name, value in own.items()}


def blended(weights: Mapping[str, np.ndarray], stage: str, plainness: float) -> dict[str, np.ndarray]:
    """A stage's weights by their short names, from all classes at a plainness of 0 to all plain at 1."""
    classes, plain = (f"{stage}.{style}." for style in STYLES)
    names = [name.removeprefix(plain) for name in weights if name.startswith(plain)]
    return {name: (1 - plainness) * weights[classes + name] + plainness * weights[plain + name] for name in names}
