"""Sets that are plain numbers already: NumPy files, and those that scikit-learn bundles."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from zoo.sources import Dataset, Source
from zoo.store import Remote, Store


@contextmanager
def read_npz(path: Path) -> Iterator[np.lib.npyio.NpzFile]:
    """Unlike `np.load`, this says of a damaged file that it is no archive, and does not suggest unpickling it."""
    with path.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as arrays:
        yield arrays


@dataclass(kw_only=True)
class Array(Source):
    """An .npz file with `X`, and optionally `labels` and `class_names` (or `names`)."""

    def load(self, store: Store) -> Dataset:
        with read_npz(store.require(self.file)) as stored:
            class_names = stored.get("class_names", stored.get("names"))
            return self.dataset(stored["X"], stored.get("labels"), class_names=class_names)


class ReadyFeatures(Array):
    """Features that were made from a public set once, and are kept in the data folder's `corpus/`."""

    def __post_init__(self) -> None:
        self.file = f"corpus/{self.name}.npz"
        super().__post_init__()


@dataclass(kw_only=True)
class Components(ReadyFeatures):
    """Published as a CSV file of numbers, with the class last. Columns are standardised, unless they are pixels."""

    MOST = 64

    url: str
    checksum: str | None = None

    def remotes(self) -> list[Remote]:
        return [Remote(self.url, self.name, self.checksum)]

    def load(self, store: Store) -> Dataset:
        if store.find(self.file):
            return super().load(store)
        from sklearn.decomposition import PCA
        from sklearn.preprocessing import scale

        table = np.loadtxt(store.fetch(*self.remotes()), delimiter=",", skiprows=1)
        X = table[:, :-1] if self.domain == "image" else scale(table[:, :-1])
        if X.shape[1] > self.MOST:
            X = PCA(self.MOST, svd_solver="randomized", random_state=0).fit_transform(X)
        rows = np.random.default_rng(0).permutation(len(X))  # the scale and the order are those of the ready copies
        return self.dataset(X[rows] / X.std(), table[rows, -1].astype(int))


@dataclass(kw_only=True)
class PointCloud(Array):
    """Published as a JSON list of points."""

    url: str

    def remotes(self) -> list[Remote]:
        return [Remote(self.url, self.name)]

    def load(self, store: Store) -> Dataset:
        if store.find(self.file):
            return super().load(store)
        return self.dataset(json.loads(store.fetch(*self.remotes()).read_bytes()))


@dataclass(kw_only=True)
class Bundled(Source):
    """Installed with scikit-learn. Tables are prepared as all tables are; pixels are left as they are."""

    def load(self, store: Store) -> Dataset:
        from sklearn import datasets

        from autodv_exp.prepare.tables import standardised

        bunch = getattr(datasets, self.name.replace("sklearn_", "load_"))(as_frame=True)
        X, how = (bunch.data, "pixels") if self.domain == "image" else standardised(bunch.data)
        return self.dataset(X, bunch.target, class_names=bunch.target_names, how=how)
