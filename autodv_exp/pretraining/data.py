"""The data module of pretraining. Every step draws a new case from its own seed, so nothing is stored."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from lightning import LightningDataModule
from torch.utils.data import DataLoader

from autodv_exp.layout import sketch
from autodv_exp.pretraining.cases import Case, Mixture
from autodv_exp.pretraining.prior import KINDS


class Cases(LightningDataModule):
    """
    Args:
        train: The sources to learn from, each with its share of the cases.
        validation: Other sources, each with its number of cases.
        rows: The least and most rows of a case, for each stage and for validation.
        steps: The steps of an epoch.
        seed: Decides all cases.
        data: A local data folder; without one, data is downloaded.
    """

    def __init__(
        self,
        train: dict[str, float],
        validation: dict[str, int],
        rows: dict[str, tuple[int, int]],
        steps: int = 100,
        seed: int = 0,
        data: Path | None = None,
    ) -> None:
        super().__init__()
        self.mixture = Mixture(train, data)
        self.validation, self.rows, self.steps, self.seed = validation, rows, steps, seed

    def prepare_data(self) -> None:
        for name in (*self.mixture.shares, *self.validation):
            if name not in KINDS:
                self.mixture.load(name)

    def generator(self, epoch: int, step: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, epoch, step])

    def training_case(self, stage: str, rng: np.random.Generator) -> Case:
        return self.mixture.draw(self.rows[stage], rng, at_least=sketch.MOST_ROWS + 1 if stage == "growth" else 40)

    def validation_cases(self) -> list[Case]:
        rng = np.random.default_rng([self.seed, 2**32])
        sources = [source for source, count in self.validation.items() for _ in range(count)]
        return [self.mixture.case(source, self.rows["validation"], rng) for source in sources]

    def train_dataloader(self) -> DataLoader:
        """Step numbers: which case a step needs depends on the stage, which the module knows."""
        return _loader(range(self.steps))

    def val_dataloader(self) -> DataLoader:
        return _loader(self.validation_cases())


def _loader(items: Sequence) -> DataLoader:
    return DataLoader(items, batch_size=None, collate_fn=lambda item: item)  # type: ignore[arg-type]
