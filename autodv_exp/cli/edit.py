"""`autodv edit`: corrects the clusters of a saved map or maps a part of it, and writes any result of that."""

from __future__ import annotations

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING

from autodv_exp.cli import clusters, options, outputs
from autodv_exp.cli.options import say

if TYPE_CHECKING:
    import numpy as np

    from autodv_exp.atlas import Atlas

STYLE = ("colour", "title", "vmin", "vmax", "names")


def main(argv: list[str]) -> int:
    args = _parser().parse_args(argv[1:])
    outputs.check_endings(args)
    style = {name: getattr(args, name) for name in STYLE if name in args}
    if style and not args.plot:
        raise ValueError("the options for the picture need --plot")
    if args.features and not (args.profile or args.profile_plot):
        raise ValueError("--features needs --profile or --profile-plot")
    written = [args.output, args.html, args.plot, *clusters.checked_paths(args)]
    is_edited = args.edits or args.n_clusters is not None or args.rename or args.assign or args.subset
    if is_edited and not any(written):
        args.save = args.save or args.map.with_name(f"{args.map.stem}_edited{args.map.suffix}")
    lists = [Path(rows) for rows in (*args.subset, *(rows for rows, _ in args.assign)) if Path(rows).is_file()]
    outputs.check_paths([*written, args.save], [args.map, args.edits, args.source, *lists])
    outputs.check_map(args.save)

    with options.stoppable(), options.compiling_explained():
        from autodv_exp.atlas import load

        atlas = _edited(load(args.map), args)
    clusters.say_clusters(atlas)
    outputs.write_outputs(args, atlas, **style)
    clusters.write(args, atlas, args.features)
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
    group.add_argument("--subset", nargs="+", action="extend", default=[], metavar="ROWS", help="map all these afresh")
    group = outputs.add_output_options(parser, "Without any of these, an edited map is saved as MAP_edited.")
    clusters.add_options(group)
    group.add_argument("--features", nargs="+", metavar="NAME", help="the columns, genes or phrases of the profile")
    group.add_argument("--save", type=Path, metavar="MAP", help="keep the edited map")
    group.add_argument("--source", type=Path, metavar="H5AD", help="for -o NAME.h5ad: the file that was mapped")
    group = parser.add_argument_group("the picture of --plot", argument_default=argparse.SUPPRESS)
    group.add_argument("--colour", "--color", nargs="+", metavar="NAME", help="columns or genes, with a panel for each")
    group.add_argument("--title", metavar="TEXT")
    group.add_argument("--vmin", type=float, metavar="X", help="the low end of the scales")
    group.add_argument("--vmax", type=float, metavar="X", help="their high end")
    group.add_argument("--no-names", dest="names", action="store_false", help="leave out the clusters' names")
    return parser


def _edited(atlas: Atlas, args: argparse.Namespace) -> Atlas:
    if args.edits:
        atlas = atlas.apply_edits(args.edits)
    if args.n_clusters is not None:
        atlas = atlas.cut(args.n_clusters)
    if args.rename:
        atlas = atlas.rename(dict(map(_cluster_and_name, args.rename)))
    for rows, name in args.assign:
        is_number = name.isdecimal() and int(name) in set(atlas.clusters["cluster"])
        atlas = atlas.assign(_rows(atlas, rows), int(name) if is_number else name)
    if args.subset:
        chosen = {row for rows in args.subset for row in _rows(atlas, rows)}
        atlas = atlas.subset(chosen, report=options.announcer(args.map, args.output))
    return atlas


def _cluster_and_name(text: str) -> tuple[str, str]:
    """A sign after a space is part of a name such as "plan = pro"."""
    if not (sign := re.search("(?<! )=", text)):
        raise ValueError(f"--rename takes CLUSTER=NAME, such as 3=beta, and not {text!r}")
    return text[: sign.start()], text[sign.end() :]


def _rows(atlas: Atlas, text: str) -> np.ndarray:
    """The positions that ROWS means."""
    from autodv_exp.verbs.selection import positions, rows_in_file, rows_with

    if text not in set(atlas.clusters["name"]) and not text.isdecimal():
        if Path(text).is_file():
            return rows_in_file(atlas._rows, Path(text))
        if "=" in text:
            return rows_with(atlas._rows, *text.split("=", 1))
    return positions(atlas._rows, text)
