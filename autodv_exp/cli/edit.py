"""`autodv edit`: corrects the clusters of a saved map or maps a part of it, and writes any result of that."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autodv_exp.cli import clusters, options, outputs
from autodv_exp.cli.options import say

if TYPE_CHECKING:
    from autodv_exp.atlas import Atlas


def main(argv: list[str]) -> int:
    args = _parser().parse_args(argv[1:])
    outputs.check_endings(args)
    written = [args.output, args.html, args.plot, *clusters.checked_paths(args)]
    is_edited = args.edits or args.n_clusters is not None or args.rename or args.assign or args.subset
    if is_edited and not any(written):
        args.save = args.save or args.map.with_name(f"{args.map.stem}_edited{args.map.suffix}")
    lists = [Path(rows) for rows in (args.subset, *(rows for rows, _ in args.assign)) if rows and Path(rows).is_file()]
    outputs.check_paths([*written, args.save], [args.map, args.edits, args.source, *lists])
    outputs.check_map(args.save)

    with options.stoppable(), options.compiling_explained():
        from autodv_exp.atlas import load

        atlas = _edited(load(args.map), args)
    clusters.say_clusters(atlas)
    outputs.write_outputs(args, atlas)
    clusters.write(args, atlas)
    if args.save:
        atlas.save(args.save)
        say(f"Fitted map: {args.save}")
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="autodv edit",
        usage="%(prog)s MAP [--rename CLUSTER=NAME ...] [--n-clusters N] [--save NEW] [options]",
        description="Corrects the clusters of a saved map or maps a part of it, and writes its tables and pictures.",
    )
    parser.add_argument("map", type=Path, metavar="MAP", help="a map from `autodv embed --save`, which is not changed")
    group = parser.add_argument_group(
        "edits",
        "They apply in this order. ROWS is a cluster's number or name, COLUMN=VALUE, or a table of rows such as "
        "the page exports.",
    )
    group.add_argument("--edits", type=Path, metavar="FILE", help="the edits that were downloaded from the map's page")
    group.add_argument("--n-clusters", type=int, metavar="N", help="that many clusters")
    group.add_argument(
        "--rename", nargs="+", action="extend", default=[], metavar="CLUSTER=NAME", help="those of one name become one"
    )
    group.add_argument(
        "--assign", nargs=2, action="append", default=[], metavar=("ROWS", "NAME"), help="move rows to a cluster"
    )
    group.add_argument("--subset", metavar="ROWS", help="map these rows afresh")
    group = outputs.add_output_options(parser, "Without any of these, an edited map is saved as MAP_edited.")
    clusters.add_options(group)
    group.add_argument("--save", type=Path, metavar="MAP", help="keep the edited map")
    group.add_argument("--source", type=Path, metavar="H5AD", help="for -o NAME.h5ad: the file that was mapped")
    return parser


def _edited(atlas: Atlas, args: argparse.Namespace) -> Atlas:
    if args.edits:
        atlas = atlas.apply_edits(args.edits)
    if args.n_clusters is not None:
        atlas = atlas.cut(args.n_clusters)
    if args.rename:
        if unclear := [pair for pair in args.rename if "=" not in pair]:
            raise ValueError(f"--rename takes CLUSTER=NAME, such as 3=beta, and not {unclear[0]!r}")
        atlas = atlas.rename(dict(pair.split("=", 1) for pair in args.rename))
    for rows, name in args.assign:
        is_number = name.isdecimal() and int(name) in set(atlas.clusters["cluster"])
        atlas = atlas.assign(_rows(atlas, rows), int(name) if is_number else name)
    if args.subset:
        atlas = atlas.subset(_rows(atlas, args.subset), report=options.announcer(args.map, args.output))
    return atlas


def _rows(atlas: Atlas, text: str) -> Any:
    from autodv_exp.verbs.selection import rows_in_file, rows_with

    if text in set(atlas.clusters["name"]) or text.isdecimal():
        return text
    if Path(text).is_file():
        return rows_in_file(atlas._rows, Path(text))
    return rows_with(atlas._rows, *text.split("=", 1)) if "=" in text else text
