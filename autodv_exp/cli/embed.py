"""`autodv embed`: from a file to its map and named clusters, with a report on how far to trust them."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from autodv_exp.cli import options, outputs
from autodv_exp.cli.options import say

if TYPE_CHECKING:
    from autodv_exp.atlas import Atlas

MOST_SHOWN = 20


def main(argv: list[str]) -> int:
    args = _parser().parse_args(argv[1:])
    outputs.settle_outputs(args, "autodv")
    for flag, path in (("--clusters", args.clusters), ("--markers", args.markers)):
        outputs.check_ending(flag, path, outputs.TABLES)
        if path and args.no_clusters:
            raise ValueError(f"{flag} needs the clusters that --no-clusters leaves out")
    written = [args.output, args.html, args.plot, args.save, args.clusters, args.markers]
    outputs.check_paths(written, [args.file, args.annotations, args.model, args.align])

    with options.stoppable(), options.compiling_explained():
        from autodv_exp._utils.tensor_files import check_replaceable
        from autodv_exp.atlas import explore
        from autodv_exp.fitted import KIND

        if args.save:
            check_replaceable(args.save, KIND)
        settings = {name: getattr(args, name) for name in ("dims", "align", "model", "device")}
        settings |= options.input_options(args) | {"report": options.announcer(args.file, args.output)}
        atlas = explore(args.file, clusters=not args.no_clusters, **settings)
    _say_findings(atlas)
    outputs.write_outputs(args, atlas)
    outputs.write_clusters(args, atlas)
    if args.save:
        atlas.save(args.save)
        say(f"Fitted map: {args.save}")
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="autodv embed",
        usage="%(prog)s FILE [-o map.csv] [--label COLUMN] [--plot map.png] [--html map.html] [options]",
        description="Maps the rows of a file, finds and names their clusters, and says how far to trust the map.",
    )
    group = outputs.add_output_options(parser, "autodv")
    group.add_argument("--clusters", type=Path, metavar="PATH", help="a table of the clusters of all three levels")
    group.add_argument("--markers", type=Path, metavar="PATH", help="a table of what sets each cluster apart")
    group.add_argument("--save", type=Path, metavar="MAP", help="keep the fitted map, for `autodv place`")
    options.add_input_options(parser)
    options.add_model_options(parser)
    parser.add_argument("--batch", metavar="COLUMN", help="correct the differences between these batches (Harmony)")
    parser.add_argument("--align", type=Path, metavar="MAP", help="make the map look like this saved one")
    parser.add_argument("--no-clusters", action="store_true", help="leave out the clusters and their names")
    return parser


def _say_findings(atlas: Atlas) -> None:
    from autodv_exp.metrics.trust import MEANINGS

    results, clusters = atlas.results, atlas.clusters
    say("Can I trust this map?")
    for name, score in atlas.scores.items():
        say(f"  {name:<22} {score:5.2f}  {MEANINGS[name]}")
    reliable = (results["reliability"] >= 0.5).mean()
    say(f"  {'Reliable points':<22} {reliable:5.0%}  have half or more of their nearest close by")
    say("Rows to look at")
    outputs.say_count("Near-copies", results["near_copy_of"].notna(), "repeat an earlier row, or nearly: near_copy_of")
    outputs.say_count("Outliers", results["outlier"], "lie far from their neighbours: outlier")
    if "suggested_label" in results:
        doubted = results["suggested_label"].notna()
        outputs.say_count("Doubtful labels", doubted, "look like rows of another class: suggested_label")
    if not atlas.levels:
        return
    coarse, _, fine = map(len, atlas.levels.values())
    if fine == 1:
        say("Clusters: none. The rows form one cloud, with no more structure than noise has")
        return
    unassigned = (results["cluster"] < 0).sum()
    say(f"Clusters: {len(clusters):,} ({coarse:,} coarse, {fine:,} fine); rows in none: {unassigned:,}")
    for row in clusters.head(MOST_SHOWN).itertuples():
        say(f"  {row.cluster:>3} {row.size:>9,} rows  {row.kind:<9}  {row.name}")
    if len(clusters) > MOST_SHOWN:
        say(f"  and {len(clusters) - MOST_SHOWN:,} more: --clusters writes them all")
