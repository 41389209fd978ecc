"""The layout network as a whole, and its file of weights."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from tqdm import tqdm

from autodv_exp._utils.tensor_files import read_tensors, write_tensors
from autodv_exp.layout import edge_network, graph, growth, sketch
from autodv_exp.layout.backend import CPU, Backend

SHIPPED = Path(__file__).with_name("weights.safetensors")
KIND, FORMAT_VERSION = "AutoDV layout network", 1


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

    def embed(
        self, rows: np.ndarray, dims: int, backend: Backend = CPU, verbose: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The map of two or more rows from `fit_space`, and the ten nearest rows of each."""
        if len(rows) <= sketch.MOST_ROWS:
            reading = self.read(rows, backend)
            return sketch.draw(self.weights, reading, dims, backend)[:, :dims], reading.targets[
                :, : min(10, len(rows) - 1)
            ]
        with tqdm(desc="Neighbours", total=growth.LAYERS, leave=False, disable=None if verbose else True) as bar:
            seedling = self.plant(rows, dims, backend)
            bar.reset()
            bar.set_description("Layout")
            Z = growth.draw(self.weights, seedling, dims, backend, bar.update)
        return Z[:, :dims], seedling.order[seedling.targets[np.argsort(seedling.order), :10]]


@cache
def shipped() -> LayoutNetwork:
    return LayoutNetwork.load(SHIPPED)
