"""The layout network as a whole, and its file of weights."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from tqdm import tqdm

from autodv_exp._utils.tensor_files import read_tensors, write_tensors
from autodv_exp._utils.threads import gathered
from autodv_exp.layout import edge_network, format1, graph, landmarks, refinement, views
from autodv_exp.layout.kernels.backend import CPU, Backend
from autodv_exp.layout.local_edges import NEAR, affinities, local_edges

SHIPPED = Path(__file__).with_name("weights.safetensors")
KIND, FORMAT_VERSION = "AutoDV layout network", 2
HOLD = 100  # how much stronger the anchor term is to a start that was given; islands then keep their places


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


class LandmarkLayout(NamedTuple):
    embedding: np.ndarray
    regimes: np.ndarray  # probabilities, rows x REGIMES


@dataclass(frozen=True)
class LayoutNetwork:
    """One set of weights draws in any number of dimensions. `sources` names the data sets that it learned from."""

    weights: dict[str, np.ndarray]
    sources: tuple[str, ...] = ()
    format_version: int = FORMAT_VERSION

    @classmethod
    def untrained(cls) -> "LayoutNetwork":
        weights = edge_network.initial_weights(np.random.default_rng(0))
        weights |= landmarks.initial_weights() | refinement.initial_weights()
        return cls({name: value.astype(np.float32) for name, value in weights.items()})

    @staticmethod
    def load(path: str | Path) -> "LayoutNetwork":
        return LayoutNetwork.from_stored(*read_tensors(path, KIND, FORMAT_VERSION))

    @staticmethod
    def from_stored(weights: dict[str, np.ndarray], facts: Mapping[str, Any]) -> "LayoutNetwork":
        return LayoutNetwork(weights, tuple(facts["sources"]), facts["format_version"])

    def save(self, path: str | Path) -> None:
        write_tensors(path, KIND, self.format_version, self.weights, {"sources": self.sources})

    def embed(
        self,
        rows: np.ndarray,
        dims: int,
        backend: Backend = CPU,
        verbose: bool = False,
        start: np.ndarray | None = None,
    ) -> Layout:
        """The map of two or more rows from `fit_space`. `start`, rows x dimensions, replaces the initial map."""
        if len(rows) <= landmarks.MOST_ROWS:
            whole = graph.build(rows, backend)
            (Z, regimes), smooth = self.lay_out(whole, dims, backend, start), whole.smooth
            near, squares = (np.ascontiguousarray(part[:, :NEAR]) for part in whole.pool)
            targets, features = local_edges(near, squares, smooth)
            weights = affinities(features)
        else:
            with tqdm(desc="Neighbours", total=1, leave=False, disable=None if verbose else True) as bar:
                initial, regimes, smooth = self.initialise(rows, dims, backend, start)
                bar.reset()
                bar.set_description("Layout", refresh=False)
                bar.bar_format = "{l_bar}{bar}| {elapsed}<{remaining}"
                Z = self.refine(initial, regimes, backend, bar.update)
            weights = affinities(dict(zip(refinement.EDGE_FEATURES, initial.features, strict=True)))
            back, targets = np.argsort(initial.order), gathered(initial.order, initial.targets)
            regimes = gathered(regimes, gathered(initial.landmark, back))
            Z, weights, targets = (gathered(part, back) for part in (Z, weights, targets))
        return Layout(Z, targets, weights, regimes, smooth)

    def lay_out(
        self, of: graph.Graph, dims: int, backend: Backend = CPU, start: np.ndarray | None = None
    ) -> LandmarkLayout:
        if self.format_version == 1:
            return LandmarkLayout(*format1.lay_out(self.weights, of, dims, backend, start))
        weights = self._on(backend)
        predictions = edge_network.predict(weights, of, backend)
        forces = landmarks.forces(weights, of, predictions, dims, backend)
        if start is None:
            start = forces.early.draw(landmarks.initial_map(of, dims), backend)
        else:
            start = forces.early.held(HOLD, backend).draw(start, backend)
        Z = landmarks.draw(forces, start, backend)
        regimes = edge_network.probability(predictions.regimes, backend)
        return LandmarkLayout(backend.get(Z).T, backend.get(regimes))

    def initialise(
        self, rows: np.ndarray, dims: int, backend: Backend = CPU, start: np.ndarray | None = None
    ) -> tuple[refinement.Initialisation, np.ndarray, np.ndarray]:
        """All rows on the layout of their landmarks, and the landmarks' regimes and smooth view."""
        chosen = refinement.landmarks_of(len(rows))
        sample = graph.build(rows[chosen], backend)
        Z, regimes = self.lay_out(sample, dims, backend, None if start is None else start[chosen])
        return refinement.initialise(rows, sample.smooth, Z, backend), regimes, sample.smooth

    def refine(
        self, initial: refinement.Initialisation, regimes: np.ndarray, backend: Backend, tick: Callable[[float], object]
    ) -> np.ndarray:
        """The map, in the initialisation's order. `tick` is told each share of the work."""
        if self.format_version == 1:
            return format1.refine(self.weights, initial, regimes, backend, tick)
        forces = refinement.forces(self._on(backend), initial, regimes, backend)
        after_layer = partial(tick, 1 / (refinement.EARLY_LAYERS + refinement.LAYERS))
        start = forces.early.draw(initial.start, backend, after_layer)
        return backend.get(refinement.draw(forces, start, backend, after_layer)).T

    def _on(self, backend: Backend) -> edge_network.Weights:
        return {name: backend.put(value) for name, value in self.weights.items()}


@cache
def shipped() -> LayoutNetwork:
    return LayoutNetwork.load(SHIPPED)
