"""Shards as tensors, read when a batch needs them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from autodv_exp.paper.data.shards import Shard
from autodv_exp.paper.graphs.encodings import Encoding
from autodv_exp.paper.graphs.kernels import rescaled


@dataclass
class TaughtGraph:
    """One graph with its teacher's map."""

    key: str
    distances: Tensor
    encodings: Tensor
    target: Tensor
    labels: Tensor | None
    setting: float | None
    teacher_nmi: float | None


@dataclass
class Augmentation:
    """Random changes to training graphs. The paper has none.

    Args:
        min_share: Each step sees a random share of each class's rows, from this to 1, encoded anew.
        drop: The chance that a class is left out of a step. Two always stay.
        flip: The chance that an eigenvector's sign is flipped.
    """

    min_share: float = 1.0
    drop: float = 0.0
    flip: float = 0.0

    def __post_init__(self) -> None:
        if not (0 < self.min_share <= 1 and 0 <= self.drop <= 1 and 0 <= self.flip <= 1):
            raise ValueError(f"min_share must be above 0 and at most 1, and drop and flip from 0 to 1: {self}")

    def __call__(self, sample: TaughtGraph, encoding: Encoding, rng: np.random.Generator) -> TaughtGraph:
        if self.min_share < 1 or self.drop:
            n_rows = len(sample.target)
            rows = self._rows(np.zeros(n_rows) if sample.labels is None else sample.labels.numpy(), rng)
            graph = encoding(rescaled(sample.distances.numpy()[np.ix_(rows, rows)]))
            sample = replace(
                sample,
                distances=torch.from_numpy(graph.distances),
                encodings=torch.from_numpy(graph.encodings),
                target=sample.target[rows],
                labels=None if sample.labels is None else sample.labels[rows],
                setting=sample.setting and sample.setting * len(rows) / n_rows,
            )
        if self.flip and encoding.signed:
            signs = np.ones(encoding.width, np.float32)
            signs[: encoding.size][rng.random(encoding.size) < self.flip] = -1
            sample = replace(sample, encodings=sample.encodings * torch.from_numpy(signs))
        return sample

    def _rows(self, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        classes = rng.permutation(np.unique(labels))
        kept = classes[: max(2, rng.binomial(len(classes), 1 - self.drop))]
        members = [rng.permutation(np.flatnonzero(labels == label)) for label in kept]
        return np.concatenate([rows[: max(3, round(len(rows) * rng.uniform(self.min_share, 1)))] for rows in members])


class Samples(Dataset[list[TaughtGraph]]):
    """Turns a batch of (graph, epoch) into samples."""

    def __init__(self, shards: Sequence[Shard], encoding: Encoding, augmentation: Augmentation, seed: int = 0) -> None:
        self.shards, self.encoding, self.augmentation, self.seed = shards, encoding, augmentation, seed

    def __getitem__(self, batch: Sequence[tuple[int, int]]) -> list[TaughtGraph]:
        return [
            self.augmentation(
                _read(self.shards[graph]), self.encoding, np.random.default_rng([self.seed, epoch, graph])
            )
            for graph, epoch in batch
        ]


def _read(shard: Shard) -> TaughtGraph:
    lesson, labels = shard.read_lesson()
    graph = shard.read_graph()
    return TaughtGraph(
        shard.lesson.recipe["subset"],
        torch.from_numpy(graph.distances),
        torch.from_numpy(graph.encodings),
        torch.from_numpy(lesson.Z),
        None if labels is None else torch.from_numpy(labels),
        lesson.setting,
        lesson.nmi,
    )
