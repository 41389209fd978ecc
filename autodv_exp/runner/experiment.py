"""An experiment: a YAML file at a profile, run through LightningCLI in a folder named by its settings."""

import os
import re
import warnings
from argparse import ArgumentError
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import torch
import yaml
from jsonargparse import Namespace
from lightning import LightningDataModule, LightningModule, Trainer
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.cli import LightningArgumentParser, LightningCLI
from lightning.pytorch.loggers import WandbLogger
from lightning.pytorch.utilities.exceptions import MisconfigurationException
from lightning.pytorch.utilities.warnings import PossibleUserWarning

from autodv_exp._utils.storage import atomic
from autodv_exp.paper.data.shards import digest
from autodv_exp.paper.networks.mapper import read_checkpoint
from autodv_exp.runner.config import Config, find, layered, merged, with_init_args

DEFAULTS = {"seed_everything": 0, "trainer": {"default_root_dir": "runs", "devices": 1}}
WANDB = "autodv_exp.runner.logging.Wandb"
# Settings that leave the trained weights as they are, and so do not name the run's folder.
INCIDENTAL = {
    "data": ("test", "jobs", "scheduler", "workers"),
    "trainer": ("default_root_dir", "logger", "log_every_n_steps", "enable_progress_bar", "enable_model_summary"),
}


class Experiment:
    """Equal settings share one folder, so a run is resumed or reused, and never mixed up with another.

    Args:
        config: A YAML file, or the name of one in experiments/.
        profile: paper, cpu or smoke.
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
        path, data = find(config), data or os.environ.get("AUTODV_DATA")
        self.config = merged(DEFAULTS, layered(path, profile, local=bool(data)))
        if data:
            self.config = merged(self.config, {"data.data": str(Path(data).expanduser().resolve())})
        self.config = merged(self.config, overrides or {})
        try:
            self._parsed = _parser().parse_object(with_init_args(self.config))
        except ArgumentError as error:
            raise ValueError(f"{path.name}: {_cause(error)} `--print_config` shows all keys.") from error
        self.settings: Config = yaml.safe_load(_parser().dump(self._parsed, skip_none=False))
        """Every setting, with the defaults filled in."""
        self.folder = Path(self._parsed.trainer.default_root_dir) / f"{path.stem}-{profile}-{self._digest()}"

    @cached_property
    def datamodule(self) -> Any:
        """The data module alone, for its subsets and its teacher's maps."""
        with _short_errors():
            return _parser().instantiate(Namespace(data=self._parsed.data)).data

    @property
    def finished(self) -> bool:
        return (self.folder / "finished").exists() and self.checkpoint.exists()

    @property
    def checkpoint(self) -> Path:
        """The checkpoint that validation chose, or else the last."""
        best = self.folder / "best.ckpt"
        return best if best.exists() else self.folder / "last.ckpt"

    def fit(self, *, group: str | None = None, tags: Sequence[str] = (), start: Path | None = None) -> Path:
        """Trains, from `start` or the run's last checkpoint, unless that is done. Returns the chosen checkpoint."""
        if self.finished:
            return self.checkpoint
        last = self.folder / "last.ckpt"
        start = start or (last if last.exists() else None)
        with self._running(start, group, tags) as cli:
            trainer = cli.trainer
            if trainer.is_global_zero:
                with atomic(self.folder / "config.yaml") as temporary:
                    temporary.write_text(yaml.safe_dump(self.settings, sort_keys=False), encoding="utf-8")
            if isinstance(trainer.logger, WandbLogger):
                trainer.logger.log_hyperparams(merged({}, self.settings))
            trainer.fit(cli.model, datamodule=cli.datamodule, ckpt_path=start, weights_only=True)
            if trainer.is_global_zero and not (self._parsed.trainer.fast_dev_run or trainer.interrupted):
                (self.folder / "finished").touch()
        return self.checkpoint

    def evaluate(self, stage: str, checkpoint: Path | None = None) -> Any:
        """What the trainer's `validate`, `test` or `predict` returns, by default for the chosen checkpoint."""
        if not (checkpoint or self.checkpoint.exists()):
            raise FileNotFoundError(
                f"{self.folder} holds no checkpoint. Run `fit` with the same settings, or give --ckpt_path."
            )
        checkpoint = checkpoint or self.checkpoint
        with self._running(checkpoint) as cli:
            run = getattr(cli.trainer, stage)
            return run(cli.model, datamodule=cli.datamodule, ckpt_path=checkpoint, weights_only=True)

    @contextmanager
    def _running(
        self, checkpoint: Path | None, group: str | None = None, tags: Sequence[str] = ()
    ) -> Iterator[LightningCLI]:
        if checkpoint:
            read_checkpoint(checkpoint)  # refuses a damaged file before any work
        placed: Config = {"default_root_dir": str(self.folder)}
        logger = self.config["trainer"].get("logger")
        if isinstance(logger, dict) and logger.get("class_path") == WANDB:
            self.folder.mkdir(parents=True, exist_ok=True)
            labels = {"name": self.folder.name, "save_dir": str(self.folder), "group": group, "tags": list(tags)}
            placed["logger"] = labels | logger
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
                yield cli
            except torch.OutOfMemoryError as error:
                raise MemoryError("A batch does not fit the device's memory. Lower data.node_budget.") from error
            finally:
                if isinstance(cli.trainer.logger, WandbLogger):
                    import wandb

                    wandb.finish()

    def _digest(self) -> str:
        shaping = merged({}, self.settings)
        for section, keys in INCIDENTAL.items():
            shaping[section] = {key: value for key, value in shaping[section].items() if key not in keys}
        return digest(shaping)[:8]


