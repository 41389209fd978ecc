"""Algorithm 3: subsets of many sizes and class combinations, drawn from the zoo's data sets."""

import hashlib
import itertools
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from tqdm.auto import tqdm

import zoo

SIZE_RANGES = 10
MAX_CLASSES = 10
MAX_REPEATS = 200  # draws in a row that bring nothing new, after which the data counts as used up


@dataclass(frozen=True, eq=False)
class Subset:
    """Some rows of a data set. It holds their numbers, so that many subsets cost little memory."""

    source: zoo.Dataset
    rows: np.ndarray

    @property
    def X(self) -> np.ndarray:
        X = self.source.X[self.rows]
        return X.toarray() if sparse.issparse(X) else X

    @property
    def labels(self) -> np.ndarray | None:
        return None if self.source.labels is None else self.source.labels[self.rows]

    @property
    def dataset(self) -> str:
        return self.source.name

    @property
    def origin(self) -> str:
        return self.source.origin

    @cached_property
    def key(self) -> str:
        """A digest of the rows' values and labels."""
        X = self.source.X[self.rows]
        parts = [X.data, X.indices.astype(np.int64), X.indptr.astype(np.int64)] if sparse.issparse(X) else [X]
        digest = hashlib.sha256(str(X.shape).encode())
        for part in [*parts, self.labels]:
            digest.update(b"" if part is None else part.tobytes())
        return digest.hexdigest()[:20]

    def detached(self) -> "Subset":
        """The same subset without the rest of its data set, to send to another process."""
        return Subset(replace(self.source, X=self.source.X[self.rows], labels=self.labels), np.arange(len(self.rows)))


@dataclass
class Split:
    """The subsets for training, validation or testing: a stretch of a seeded sequence without repeats.

    Args:
        datasets: Names from the zoo, which take turns. An entry may be a mapping of `name`, `classes` (the labels
            to keep, in place of a random choice) and the set's own settings.
        count: How many subsets to draw, before the teacher's filter.
        min_rows: The smallest size. A data set with fewer rows is one subset.
        max_rows: The largest size.
        skip: How many subsets to pass over first. Splits that differ only in `skip` and `count` share one sequence.
        seed: Seeds the sequence.
        searched: How many subsets, from the first, get the teacher's search; by default all. The rest get one map at
            its fixed setting, which costs a single trial.
    """

    datasets: list[str | dict[str, Any]] = field(default_factory=list)
    count: int = 50
    min_rows: int = 100
    max_rows: int = 3000
    skip: int = 0
    seed: int = 0
    searched: int | None = None

    def draw(self, load: Callable[..., zoo.Dataset] = zoo.load) -> list[Subset]:
        """The subsets; fewer than `count` only where the data sets have no more."""
        if not self.datasets or self.count < 1 or self.skip < 0 or not 2 <= self.min_rows <= self.max_rows:
            raise ValueError(f"A split needs datasets, a count of 1 or more and 2 <= min_rows <= max_rows: {self}")
        if self.searched is not None and self.searched < 0:
            raise ValueError(f"A split's `searched` must not be negative: {self}")
        subsets = itertools.islice(self._sequence(load), self.skip, self.skip + self.count)
        return list(tqdm(subsets, "Drawing subsets", self.count, leave=False, delay=10))  # slow if images are encoded

    def entries(self) -> list[dict[str, Any]]:
        """`datasets`, each as a mapping."""
        entries = [{"name": entry} if isinstance(entry, str) else entry for entry in self.datasets]
        if not all("name" in entry for entry in entries):
            raise ValueError(f"Each entry of `datasets` needs a name: {json.dumps(self.datasets)}")
        return entries

    def _sequence(self, load: Callable[..., zoo.Dataset]) -> Iterator[Subset]:
        entries = self.entries()
        sources: dict[int, zoo.Dataset] = {}
        seen, repeats = set(), 0
        rng = np.random.default_rng(self.seed)
        for index, size in zip(itertools.cycle(range(len(entries))), self._sizes(rng)):
            settings: dict[str, Any] = dict(entries[index])
            classes = settings.pop("classes", None)
            if index not in sources:
                sources[index] = load(**settings)
            pool = self._pool(sources[index], classes, rng)
            subset = Subset(sources[index], _sample(pool, size, sources[index].labels, rng))
            if subset.key not in seen:
                seen.add(subset.key)
                repeats = 0
                yield subset
            elif (repeats := repeats + 1) > MAX_REPEATS + len(entries):
                return

    def _sizes(self, rng: np.random.Generator) -> Iterator[int]:
        """Every ten sizes hold one from each of ten equal ranges."""
        cuts = np.linspace(self.min_rows, self.max_rows, SIZE_RANGES + 1)
        while True:
            yield from rng.permutation(rng.uniform(cuts[:-1], cuts[1:])).round().astype(int)

    def _pool(self, source: zoo.Dataset, classes: list[int] | None, rng: np.random.Generator) -> np.ndarray:
        """The rows of the given classes, or of 2 to 10 random ones, and more while they have under `min_rows`."""
        labels = source.labels
        present = [] if labels is None else np.unique(labels).tolist()
        if classes is not None and not (classes and set(classes) <= set(present)):
            raise ValueError(f"{source.name} has the classes {present}, but {classes} were asked for.")
        if labels is None or len(present) == 1:
            return np.arange(source.X.shape[0])
        if classes is None:
            order = rng.permutation(present)
            enough = np.searchsorted(np.cumsum(np.bincount(labels)[order]), self.min_rows) + 1
            classes = order[: max(enough, rng.integers(2, min(len(order), MAX_CLASSES) + 1))].tolist()
        return np.flatnonzero(np.isin(labels, classes))


def _sample(pool: np.ndarray, size: int, labels: np.ndarray | None, rng: np.random.Generator) -> np.ndarray:
    """`size` rows of the pool at random, of two classes or more if the pool has them."""
    shuffled = rng.permutation(pool)
    if labels is not None and size < len(pool):
        other = np.argmax(labels[shuffled] != labels[shuffled[0]])
        if other >= size:
            shuffled[size - 1] = shuffled[other]
    return np.sort(shuffled[:size])
