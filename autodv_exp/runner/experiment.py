"""An experiment: a YAML file at a profile, run through LightningCLI in a folder named by its settings."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from math import inf
from pathlib import Path
from typing import Any

import torch
from lightning import LightningDataModule, LightningModule, Trainer
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.cli import LightningCLI
from lightning.pytorch.loggers import WandbLogger
from lightning.pytorch.utilities.warnings import PossibleUserWarning

from autodv_exp._utils.tensor_files import read_checkpoint
from autodv_exp.runner import folders
from autodv_exp.runner.config import Config, as_list, find, layered, merged, with_init_args
from autodv_exp.runner.logging import Wandb, record_labels, run_labels
from autodv_exp.runner.origin import record_origin
from autodv_exp.runner.settings import build_datamodule, completed, short_errors
from autodv_exp.runner.time_limit import TimeLimit

DEFAULTS = {"seed_everything": 0, "trainer": {"default_root_dir": "runs", "devices": 1}}


class Experiment:
    """Equal settings and data share one folder, so a run is resumed or reused, and never mixed up with another.

    Args:
        config: A YAML file, or the name of one in experiments/.
        profile: One of `config.PROFILES`.
        data: A local data folder; by default $AUTODV_DATA, and without that, data is downloaded.
        overrides: Values for dotted keys, such as {"data.teacher.method": "umap"}.
    """

    def __init__(
        self,
        config: str | Path,
        profile: str = "cpu",
        data: str | Path | None = None,
        overrides: Mapping[str, Any] | None = None,
    ) -> None:
        data = data or os.environ.get("AUTODV_DATA")
        self.path, self.profile, self.overrides = find(config), profile, dict(overrides or {})
        self.data = str(Path(data).expanduser().resolve()) if data else None
        self.name = f"{self.path.stem}-{profile}"
        self.config = merged(DEFAULTS, layered(self.path, profile, local=bool(data)))
        self.config = merged(merged(self.config, {"data.data": self.data} if data else {}), self.overrides)
        try:
            self.settings = completed(self.config)
            """Every setting, with the defaults filled in."""
        except ValueError as error:
            raise ValueError(f"{self.path.name}: {error} `--print_config` shows all keys.") from error
        self._own_files = bool(merged({}, self.settings)["data"].get("data") or os.environ.get("AUTODV_ZOO"))

    def changed(self, overrides: Mapping[str, Any]) -> "Experiment":
        return Experiment(self.path, self.profile, self.data, {**self.overrides, **overrides})

    @cached_property
    def datamodule(self) -> Any:
        """The data module alone, for its subsets and its teacher's maps."""
        return build_datamodule(self.config)

    @cached_property
    def folder(self) -> Path:
        return folders.find(self.name, self.settings, lambda: self._fingerprint)

    @cached_property
    def _fingerprint(self) -> str | None:
        """A digest of what training reads from the user's own files. Downloads and bundled sets do not change."""
        if not self._own_files:
            return None
        datamodule = build_datamodule(self.config)  # not the kept one, which would hold on to its data sets
        return datamodule.fingerprint() if hasattr(datamodule, "fingerprint") else None

    @property
    def finished(self) -> bool:
        return (self.folder / "finished").exists() and self.checkpoint.exists()

    @property
    def checkpoint(self) -> Path:
        """The checkpoint that validation chose, or else the last."""
        best = self.folder / "best.ckpt"
        return best if best.exists() else self.folder / "last.ckpt"

    def fit(
        self, *, group: str | None = None, tags: Sequence[str] = (), start: Path | None = None, minutes: float = inf
    ) -> Path:
        """Trains, from `start` or the run's last checkpoint, unless that is done. Returns the chosen checkpoint.

        A run that `minutes` cuts short is not `finished`, and the next call resumes it.
        """
        limit = TimeLimit(minutes)
        if self.finished:
            folders.record_data(self.folder, self._fingerprint)
            return self.checkpoint
        last = self.folder / "last.ckpt"
        start = start or (last if last.exists() else None)
        with self._running(start, run_labels(self.folder, group, tags)) as cli:
            trainer = cli.trainer
            trainer.callbacks.insert(0, limit)  # type: ignore[attr-defined]
            if trainer.is_global_zero:
                folders.record_data(self.folder, self._fingerprint)
                folders.record_settings(self.folder, self.settings)
                seed = self.settings["seed_everything"]
                record_origin(self.folder, self.path, self.profile, self.overrides, bool(self.data), seed)
            trainer.fit(cli.model, datamodule=cli.datamodule, ckpt_path=start, weights_only=True)
            cut_short = self.settings["trainer"]["fast_dev_run"] or trainer.interrupted or limit.reached
            if trainer.is_global_zero and not cut_short:
                (self.folder / "finished").touch()
        return self.checkpoint

    def evaluate(self, stage: str, checkpoint: Path | None = None) -> Any:
        """What the trainer's `validate`, `test` or `predict` returns, by default for the chosen checkpoint."""
        if not (checkpoint or self.checkpoint.exists()):
            raise FileNotFoundError(
                f"{self.folder} holds no checkpoint. Run `fit` with the same settings, or give --ckpt_path."
            )
        checkpoint = checkpoint or self.checkpoint
        own = checkpoint.resolve() == self.checkpoint.resolve()  # another's scores are not this W&B run's
        with self._running(checkpoint, run_labels(self.folder) if own else {"name": str(checkpoint)}) as cli:
            run = getattr(cli.trainer, stage)
            return run(cli.model, datamodule=cli.datamodule, ckpt_path=checkpoint, weights_only=True)

    @contextmanager
    def _running(self, checkpoint: Path | None, labels: Config) -> Iterator[LightningCLI]:
        if checkpoint:
            read_checkpoint(checkpoint)  # refuses a damaged file before any work
        placed: Config = {"default_root_dir": str(self.folder)}
        logger = self.settings["trainer"]["logger"]
        if isinstance(logger, dict) and logger["class_path"] == f"{Wandb.__module__}.{Wandb.__name__}":
            self.folder.mkdir(parents=True, exist_ok=True)
            chosen = {key: value for key, value in logger["init_args"].items() if value is not None}
            placed["logger"] = {"class_path": logger["class_path"], "save_dir": str(self.folder.resolve())}
            placed["logger"] |= labels | chosen
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PossibleUserWarning)
            warnings.filterwarnings("ignore", "LightningCLI's args parameter|Checkpoint directory|.*LeafSpec")
            cli = _CLI(
                LightningModule,
                LightningDataModule,
                subclass_mode_model=True,
                subclass_mode_data=True,
                save_config_callback=None,
                auto_configure_optimizers=False,
                args=with_init_args(merged(self.config, {"trainer": placed})),
                run=False,
            )
            try:
                if "id" in labels and "logger" in placed and cli.trainer.is_global_zero:
                    record_labels(self.folder, placed["logger"])
                if isinstance(cli.trainer.logger, WandbLogger):
                    cli.trainer.logger.log_hyperparams(merged({}, self.settings))
                yield cli
            except torch.OutOfMemoryError as error:
                raise MemoryError("A batch does not fit the device's memory. Lower data.node_budget.") from error
            finally:
                if isinstance(cli.trainer.logger, WandbLogger):
                    import wandb

                    wandb.finish()


class _CLI(LightningCLI):
    """Keeps all checkpoints in the run's folder, and among them the last."""

    def instantiate_classes(self) -> None:
        with short_errors():
            super().instantiate_classes()

    def _instantiate_trainer(self, config: dict[str, Any], callbacks: list[Any]) -> Trainer:
        checkpoints = [
            callback for callback in as_list(config.get("callbacks")) if isinstance(callback, ModelCheckpoint)
        ]
        if not any(callback.save_last for callback in checkpoints):
            last = ModelCheckpoint(filename="last", save_on_train_epoch_end=True, enable_version_counter=False)
            callbacks, checkpoints = [*callbacks, last], [*checkpoints, last]
        for callback in checkpoints:
            callback.dirpath = callback.dirpath or os.path.realpath(config["default_root_dir"])
        return super()._instantiate_trainer(config, callbacks)
