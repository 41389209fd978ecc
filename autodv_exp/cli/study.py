"""`study`, `report` and `dashboards`: the papers' tables and figures."""

import argparse
import logging
import os
import sys
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from autodv_exp._utils.doc_tables import write_tables
from autodv_exp.cli.experiment import read_overrides
from autodv_exp.evaluation.studies import runner
from autodv_exp.evaluation.studies.study import Run
from autodv_exp.runner.config import PROFILES, read


def main(argv: list[str]) -> int:
    command, *arguments = argv
    parser = argparse.ArgumentParser(prog=f"autodv {command}")
    if command == "dashboards":
        parser.description = "Builds a Weights & Biases dashboard for each ablation. Run `wandb login` first."
        parser.add_argument("--entity", help="the user or team that owns the project (default: yours)")
        return _dashboards(parser.parse_args(arguments))

    parser.add_argument("--profile", choices=PROFILES, default="cpu", help="the sizes (default: cpu)")
    parser.add_argument("--results", type=Path, default=Path("results"), metavar="DIR", help="holds PROFILE/")
    if command == "report":
        from autodv_exp.evaluation.studies.report import write_report

        parser.description = "Gathers the results of a profile in one HTML page."
        args = parser.parse_args(arguments)
        print(f"Wrote {write_report(args.results / args.profile)}")
        return 0

    parser.description = "Runs studies, skipping finished work. With no name, lists them."
    parser.add_argument("names", nargs="*", metavar="NAME", help="a study, or the path of its YAML")
    parser.add_argument("--data", type=Path, metavar="DIR", help="a local data folder (default: $AUTODV_DATA)")
    parser.add_argument("--online", action="store_true", help="log to your W&B account as the study runs")
    parser.add_argument("--docs", action="store_true", help="also write the tables into this checkout's docs")
    parser.add_argument("--only", nargs="+", metavar="METHOD", help="score these alone, on the whole study's cases")
    parser.add_argument("--parts", nargs="+", metavar="PART", help="run these parts alone, such as table3_raw")
    parser.add_argument("--side-by-side", action="store_true", help="train one network on each of --trainer.devices")
    parser.epilog = "Any setting of the experiments can be overridden, as in --trainer.devices=4."
    words, overrides = _parted(arguments)
    args = parser.parse_intermixed_args(words)
    return _study(args, read_overrides(overrides)) if args.names else _list()


def _parted(arguments: list[str]) -> tuple[list[str], list[str]]:
    """The command's own words, and the experiments' keys with their values, which argparse would take for names."""
    own, overrides, remaining = [], [], iter(arguments)
    for word in remaining:
        if word.startswith(("--trainer.", "--model.", "--data.", "--seed_everything")):
            overrides += [word] if "=" in word else [word, *islice(remaining, 1)]
        else:
            own.append(word)
    return own, overrides


def _list() -> int:
    for name, path in runner.known().items():
        print(f"{name:<12} {read(path)['title']}")
    return 0


def _study(args: argparse.Namespace, overrides: dict[str, Any]) -> int:
    from autodv_exp.evaluation.studies import tracking
    from autodv_exp.evaluation.studies.plan import describe_studies

    data = args.data or (Path(os.environ["AUTODV_DATA"]) if os.environ.get("AUTODV_DATA") else None)
    if data and not data.is_dir():
        raise ValueError(f"The data folder {data} does not exist.")
    studies = {path: runner.load(path, args.profile, local=bool(data)) for path in map(runner.find, args.names)}
    studies = {path: runner.narrowed(parts, args.parts, args.only) for path, parts in studies.items()}
    devices = _checked_devices(args.profile, overrides) if overrides or args.side_by_side else None
    overrides |= {"trainer.devices": 1} if args.side_by_side else {}
    folder, failures = args.results / args.profile / ("partial" if args.only or args.parts else ""), []
    where = {"profile": args.profile, "data": data, "folder": folder, "online": args.online}
    new_run = partial(Run, **where, overrides=overrides, side_by_side=args.side_by_side and devices)
    if text := describe_studies(chain(*studies.values()), new_run):
        print(text, flush=True)
    _show_progress()
    for path, parts in studies.items():
        runs = runner.execute(path, parts, new_run)
        print((folder / f"{path.stem}.md").read_text(encoding="utf-8"))
        print(f"Wrote {folder / path.stem}.md, with its tables and pictures beside it.", flush=True)
        if args.docs and not any(run.failures for run in runs):
            tables = {f"{args.profile}/{name}": text for run in runs for name, text in run.markdown_tables().items()}
            pages = write_tables(tables, row_key=str if args.only else None)
            print("Docs:", ", ".join(map(str, pages)) or f"no page marks {', '.join(tables)}")
        with runs[0].attempt("Logging to W&B"):
            if overrides.get("trainer.logger") is not False:
                tracking.log_study(path.stem, runs)
        failures += [f"{run.name}: {failure}" for run in runs for failure in run.failures]
    for failure in failures:
        print(f"autodv: failed in {failure}", file=sys.stderr)
    return 1 if failures else 0


def _checked_devices(profile: str, overrides: dict[str, Any]) -> Any:
    """`trainer.devices`. A bad key, or a device that this machine lacks, is refused here, before any work."""
    from autodv_exp.runner.devices import trainer_for
    from autodv_exp.runner.experiment import Experiment

    trainer = Experiment("profiles/method.yaml", profile, overrides=overrides).settings["trainer"]
    trainer_for(trainer["accelerator"], trainer["devices"])
    return trainer["devices"]


def _show_progress() -> None:
    log = logging.getLogger("autodv_exp.evaluation.studies")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.DEBUG if os.environ.get("AUTODV_TRACEBACK") else logging.INFO)


def _dashboards(args: argparse.Namespace) -> int:
    from autodv_exp.evaluation.studies import tracking

    for url in tracking.publish_dashboards(args.entity):
        print(url)
    return 0
