"""The schedule of λ(t), the choice of a checkpoint, and pictures of validation maps."""

import os
from typing import Any, cast

from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.loggers import WandbLogger

from autodv_exp.plots.static import gallery


class FarWeightDecay(Callback):
    """Sets Eq. 8's λ(t) by the module's schedule. It follows from the trainer's step, and so survives a resume."""

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.steps = trainer.estimated_stepping_batches

    def on_train_batch_start(self, trainer: Trainer, module: LightningModule, batch: Any, index: int) -> None:
        paper = cast(Any, module)
        paper.far_weight = float(paper.schedule(trainer.global_step / self.steps))
        module.log("train/lambda", paper.far_weight, batch_size=1)


class BestCheckpoint(ModelCheckpoint):
    """Keeps best.ckpt, by validation NMI precision, if there are labelled validation subsets."""

    def __init__(self) -> None:
        super().__init__(
            filename="best",
            monitor="validation/nmi_precision",
            mode="max",
            save_on_train_epoch_end=False,
            enable_version_counter=False,
        )

    def setup(self, trainer: Trainer, module: LightningModule, stage: str) -> None:
        self.dirpath = self.dirpath or os.path.realpath(trainer.default_root_dir)
        super().setup(trainer, module, stage)

    def on_validation_end(self, trainer: Trainer, module: LightningModule) -> None:
        if self.monitor in trainer.callback_metrics:
            super().on_validation_end(trainer, module)


class MapPictures(Callback):
    """Logs the first validation maps to W&B, each beside its teacher's.

    Args:
        count: How many subsets to draw.
    """

    def __init__(self, count: int = 2) -> None:
        self.count = count

    def on_validation_batch_end(
        self, trainer: Trainer, module: LightningModule, output: Any, batch: Any, index: int, dataloader_idx: int = 0
    ) -> None:
        if index < self.count and trainer.is_global_zero and isinstance(trainer.logger, WandbLogger):
            sample, Z = batch[0], output["maps"][0]
            labels = None if sample.labels is None else sample.labels.cpu().numpy()
            figure = gallery({"The paper's network": Z.cpu().numpy(), "Teacher": sample.target.cpu().numpy()}, labels)
            trainer.logger.log_image(f"validation/map_{index}", [figure], step=trainer.global_step)
