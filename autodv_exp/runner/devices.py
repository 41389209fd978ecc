"""Trains experiments for a caller that goes on afterwards, such as a study, on several devices.

Lightning starts each further rank by running the whole command again. So such a fit gets a process of its own.
"""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import yaml
from joblib import cpu_count
from lightning import Trainer
from lightning.pytorch.accelerators import CUDAAccelerator

from autodv_exp.runner.experiment import Experiment
from autodv_exp.runner.logging import record_labels, run_labels
from autodv_exp.runner.settings import build_datamodule, short_errors


def train(experiment: Experiment, group: str | None = None, tags: Sequence[str] = ()) -> Path:
    """Trains on all the experiment's devices, unless that is done. Returns the chosen checkpoint."""
    if experiment.finished or not _has_ranks(experiment):
        return experiment.fit(group=group, tags=tags)
    _make_ready(experiment, group, tags)
    done = subprocess.run(_command(experiment), stderr=subprocess.PIPE, text=True, errors="replace")
    if done.returncode:
        lines = done.stderr.splitlines() or [f"its process ended with the status {done.returncode}"]
        if os.environ.get("AUTODV_TRACEBACK"):
            lines = [done.stderr]
        raise ValueError(next((line[8:] for line in lines if line.startswith("autodv: ")), lines[-1]))
    return experiment.checkpoint


def train_side_by_side(
    experiments: Sequence[Experiment], devices: Any, group: str | None = None, tags: Sequence[str] = ()
) -> None:
    """Trains experiments of one device, each on the next of `devices` to be free. One that fails stays unfinished."""
    waiting = list({one.folder: one for one in experiments if not one.finished}.values())
    if not waiting:
        return
    free: SimpleQueue[Mapping[str, str]] = SimpleQueue()
    for environment in _environments(waiting[0].settings["trainer"]["accelerator"], devices):
        free.put(environment)
    for experiment in waiting:
        _make_ready(experiment, group, tags)

    def fit(experiment: Experiment) -> None:
        environment = free.get()
        with (experiment.folder / "fit.log").open("ab") as log:
            subprocess.run(_command(experiment), env={**os.environ, **environment}, stdout=log, stderr=log)
        free.put(environment)

    with ThreadPoolExecutor(free.qsize()) as pool:
        list(pool.map(fit, waiting))


def _has_ranks(experiment: Experiment) -> bool:
    settings = experiment.settings["trainer"]
    if settings["strategy"] != "auto" or settings["num_nodes"] > 1:
        return True
    return settings["devices"] != 1 and trainer_for(settings["accelerator"], settings["devices"]).num_devices > 1


def _environments(accelerator: str, devices: Any) -> list[dict[str, str]]:
    """For each device, the variables that keep a process to it: one GPU, or its share of the cores."""
    trainer = trainer_for(accelerator, devices)
    share = {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", str(max(1, cpu_count() // trainer.num_devices)))}
    if not isinstance(trainer.accelerator, CUDAAccelerator):
        return [share] * trainer.num_devices
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return [share | {"CUDA_VISIBLE_DEVICES": visible.split(",")[i] if visible else str(i)} for i in trainer.device_ids]


def trainer_for(accelerator: str, devices: Any) -> Trainer:
    """Only to learn which devices Lightning would take."""
    with short_errors():
        return Trainer(accelerator=accelerator, devices=devices, logger=False, enable_checkpointing=False)


def _make_ready(experiment: Experiment, group: str | None, tags: Sequence[str]) -> None:
    """Prepares the data here, once, where no rank times out waiting for it and no other run repeats the work."""
    build_datamodule(experiment.config).setup("fit")
    record_labels(experiment.folder, run_labels(experiment.folder, group, tags))


def _command(experiment: Experiment) -> list[str]:
    words = [
        sys.executable,
        "-m",
        "autodv_exp",
        "fit",
        f"--config={experiment.path}",
        f"--profile={experiment.profile}",
    ]
    words += [f"--data={experiment.data}"] if experiment.data else []
    return words + [f"--{key}={yaml.safe_dump(value)}" for key, value in experiment.overrides.items()]
