"""`autodv embed` on more rows than memory holds: a sample of a folder of Parquet parts is fitted, the rest placed."""

from __future__ import annotations

import argparse
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autodv_exp.cli import options, outputs
from autodv_exp.cli.options import say

if TYPE_CHECKING:
    from autodv_exp.atlas import Atlas
    from autodv_exp.streaming.parts import PartedTable
    from autodv_exp.streaming.placing import Tally
    from autodv_exp.streaming.results import ResultsFolder
    from autodv_exp.streaming.workers import Workers


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "more rows than memory holds",
        "Of a folder of Parquet parts, a sample is fitted and the rest placed part by part. The results are a folder "
        "too, by default FILE_autodv. That is done if the rows do not fit the memory, if -o has no ending, or with:",
    )
    group.add_argument("--sample", type=int, metavar="ROWS", help="how many to fit (default 200,000; fewer if wide)")
    group.add_argument(
        "--scheduler", metavar="ADDRESS", help="a Dask scheduler, whose workers read and place the parts"
    )


def table_to_stream(args: argparse.Namespace) -> PartedTable | None:
    """FILE, if it is to be mapped part by part."""
    asked = args.sample is not None or args.scheduler
    if not (asked or args.file.is_dir()):
        return None
    from autodv_exp.files.folders import holds_parts
    from autodv_exp.streaming.parts import PartedTable

    if not (asked or holds_parts(args.file)):
        return None
    table = PartedTable.open(args.file)
    to_folder = args.output and (args.output.is_dir() or not args.output.suffix)
    return table if asked or to_folder or not table.fits_in_memory(len(table)) else None


def settle_outputs(args: argparse.Namespace, table: PartedTable) -> Path:
    """The folder of results. It takes the place of -o, which no longer names a file."""
    if args.output is None:
        args.html = args.html or outputs.beside(args.file, "_autodv.html")
    folder, args.output = args.output or outputs.beside(args.file, "_autodv"), None
    outputs.check_endings(args)
    if folder.name.lower().endswith(outputs.MAPS) and folder.suffix.lower() != ".parquet":
        raise ValueError(
            f"-o {folder}: these {len(table):,} rows are mapped part by part, so -o names a folder of Parquet parts"
        )
    if args.sample is not None and args.sample < 2:
        raise ValueError("--sample takes 2 rows or more")
    return folder.resolve()


def embed(
    args: argparse.Namespace,
    table: PartedTable,
    folder: Path,
    written: list[Path | None],
    settings: dict[str, Any],
    report: Callable[[Atlas], None],
) -> None:
    """Fits the sample, unless an earlier run has, and places the other rows. `report` is given the sample's atlas."""
    from autodv_exp.files.options import InputOptions
    from autodv_exp.streaming.placing import place_all
    from autodv_exp.streaming.results import RECORD, ResultsFolder
    from autodv_exp.streaming.sample import check_options, usual_size
    from autodv_exp.streaming.workers import workers_at

    check_options(InputOptions.of(options.input_options(args)))
    outputs.check_map(args.save)
    size = args.sample or usual_size(table)
    results = ResultsFolder(folder, _key(args, table, size, settings))
    results.check()
    outputs.check_paths([results.unfinished / RECORD], [])
    for path in filter(None, [table.folder, *written]):
        if any(path.resolve().is_relative_to(own) for own in (folder, results.unfinished)):
            raise ValueError(f"{path} lies in the folder of results, which holds nothing else: choose another name")
    if folder.is_relative_to(table.folder):
        raise ValueError(f"{folder} lies in the input, and would be read as a part of it: choose another name")

    with workers_at(args.scheduler, table.parts[0].path, folder.parent) as workers, options.compiling_explained():
        say(f"{args.file}: {len(table):,} rows in {len(table.parts):,} Parquet parts, mapped part by part")
        if args.scheduler:
            say(f"Workers at {args.scheduler}: {len(workers) or 'none yet, so this waits for one'}")
        report(_sample_atlas(args, table, size, settings, results, workers))
        tally = place_all(table, results, workers)
    if _key(args, type(table).open(args.file), size, settings) != results.key:
        raise ValueError(f"{args.file} changed while it was read. Delete {results.current}, and run this again")
    results.finish()
    _say_tally(tally, len(table))
    say(f"Coordinates of all rows: {folder}")


def _key(args: argparse.Namespace, table: PartedTable, size: int, settings: dict[str, Any]) -> str:
    """Changes with whatever changes the results. A run may go on with another device or cluster."""
    from autodv_exp._utils.storage import digest
    from autodv_exp.streaming.parts import stamp

    given = (settings | options.input_options(args)).items()
    plain = {name: value for name, value in given if value not in (None, []) and name != "device"}
    return digest([table.stamps(), size, plain | {name: stamp(plain[name]) for name in {"model", "align"} & {*plain}}])


def _sample_atlas(
    args: argparse.Namespace,
    table: PartedTable,
    size: int,
    settings: dict[str, Any],
    results: ResultsFolder,
    workers: Workers,
) -> Atlas:
    from autodv_exp.atlas import explore, load
    from autodv_exp.files.options import InputOptions
    from autodv_exp.streaming.results import MAP
    from autodv_exp.streaming.sample import draw_sample

    if results.has_begun:
        done = sum(results.part(part.number).exists() for part in table.parts)
        say(f"An earlier run left the sample's map and {done:,} of {len(table.parts):,} parts in {results.current}")
        atlas = load(results.current / MAP)
    else:
        sample = draw_sample(table, size, InputOptions.of(options.input_options(args)), workers)
        with options.stoppable():
            atlas = explore(sample.data, **settings, **vars(sample.options), report=options.announcer("The sample"))
        results.begin(atlas, sample.positions)
    say(f"The scores, clusters, tables and pictures below are of the sample's {len(atlas.results):,} rows")
    return atlas


def _say_tally(tally: Tally, rows: int) -> None:
    say(f"All {rows:,} rows: {tally.fitted:,} fitted and {tally.placed:,} placed")
    if tally.placed:
        say(f"  {tally.novel:,} placed rows are novel, and so in no cluster. Up to 3% or so are by chance")
    if lacking := rows - tally.fitted - tally.placed:
        warnings.warn(f"rows without a vector of finite numbers have empty results: {lacking:,}", stacklevel=2)
    for text in tally.warnings.values():
        warnings.warn(f"first in {text}", stacklevel=2)
