"""Schedules of Eq. 8's λ(t), the weight of the pairs that are not neighbours."""

import math
from abc import ABC, abstractmethod


class Schedule(ABC):
    """Subclass this to name a schedule of your own in YAML."""

    @abstractmethod
    def __call__(self, progress: float) -> float:
        """λ at t / T, the share of the optimiser's steps that is done."""


class LinearDecay(Schedule):
    """The paper's 1 - t / T."""

    def __call__(self, progress: float) -> float:
        return 1 - progress


class CosineDecay(Schedule):
    """From 1 to 0 along half a cosine."""

    def __call__(self, progress: float) -> float:
        return (1 + math.cos(math.pi * progress)) / 2


class Constant(Schedule):
    """
    Args:
        value: λ at every step.
    """

    def __init__(self, value: float = 1.0) -> None:
        self.value = value

    def __call__(self, progress: float) -> float:
        return self.value
