"""The methods that studies compare, each made ready to map a case: trained if need be, and keyed for the cache."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from autodv_exp import peers
from autodv_exp._utils.storage import digest
from autodv_exp.evaluation.cache import cached
from autodv_exp.evaluation.studies import baselines
from autodv_exp.evaluation.studies.cases import Setup, StudyCase
from autodv_exp.evaluation.studies.shipped import SHIPPED, shipped_key, shipped_map
from autodv_exp.evaluation.studies.study import Run
from autodv_exp.paper.networks.mapper import PaperMapper
from autodv_exp.runner.devices import train
from autodv_exp.runner.experiment import Experiment
from autodv_exp.runner.plan import add_training
from zoo.plan import Plan

SEARCHED = {"t-SNE*": "tsne", "UMAP*": "umap"}
DEFAULT = {"t-SNE": ("tsne", "openTSNE"), "UMAP": ("umap", "umap-learn"), "PCA": ("pca", "scikit-learn")}
PARAMETRIC: dict[str, tuple[str, type[baselines.Baseline]]] = {
    "AE": ("umap", baselines.Autoencoder),
    "p-UMAP": ("umap", baselines.ParametricUmap),
    "i-tSNE": ("tsne", baselines.Inductive),
    "i-UMAP": ("umap", baselines.Inductive),
}
TRAINED_PCA = "PCA (trained)"
PAPER = {"AutoDV-tSNE": "tsne", "AutoDV-UMAP": "umap", "AutoDV-PCA": "pca"}
METHODS = [*SEARCHED, *DEFAULT, TRAINED_PCA, *PARAMETRIC, *PAPER, SHIPPED]
SEED = "seed_everything"
SYNONYMS = {"AutoDV (shipped)": SHIPPED}

REFERENCE = {
    **dict.fromkeys(["t-SNE*", "t-SNE", "i-tSNE", "AutoDV-tSNE"], "tsne"),
    **dict.fromkeys(["UMAP*", "UMAP", "p-UMAP", "i-UMAP", "AutoDV-UMAP", SHIPPED], "umap"),
}
"""The teacher that a method's precision is measured against."""


class Mapper(NamedTuple):
    """A method that is ready. Its maps are kept under `key`; with None they are too cheap to keep."""

    embed: Callable[[StudyCase], np.ndarray]
    key: Any = None

    def __call__(self, case: StudyCase) -> np.ndarray:
        def checked() -> dict[str, np.ndarray]:
            Z = self.embed(case)
            if not np.isfinite(Z).all():
                raise ValueError(f"its map of {case.dataset} is not finite")
            return {"Z": Z}

        return (checked() if self.key is None else cached({"map": self.key, "of": case.key}, checked))["Z"]


@dataclass
class Column:
    """A method in a table. `setup` is what it learns from, and `options` go to the paper network's `embed`."""

    name: str
    method: str
    setup: Setup
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.method = SYNONYMS.get(self.method, self.method)
        if self.method not in METHODS:
            raise ValueError(f"There is no method {self.method!r}. Choose from: {', '.join(METHODS)}.")

    def seed(self, run: Run) -> int:
        return self.setup.overrides.get(SEED, run.overrides.get(SEED, 0))

    def seeded(self, seeds: Sequence[int]) -> list["Column"]:
        """The column once for each seed, if its method is a network that the study trains, and it names none."""
        if not seeds or SEED in self.setup.overrides or self.method not in (*PAPER, *PARAMETRIC):
            return [self]
        setups = [dataclasses.replace(self.setup, overrides={**self.setup.overrides, SEED: seed}) for seed in seeds]
        return [dataclasses.replace(self, setup=setup) for setup in setups]

    def experiment(self, run: Run) -> Experiment:
        """The run that trains the paper's network for this column."""
        return self.setup.open(run, PAPER[self.method])

    def plan(self, run: Run, plan: Plan) -> None:
        if self.method in PAPER:
            add_training(plan, self.experiment(run))
        elif self.method in (*PARAMETRIC, TRAINED_PCA):
            self.setup.plan(run, plan, PARAMETRIC[self.method][0] if self.method in PARAMETRIC else "umap", "train")

    def prepare(self, run: Run, training: baselines.Training) -> Mapper:
        if self.method in SEARCHED:
            return Mapper(lambda case: case.taught[SEARCHED[self.method]])
        if self.method in DEFAULT:
            function, package = DEFAULT[self.method]
            return Mapper(lambda case: _default_map(function, case.X), [function, version(package)])
        if self.method == SHIPPED:
            return Mapper(lambda case: shipped_map(case.X), shipped_key())
        if self.method in PAPER:
            checkpoint = fit(run, self.setup, self.method)
            network, weights = PaperMapper.load(checkpoint), digest(np.fromfile(checkpoint, np.uint8))
            return Mapper(lambda case: network.embed(case.X, **self.options), [weights, self.options])
        if self.method == TRAINED_PCA:
            axes = baselines.principal_axes(self._subsets(run, training, "umap", "train"))
            return Mapper(lambda case: training.inputs(case.X, len(axes)) @ axes)
        return self._parametric(run, training)

    def _parametric(self, run: Run, training: baselines.Training) -> Mapper:
        teacher, kind = PARAMETRIC[self.method]
        subsets, validation = (self._subsets(run, training, teacher, split) for split in ("train", "validation"))
        key = {"baseline": self.method, **dataclasses.asdict(training), "data": digest([subsets, validation])}
        seed = self.seed(run)
        key |= {"seed": seed} if seed else {}
        weights = cached(key, lambda: baselines.train(kind, training, subsets, validation, seed))
        run.note(
            f"{self.name}, seed {seed}: of {training.epochs} epochs at the rates {list(training.learning_rates)}, "
            f"validation chose epoch {weights['epoch']} at {weights['learning_rate']:g}, "
            f"with NMI {100 * weights['validation_nmi']:.1f}."
        )
        embed, columns = baselines.restore(kind, training, weights), subsets[0].X.shape[1]
        return Mapper(lambda case: embed(training.inputs(case.X, columns)))

    def _subsets(self, run: Run, training: baselines.Training, teacher: str, split: str) -> list[baselines.TaughtRows]:
        subsets: list[baselines.TaughtRows] = []
        for example in self.setup.examples(run, teacher, split):
            if example.labels is None or example.setting is None:
                raise ValueError(f"the baselines need labels, which {example.dataset} does not have")
            X = training.inputs(example.X, subsets[0].X.shape[1] if subsets else None)
            subsets.append(baselines.TaughtRows(X, example.labels, example.Z, example.setting))
        if not subsets:
            raise ValueError(f"{self.setup.experiment} has no {split} subsets, which the baselines need")
        return subsets


def _default_map(function: str, X: np.ndarray) -> np.ndarray:
    with threadpool_limits(1):  # as in the teachers' search, so that this is the very map of its first trial
        return getattr(peers, function)(X)


def fit(run: Run, setup: Setup, method: str) -> Path:
    """The chosen checkpoint of the paper's network, trained now if no study has done so yet."""
    return train(setup.open(run, PAPER[method]), run.group, run.tags)
