"""Holds the CUDA paths to the CPU's, times a large map, and trains the paper-size network. All data is generated."""

import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

from autodv_exp._utils.gpu import cause_of, release_gpu_memory
from autodv_exp.fitted import FittedMap
from autodv_exp.layout.kernels.backend import CPU, Backend
from autodv_exp.metrics.neighbours import recall
from autodv_exp.models import backend_for
from autodv_exp.paper.networks.mapper import PaperMapper
from autodv_exp.runner.experiment import Experiment

COLUMNS, NEIGHBOURS = 50, 15
SCORED_ROWS = 1000


class Verdict(NamedTuple):
    name: str
    passed: bool
    figures: str


@dataclass(frozen=True)
class GpuCheck:
    """The checks, with their sizes. `few` and `many` lie on either side of each change of method in the layout."""

    device: str = "cuda"
    few: int = 3000
    many: int = 50_000
    timed: int = 1_000_000
    profile: str = "paper"
    graph_rows: int = 3000  # the paper's largest subsets, of which six fill its batch
    graphs: int = 6
    epochs: int = 20

    def run(self) -> Iterator[Verdict]:
        """Each result as it comes. A check that raises has failed, and the others still run."""
        for check in (self.searches, self.forces, self.maps, self.timing, self.training):
            try:
                yield from check()
            except Exception as error:
                yield Verdict(check.__name__.capitalize(), False, cause_of(error))
            release_gpu_memory()

    def searches(self) -> Iterator[Verdict]:
        """Both searches are approximate among many rows, so each is held to the true neighbours."""
        for rows in (self.few, self.many):
            X = _mixture(rows, COLUMNS)
            queries = X[:SCORED_ROWS].astype(np.float64)
            true = (np.square(X).sum(axis=1) - 2 * queries @ X.T).argpartition(NEIGHBOURS)[:, :NEIGHBOURS]
            found = (backend.nearest(X, X, NEIGHBOURS)[:SCORED_ROWS] for backend in self._backends)
            cpu, gpu = ((own[:, :, None] == true[:, None]).any(axis=2).mean() for own in found)
            yield Verdict(f"Search, {rows:,} rows", gpu > cpu - 0.01, f"finds {gpu:.3f}, and the CPU {cpu:.3f}")

    def forces(self) -> Iterator[Verdict]:
        rng = np.random.default_rng(0)
        springs = rng.random(4, np.float32)

        def on(backend: Backend, Z: np.ndarray) -> list[np.ndarray]:
            points, order = backend.put(Z), backend.put(np.arange(Z.shape[1], dtype=np.int32))
            pushed = backend.repulsion(points, backend.sort_tree(points, order))
            pulled = backend.attraction(points, *map(backend.put, (*edges, springs)))
            return [backend.get(part) for part in (*pushed, *pulled)]

        # Many rows in a plane are repelled on a mesh. Past three dimensions, the tree is walked in another way.
        for rows, dims in ((self.few, 2), (self.many, 2), (self.few, 3), (self.few, 5)):
            edges = rng.integers(rows, size=(rows, 6), dtype=np.int32), rng.random((2, rows, 6), np.float32)
            Z = np.ascontiguousarray(4 * _mixture(rows, dims).T)
            both = zip(*(on(backend, Z) for backend in self._backends), strict=True)
            error = np.max([np.linalg.norm(gpu - cpu) / np.linalg.norm(cpu) for cpu, gpu in both])
            yield Verdict(f"Forces, {rows:,} rows in {dims}-D", error < 0.01, f"differ from the CPU's by {error:.0e}")

    def maps(self) -> Iterator[Verdict]:
        for rows, dims in ((self.few, 2), (self.few, 3), (self.many, 2)):
            X = _mixture(rows, COLUMNS)
            cpu, gpu = (FittedMap.fit(X, dims, device=device).embedding for device in ("cpu", self.device))
            yield _compared(f"Map, {rows:,} rows in {dims}-D", X, cpu, gpu)

    def timing(self) -> Iterator[Verdict]:
        """The whole fit, as users call it. The time is reported and not judged, since it depends on the card."""
        X = _mixture(self.timed, COLUMNS)
        (cpu, on_cpu), (_, first), (gpu, again) = (_timed(X, device) for device in ("cpu", self.device, self.device))
        name, passed, figures = _compared(f"Map, {self.timed:,} rows in 2-D", X, cpu, gpu)
        yield Verdict(name, passed, f"{figures}; {first:.1f} s, then {again:.1f} s, and the CPU {on_cpu:.1f} s")

    def training(self) -> Iterator[Verdict]:
        """The profile's own `fit`, with PCA for a teacher that costs no time, and then its checkpoint's map."""
        kind, _, number = self.device.partition(":")
        source = {"name": "clusters", "rows": 2 * self.graph_rows}
        subsets = {"datasets": [source], "min_rows": self.graph_rows, "max_rows": self.graph_rows}
        with tempfile.TemporaryDirectory() as folder:
            settings: dict[str, Any] = {
                "data.teacher.method": "pca",
                "data.train": subsets | {"count": self.graphs},
                "data.validation": subsets | {"count": 1, "seed": 1},
                "trainer.accelerator": kind,
                "trainer.devices": [int(number or 0)] if kind == "cuda" else 1,
                "trainer.max_epochs": self.epochs,
                "trainer.check_val_every_n_epoch": self.epochs,
                "trainer.default_root_dir": folder,
                "trainer.enable_progress_bar": False,
                "trainer.logger": {"class_path": "lightning.pytorch.loggers.CSVLogger", "save_dir": folder},
            }
            mapper = PaperMapper.load(Experiment("mixtures.yaml", self.profile, overrides=settings).fit())
            losses = pd.read_csv(next(Path(folder).rglob("metrics.csv")))["train/loss_epoch"].dropna().to_numpy()
        size = sum(weights.numel() for weights in mapper.network.parameters())
        figures = f"the loss goes from {losses[0]:.4g} to {losses[-1]:.4g} in {len(losses)} epochs"
        yield Verdict(f"Training, {size:,} weights", losses[-1] < losses[0], figures)
        graph = mapper.encode(_mixture(min(self.graph_rows, SCORED_ROWS), COLUMNS))
        cpu, gpu = (mapper.draw(graph, device=device) for device in ("cpu", self.device))
        error = float(np.linalg.norm(gpu - cpu) / np.linalg.norm(cpu))
        yield Verdict("The trained network's map", error < 0.01, f"differs from the CPU's by {error:.0e}")

    @property
    def _backends(self) -> tuple[Backend, Backend]:
        return CPU, backend_for(self.device)


