"""`autodv zoo`: lists the data sets, or loads the named ones and says what they hold."""

import argparse
from pathlib import Path
from typing import Any

import zoo
from zoo.registry import settings_of


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="autodv zoo", description="List the data sets and which are at hand, or load the named ones."
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="a set to load and describe")
    parser.add_argument("--data", type=Path, metavar="DIR", help="a local data folder (default: $AUTODV_DATA)")
    parser.add_argument("--download", action="store_true", help="download what the named sets lack into the cache")
    parser.add_argument(
        "--set", action="append", default=[], type=_setting, metavar="KEY=VALUE", help="a setting of the named sets"
    )
    args = parser.parse_args(argv[1:])
    if not args.names and (args.download or args.set):
        parser.error("--download and --set need the name of a data set")
    store = zoo.Store(args.data)
    for loader in [zoo.source(name) for name in args.names]:  # a wrong name stops before any download
        _describe(zoo.load(loader.name, data=args.data, download=args.download, **dict(args.set)), loader)
    if not args.names:
        _list(store)
    return 0


def _setting(text: str) -> tuple[str, Any]:
    import yaml

    key, equals, value = text.partition("=")
    try:
        if equals and key not in ("data", "download"):
            return key, yaml.safe_load(value)
    except yaml.YAMLError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a setting like rows=500")


def _list(store: zoo.Store) -> None:
    loaders = sorted(map(zoo.source, zoo.names()), key=lambda loader: (loader.domain, not loader.paper, loader.name))
    states = ["yes" if one.at_hand(store) else "download" if one.remotes() else "no" for one in loaders]
    rows = [("name", "domain", "at hand", "group", "about")] + [
        (one.name + "*" * one.paper, one.domain, state, "" if one.group == one.name else one.group, one.about)
        for one, state in zip(loaders, states, strict=True)
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    print(f"\n{states.count('yes')} of {len(states)} sets are at hand, with the files in {store.root}.")
    print("* is in the AutoDV paper's Table 6. `autodv zoo NAME` loads a set, and --download fetches it.")


def _describe(dataset: zoo.Dataset, loader: zoo.Source) -> None:
    classes = "no labels" if dataset.labels is None else f"{len(dataset.class_names):,} classes"
    settings = ", ".join(f"{key}={value}" for key, value in settings_of(loader).items())
    print(f"{dataset.name}: {dataset.X.shape[0]:,} rows x {dataset.X.shape[1]:,} columns, {classes}")
    print(f"  origin: {dataset.origin}")
    if loader.credit:
        print(f"  credit: {loader.credit}" + f"; licence: {loader.licence}" * bool(loader.licence))
    print(f"  group: {dataset.group}")
    print(f"  settings, with their defaults: {settings or 'none'}")
