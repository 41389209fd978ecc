"""From a path or an object in memory to one data set."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from autodv_exp.columns.names import find_column, matched, with_columns
from autodv_exp.files.annotate import annotate
from autodv_exp.files.arrays import from_array, from_tensor
from autodv_exp.files.column_types import with_types
from autodv_exp.files.count_tables import with_cells_in_rows
from autodv_exp.files.data import Data, Schema
from autodv_exp.files.formats import is_stream, read_file
from autodv_exp.files.frames import from_arrow, from_frame
from autodv_exp.files.kinds import with_kind
from autodv_exp.files.missing import without_codes
from autodv_exp.files.options import InputOptions
from autodv_exp.files.streams import format_of
from autodv_exp.notes import Note, Option, listing


def read(source: Any, options: InputOptions, like: Schema | None = None) -> Data:
    """The rows of a path, DataFrame, AnnData, array, sparse matrix, tensor or list of texts.

    With `like`, they are read as a map's own rows were. An object is never written to, and keeps every row, in order.
    """
    data = _as_before(source, options, like) if like else _rows(source, options)
    columns = list(data.frame)
    data = with_cells_in_rows(data, options) if like is None or like.kind == "counts" else data
    if options.annotations is not None:
        table = options.annotations.to_frame() if isinstance(options.annotations, pd.Series) else options.annotations
        data = annotate(data, _rows(table, InputOptions(decimal=options.decimal, encoding=options.encoding)))
    data = _without_ignored(data, options, columns)
    data, label = _column(data, options.label, (like and like.label) or "label")
    data, batch = _column(data, options.batch, (like and like.batch) or "batch")
    data = replace(without_codes(data, data.options.missing), label=label, batch=batch)
    return with_kind(with_types(data, like), like)


def _rows(source: Any, options: InputOptions) -> Data:
    """The rows as the reader gives them, with where they came from."""
    if isinstance(source, str | os.PathLike):
        data = replace(read_file(path := Path(source), options), title=path.resolve().name, path=path)
        data = replace(data, title="standard input", path=None) if is_stream(path) else data
    elif isinstance(source, Data):  # some rows of a table that is read a chunk at a time
        data = replace(source, notes=list(source.notes))
    else:
        data = replace(_from_object(source, options), title=type(source).__name__)
        index = source.index if isinstance(source, pd.DataFrame | pd.Series) else getattr(source, "obs_names", None)
        if index is not None and len(index) == len(data.frame):
            data.index = index.set_names([None] * index.nlevels)
        if not len(data.frame):
            raise ValueError("there are no rows")
    return replace(data, options=replace(options, label=None, batch=None, annotations=None), format=_format(source))


def _as_before(source: Any, options: InputOptions, like: Schema) -> Data:
    """Reads with the options given, and with those of the map that make sense for this format."""
    if options.batch is not None and not like.batch:
        raise ValueError(f"this map was made without {Option('batch')}")
    carried = like.options.carried(like.format, _format(source))
    carried = {name: value for name, value in carried.items() if name not in options.given()}
    options = replace(options, ignore=[*like.options.ignore, *options.ignore])
    try:
        data = _rows(source, replace(options, **carried))
    except ValueError:
        if _format(source) not in (".xlsx", ".xlsm") or not carried.pop("part", None):
            raise
        data = _rows(source, replace(options, **carried))  # this workbook names its sheet otherwise
    if carried:
        spelled = " ".join(str(Option(name, value)) for name, value in carried.items())
        data.notes.insert(0, Note("file", f"Read as the map's own rows were: {spelled}"))
    return data


def _format(source: Any) -> str | None:
    """An AnnData counts as its file, and any other object as none."""
    if isinstance(source, str | os.PathLike):
        return format_of(Path(source))
    if isinstance(source, Data):
        return source.format
    return ".h5ad" if hasattr(source, "obsm") else None


def _without_ignored(data: Data, given: InputOptions, first_columns: list[str]) -> Data:
    """Drops the ignored columns. Those that the map ignored need not be there, unlike those that are `given`."""
    asked = [find_column(name, dict.fromkeys([*data.frame, *first_columns])) for name in given.ignore]
    if not (names := list(dict.fromkeys([*asked, *matched(data.options.ignore, data.frame.columns).values()]))):
        return data
    used = [given.label, given.batch, given.text, *given.identifiers, *given.numbers, *given.categories, *given.show]
    kept = set(data.frame).difference(names)
    if both := matched((name for name in used if isinstance(name, str) and name not in kept), names):
        raise ValueError(
            f"column {min(both)!r} is ignored, and named by another option too. "
            f"To keep it out of the map alone, use {Option('show')}"
        )
    note = Note("columns", f"Dropped, as asked: {listing(names)}", Option("show"))
    if data.index is not None and not isinstance(data.index, pd.RangeIndex):  # it is then the first columns too
        data = replace(data, index=None) if set(data.frame.columns[: data.index.nlevels]) & set(names) else data
    notes = [replace(earlier, cases="") for earlier in data.notes]  # those on reading may quote these columns' cells
    return replace(data.drop(names), notes=[*notes, note])


def _column(data: Data, column: Any, name: str) -> tuple[Data, str | None]:
    """The name of a column that was given by its name, or as values: those are added to the rows."""
    if column is None or np.isscalar(column):
        return data, None if column is None else find_column(str(column), data.frame.columns)
    if np.ndim(column) != 1 or len(column) != len(data.frame):
        raise ValueError(f"{name} must be a column's name, or one value for each of the {len(data.frame):,} rows")
    values = pd.Series(column).reset_index(drop=True)
    name = values.name if isinstance(values.name, str) else name
    if name in data.frame and not data.frame[name].astype(str).equals(values.astype(str)):
        name = f"{name}_given"
    return replace(data, frame=with_columns(data.frame, {name: values})), name


def _from_object(source: Any, options: InputOptions) -> Data:
    anndata, torch = sys.modules.get("anndata"), sys.modules.get("torch")
    if anndata and isinstance(source, anndata.AnnData):
        from autodv_exp.files.cells import from_anndata

        return from_anndata(source, options)
    if torch and isinstance(source, torch.Tensor):
        source = from_tensor(source)
    if sparse.issparse(source) or (isinstance(source, np.ndarray) and source.dtype.kind not in "OUT"):
        return from_array(source, options)
    if isinstance(source, pd.DataFrame | dict):
        data = from_frame(pd.DataFrame(source), options)
    elif hasattr(source, "__arrow_c_stream__") and hasattr(source, "columns"):  # pyarrow's and Polars' tables
        data = from_arrow(pa.table(source), options)
    elif not hasattr(source, "__len__"):
        raise ValueError(f"cannot map {type(source).__name__}: give a path, DataFrame, AnnData, array or list of texts")
    elif any(isinstance(item, str) for item in source):
        name = options.text or "text"
        frame = pd.DataFrame({name: source if isinstance(source, pd.Series) else list(source)})
        return replace(from_frame(frame, InputOptions()), text=name) if frame[name].notna().any() else Data(frame)
    elif any(isinstance(item, dict) for item in source):
        data = from_frame(pd.DataFrame(list(source)), options)
    else:
        try:
            array = np.asarray(list(source), dtype=float)
        except (ValueError, TypeError) as error:
            raise ValueError(f"the rows must be numbers, and as many in each: {error}") from None
        return from_array(array, options)
    if not options.transpose and (lost := [note for note in data.notes if note.subject == "lost rows"]):
        raise ValueError(f"a table in memory keeps every row, so remove those that a file would lose. {lost[0]}")
    return data
