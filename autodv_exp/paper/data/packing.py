"""Packs graphs of different sizes into batches of at most so many nodes."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from torch.utils.data import Sampler


def pack(sizes: Sequence[int], budget: int) -> list[list[int]]:
    """The graphs' numbers in few batches: largest first, each into the first batch with room."""
    if max(sizes) > budget:
        raise ValueError(f"A subset of {max(sizes):,} rows does not fit data.node_budget = {budget:,}. Raise that.")
    batches: list[list[int]] = []
    loads: list[int] = []
    for graph in sorted(range(len(sizes)), key=lambda graph: -sizes[graph]):
        batch = next((batch for batch, load in enumerate(loads) if load + sizes[graph] <= budget), len(loads))
        if batch == len(loads):
            batches.append([])
            loads.append(0)
        batches[batch].append(graph)
        loads[batch] += sizes[graph]
    return batches


def divided(count: int, rank: int, ranks: int) -> list[list[tuple[int, int]]]:
    """One rank's share of the graphs, one to a batch. Empty batches level the ranks, so that no graph counts twice."""
    share = -(-count // ranks)
    return [[(graph, 0)] if graph < count else [] for graph in range(rank * share, (rank + 1) * share)]


class PackedBatches(Sampler[list[tuple[int, int]]]):
    """One rank's batches of (graph, epoch). They depend only on the seed and the epoch, so a resume repeats them.

    Every rank has as many batches in every epoch; where they do not divide among the ranks, the first come twice.
    """

    def __init__(
        self, sizes: Sequence[int], budget: int, epoch: Callable[[], int], seed: int = 0, rank: int = 0, ranks: int = 1
    ) -> None:
        self.sizes, self.budget, self.epoch = sizes, budget, epoch
        self.seed, self.rank, self.ranks = seed, rank, ranks
        self.batches = pack(sizes, budget)

    def __len__(self) -> int:
        return -(-len(self.batches) // self.ranks)

    def __iter__(self) -> Iterator[list[tuple[int, int]]]:
        epoch = self.epoch()
        rng = np.random.default_rng([self.seed, epoch])
        batches = self._mixed(rng)
        for batch in np.resize(rng.permutation(len(batches)), len(self) * self.ranks)[self.rank :: self.ranks]:
            yield [(graph, epoch) for graph in batches[batch]]

    def _mixed(self, rng: np.random.Generator) -> list[list[int]]:
        """The packing after random swaps between batches, each made only if both still fit."""
        batches = [list(batch) for batch in self.batches]
        for pair in rng.integers(len(batches), size=(10 * len(self.sizes), 2)):
            a, b = batches[pair[0]], batches[pair[1]]
            i, j = rng.integers(len(a)), rng.integers(len(b))
            a[i], b[j] = b[j], a[i]
            if any(sum(self.sizes[graph] for graph in batch) > self.budget for batch in (a, b)):
                a[i], b[j] = b[j], a[i]
        return batches
