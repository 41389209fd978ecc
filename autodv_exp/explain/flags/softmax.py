"""Softmax regression with a few weights that all classes share, which joins kinds of evidence into probabilities."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

RIDGE = 0.1
MOST_STEPS, LEAST_GAIN = 30, 0.02
TINY = 1e-12


class Fit(NamedTuple):
    loss: float  # the negative log-likelihood, up to a constant
    weights: np.ndarray
    noise: float
    chances: np.ndarray


def softmax(logits: np.ndarray) -> np.ndarray:
    """Along the last axis."""
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def fit_softmax(
    evidence: np.ndarray,
    offsets: np.ndarray,
    chosen: np.ndarray,
    noises: Sequence[float] = (0,),
    floors: np.ndarray | None = None,
) -> Fit:
    """The weights under which `evidence @ weights + offsets` are the logits of `chosen`, and the noise.

    `evidence` is rows x classes x kinds. The noise is the share of rows whose class follows the offsets alone: the
    likeliest of `noises`. `floors`, rows x classes, are chances that hold whatever the evidence says.
    """
    at, at_random = (np.arange(len(chosen)), chosen), np.broadcast_to(softmax(offsets), evidence.shape[:2])
    grid, floors = np.array(noises)[:, None], np.zeros(evidence.shape[:2]) if floors is None else floors
    rest = 1 - floors.sum(axis=1, keepdims=True)

    def tried(weights: np.ndarray) -> Fit:
        chances = softmax(evidence @ weights + offsets)
        losses = -np.log((1 - grid) * (rest * chances + floors)[at] / at_random[at] + grid + TINY).sum(axis=1)
        return Fit(losses.min() + RIDGE * weights @ weights / 2, weights, noises[losses.argmin()], chances)

    now = tried(np.zeros(evidence.shape[-1]))
    for _ in range(MOST_STEPS):  # Fisher scoring
        clean = (1 - now.noise) * rest * now.chances
        roots = np.sqrt(clean + (1 - now.noise) * floors + now.noise * at_random + TINY)
        slopes = (evidence - now.chances[:, None] @ evidence) * (clean / roots)[..., None]
        information = np.tensordot(slopes, slopes, ([0, 1], [0, 1])) + RIDGE * np.eye(len(now.weights))
        step = np.linalg.solve(information, (1 / roots[at]) @ slopes[at] - RIDGE * now.weights)
        trials = (tried(now.weights + step / 2**halvings) for halvings in range(8))
        before, now = now, next((trial for trial in trials if trial.loss < now.loss), now)
        if before.loss - now.loss < LEAST_GAIN:
            break
    return now
