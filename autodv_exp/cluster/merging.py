"""The merge network, and the rounds in which it joins leaves into ever larger groups."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from autodv_exp.cluster.groups import FEATURES, Groups
from autodv_exp.layout.kernels.backend import Array

PREFIX = "merges."  # of its weights, among the layout network's
WIDTHS = FEATURES, 64, 64, 1
DEFAULT_SCORE, COARSE_SCORE = 0.72, 0.4  # groups that score less stay apart at that level
SURE = 0.02  # the doubt that is left in any merge, so that among sure ones the small and near come first
LOPSIDED = 3, 9  # between these ratios of two groups' sizes, the odds of their merge rise by a factor of e


class Round(NamedTuple):
    """The merges that are made at once: of each two groups that are each other's best choice."""

    groups: Groups  # before them
    pairs: np.ndarray  # 2 x candidates
    features: np.ndarray  # candidates x features
    scores: np.ndarray
    costs: np.ndarray
    merged: np.ndarray  # the candidates that are joined
    into: np.ndarray  # each group's number in the next round
    least_score: float  # that they had to reach


def initial_weights(rng: np.random.Generator) -> dict[str, np.ndarray]:
    weights = {"centre": np.zeros(FEATURES), "scale": np.ones(FEATURES)}
    for layer, shape in enumerate(pairwise(WIDTHS)):
        weights |= {
            f"{layer}.weight": rng.normal(size=shape) / np.sqrt(3 * shape[0]),
            f"{layer}.bias": np.zeros(shape[1]),
        }
    return {PREFIX + name: value.astype(np.float32) for name, value in weights.items()}


def logits(weights: Mapping[str, Array], features: Array) -> Array:
    """Of each pair's score: the cosine that is expected between its two histograms of classes."""
    values = ((features - weights[f"{PREFIX}centre"]) / weights[f"{PREFIX}scale"]).clip(-6, 6)
    for layer in range(len(WIDTHS) - 1):
        values = values.clip(min=0) if layer else values
        values = values @ weights[f"{PREFIX}{layer}.weight"] + weights[f"{PREFIX}{layer}.bias"]
    return values[:, 0]


def _lopsidedness(sizes: np.ndarray) -> np.ndarray:
    """From 0 to 1. The bar lies above a half, since a wrong merge of two like groups draws in others after it.

    A far smaller group changes the larger one little, and would be left as a fragment unless its odds were raised.
    """
    return np.interp(np.abs(np.log(sizes[0] / sizes[1])), np.log(LOPSIDED), (0, 1))


def agglomerate(groups: Groups, weights: Mapping[str, np.ndarray]) -> Iterator[Round]:
    """Merges until no two groups touch: first what the default level joins, then the coarse one, then the rest."""
    while len(chosen := groups.candidates()):
        pairs, features = groups.pairs[:, chosen], groups.features(chosen)
        scores = expit(logits(weights, features) + _lopsidedness(groups.sizes[pairs]))
        least = next(bar for bar in (DEFAULT_SCORE, COARSE_SCORE, 0) if scores.max() >= bar)
        costs = (1 + SURE - scores) * groups.ward_costs(pairs)
        ranked = np.flatnonzero(scores >= least)
        ranked = ranked[np.argsort(costs[ranked], kind="stable")]
        best = np.full(len(groups.sizes), len(ranked))
        np.minimum.at(best, pairs[:, ranked].ravel(), np.tile(np.arange(len(ranked)), 2))
        merged = ranked[(best[pairs[:, ranked]] == np.arange(len(ranked))).all(axis=0)]
        into = np.arange(len(groups.sizes))
        into[pairs[1, merged]] = pairs[0, merged]
        into = np.unique(into, return_inverse=True)[1]
        yield Round(groups, pairs, features, scores, costs, merged, into, least)
        groups = groups.merged(into)
