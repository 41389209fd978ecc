"""The LightningDataModule: draws subsets, prepares their shards, and streams them in packed batches."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from lightning import LightningDataModule
from lightning.pytorch.utilities import rank_zero_warn
from torch.utils.data import DataLoader

import zoo
from autodv_exp._utils.storage import digest
from autodv_exp.paper.data.listing import Listing
from autodv_exp.paper.data.packing import PackedBatches, divided
from autodv_exp.paper.data.plan import add_maps, add_split
from autodv_exp.paper.data.prepare import prepare
from autodv_exp.paper.data.samples import Augmentation, Samples
from autodv_exp.paper.data.shards import Shard, shards_folder
from autodv_exp.paper.data.subsets import Split, Subset
from autodv_exp.paper.graphs.encodings import Encoding
from autodv_exp.paper.teachers import Teacher
from zoo.plan import Plan

STAGES = {"fit": ("train", "validation"), "validate": ("validation",), "test": ("test",), "predict": ("test",)}


@dataclass(frozen=True, eq=False)
class Example(Subset):
    """A subset with its teacher's map."""

    Z: np.ndarray
    setting: float | None
    nmi: float | None


class TaughtSubsets(LightningDataModule):
    """Subsets of the zoo's data sets, each with its graphs and its teacher's map.

    Args:
        train: The training subsets.
        validation: The subsets on which the checkpoint is chosen.
        test: The subsets of `test` and `predict`. Their search is never shortened, and starts from the default.
        teacher: Draws the maps to learn.
        encoding: The graphs and their positional encoding.
        augmentation: Random changes to training graphs.
        node_budget: The most rows in one rank's batch.
        data: A local data folder. Without one, data is downloaded.
        jobs: Processes that prepare shards; -1 for one on each core.
        scheduler: The address of a Dask scheduler whose workers prepare shards instead.
        workers: Processes that read shards during training.
    """

    def __init__(
        self,
        train: Split | None = None,
        validation: Split | None = None,
        test: Split | None = None,
        teacher: Teacher | None = None,
        encoding: Encoding | None = None,
        augmentation: Augmentation | None = None,
        node_budget: int = 18_000,
        data: Path | None = None,
        jobs: int = -1,
        scheduler: str | None = None,
        workers: int = 0,
    ) -> None:
        super().__init__()
        self.prepare_data_per_node = False  # nodes share the cache
        self.splits = {"train": train, "validation": validation, "test": test}
        self.teacher, self.encoding = teacher or Teacher(), encoding or Encoding()
        self.augmentation = augmentation or Augmentation()
        self.node_budget, self.data, self.jobs, self.scheduler, self.workers = (
            node_budget,
            data,
            jobs,
            scheduler,
            workers,
        )
        self.folder = shards_folder()
        self._sources: dict[str, zoo.Dataset] = {}
        self._shards: dict[str, list[Shard]] = {}

    def subsets(self, split: str) -> list[Subset]:
        """The subsets of "train", "validation" or "test", before the teacher's filter."""
        plan = self.splits[split]
        return plan.draw(self._load) if plan else []

    def examples(self, split: str) -> Iterator[Example]:
        """The subsets that pass the teacher's filter, with their maps. Missing maps are searched for first."""
        for shard, subset in self._prepared(split, encoding=None):
            if shard.kept_by(self.teacher):
                lesson, _ = shard.read_lesson()
                yield Example(subset.source, subset.rows, lesson.Z, lesson.setting, lesson.nmi)

    def shards(self, split: str) -> list[Shard]:
        """The shards that pass the teacher's filter. Missing ones are written first."""
        if split not in self._shards:
            if (listing := self._listing(split)) and (drawn := listing.stand_alone(self.encoding)):
                source = listing.prepared_from()
                rank_zero_warn(f"The {split} data sets are not at hand, so this takes the shards made from {source}.")
            else:
                drawn = [shard for shard, _ in self._prepared(split, self.encoding)]
            self._shards[split] = self._kept(split, drawn)
        return self._shards[split]

    def fingerprint(self) -> str:
        """Changes with the rows and labels that training reads."""
        keys = []
        for split in STAGES["fit"]:
            listed = [shard.lesson.recipe["subset"] for shard in self._standing_alone(split) or ()]
            keys += listed or [subset.key for subset in self.subsets(split)]
        return digest(keys)

    def at_hand(self, stage: str) -> bool:
        """Whether the data sets of a stage are here without a download."""
        return all(listing.at_hand() for listing in map(self._listing, STAGES[stage]) if listing)

    def stands_alone(self, stage: str) -> bool:
        """Whether a stage runs on prepared shards, as their data sets are not at hand."""
        splits = [split for split in STAGES[stage] if self.splits[split]]
        return bool(splits) and all(map(self._standing_alone, splits))

    def plan(self, plan: Plan, stage: str | None) -> None:
        """Adds what a stage needs, or with None all stages, to the plan."""
        for name in STAGES[stage] if stage else self.splits:
            if split := self.splits[name]:
                add_split(plan, split)
                for teacher, which in self._teachers(name):
                    add_maps(plan, split, teacher, range(split.count)[which])

    def prepare_data(self) -> None:
        """Lightning runs this on one process, while the others wait. Called by itself, it reads the data anew."""
        if self.trainer:
            for split in STAGES[self.trainer.state.fn or "fit"]:
                self.shards(split)
        else:
            for split in self.splits:
                self._kept(split, [shard for shard, _ in self._prepared(split, self.encoding)])

    def setup(self, stage: str) -> None:
        if not self.splits[STAGES[stage][0]]:
            raise ValueError(f"`{stage}` needs data.{STAGES[stage][0]}, which this experiment does not have.")
        for split in STAGES[stage]:
            self.shards(split)
        self._sources.clear()  # from here on, only shards are read

    def train_dataloader(self) -> DataLoader:
        assert self.trainer
        trainer, shards, seed = self.trainer, self.shards("train"), torch.initial_seed()
        sizes = [shard.n_rows for shard in shards]
        batches = PackedBatches(
            sizes, self.node_budget, lambda: trainer.current_epoch, seed, trainer.global_rank, trainer.world_size
        )
        return self._loader(Samples(shards, self.encoding, self.augmentation, seed), batches)

    def val_dataloader(self) -> DataLoader | list[DataLoader]:
        return self._divided("validation") if self.splits["validation"] else []

    def test_dataloader(self) -> DataLoader:
        return self._divided("test")

    def predict_dataloader(self) -> DataLoader:
        return self._divided("test")

    def _divided(self, split: str) -> DataLoader:
        assert self.trainer
        shards = self.shards(split)
        batches = divided(len(shards), self.trainer.global_rank, self.trainer.world_size)
        return self._loader(Samples(shards, self.encoding, Augmentation()), batches)

    def _loader(self, samples: Samples, batches: Any) -> DataLoader:
        return DataLoader(samples, sampler=batches, batch_size=None, num_workers=self.workers)

    def _prepared(self, split: str, encoding: Encoding | None) -> list[tuple[Shard, Subset]]:
        subsets, prepared = self.subsets(split), []
        for teacher, which in self._teachers(split):
            pairs = [(Shard.of(self.folder, subset, teacher, self.encoding), subset) for subset in subsets[which]]
            prepare(pairs, teacher, encoding, jobs=self.jobs, scheduler=self.scheduler, name=split)
            prepared += pairs
        if listing := self._listing(split):
            listing.write([shard for shard, _ in prepared])
        return prepared

    def _kept(self, split: str, drawn: list[Shard]) -> list[Shard]:
        kept = [shard for shard in drawn if shard.kept_by(self.teacher)]
        if drawn and not kept:
            raise ValueError(f"No {split} subset reaches an NMI of {self.teacher.min_nmi}. Lower data.teacher.min_nmi.")
        return kept

    def _listing(self, name: str) -> Listing | None:
        split = self.splits[name]
        teachers = [teacher for teacher, _ in self._teachers(name)]
        return Listing(self.folder, split, teachers, self.data) if split else None

    def _standing_alone(self, split: str) -> list[Shard] | None:
        listing = self._listing(split)
        return listing.stand_alone(self.encoding) if listing else None

    def _teachers(self, name: str) -> list[tuple[Teacher, slice]]:
        """The teacher that searches and the one that does not, each with its stretch of the split's subsets."""
        if not (split := self.splits[name]):
            return []
        searched = split.count if split.searched is None else split.searched
        searching = self.teacher.in_full() if name == "test" else self.teacher
        return [(searching, slice(searched)), (replace(searching, trials=0), slice(searched, None))]

    def _load(self, **entry: Any) -> zoo.Dataset:
        key = json.dumps(entry, sort_keys=True)
        if key not in self._sources:
            self._sources[key] = zoo.load(data=self.data, download=True, lazy=True, **entry)
        return self._sources[key]
