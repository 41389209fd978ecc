"""Losses between a predicted map and the teacher's. Each is a sum over one graph, without the pairs u = v."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor

TINY = 1e-12
Function = Callable[[Tensor], Tensor]
# A convex function psi and its derivative.
POTENTIALS: dict[str, tuple[Function, Function]] = {
    "square": (torch.square, lambda x: 2 * x),
    "entropy": (lambda x: x * x.log(), lambda x: x.log() + 1),
    "burg": (lambda x: -x.log(), lambda x: -1 / x),
}


def similarities(Z: Tensor, a: float = 1.0, b: float = 1.0) -> Tensor:
    """Eq. 5 with the kernel 1 / (1 + a d^2b), for all pairs."""
    squared = sum(((axis[:, None] - axis).square() for axis in Z.T), start=Z.new_full((), TINY))
    return 1 / (1 + a * (squared if b == 1 else (b * squared.log()).exp()))


def off_diagonal(pairs: Tensor) -> Tensor:
    """The N (N - 1) entries of a square matrix with u != v."""
    n = len(pairs)
    return pairs.flatten()[1:].view(n - 1, n + 1)[:, :-1]


class Loss(ABC):
    """Subclass this to name a loss of your own in YAML."""

    uses_neighbours = False

    @abstractmethod
    def __call__(self, prediction: Tensor, target: Tensor, near: Tensor | None = None, weight: float = 1.0) -> Tensor:
        """The loss of one graph. With `uses_neighbours`, `near` marks the neighbours in the data; `weight` is λ(t)."""


class Bregman(Loss):
    """Eq. 6: the sum over pairs of the Bregman divergence K(target, prediction) between similarities.

    Args:
        psi: x², x log x, or -log x.
        a: The kernel's factor.
        b: The kernel's exponent.
        normalise: Whether each map's similarities are scaled to a sum of 1.
    """

    def __init__(
        self,
        psi: Literal["square", "entropy", "burg"] = "square",
        a: float = 1.0,
        b: float = 1.0,
        normalise: bool = False,
    ) -> None:
        self.psi, self.a, self.b, self.normalise = psi, a, b, normalise

    def __call__(self, prediction: Tensor, target: Tensor, near: Tensor | None = None, weight: float = 1.0) -> Tensor:
        x, y = self._pairs(target), self._pairs(prediction)
        psi, slope = POTENTIALS[self.psi]
        return (psi(x) - psi(y) - slope(y) * (x - y)).sum()

    def _pairs(self, Z: Tensor) -> Tensor:
        pairs = off_diagonal(similarities(Z, self.a, self.b))
        return pairs / pairs.sum() if self.normalise else pairs


class KL(Bregman):
    """Eq. 7, for t-SNE teachers: Eq. 6 with x log x, less the terms that cancel."""

    def __init__(self) -> None:
        super().__init__("entropy", normalise=True)

    def __call__(self, prediction: Tensor, target: Tensor, near: Tensor | None = None, weight: float = 1.0) -> Tensor:
        p, q = self._pairs(target), self._pairs(prediction)
        return (p * (p / q).log()).sum()


class Umap(Loss):
    """Eq. 8, for UMAP teachers: squared errors of similarities, at weight 1 for neighbours and λ(t) for the rest.

    Args:
        a: The kernel's factor.
        b: The kernel's exponent.
    """

    uses_neighbours = True

    def __init__(self, a: float = 1.93, b: float = 0.79) -> None:
        self.a, self.b = a, b

    def __call__(self, prediction: Tensor, target: Tensor, near: Tensor | None = None, weight: float = 1.0) -> Tensor:
        if near is None:
            raise ValueError(f"The {type(self).__name__} loss needs the neighbours in the data.")
        errors = (similarities(prediction, self.a, self.b) - similarities(target, self.a, self.b)).square()
        return (errors * torch.where(near, *self.weights(weight))).sum()  # the diagonal has no error

    def weights(self, weight: float) -> tuple[float, float]:
        """The weights of neighbours and of other pairs."""
        return 1.0, weight


class Local(Umap):
    """Eq. 8's first sum alone."""

    def weights(self, weight: float) -> tuple[float, float]:
        return 1.0, 0.0


class Global(Umap):
    """Eq. 8's second sum alone, at a constant weight."""

    def weights(self, weight: float) -> tuple[float, float]:
        return 0.0, 1.0


class BCE(Umap):
    """Binary cross-entropy between the similarities of Eq. 8."""

    uses_neighbours = False

    def __call__(self, prediction: Tensor, target: Tensor, near: Tensor | None = None, weight: float = 1.0) -> Tensor:
        p, q = (off_diagonal(similarities(Z, self.a, self.b)) for Z in (target, prediction))
        return -(p * q.log() + (1 - p) * (1 - q).clamp(min=1e-7).log()).sum()


class MSE(Loss):
    """Mean squared error of the coordinates. Unlike the others, it changes when a map is turned or shifted."""

    def __call__(self, prediction: Tensor, target: Tensor, near: Tensor | None = None, weight: float = 1.0) -> Tensor:
        return (prediction - target).square().mean()
