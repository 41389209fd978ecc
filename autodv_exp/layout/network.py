"""The layout network as a whole, and its file of weights."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from tqdm import tqdm

from autodv_exp._utils.tensor_files import damage_named, read_tensors, write_tensors
from autodv_exp._utils.threads import gathered
from autodv_exp.layout import edge_network, graph, landmarks, refinement, views
from autodv_exp.layout.kernels.backend import CPU, Backend
from autodv_exp.layout.local_edges import NEAR, affinities, local_edges
from autodv_exp.layout.migration import migrated

SHIPPED = Path(__file__).with_name("weights.safetensors")
KIND, FORMAT_VERSION = "AutoDV layout network", 3


@dataclass(frozen=True)
class Layout:
    embedding: np.ndarray
    targets: np.ndarray  # of the local edges, rows x edges, the nearest rows first
    affinities: np.ndarray  # of those edges
    regimes: np.ndarray  # probabilities, rows x REGIMES
    smooth: np.ndarray  # the landmarks in the smooth view; all rows, if they are few

    @property
    def neighbours(self) -> np.ndarray:
        """The ten nearest rows of each, nearest first."""
        return self.targets[:, : min(10, len(self.targets) - 1)]

    @cached_property
    def graph(self) -> sparse.csr_array:
        """For each two rows, the mean affinity of the edges in both directions."""
        directed = views.adjacency(self.targets, self.affinities / 2)
        return directed + directed.T

    def smooth_view(self, rows: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """Some of the rows that were laid out, in the smooth view."""
        if len(self.smooth) == len(rows):
            return self.smooth[chosen]
        return views.carried_over(self.smooth, rows[refinement.landmarks_of(len(rows))], rows[chosen])


@dataclass(frozen=True)
class LayoutNetwork:
    """One set of weights draws in any number of dimensions."""

    weights: dict[str, np.ndarray]
    sources: tuple[str, ...] = ()  # the data sets that it learned from
    origin: Mapping[str, Any] = field(default_factory=dict)  # the command, seed and commits of the run that wrote it

    @classmethod
    def untrained(cls) -> "LayoutNetwork":
        weights = edge_network.initial_weights(np.random.default_rng(0)) | landmarks.initial_weights()
        return cls({name: value.astype(np.float32) for name, value in weights.items()})

    @staticmethod
    def load(path: str | Path) -> "LayoutNetwork":
        with damage_named(path):
            return LayoutNetwork.from_stored(*read_tensors(path, KIND, FORMAT_VERSION))

    @staticmethod
    def from_stored(weights: dict[str, np.ndarray], facts: Mapping[str, Any]) -> "LayoutNetwork":
        return LayoutNetwork(
            migrated(weights, facts["format_version"]), tuple(facts["sources"]), facts.get("origin", {})
        )

    def save(self, path: str | Path) -> None:
        write_tensors(path, KIND, FORMAT_VERSION, self.weights, {"sources": self.sources, "origin": self.origin})

    def embed(
        self,
        rows: np.ndarray,
        dims: int,
        backend: Backend = CPU,
        verbose: bool = False,
        start: np.ndarray | None = None,
    ) -> Layout:
        """The map of two or more rows from `fit_space`. `start`, rows x dimensions, replaces the initial map."""
        weights = {name: backend.put(value) for name, value in (refinement.WEIGHTS | self.weights).items()}
        if len(rows) <= landmarks.MOST_ROWS:
            whole = graph.build(rows, backend)
            Z, regimes = _lay_out(weights, whole, dims, backend, start)
            near, squares = (np.ascontiguousarray(part[:, :NEAR]) for part in whole.pool)
            targets, features = local_edges(near, squares, whole.smooth)
            return Layout(Z, targets, affinities(features), regimes, whole.smooth)

        with tqdm(desc="Neighbours", total=1, leave=False, disable=None if verbose else True) as bar:
            chosen = refinement.landmarks_of(len(rows))
            sample = graph.build(rows[chosen], backend)
            Z, regimes = _lay_out(weights, sample, dims, backend, None if start is None else start[chosen])
            initial = refinement.initialise(rows, sample.smooth, Z, regimes, backend)
            bar.reset()
            bar.set_description("Layout", refresh=False)
            bar.bar_format = "{l_bar}{bar}| {elapsed}<{remaining}"
            Z = backend.get(refinement.draw(weights, initial, backend, bar.update)).T
        back = np.empty_like(initial.order)
        back[initial.order] = np.arange(len(rows))
        found = Z, gathered(initial.order, initial.targets), affinities(initial.features)
        Z, targets, of_edges = (gathered(part, back) for part in found)
        return Layout(Z, targets, of_edges, gathered(regimes, initial.landmark[back]), sample.smooth)


def _lay_out(
    weights: edge_network.Weights, of: graph.Graph, dims: int, backend: Backend, start: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The map of a graph's rows, rows x dimensions, and their regimes."""
    inputs = landmarks.inputs_of(of, edge_network.predict(weights, of, backend), backend)
    first = landmarks.initial_map(of, dims) if start is None else np.ascontiguousarray(start.T, np.float32)
    Z = landmarks.gathered(weights, inputs, backend.put(first), backend, 1 if start is None else landmarks.HOLD)
    Z = landmarks.opened(landmarks.plan(weights, of, inputs, dims, backend), Z, backend)
    return backend.get(Z).T, np.ascontiguousarray(backend.get(inputs.rows["regimes"]).T)


@cache
def shipped() -> LayoutNetwork:
    return LayoutNetwork.load(SHIPPED)
