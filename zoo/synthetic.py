"""The synthetic families of the AutoDV paper's appendices O and Q. The same settings give the same rows."""

from typing import Any

import numpy as np

from zoo.errors import DatasetError
from zoo.sources import Dataset, Source
from zoo.store import Store

BANDS = 10
"""Classes that a continuous shape is cut into, for colour."""


class Synthetic(Source):
    def made(self, X: np.ndarray, labels: np.ndarray, class_names: Any = None, **settings: Any) -> Dataset:
        how = ", ".join(f"{key}={value}" for key, value in settings.items() if value or key == "seed")
        return self.dataset(X, labels, class_names=class_names, how=f"synthetic: {how}")


class Clusters(Synthetic):
    """Unit Gaussians of equal size, whose closest two centres are `separation` apart."""

    def load(
        self,
        store: Store,
        rows: int = 1500,
        clusters: int = 9,
        dims: int = 20,
        separation: float | None = None,
        global_noise: float = 0.0,
        local_noise: float = 0.0,
        noise_radius: float = 2.0,
        seed: int = 0,
    ) -> Dataset:
        """`global_noise` and `local_noise` are the shares of the rows that become the class `noise`."""
        _require(rows >= clusters >= 1 and dims >= 1, "needs rows >= clusters >= 1 and dims >= 1")
        shares = (global_noise, local_noise, 1 - global_noise - local_noise)
        _require(min(shares) >= 0, "the noise shares must not be negative or add up to more than 1")
        rng = np.random.default_rng(seed)
        separation = round(8 + dims**0.5, 1) if separation is None else separation
        labels = rng.permutation(rows) % clusters
        X = separation * _centres(clusters, dims, rng)[labels] + rng.normal(size=(rows, dims))
        scattered, shaken = round(global_noise * rows), round(local_noise * rows)
        X[:scattered] = rng.uniform(X.min(axis=0), X.max(axis=0), (scattered, dims))
        X[scattered:][:shaken] += rng.uniform(-noise_radius, noise_radius, X[scattered:][:shaken].shape)
        labels[: scattered + shaken] = clusters
        noise = {"global_noise": global_noise, "local_noise": local_noise, "noise_radius": shaken and noise_radius}
        shape = {"rows": rows, "clusters": clusters, "dims": dims, "separation": separation}
        return self.made(X, labels, [*range(clusters), "noise"], **shape, **noise, seed=seed)


class Circle(Synthetic):
    """Points along a unit circle."""

    def load(self, store: Store, rows: int = 1000, dims: int = 2, noise: float = 0.0, seed: int = 0) -> Dataset:
        rng = np.random.default_rng(seed)
        turn = rng.random(rows)
        X = _lift(np.c_[np.cos(2 * np.pi * turn), np.sin(2 * np.pi * turn)], dims, noise, rng)
        return self.made(X, _bands(turn), rows=rows, dims=dims, noise=noise, seed=seed)


class Lineage(Synthetic):
    """Unit Gaussians in a row along a straight line, `separation` apart."""

    def load(
        self, store: Store, rows: int = 1000, clusters: int = 20, dims: int = 50, separation: float = 6.0, seed: int = 0
    ) -> Dataset:
        _require(rows >= clusters >= 1, "needs rows >= clusters >= 1")
        rng = np.random.default_rng(seed)
        labels = rng.permutation(rows) % clusters
        X = _lift(separation * labels[:, None], dims, 1.0, rng)
        return self.made(X, labels, rows=rows, clusters=clusters, dims=dims, separation=separation, seed=seed)


class SwissRoll(Synthetic):
    """scikit-learn's rolled sheet."""

    hole = False

    def load(self, store: Store, rows: int = 1500, dims: int = 3, noise: float = 0.0, seed: int = 0) -> Dataset:
        from sklearn.datasets import make_swiss_roll

        sheet, along = make_swiss_roll(rows, hole=self.hole, random_state=seed)
        X = _lift(sheet, dims, noise, np.random.default_rng(seed))
        return self.made(X, _bands(along / (3 * np.pi) - 0.5), rows=rows, dims=dims, noise=noise, seed=seed)


class SwissHole(SwissRoll):
    hole = True


class Noise(Synthetic):
    """No structure: independent columns of mean 0 and variance 1, and one class."""

    def load(self, store: Store, rows: int = 1000, dims: int = 2, seed: int = 0) -> Dataset:
        rng = np.random.default_rng(seed)
        X = {
            "gaussian_noise": rng.normal(0, 1, (rows, dims)),
            "uniform_noise": rng.uniform(-(3**0.5), 3**0.5, (rows, dims)),
            "laplace_noise": rng.laplace(0, 0.5**0.5, (rows, dims)),
        }[self.name]
        return self.made(X, np.zeros(rows, int), ["noise"], rows=rows, dims=dims, seed=seed)


def _centres(count: int, dims: int, rng: np.random.Generator) -> np.ndarray:
    """Random centres, the closest two 1 apart: of several draws the most even, so that no pair is all but one."""
    from scipy.spatial.distance import pdist

    if count == 1:
        return np.zeros((1, dims))
    draws = (rng.uniform(-1, 1, (count, dims)) for _ in range(20))
    centres = max(draws, key=lambda draw: pdist(draw).min())
    return (centres - centres.mean(axis=0)) / pdist(centres).min()


def _lift(shape: np.ndarray, dims: int, noise: float, rng: np.random.Generator) -> np.ndarray:
    """The shape turned at random into `dims` dimensions, with Gaussian noise on each."""
    own = shape.shape[1]
    _require(dims >= own, f"needs dims >= {own}")
    if dims > own:
        shape = shape @ np.linalg.qr(rng.normal(size=(dims, own)))[0].T
    return shape + rng.normal(scale=noise, size=shape.shape)


def _bands(position: np.ndarray) -> np.ndarray:
    return np.clip(position * BANDS, 0, BANDS - 1).astype(int)


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise DatasetError(f"{message}.")
