"""The data sets that the layout network learns from: subsets of real sources, and draws from the synthetic prior."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

import zoo
from autodv_exp.pretraining import prior


class Case(NamedTuple):
    source: str
    kind: prior.Kind
    X: np.ndarray  # distinct and centred
    truth: np.ndarray  # labels, or places if there are no classes


@dataclass
class Mixture:
    """Sources, each with its share of the cases: names from the zoo, and the prior's classes, continuum and noise."""

    shares: Mapping[str, float]
    data: Path | None = None
    _loaded: dict[str, zoo.Dataset] = field(default_factory=dict, repr=False)

    def draw(self, rows: tuple[int, int], rng: np.random.Generator, *, at_least: int) -> Case:
        """A case of any source. Draws again if it has under `at_least` rows, or one class."""
        chances = np.array(list(self.shares.values()), float)
        while True:
            source = str(rng.choice(list(self.shares), p=chances / chances.sum()))
            case = self.case(source, rows, rng)
            if len(case.X) >= at_least and len(np.unique(case.truth, axis=0)) > 1:
                return case

    def case(self, source: str, rows: tuple[int, int], rng: np.random.Generator) -> Case:
        """A case of a log-uniform size, or all of a smaller source."""
        count = round(np.exp(rng.uniform(*np.log(rows))))
        kind: prior.Kind = next((kind for kind in prior.KINDS if kind == source), "classes")
        X, truth = prior.draw(kind, count, rng) if source == kind else _subset(self.load(source), count, rng)
        X = (X - np.median(X, axis=0)).astype(np.float32)
        keep = np.sort(np.unique(X @ rng.normal(size=X.shape[1]), return_index=True)[1])
        truth = np.unique(truth[keep], return_inverse=True)[1] if kind == "classes" else truth[keep]
        return Case(source, kind, X[keep], truth)

    def load(self, name: str) -> zoo.Dataset:
        if name not in self._loaded:
            settings = {"preprocess": "pca", "min_share": 0} if zoo.source(name).domain == "gene" else {}
            self._loaded[name] = zoo.load(name, data=self.data, download=True, **settings)
        return self._loaded[name]


def _subset(dataset: zoo.Dataset, rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Some classes, at times in uneven shares, and at times without some of the columns."""
    assert dataset.labels is not None
    classes = np.unique(dataset.labels)
    shares = np.zeros(classes.max() + 1)
    count = min(len(classes), int(rng.integers(2, 13 if dataset.domain != "gene" else 20)))
    shares[rng.choice(classes, count, replace=False)] = np.exp(rng.choice([0, 0, 1]) * rng.normal(size=count))
    chances = shares[dataset.labels]
    rows = min(rows, int(np.count_nonzero(chances)))
    chosen = rng.choice(len(chances), rows, replace=False, p=chances / chances.sum())
    X = dataset.X[chosen]
    if rng.random() < 0.4 and X.shape[1] > 8:
        columns = max(6, round(X.shape[1] * rng.uniform(0.3, 0.9)))
        X = X[:, :columns] if dataset.domain == "gene" else X[:, rng.choice(X.shape[1], columns, replace=False)]
    return X, dataset.labels[chosen]
