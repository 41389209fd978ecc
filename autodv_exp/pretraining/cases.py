"""The data sets that the layout network learns from: subsets of real sources, and draws from the synthetic prior."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

import zoo
from autodv_exp.pretraining import prior
from autodv_exp.pretraining.forms import other_forms
from zoo.images import STORED_ENCODERS, EncodedImages

MOST_DRAWS = 200
ENCODED_IMAGES = 6000  # of each set
ENCODER = STORED_ENCODERS["dinov2"]  # small, and so quick on a CPU


class Case(NamedTuple):
    source: str
    kind: prior.Kind | Literal["stages"]  # stages: real labels that cut up a continuum, and so say nothing of gaps
    X: np.ndarray  # distinct and centred
    labels: np.ndarray
    places: np.ndarray | None = None
    branches: np.ndarray | None = None
    repeats: np.ndarray | None = None  # how often each row was there

    @property
    def groups(self) -> np.ndarray:
        """What the clusters should be: the classes, with a continuum cut into its branches."""
        if self.branches is None:
            return self.labels
        return np.where(self.labels == 0, self.labels.max() + 1 + self.branches, self.labels)

    def reordered(self, rows: np.ndarray) -> "Case":
        return self._replace(**{name: v[rows] for name, v in self._asdict().items() if isinstance(v, np.ndarray)})


@dataclass
class Mixture:
    """Sources, each with its share of the cases: names from the zoo, and the prior's kinds."""

    shares: Mapping[str, float]
    data: Path | None = None
    loaded: dict[str, zoo.Dataset] = field(default_factory=dict, repr=False)
    varied: bool = False  # whether a source also comes in its other forms
    forms: dict[str, list[zoo.Dataset]] = field(default_factory=dict, repr=False)

    def draw(self, rows: tuple[int, int], rng: np.random.Generator, *, at_least: int, source: str = "") -> Case:
        """A case of that source, or any. Draws again if it has under `at_least` rows, or too few classes."""
        shares = {source: 1} if source else self.shares
        chances = np.array(list(shares.values()), float)
        for _ in range(MOST_DRAWS):
            case = self.case(str(rng.choice(list(shares), p=chances / chances.sum())), rows, rng)
            if len(case.X) >= at_least and (case.kind != "classes" or case.labels.max() > 0):
                return case
        raise ValueError(
            f"None of {MOST_DRAWS} cases of {rows[0]:,} to {rows[1]:,} rows from {', '.join(shares)} had "
            f"{at_least:,} distinct rows and two classes. Add a larger source, or raise data.rows."
        )

    def case(self, source: str, rows: tuple[int, int], rng: np.random.Generator) -> Case:
        """A case of a size between `rows`, more often a small one, or all of a smaller source."""
        count = round(rows[0] * (rows[1] / rows[0]) ** (rng.random() ** 1.2))
        if source in prior.KINDS:
            case = Case(source, source, *prior.sample(source, count, rng))
        else:
            dataset = self.any_form(source, rng) if self.varied else self.load(source)
            stages = source in zoo.names() and zoo.source(source).continuum
            case = Case(source, "stages" if stages else "classes", *_subset(dataset, count, rng, whole=stages))
        X = (case.X - np.median(case.X, axis=0)).astype(np.float32)
        _, keep, same, counts = np.unique(X @ rng.normal(size=X.shape[1]), True, True, True)
        keep = keep[np.square(X[keep] - X.mean(axis=0)).sum(axis=1).argsort()]  # as `fit_space` orders them
        case = case._replace(X=X, repeats=counts[same]).reordered(keep)
        labels = case.labels
        labels[labels >= 0] = np.unique(labels[labels >= 0], return_inverse=True)[1]
        return case

    def load(self, name: str) -> zoo.Dataset:
        if name not in self.loaded:
            self.loaded[name] = zoo.load(name, data=self.data, download=True, **settings_of(name))
        return self.loaded[name]

    def any_form(self, name: str, rng: np.random.Generator) -> zoo.Dataset:
        if name not in self.forms:
            loaded = self.load(name)
            self.forms[name] = [loaded, *(other_forms(name, loaded, self.data) if name in zoo.names() else [])]
        return self.forms[name][rng.integers(len(self.forms[name]))]


def settings_of(name: str) -> dict[str, Any]:
    """How a set of the zoo is loaded for pretraining."""
    source = zoo.source(name)
    if isinstance(source, EncodedImages):
        return {"rows": ENCODED_IMAGES, "encoder": ENCODER}
    return {"preprocess": "pca", "min_share": 0} if source.domain == "gene" else {}


def _subset(dataset: zoo.Dataset, rows: int, rng: np.random.Generator, *, whole: bool) -> tuple[np.ndarray, np.ndarray]:
    """Some classes, at times in uneven shares, and at times without some of the columns."""
    assert dataset.labels is not None
    classes = np.unique(dataset.labels)
    shares = np.ones(classes.max() + 1)
    if not whole:
        count = int(np.clip(rng.integers(2, max(13, 3 * len(classes) // 2)), 2, max(2, min(len(classes), rows // 8))))
        shares[:] = 0
        shares[rng.choice(classes, count, replace=False)] = np.exp(rng.choice([0, 0, 1]) * rng.normal(size=count))
    chances = shares[dataset.labels]
    rows = min(rows, int(np.count_nonzero(chances)))
    chosen = rng.choice(len(chances), rows, replace=False, p=chances / chances.sum())
    X = dataset.X[chosen]
    if rng.random() < 0.4 and X.shape[1] > 8:
        columns = max(6, round(X.shape[1] * rng.uniform(0.3, 0.9)))
        ordered = dataset.domain in ("gene", "cells")  # principal components
        X = X[:, :columns] if ordered else X[:, rng.choice(X.shape[1], columns, replace=False)]
    return X, dataset.labels[chosen]
