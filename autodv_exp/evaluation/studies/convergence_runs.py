"""Maps of a growing share of a data set, and their measures. Needs only the base install for AutoDV's maps."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from tqdm import tqdm

from autodv_exp import peers
from autodv_exp.evaluation.studies.shipped import shipped_key
from autodv_exp.metrics.convergence import average_point_distance, epsilon_precision, kn_fn_precision, lda_score

KS = (5, 10, 20, 30, 40, 50, 60)
EPSILONS = (1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1)
SAMPLINGS = ("random", "stratified")
HELD_OUT = 0.3
SCORED_ROWS = 1000

Arrays = dict[str, np.ndarray]
Keep = Callable[[Mapping[str, Any], Callable[[], Arrays]], Arrays]
"""Gives what the function computes, perhaps from a cache under the key."""


def _autodv(X: Any, new: Any, seed: int) -> tuple[np.ndarray, np.ndarray]:
    from autodv_exp import AutoDV

    model = AutoDV()
    return model.fit_transform(X), model.transform(new)


class Method(NamedTuple):
    place: Callable[[Any, Any, int], tuple[np.ndarray, np.ndarray]]
    """From rows, new rows and a seed to the map of the rows, and the new rows' places on it."""
    edition: Callable[[], Any]
    """What, beside its arguments, decides the result."""


METHODS = {
    "t-SNE": Method(peers.tsne_with_new_rows, lambda: version("openTSNE")),
    "UMAP": Method(peers.umap_with_new_rows, lambda: version("umap-learn")),
    "AutoDV": Method(_autodv, shipped_key),
}


@dataclass(eq=False)
class Growth:
    """A data set cut once into a hold-out and a pool. Fractions are of the pool, and each holds the one before."""

    X: Any
    labels: np.ndarray | None
    """Class numbers, negative for a row without one."""
    fractions: Sequence[float]
    seeds: int
    rows: int | None = None
    """How many of the rows to use, hold-out included."""

    def __post_init__(self) -> None:
        self.fractions = sorted(set(self.fractions))
        if len(self.fractions) < 2 or self.fractions[0] <= 0 or self.fractions[-1] != 1:
            raise ValueError(f"fractions must be two or more, above 0 and up to 1.0, not {self.fractions}")
        if self.seeds < 1:
            raise ValueError(f"seeds must be 1 or more, not {self.seeds}")

    @cached_property
    def split(self) -> list[np.ndarray]:
        """The rows of the hold-out, and those of the pool."""
        used = np.random.default_rng(0).permutation(self.X.shape[0])[: self.rows]
        return [np.sort(part) for part in np.split(used, [round(HELD_OUT * len(used))])]

    def sample(self, fraction: float, sampling: str, seed: int) -> np.ndarray:
        """The rows of one fraction."""
        rng = np.random.default_rng([1, seed])
        pool = rng.permutation(self.split[1])
        if sampling == "stratified" and self.labels is not None:  # each class is spread evenly along the order
            classes = pd.Series(pool).groupby(self.labels[pool])
            position = (classes.cumcount() + rng.random(len(pool))) / classes.transform("size")
            pool = pool[np.argsort(position.to_numpy())]
        elif sampling != "random":
            raise ValueError(f"sampling must be random or, with labels, stratified, not {sampling!r}")
        return np.sort(pool[: round(fraction * len(pool))])

    def measure(self, method: str, sampling: str, keep: Keep = lambda _, compute: compute()) -> pd.DataFrame:
        """One value a row, by seed, fraction and measure; `at` is the measure's k or ε, and else 0."""
        placed, records = {}, []
        runs = list(product(range(self.seeds), self.fractions))
        for seed, fraction in tqdm(runs, f"{method}, {sampling} samples", leave=False, disable=None, unit="map"):
            placed[seed, fraction], scores = self._run(method, self.sample(fraction, sampling, seed), seed, keep)
            for name, values in scores.items():
                at = {"kn": KS, "fn": KS, "lda": [0]}.get(name, EPSILONS)
                records += [(seed, fraction, name, *pair) for pair in zip(at, values, strict=True)]
        frame = pd.DataFrame([*records, *self._moves(placed)], columns=["seed", "fraction", "measure", "at", "value"])
        rows = [round(fraction * len(self.split[1])) for fraction in frame["fraction"]]
        return frame.assign(method=method, sampling=sampling, rows=rows)

    def _run(self, method: str, rows: np.ndarray, seed: int, keep: Keep) -> tuple[np.ndarray, Arrays]:
        X, held_out = self.X[rows], self.X[self.split[0]]
        labels = None if self.labels is None else self.labels[rows]

        def draw() -> Arrays:
            Z, placed = (np.array(points, np.float32) for points in METHODS[method].place(X, held_out, seed))
            if not (np.isfinite(Z).all() and np.isfinite(placed).all()):
                raise ValueError(f"{method} left some rows without a place on its map of {len(rows):,}")
            return {"Z": Z, "placed": placed}

        maps = keep({"convergence": [method, METHODS[method].edition(), seed, rows, self.split[0]]}, draw)
        key = {"convergence scores": [maps["Z"], rows, labels, KS, EPSILONS, SCORED_ROWS]}
        return maps["placed"], keep(key, lambda: _score(X, maps["Z"], labels))

    def _moves(self, placed: Mapping[tuple[int, float], np.ndarray]) -> Iterator[tuple[int, float, str, int, float]]:
        """Average Point Distances to the full pool's map, to the fraction before, and to the next seed's map."""
        before = dict(zip(self.fractions[1:], self.fractions, strict=False))
        for (seed, fraction), points in placed.items():
            others = {"apd_full": (seed, 1), "apd_previous": (seed, before.get(fraction, 0))}
            for name, other in (others | {"apd_seeds": ((seed + 1) % self.seeds, fraction)}).items():
                if other in placed and other != (seed, fraction):
                    yield seed, fraction, name, 0, average_point_distance(points, placed[other])
                    yield seed, fraction, f"{name}_unaligned", 0, average_point_distance(points, placed[other], False)


def _score(X: Any, Z: np.ndarray, labels: np.ndarray | None) -> Arrays:
    kn, fn = kn_fn_precision(X, Z, KS, SCORED_ROWS)
    precision, alone = epsilon_precision(X, Z, EPSILONS, SCORED_ROWS)
    scores = {"kn": kn, "fn": fn, "epsilon": precision, "no_neighbour": alone}
    if labels is not None and len(set(labels[labels >= 0])) > 1:
        scores["lda"] = np.array([lda_score(Z[labels >= 0], labels[labels >= 0])])
    return scores


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """Mean and standard deviation over the seeds."""
    keys = [key for key in ("dataset", "method", "sampling", "measure", "at", "fraction", "rows") if key in runs]
    return runs.groupby(keys, sort=False)["value"].agg(mean="mean", std="std", seeds="count").reset_index()


def settled_rows(distances: pd.Series, pool: int, tolerance: float) -> int | None:
    """The fewest rows from which every map lies within `tolerance` of the map of the whole pool.

    `distances` is by number of rows. More than half the pool does not count: maps that share most of their rows
    are alike whether or not they have settled.
    """
    ever_after = distances.sort_index(ascending=False).cummax()
    rows = ever_after.index[(ever_after <= tolerance) & (ever_after.index <= (pool + 1) // 2)]
    return int(rows.min()) if len(rows) else None
