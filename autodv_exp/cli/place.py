"""`autodv place`: new rows on a saved map, which does not move."""

import argparse
from pathlib import Path

from autodv_exp.cli import clusters, options, outputs


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="autodv place",
        usage="%(prog)s MAP FILE [-o placed.csv] [--plot placed.png] [--html placed.html] [options]",
        description="Puts the rows of a file on a saved map, read and prepared as the map's own were, and judges them.",
    )
    parser.add_argument("map", type=Path, metavar="MAP", help="a map from `autodv embed --save`")
    group = outputs.add_output_options(parser, "Without -o, FILE_placed.csv and FILE_placed.html go beside FILE.")
    clusters.add_options(group)
    options.add_reading_options(parser)
    parser.add_argument("--batch", metavar="COLUMN", help="the batches, if not in the column that the map's were")
    parser.add_argument("--ignore", nargs="+", action="extend", metavar="COLUMN", help="drop these, besides the map's")
    args = parser.parse_args(argv[1:])
    outputs.settle_outputs(args, "placed")
    written = [args.output, args.html, args.plot, *clusters.checked_paths(args)]
    outputs.check_paths(written, [args.map, args.file, args.annotations])

    with options.stoppable(), options.compiling_explained():
        from autodv_exp.atlas import load

        settings = options.input_options(args) | {"report": options.announcer(args.file, args.output)}
        placed = load(args.map).place(args.file, **settings)
    outputs.say_count(
        "Novel rows", placed.results["novel"], "are unlike the map's own rows, as up to 3% or so are by chance"
    )
    outputs.say_count("Near-copies", placed.results["near_copy_of"].notna(), "repeat a row of the map: near_copy_of")
    outputs.say_scores(placed)
    clusters.say_shares(placed)
    outputs.write_outputs(args, placed)
    clusters.write(args, placed)
    return 0