def _mixture(rows: int, columns: int) -> np.ndarray:
    """Ten clusters in a few dimensions, with some noise in all."""
    rng = np.random.default_rng(0)
    hidden = 3 * rng.normal(size=(10, 6))[rng.integers(10, size=rows)] + rng.normal(size=(rows, 6))
    X = (hidden @ rng.normal(size=(6, columns)) / 6**0.5).astype(np.float32)
    return X + 0.1 * rng.standard_normal((rows, columns), np.float32)


def _timed(X: np.ndarray, device: str) -> tuple[np.ndarray, float]:
    start = time.perf_counter()
    return FittedMap.fit(X, device=device).embedding, time.perf_counter() - start


def _compared(name: str, X: np.ndarray, cpu: np.ndarray, gpu: np.ndarray) -> Verdict:
    """Rounding moves the points of a long layout, so two maps are compared by their distances and their neighbours."""
    likeness = spearmanr(pdist(cpu[:SCORED_ROWS]), pdist(gpu[:SCORED_ROWS])).statistic
    on_cpu, on_gpu = recall(X, cpu), recall(X, gpu)
    figures = f"distances correlate by {likeness:.3f}; keeps {on_gpu:.3f} of the neighbours, and the CPU {on_cpu:.3f}"
    return Verdict(name, likeness > 0.9 and on_gpu > 0.9 * on_cpu - 0.005, figures)
