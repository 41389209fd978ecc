"""`autodv contrast`: compares groups of a saved map's rows."""

from __future__ import annotations

import argparse
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from autodv_exp.cli import clusters, options, outputs
from autodv_exp.cli.options import say

if TYPE_CHECKING:
    from autodv_exp.verbs.contrast import GroupContrast

FEATURES_SHOWN = 5


def main(argv: list[str]) -> int:
    args = _parser().parse_args(argv[1:])
    if not (args.output or args.differences or args.plot):
        tails = ("shares.csv", "differences.csv", "shares.png")
        args.output, args.differences, args.plot = (args.map.with_name(f"{args.map.stem}_{tail}") for tail in tails)
    outputs.check_ending("-o", args.output, outputs.TABLES)
    outputs.check_ending("--differences", args.differences, outputs.TABLES)
    outputs.check_ending("--plot", args.plot, outputs.PICTURES)
    outputs.check_paths([args.output, args.differences, args.plot], [args.map])

    with options.stoppable(), warnings.catch_warnings(action="ignore", category=UserWarning):  # the notes say them
        from autodv_exp.atlas import load

        found = load(args.map).contrast(args.column, sample=args.sample)
    _say_findings(found)
    for what, path, table in (
        ("Shares", args.output, found.shares),
        ("Differences", args.differences, found.differences),
    ):
        if path:
            clusters.write_named(what, path, table)
    if args.plot:
        found.plot(args.plot)
        say(f"Picture: {args.plot}")
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="autodv contrast",
        usage="%(prog)s MAP COLUMN [--sample COLUMN] [-o shares.csv] [--differences PATH] [--plot shares.png]",
        description="Gives each cluster's share in each group of rows, and what differs between them inside a cluster.",
    )
    parser.add_argument("map", type=Path, metavar="MAP", help="a map from `autodv embed --save`")
    parser.add_argument("column", metavar="COLUMN", help="the groups, such as a condition, a period or a date")
    parser.add_argument("--sample", metavar="COLUMN", help="what was sampled, such as donors: the unit of the tests")
    group = parser.add_argument_group("output", "Without any of these, all three go beside MAP.")
    group.add_argument("-o", "--output", type=Path, metavar="PATH", help="a table of the shares, with their intervals")
    group.add_argument("--differences", type=Path, metavar="PATH", help="a table of what differs inside each cluster")
    group.add_argument("--plot", type=Path, metavar="PATH", help=f"a picture: {' '.join(outputs.PICTURES)}")
    return parser


def _say_findings(found: GroupContrast) -> None:
    from autodv_exp.explain.significance import RATE

    for note in found.notes:
        say(note)
    if found.shares["q"].notna().any():
        lines = []
        for (number, name), own in found.shares.groupby(["cluster", "name"]):
            if own["q"].min() < RATE:
                low, high = (own.loc[at] for at in (own["share"].idxmin(), own["share"].idxmax()))
                shares = ", ".join(f"{side['share']:.1%} in {_called(side['group'], found)}" for side in (high, low))
                lines.append(f"{number:>3} {name}: {shares} (q = {own['q'].min():.1g})")
        say(f"Clusters whose share differs by {found.column}: {len(lines):,} of {found.shares['cluster'].nunique():,}")
        clusters.say_some(lines, "-o")
    say(f"Differences inside clusters: {len(found.differences):,}" + ", untested" * bool(found.tests["q"].isna().all()))
    lines = []
    for (number, name, group), own in found.differences.groupby(["cluster", "name", "group"], observed=True):
        features = [f"{'more' if row.effect > 0 else 'less'} {row.feature}" for row in own.itertuples()]
        lines.append(f"{number:>3} {name}, in {_called(group, found)}: {', '.join(features[:FEATURES_SHOWN])}")
    clusters.say_some(lines, "--differences")


def _called(group: str, found: GroupContrast) -> str:
    """A value such as 1 or True means little without its column."""
    return f"{found.column} = {group}" if len(group) == 1 or group.lower() in ("true", "false", "yes", "no") else group
