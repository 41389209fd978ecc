"""`prepare`, `fit`, `validate`, `test` and `predict`: an experiment's YAML through LightningCLI."""

import argparse
import logging
import math
import os
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from autodv_exp._utils.storage import atomic
from autodv_exp.runner.config import PROFILES, as_list, as_mapping, merged

if TYPE_CHECKING:
    from autodv_exp.runner.experiment import Experiment


def main(argv: list[str]) -> int:
    command = argv[0]
    options, rest = _parser(command).parse_known_args(argv[1:])
    overrides = read_overrides(rest)

    from autodv_exp.runner.experiment import Experiment
    from autodv_exp.runner.nearest import trained

    logging.getLogger("lightning.pytorch.utilities.rank_zero").setLevel(logging.WARNING)
    experiment = Experiment(options.config, options.profile, options.data, overrides)
    if options.print_config:
        print(yaml.safe_dump(experiment.settings, sort_keys=False), end="")
        return 0
    copied = None if command == "prepare" else _on_copied_shards(experiment, command)
    experiment = copied or experiment
    if command not in ("prepare", "fit") and not options.ckpt_path:
        experiment = trained(experiment)
    if not copied:
        _show_plan(experiment, command, options.profile)
    if command == "prepare":
        experiment.datamodule.prepare_data()
        print(f"The data of {options.config} is ready at the {options.profile} profile.")
    elif command == "fit":
        note = "Already trained" if experiment.finished else "Checkpoint"
        _say(f"{note}: {experiment.fit(start=options.ckpt_path, minutes=options.minutes)}")
        if options.minutes < math.inf and not experiment.finished:
            _say("Stopped at the time limit. The same command resumes the run.")
    elif command == "predict":
        _predict(experiment, options.ckpt_path)
    else:
        experiment.evaluate(command, options.ckpt_path)
    return 0


def _parser(command: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=f"autodv {command}",
        allow_abbrev=False,
        epilog="Any setting can be overridden, as in --data.teacher.method=umap or --trainer.devices=4.",
    )
    parser.add_argument("-c", "--config", required=True, metavar="FILE", help="an experiment, such as image.yaml")
    parser.add_argument("--profile", choices=PROFILES, default="cpu", help="the size to run at (default: cpu)")
    parser.add_argument("--data", metavar="DIR", help="a local data folder (default: $AUTODV_DATA, or downloads)")
    parser.add_argument("--print_config", action="store_true", help="show every setting and exit")
    if command == "fit":
        parser.add_argument("--minutes", type=float, default=math.inf, help="stop after the last epoch that fits")
    if command != "prepare":
        parser.add_argument("--ckpt_path", type=Path, metavar="FILE", help="a checkpoint (default: this run's own)")
    return parser


def read_overrides(words: list[str]) -> dict[str, Any]:
    """Reads `--key=value` and `--key value`, the value as YAML.

    As in LightningCLI, `--key+=Class` adds to a list, and a `--key.name=value` after it sets that item's argument.
    """
    overrides: dict[str, Any] = {}
    remaining = iter(words)
    for word in remaining:
        flag, equals, inline = word.partition("=")
        text = inline if equals else next(remaining, None)
        if not flag.startswith("--") or text is None:
            raise ValueError(f"{word} is not of the form --key=value.")
        try:
            key, value = flag[2:], yaml.safe_load(text)
        except yaml.YAMLError as error:
            raise ValueError(f"The value of {flag} is not valid YAML: {text}") from error
        added = next((name for name in overrides if name.endswith("+") and key.startswith(f"{name[:-1]}.")), None)
        if key.endswith("+"):
            overrides[key] = [*overrides.get(key, []), *as_list(value)]
        elif added and overrides[added]:
            overrides[added][-1] = merged(as_mapping(overrides[added][-1]), {key[len(added) :]: value})
        else:
            overrides[key] = value
    return overrides


def _on_copied_shards(experiment: "Experiment", stage: str) -> "Experiment | None":
    """The experiment that prepared shards can run without their data sets, if those are not at hand.

    Shards from a data folder that this machine lacks are taken without naming it, unless the sets are here.
    """
    from autodv_exp.paper.data.listing import absent_data_folders
    from autodv_exp.paper.data.module import TaughtSubsets
    from autodv_exp.paper.data.shards import shards_folder
    from autodv_exp.runner.experiment import Experiment

    if not isinstance(experiment.datamodule, TaughtSubsets):
        return None
    folders = [] if experiment.data or experiment.datamodule.at_hand(stage) else absent_data_folders(shards_folder())
    others = (Experiment(experiment.path, experiment.profile, folder, experiment.overrides) for folder in folders)
    return next((one for one in chain([experiment], others) if one.datamodule.stands_alone(stage)), None)


def _show_plan(experiment: "Experiment", command: str, profile: str) -> None:
    from autodv_exp.runner.plan import add_data, add_training
    from zoo.plan import Plan

    if os.environ.get("LOCAL_RANK", "0") != "0":
        return
    plan = Plan(experiment.settings["data"].get("init_args", {}).get("data"))
    if command == "fit":
        add_training(plan, experiment)
    else:
        add_data(plan, experiment, None if command == "prepare" else command)
    if text := plan.describe():
        print(text, flush=True)
    if profile == "smoke" and plan.sets:
        sets = "; ".join(loader.about or name for name, loader in plan.sets.items())
        print(f"The smoke profile only shows that the steps run, and on this data: {sets}.")


def _predict(experiment: "Experiment", checkpoint: Path | None) -> None:
    import numpy as np

    from autodv_exp.paper.data.shards import FORMAT

    folder = experiment.folder / "predictions"
    maps = [fields for batch in experiment.evaluate("predict", checkpoint) for fields in batch]
    for fields in maps:
        with atomic(folder / f"{fields.pop('name')}.npz") as temporary:
            np.savez(temporary, format=FORMAT, **{key: value for key, value in fields.items() if value is not None})
    _say(f"Maps: {folder}")


def _say(line: str) -> None:
    """Prints on a machine's first process only."""
    if os.environ.get("LOCAL_RANK", "0") == "0":
        print(line)
