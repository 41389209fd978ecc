"""Finds the trained run that a command means, when it does not repeat every override of its `fit`."""

import warnings
from typing import Any

from autodv_exp.runner import folders
from autodv_exp.runner.config import merged
from autodv_exp.runner.experiment import Experiment

HARDWARE = ("accelerator", "devices", "num_nodes", "strategy")  # a run can be scored on other devices than trained it
MOST_KEYS = 3


def trained(experiment: Experiment) -> Experiment:
    """The experiment itself if it has a checkpoint, or else the only run of its profile that its overrides allow."""
    if experiment.checkpoint.exists():
        return experiment
    runs = [run for run in folders.stored_runs(experiment.name, experiment.settings) if any(run.folder.glob("*.ckpt"))]
    runs.sort(key=lambda run: len(run.differences))
    if not runs:
        raise FileNotFoundError(f"{experiment.name} has no checkpoint yet. Run `fit` first, or give --ckpt_path.")
    given = merged(merged({}, experiment.overrides), {"trainer": {key: {} for key in HARDWARE}})
    allowed = [
        run
        for run in runs
        if run.folder.name.rpartition("-")[0] == experiment.name
        and not any(_sets(given, key) for key in run.differences)
    ]
    if len(allowed) == 1:
        (run,) = allowed
        found = experiment.changed({key: stored for key, (stored, _) in run.differences.items()})
        if found.folder == run.folder:
            warnings.warn(f"No run has these very settings, so this takes {_describe(run, given)}.", stacklevel=2)
            found.config = merged(found.config, {"trainer": {k: experiment.settings["trainer"][k] for k in HARDWARE}})
            return found
    choice = f" Of {len(allowed)} that fit, the" if len(allowed) > 1 else " The"
    raise FileNotFoundError(
        f"No run has these settings.{choice} nearest is {_describe((allowed or runs)[0], given)}. "
        "Give its settings, or run `fit` with yours."
    )


def _sets(overrides: Any, key: str) -> bool:
    for name in key.split("."):
        if not isinstance(overrides, dict):
            break
        overrides = overrides.get(name, {})
    return overrides != {}


def _describe(run: folders.StoredRun, given: Any) -> str:
    """The run and how it differs, first in the keys that were `given`."""
    ordered = sorted(run.differences, key=lambda key: not _sets(given, key))
    keys = [_difference(key, *run.differences[key]) for key in ordered]
    more = [f"{len(keys) - MOST_KEYS} more"] if len(keys) > MOST_KEYS else []
    return f"{run.folder}, trained with {', '.join(keys[:MOST_KEYS] + more) or 'other data'}"


def _difference(key: str, stored: Any, asked: Any) -> str:
    if _brief(stored) != _brief(asked):
        stored, asked = _brief(stored), _brief(asked)
    return f"{key}={stored} (not {asked})"


def _brief(value: Any) -> str:
    """The value, with each class by its name alone."""
    if isinstance(value, list):
        return f"[{', '.join(map(_brief, value))}]"
    return value["class_path"].rpartition(".")[2] if isinstance(value, dict) and "class_path" in value else str(value)