class _CLI(LightningCLI):
    """Keeps all checkpoints in the run's folder, and among them the last."""

    def instantiate_classes(self) -> None:
        with _short_errors():
            super().instantiate_classes()

    def _instantiate_trainer(self, config: dict[str, Any], callbacks: list[Any]) -> Trainer:
        listed = config.get("callbacks") or []
        listed = listed if isinstance(listed, list) else [listed]
        checkpoints = [callback for callback in listed if isinstance(callback, ModelCheckpoint)]
        if not any(callback.save_last for callback in checkpoints):
            last = ModelCheckpoint(filename="last", save_on_train_epoch_end=True, enable_version_counter=False)
            callbacks, checkpoints = [*callbacks, last], [*checkpoints, last]
        for callback in checkpoints:
            callback.dirpath = callback.dirpath or os.path.realpath(config["default_root_dir"])
        return super()._instantiate_trainer(config, callbacks)


@cache
def _parser() -> LightningArgumentParser:
    """LightningCLI's arguments, to check settings and fill in defaults without building or seeding anything."""
    parser = LightningArgumentParser(exit_on_error=False)
    parser.add_argument("--seed_everything", type=int)
    parser.add_lightning_class_args(Trainer, "trainer")
    parser.add_lightning_class_args(LightningModule, "model", subclass_mode=True)
    parser.add_lightning_class_args(LightningDataModule, "data", subclass_mode=True)
    return parser


@contextmanager
def _short_errors() -> Iterator[None]:
    """For settings that pass the parser and fail in a constructor, such as a GPU that this machine lacks."""
    try:
        yield
    except (ValueError, MisconfigurationException) as error:
        raise ValueError(_cause(error)) from error


def _cause(error: Exception) -> str:
    """The key and the innermost fault. jsonargparse repeats the whole value at every level around them."""
    message = " ".join(str(error).split())
    *outer, fault = re.split(r'Parser key "([^"]+)": ', message.partition(" - Expected a <class 'NoneType'>")[0])
    fault = fault.rpartition("Errors: - ")[2].partition(" Given value")[0].replace("typing.Literal", "value in ")
    key = ".".join(outer[1::2])
    return f"{key}: {fault.rstrip('.')}." if key else f"{fault.rstrip('.')}."
