"""Where a command's results go, checked before any work is done, and how they get there."""

from __future__ import annotations

import argparse
import glob
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autodv_exp.cli.options import say

if TYPE_CHECKING:
    import pandas as pd

    from autodv_exp.atlas import Atlas

TABLES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".xlsx")
MAPS = (*TABLES, ".npy", ".h5ad")
PICTURES = (".png", ".svg", ".pdf")


def add_output_options(parser: argparse.ArgumentParser, defaults: str) -> argparse._ArgumentGroup:
    """The coordinates, the picture and the page."""
    group = parser.add_argument_group("output", defaults)
    group.add_argument("-o", "--output", type=Path, metavar="PATH", help=f"the coordinates: {' '.join(MAPS)}")
    group.add_argument("--plot", type=Path, metavar="PATH", help=f"a picture: {' '.join(PICTURES)}")
    group.add_argument("--html", type=Path, metavar="PATH", help="a page to explore, which works offline")
    meaning = "a gene that the page must hold, where not all fit (repeatable)"
    group.add_argument("--page-gene", action="append", default=[], metavar="GENE", help=meaning)
    return group


def beside(file: Path, tail: str) -> Path:
    """data/cells.csv.gz becomes data/cells plus `tail`. Beside a cells.xlsx, each keeps its whole name."""
    from autodv_exp.files.formats import READERS, is_stream
    from autodv_exp.files.streams import ending, format_of

    def stem(path: Path) -> str:
        return path.name[: -len(ending(path))] if format_of(path) else path.name

    if is_stream(file):
        return Path(f"stdin{tail}") if file.parts[:2] in (("-",), ("/", "dev")) else file.with_name(file.name + tail)
    file = file.resolve() if file.name in ("", "..") else file
    alike = [path for path in file.parent.glob(f"{glob.escape(stem(file))}*") if stem(path) == stem(file)]
    shared = sum(path.is_dir() or format_of(path) in READERS for path in alike) > 1
    return file.with_name((file.name if shared else stem(file)) + tail)


def settle_outputs(args: argparse.Namespace, word: str) -> None:
    """Fills in the default names, and checks that the endings are known."""
    from_h5ad = args.file.suffix.lower() == ".h5ad"
    if args.output is None:
        args.output = beside(args.file, f"_{word}.h5ad" if from_h5ad else f"_{word}.csv")
        args.html = args.html or beside(args.file, f"_{word}.html")
    check_endings(args)
    if args.output.suffix.lower() == ".h5ad" and not from_h5ad:
        raise ValueError("an .h5ad output is a copy of an .h5ad input: for this input, write a .csv")


def check_endings(args: argparse.Namespace) -> None:
    """Those of the coordinates, the picture and the page."""
    check_ending("-o", args.output, MAPS)
    check_ending("--plot", args.plot, PICTURES)
    check_ending("--html", args.html, (".html", ".htm"))


def check_map(path: Path | None) -> None:
    """Refuses to save a map over a file that is none."""
    from autodv_exp._utils.tensor_files import check_replaceable
    from autodv_exp.fitted import KIND

    if path:
        check_replaceable(path, KIND)


def check_ending(flag: str, path: Path | None, endings: tuple[str, ...]) -> None:
    """Refuses a name that does not say which format to write."""
    if path and not path.name.lower().endswith(endings):
        raise ValueError(f"{flag} {path}: the name must end in {' or '.join(endings)}")


def check_paths(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuses a missing input, and an output that cannot be written or would replace an input or another output."""
    from autodv_exp._utils.storage import check_not_input, check_writable

    sources = [path for path in inputs if path and str(path) != "-" and path.stat()]
    seen = set()
    for path in filter(None, outputs):
        target = path.resolve()
        check_not_input(path, sources)
        if target in seen:
            raise ValueError(f"{path} is named for two outputs")
        check_writable(path)
        folder = next(parent for parent in target.parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise ValueError(f"cannot write {path}: {folder} is not a writable folder. Name another place with -o")
        seen.add(target)


def write_outputs(args: argparse.Namespace, atlas: Atlas, **style: Any) -> None:
    """Writes what was asked for, and says where. `style` is for the picture."""
    if args.output:
        atlas.write(args.output, source=getattr(args, "source", None))
        say(f"Coordinates: {args.output}" + (', in obsm["X_autodv"]' if args.output.suffix.lower() == ".h5ad" else ""))
    if args.html:
        limits = atlas.page(args.html, genes=args.page_gene).limits
        say(f"Page: {args.html}" + "".join(f". {limit}" for limit in limits))
    if args.plot:
        atlas.plot(args.plot, **style)
        say(f"Picture: {args.plot}")


def say_scores(atlas: Atlas) -> None:
    """Prints each score with its meaning."""
    from autodv_exp.metrics.trust import MEANINGS

    for name, score in atlas.scores.items():
        say(f"  {name:<22} {score:5.2f}  {MEANINGS[name]}")


def say_count(name: str, flags: pd.Series, meaning: str) -> None:
    """Prints how many rows are flagged, in line with the scores."""
    say(f"  {name:<20} {flags.sum():>7,}  {meaning}")
