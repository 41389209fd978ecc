"""`autodv embed`: from a file to its map and named clusters, with a report on how far to trust them."""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from autodv_exp.cli import clusters, options, outputs, parts
from autodv_exp.cli.options import say

if TYPE_CHECKING:
    from autodv_exp.atlas import Atlas


def main(argv: list[str]) -> int:
    args = _parser().parse_args(argv[1:])
    if table := parts.table_to_stream(args):
        folder = parts.settle_outputs(args, table)
    else:
        outputs.settle_outputs(args, "autodv")
    outputs.check_ending("--changes", args.changes, outputs.TABLES)
    if args.changes and (args.no_clusters or not args.align):
        raise ValueError("--changes needs clusters, and an earlier map as --align")
    written = [args.output, args.html, args.plot, args.save, args.changes, *clusters.checked_paths(args)]
    outputs.check_paths(written, [args.file, args.annotations, args.model, args.align])
    settings = {name: getattr(args, name) for name in ("dims", "align", "n_clusters", "model", "device")}
    settings["clusters"] = not args.no_clusters
    if table:
        parts.embed(args, table, folder, written, settings, partial(_report, args))
        return 0

    with options.stoppable(), options.compiling_explained():
        from autodv_exp.atlas import explore

        outputs.check_map(args.save)
        settings |= options.input_options(args) | {"report": options.announcer(args.file, args.output)}
        atlas = explore(args.file, **settings)
    _report(args, atlas)
    return 0


def _report(args: argparse.Namespace, atlas: Atlas) -> None:
    """Prints the findings, and writes what was asked for."""
    _say_findings(atlas)
    if args.save:  # first, as `edit` can write all else from it
        atlas.save(args.save)
        say(f"Fitted map: {args.save}")
    outputs.write_outputs(args, atlas)
    clusters.write(args, atlas)
    if args.changes and atlas.changes is not None:
        clusters.write_named("Changes", args.changes, atlas.changes)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="autodv embed",
        usage="%(prog)s FILE [-o map.csv] [--label COLUMN] [--plot map.png] [--html map.html] [options]",
        description="Maps the rows of a file, finds and names their clusters, and says how far to trust the map.",
    )
    group = outputs.add_output_options(parser, "Without -o, FILE_autodv.csv and FILE_autodv.html go beside FILE.")
    clusters.add_options(group)
    group.add_argument("--changes", type=Path, metavar="PATH", help="with --align: what split, merged, came or went")
    group.add_argument("--save", type=Path, metavar="MAP", help="keep the map, for place, edit and contrast")
    options.add_input_options(parser)
    options.add_model_options(parser)
    parser.add_argument("--batch", metavar="COLUMN", help="correct the differences between these batches (Harmony)")
    parser.add_argument("--align", type=Path, metavar="MAP", help="keep the look and the clusters of this saved map")
    parser.add_argument(
        "--n-clusters", type=int, metavar="N", help="that many clusters (default: as the data suggests)"
    )
    parser.add_argument("--no-clusters", action="store_true", help="leave out the clusters and their names")
    parts.add_options(parser)
    return parser


def _say_findings(atlas: Atlas) -> None:
    results = atlas.results
    say("Can I trust this map?")
    outputs.say_scores(atlas)
    reliable = (results["reliability"] >= 0.5).mean()
    say(f"  {'Reliable points':<22} {reliable:5.0%}  have half or more of their nearest close by")
    say("Rows to look at")
    outputs.say_count("Near-copies", results["near_copy_of"].notna(), "repeat an earlier row, or nearly: near_copy_of")
    outputs.say_count("Outliers", results["outlier"], "lie far from their neighbours: outlier")
    if "suggested_label" in results:
        doubted = results["suggested_label"].notna()
        outputs.say_count("Doubtful labels", doubted, "look like rows of another class: suggested_label")
    clusters.say_clusters(atlas)
    if atlas.changes is not None:
        clusters.say_changes(atlas.changes)
