"""The rows that the map is fitted to. They depend on the table alone, and not on how it is cut into parts."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from autodv_exp.columns.names import find_column, matched
from autodv_exp.columns.types import ColumnType, count_rows, type_of_numbers
from autodv_exp.columns.values import as_categories, as_numbers
from autodv_exp.files.data import Data
from autodv_exp.files.frames import flattened
from autodv_exp.files.options import InputOptions
from autodv_exp.files.read import read
from autodv_exp.notes import Option, listing
from autodv_exp.prepare.batches import MOST_BATCHES
from autodv_exp.streaming.parts import ParquetPart, PartedTable, as_data, blamed, lengths_of
from autodv_exp.streaming.workers import Workers

SAMPLE_ROWS, SAMPLE_BYTES = 200_000, 2**31  # fixed, so that the map does not depend on the machine
OF_A_BATCH = 100  # rows, from which Harmony learns its offsets well
COUNTED_ROWS = 1000


class Sample(NamedTuple):
    data: Data
    options: InputOptions  # those given, and what the sample alone would not show
    positions: np.ndarray  # in the table, rising


def usual_size(table: PartedTable) -> int:
    return min(SAMPLE_ROWS, max(2, SAMPLE_BYTES // table.row_bytes))


def check_options(options: InputOptions) -> None:
    """Refuses those that need all rows at once."""
    for name in ("annotations", "transpose"):
        if getattr(options, name):
            raise ValueError(f"{Option(name)} needs all rows at once, and these are mapped part by part")


def draw_sample(table: PartedTable, size: int, options: InputOptions, workers: Workers) -> Sample:
    """Reads every part, so that a faulty one is found before the fit."""
    if not table.fits_in_memory(size := min(size, len(table))):
        raise MemoryError(
            f"a sample of {size:,} rows needs about {size * table.row_bytes / 1e9:,.1f} GB of memory, which is more "
            f"than is free or allowed. Give a smaller {Option('sample')}"
        )
    chosen = np.sort(np.random.default_rng(0).choice(len(table), size, replace=False, shuffle=False))
    if options.batch:
        chosen = np.union1d(chosen, _of_each_batch(table, options.batch, chosen, workers))
    jobs = [partial(_read, part, _within(part, chosen)) for part in table.parts]
    _, rows, lengths = zip(*sorted(workers.run("Sampling", jobs), key=lambda found: found[0]), strict=True)
    data, kept = as_data(pa.concat_tables(rows).combine_chunks(), options)
    if data is None:
        raise ValueError("no row of the sample has a vector of finite numbers")
    if options.text and (data.matrix is None or options.encoder):
        raise ValueError("texts are not encoded part by part. Store their vectors in a column of the parts")
    if data.matrix is not None:
        options = replace(options, part=data.options.part)
        _check_lengths(table, lengths, str(options.part))
    data.title = f"{table.folder.name}, a sample of {len(kept):,} of its {len(table):,} rows"
    return Sample(data, _with_counters(table, data, options), chosen[kept])


def _within(part: ParquetPart, positions: np.ndarray) -> np.ndarray:
    return positions[slice(*positions.searchsorted([part.start, part.start + part.rows]))]


def _read(part: ParquetPart, chosen: np.ndarray) -> tuple[int, pa.Table, dict[str, set[int]]]:
    """The part's number, its chosen rows, and the lengths of all its lists."""
    taken, lengths = [flattened(part.schema.empty_table())], defaultdict[str, set[int]](set)
    with blamed(part.name):
        for start, rows in part.chunks():
            taken.append(rows.take(chosen[(start <= chosen) & (chosen < start + len(rows))] - start))
            for name in (field.name for field in rows.schema if pa.types.is_nested(field.type)):
                lengths[name] |= set(lengths_of(rows[name]).unique().to_pylist()) - {0}
    return part.number, pa.concat_tables(taken).combine_chunks(), dict(lengths)


def _check_lengths(table: PartedTable, of_parts: tuple[dict[str, set[int]], ...], column: str) -> None:
    first: dict[int, str] = {}
    for part, lengths in zip(table.parts, of_parts, strict=True):
        for name in matched([column], lengths).values():
            first = dict.fromkeys(lengths[name], part.name) | first
    if len(first) > 1:
        found = listing((f"{length:,} in {name}" for length, name in sorted(first.items())), 3)
        raise ValueError(f"the vectors in column {column!r} differ in length: {found}")


def _of_each_batch(table: PartedTable, column: str, chosen: np.ndarray, workers: Workers) -> np.ndarray:
    """Enough rows of every batch. One that the fit had not seen would be corrected anew in each part."""
    name = find_column(column, flattened(table.parts[0].schema.empty_table()).column_names)
    found = None
    jobs = [partial(_batches_in, part, name, _within(part, chosen)) for part in table.parts if part.rows]
    for more in workers.run("Batches", jobs):
        found = _first_of_each(found, more)
    assert found is not None
    return found["position"].to_numpy()


def _batches_in(part: ParquetPart, name: str, chosen: np.ndarray) -> pd.DataFrame:
    found = None
    with blamed(part.name):
        for start, rows in part.chunks(only=name):
            batches, positions = as_categories(rows[name].to_pandas()), np.arange(start, start + len(rows))
            if batches.isna().any():
                row = start - part.start + batches.isna().argmax() + 1
                raise ValueError(f"row {row:,} has no batch in column {name!r}")
            ranks = np.where(np.isin(positions, chosen), np.uint64(0), pd.util.hash_array(positions))
            more = pd.DataFrame({"batch": batches.astype(object), "rank": ranks, "position": positions})
            found = _first_of_each(found, more)
    return found


def _first_of_each(found: pd.DataFrame | None, more: pd.DataFrame) -> pd.DataFrame:
    """Rows that are in the sample anyway rank first, and the others at random."""
    groups = pd.concat([found, more]).sort_values(["rank", "position"]).groupby("batch")
    if groups.ngroups > MOST_BATCHES:
        raise ValueError(f"{Option('batch')} takes at most {MOST_BATCHES:,} batches, and there are more")
    return groups.head(OF_A_BATCH)


def _with_counters(table: PartedTable, data: Data, options: InputOptions) -> InputOptions:
    """Names as identifiers the columns that count the rows. In a sample they have gaps, and look like measurements."""
    _, rows = next(max(table.parts, key=lambda part: part.rows).chunks())
    counters = []
    for place, field in enumerate(rows.schema):
        if pa.types.is_integer(field.type) or pa.types.is_floating(field.type):
            values = as_numbers(rows[place][:COUNTED_ROWS].to_pandas())
            if type_of_numbers(field.name, values) == ColumnType.IDENTIFIER or (place == 0 and count_rows(values)):
                counters.append(field.name)
    if not counters:
        return options
    typed = read(data, options)
    asked = [*options.numbers, *options.categories, *options.show, *options.ignore, typed.label, typed.batch]
    settled = {*matched(asked, data.frame.columns).values()}
    settled |= {name for name, found in typed.types.items() if found != ColumnType.NUMBER}
    missed = [name for name in matched(counters, data.frame.columns).values() if name not in settled]
    return replace(options, identifiers=[*typed.identifiers, *missed]) if missed else options
