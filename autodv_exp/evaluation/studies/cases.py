"""The data that a study maps: subsets of an experiment, or sets of the zoo."""

import copy
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics import pairwise_distances

import zoo
from autodv_exp._utils.storage import cache_folder, digest
from autodv_exp.evaluation.studies.study import Run
from autodv_exp.metrics.sampling import sample_rows
from autodv_exp.paper.data.module import Example, TaughtSubsets
from autodv_exp.runner.experiment import Experiment
from autodv_exp.runner.plan import add_data
from zoo.plan import Plan

UNSEEN_SEED = 1_000_000
"""Synthetic cases start from this seed, which no training set uses."""


@dataclass
class StudyCase:
    """Rows to be mapped, with each teacher's map of them."""

    X: np.ndarray
    labels: np.ndarray | None
    dataset: str
    origin: str
    taught: dict[str, np.ndarray] = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        return digest([self.X, self.labels])

    @cached_property
    def distances(self) -> np.ndarray:
        return pairwise_distances(self.X)

    @property
    def n_classes(self) -> int:
        return 0 if self.labels is None else len(np.unique(self.labels))


@dataclass(frozen=True)
class Setup:
    """An experiment's YAML, and what a study changes in it. It runs at the study's profile unless it names one."""

    experiment: str
    overrides: Mapping[str, Any] = field(default_factory=dict)
    profile: str | None = None

    def open(self, run: Run, teacher: str | None = None) -> Experiment:
        return _parsed(*self._arguments(run, teacher))

    def examples(self, run: Run, teacher: str | None, split: str) -> Iterator[Example]:
        return _datamodule(cache_folder(), *self._arguments(run, teacher)).examples(split)

    def plan(self, run: Run, plan: Plan, teacher: str | None, split: str) -> None:
        add_data(plan, self.open(run, teacher), {"train": "fit", "validation": "validate"}.get(split, split))

    def _arguments(self, run: Run, teacher: str | None) -> tuple[str, str, Path | None, str]:
        overrides = {**run.overrides, **self.overrides, **({"data.teacher.method": teacher} if teacher else {})}
        overrides |= {"trainer.logger.online": True} if run.online else {}
        return self.experiment, self.profile or run.profile, run.data, json.dumps(overrides)


@cache
def _parsed(experiment: str, profile: str, data: Path | None, overrides: str) -> Experiment:
    return Experiment(experiment, profile=profile, data=data, overrides=json.loads(overrides))


@lru_cache(maxsize=2)
def _datamodule(_cache: Path, *arguments: Any) -> TaughtSubsets:
    """It holds its data sets, so only those of the last two teachers are kept, and not by their experiments."""
    return copy.copy(_parsed(*arguments)).datamodule


def subsets(run: Run, setup: Setup, split: str, teachers: Sequence[str] = ()) -> Iterator[StudyCase]:
    """The subsets of a split that pass the filter of all the teachers, one at a time."""
    first, *others = teachers or [""]
    maps = {teacher: {example.key: example.Z for example in setup.examples(run, teacher, split)} for teacher in others}
    for example in setup.examples(run, first, split):
        if all(example.key in found for found in maps.values()):
            taught = {first: example.Z, **{teacher: found[example.key] for teacher, found in maps.items()}}
            yield StudyCase(example.X, example.labels, example.dataset, example.origin, taught)


def from_zoo(
    run: Run, most_rows: int | None, name: str, draws: int | None = None, **settings: Any
) -> Iterator[StudyCase]:
    """A set of the zoo, cut to `most_rows` at random; of a synthetic family, `draws` different sets."""
    for seed in [{"seed": UNSEEN_SEED + draw} for draw in range(draws)] if draws else [{}]:
        dataset = zoo.load(name, data=run.data, download=True, lazy=True, **{**settings, **seed})
        rows = sample_rows(dataset.X.shape[0], most_rows)
        X = dataset.X[rows].toarray() if sparse.issparse(dataset.X) else dataset.X[rows]
        yield StudyCase(X, None if dataset.labels is None else dataset.labels[rows], name, dataset.origin)
