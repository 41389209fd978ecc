"""The layout network as a whole, and its file of weights."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from tqdm import tqdm

from autodv_exp._utils.tensor_files import read_tensors, write_tensors
from autodv_exp.layout import edge_network, graph, growth, layers, sketch, styles
from autodv_exp.layout.kernels.backend import CPU, Backend
from autodv_exp.layout.kernels.edges import symmetrise

SHIPPED = Path(__file__).with_name("weights.safetensors")
KIND, FORMAT_VERSION = "AutoDV layout network", 1


class Layout(NamedTuple):
    embedding: np.ndarray
    neighbours: np.ndarray  # the ten nearest rows of each, nearest first
    graph: sparse.csr_array  # the learned edge weights, symmetric


@dataclass(frozen=True)
class LayoutNetwork:
    """One set of weights draws in 2-D and in 3-D. `sources` names the data sets that it learned from."""

    weights: dict[str, np.ndarray]
    sources: tuple[str, ...] = ()

    @classmethod
    def untrained(cls) -> "LayoutNetwork":
        edges = edge_network.initial_weights(np.random.default_rng(0))
        return cls(edges | sketch.initial_weights() | growth.initial_weights())

    @classmethod
    def load(cls, path: str | Path) -> "LayoutNetwork":
        weights, facts = read_tensors(path, KIND, FORMAT_VERSION)
        return cls(weights, tuple(facts["sources"]))

    def save(self, path: str | Path) -> None:
        write_tensors(path, KIND, FORMAT_VERSION, self.weights, {"sources": self.sources})

    def read(self, rows: np.ndarray, backend: Backend = CPU) -> sketch.Reading:
        return sketch.read(self.weights, graph.build(rows, backend), backend)

    def plant(self, rows: np.ndarray, dims: int, backend: Backend = CPU) -> growth.Seedling:
        reading = self.read(rows[growth.sample_of(len(rows))], backend)
        return growth.plant(rows, sketch.draw(self.weights, reading, dims, backend), reading, backend)

    def embed(self, rows: np.ndarray, dims: int, backend: Backend = CPU, verbose: bool = False) -> Layout:
        """The map of two or more rows from `fit_space`."""
        if len(rows) <= sketch.MOST_ROWS:
            reading = self.read(rows, backend)
            Z, targets = sketch.draw(self.weights, reading, dims, backend), reading.targets
            own = styles.blended(self.weights, "sketch", reading.plainness)
            weights = layers.edge_weights(own["powers"], reading.cues, own["evenness"])
        else:
            with tqdm(desc="Neighbours", total=growth.LAYERS, leave=False, disable=None if verbose else True) as bar:
                seedling = self.plant(rows, dims, backend)
                bar.reset()
                bar.set_description("Layout")
                Z = growth.draw(self.weights, seedling, dims, backend, bar.update)
            own, back = styles.blended(self.weights, "growth", seedling.plainness), np.argsort(seedling.order)
            targets = seedling.order[seedling.targets[back]]
            weights = layers.edge_weights(own["powers"], seedling.cues, np.ones(2, np.float32))[:, back]
        starts, joined, means = symmetrise(targets, weights.mean(axis=0, keepdims=True))
        graph = sparse.csr_array((means[0], joined, starts), shape=(len(rows), len(rows)))
        return Layout(Z[:, :dims], targets[:, : min(10, len(rows) - 1)], graph)


@cache
def shipped() -> LayoutNetwork:
    return LayoutNetwork.load(SHIPPED)
