"""The data module of pretraining. Every step draws a new case from its own seed, so nothing is stored."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from lightning import LightningDataModule
from torch.utils.data import DataLoader

import zoo
from autodv_exp._utils.storage import digest
from autodv_exp.pretraining import own_data
from autodv_exp.pretraining.cases import Case, Mixture, settings_of
from autodv_exp.pretraining.prior import KINDS
from zoo.plan import Plan

STAGES = ("edges", "landmarks", "merges")
LARGE_SHARE = 0.06  # of the merge network's cases
HELD_BACK_CASES = 24  # drawn from the sets of a user's own that are held back


def check_stages(key: str, by_stage: Iterable[str], *others: str) -> None:
    """Refuses a setting for a stage that does not exist, which would otherwise have no effect."""
    if unknown := [stage for stage in by_stage if stage not in (*STAGES, *others)]:
        raise ValueError(f"{key} has no stage {unknown[0]!r}. It takes {', '.join((*STAGES, *others))}.")


class Cases(LightningDataModule):
    """
    Args:
        train: The sources to learn from, each with its share of the cases.
        validation: Other sources, each with its number of cases.
        rows: The least and most rows of a case, for each stage, for `large_merges` and for validation.
        merge_prior: The shares of the prior's kinds among the merge network's cases, in place of those in `train`.
        steps: The steps of an epoch.
        seed: Decides all cases.
        data: A local data folder; without one, data is downloaded. Labelled .npz and .h5ad files that lie directly in
            it, or anywhere in it if it holds none of the named sources, take the place of those sources.
        label: The name of the labels in such files, unless it is a usual one.
    """

    def __init__(
        self,
        train: dict[str, float],
        validation: dict[str, int],
        rows: dict[str, tuple[int, int]],
        merge_prior: dict[str, float] | None = None,
        steps: int = 100,
        seed: int = 0,
        data: Path | None = None,
        label: str | None = None,
    ) -> None:
        super().__init__()
        check_stages("data.rows", rows, "large_merges", "validation")
        self.train, self.validation, self.rows = train, validation, rows
        self.merge_prior = merge_prior or {}
        self.steps, self.seed, self.data, self.label = steps, seed, data, label

    @cached_property
    def own_files(self) -> list[Path]:
        if self.data is None:
            return []
        named = [name for name in self.train if name not in KINDS and zoo.source(name).file]
        is_zoo_folder = any(zoo.at_hand(name, data=self.data) for name in named) or not named
        return own_data.labelled_files(Path(self.data), "*" if is_zoo_folder else "**/*")

    @cached_property
    def mixtures(self) -> tuple[Mixture, Mixture]:
        """For training, and for validation with numbers of cases as its shares. The prior is always part of both."""
        train: dict[str, float]
        validation: dict[str, float]
        if not self.own_files:
            found = {
                *KINDS,
                *zoo.available((n for n in self.train | self.validation if n not in KINDS), data=self.data),
            }
            train, validation = ({n: v for n, v in own.items() if n in found} for own in (self.train, self.validation))
            return Mixture(train, self.data), Mixture(validation, self.data)
        trained, held_back = own_data.split(self.own_files, Path(self.data or ""), self.label)
        train, validation = ({str(n): v for n, v in own.items() if n in KINDS} for own in (self.train, self.validation))
        train |= dict.fromkeys(trained, (sum(train.values()) or 1) / len(trained))
        validation |= dict.fromkeys(held_back, -(-HELD_BACK_CASES // len(held_back)))
        return Mixture(train, loaded=trained), Mixture(validation, loaded=held_back)

    @property
    def mixture(self) -> Mixture:
        return self.mixtures[0]

    def prepare_data(self) -> None:
        self._datasets()

    def plan(self, plan: Plan, stage: str | None) -> None:
        for mixture in self.mixtures:
            for name in mixture.shares:
                if name not in (*KINDS, *mixture.loaded):
                    plan.add(name, **settings_of(name))

    def fingerprint(self) -> str:
        return digest([[dataset.name, dataset.X, dataset.labels] for dataset in self._datasets()])

    def _datasets(self) -> list[zoo.Dataset]:
        return [mixture.load(name) for mixture in self.mixtures for name in mixture.shares if name not in KINDS]

    def generator(self, epoch: int, step: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, epoch, step])

    def training_case(self, stage: str, rng: np.random.Generator) -> Case:
        if stage == "merges":
            rows = self.rows["large_merges" if rng.random() < LARGE_SHARE else stage]
            mixture = replace(self.mixture, shares={**self.mixture.shares, **self.merge_prior}, varied=True)
            return mixture.draw(rows, rng, at_least=2 * rows[0] // 3)
        return self.mixture.draw(self.rows[stage], rng, at_least=own_data.FEWEST_ROWS // 2)

    def validation_cases(self, draw: int = 0) -> list[Case]:
        rng, mixture = np.random.default_rng([self.seed, 2**32 + draw]), self.mixtures[1]
        sources = [source for source, count in mixture.shares.items() for _ in range(int(count))]
        return [mixture.draw(self.rows["validation"], rng, at_least=10, source=source) for source in sources]

    def train_dataloader(self) -> DataLoader:
        """Step numbers: which case a step needs depends on the stage, which the module knows."""
        return _loader(range(self.steps))

    def val_dataloader(self) -> DataLoader:
        return _loader(self.validation_cases())


def _loader(items: Sequence[Any]) -> DataLoader:
    return DataLoader(items, batch_size=None, collate_fn=lambda item: item)  # type: ignore[arg-type]
