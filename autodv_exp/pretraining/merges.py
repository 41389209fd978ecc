"""What the merge network learns from: the pairs of groups that it meets in its own merges, with their right scores."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from autodv_exp._utils.labels import membership
from autodv_exp._utils.tensor_files import read_tensors, write_tensors
from autodv_exp.cluster.groups import Groups
from autodv_exp.cluster.leaves import find_leaves, find_strays
from autodv_exp.cluster.merging import agglomerate
from autodv_exp.layout.network import LayoutNetwork
from autodv_exp.neighbors.space import fit_space
from autodv_exp.pretraining.cases import Case

KIND, FORMAT_VERSION = "AutoDV file of merge examples", 1
PER_CASE = 200  # examples, drawn by their weight, so that every case counts alike
SIZE_POWER = 0.75  # a pair weighs this power of its smaller group's rows: late merges are few, and costly to get wrong
SCATTERED = 0.75  # the target where a group is mostly outliers: enough to merge, but after the sure merges
CHOSEN = 4  # how much more a pair weighs if the network merged it


class Examples(NamedTuple):
    features: np.ndarray
    targets: np.ndarray  # the cosine between the two groups' histograms of classes

    @classmethod
    def joined(cls, parts: Iterable["Examples"]) -> "Examples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def load(cls, path: Path) -> "Examples":
        return cls(**read_tensors(path, KIND, FORMAT_VERSION)[0])

    def save(self, path: Path) -> None:
        write_tensors(path, KIND, FORMAT_VERSION, self._asdict(), {})


def examples_of(case: Case, network: LayoutNetwork, dims: int, rng: np.random.Generator) -> Examples | None:
    """Maps the case, and merges its leaves as the network does now. None if no two leaves touch."""
    _, rows, first, _ = fit_space(case.X, "euclidean")
    layout, classes = network.embed(rows, dims), case.groups[first]
    strays = find_strays(rows, layout.neighbours)
    leaves = find_leaves(layout.graph, strays)
    repeats = np.ones(len(rows)) if case.repeats is None else case.repeats[first]
    histograms = membership(leaves) @ (classes[:, None] == np.arange(classes.max() + 1))
    found = list(_rounds(Groups.of(rows, repeats, layout, leaves, strays), histograms, network.weights))
    if not found:
        return None
    features, targets, weights = map(np.concatenate, zip(*found, strict=True))
    drawn = rng.choice(len(weights), min(PER_CASE, 10 * len(weights)), p=weights / weights.sum())
    if case.kind == "shapes":  # two parts of one shape count twice: anyone can see a cut through a ring
        drawn = np.append(drawn, drawn[targets[drawn] > 0.5])
    return Examples(features[drawn].astype(np.float16), targets[drawn].astype(np.float32))


def _rounds(
    groups: Groups, histograms: np.ndarray, weights: Mapping[str, np.ndarray]
) -> Iterable[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Each round's features, targets and weights."""
    for made in agglomerate(groups, weights):
        sizes = made.groups.sizes
        a, b = (histograms / (np.linalg.norm(histograms, axis=1, keepdims=True) + 1e-9))[made.pairs]
        scattered = (histograms.sum(axis=1) < sizes / 3)[made.pairs].any(axis=0)  # outliers are no group of their own
        worth = sizes[made.pairs].min(axis=0) ** SIZE_POWER
        worth[made.merged] *= CHOSEN
        yield made.features, np.where(scattered, SCATTERED, (a * b).sum(axis=1)), worth
        histograms = membership(made.into) @ histograms
