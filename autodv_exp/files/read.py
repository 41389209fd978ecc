"""From a path or an object in memory to its rows."""

import csv
import os
import pkgutil
import sys
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from autodv_exp.files.annotate import annotate
from autodv_exp.files.arrays import from_array, from_tensor
from autodv_exp.files.frames import from_arrow, from_frame
from autodv_exp.files.reading import Reading
from autodv_exp.prepare.columns import as_numbers, find_column, is_sparse, listing
from autodv_exp.prepare.source import Source

# Readers are named, not imported, so that a CSV does not wait for anndata.
_TEXT = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), "sheets:read_delimited"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "frames:read_json"),
}
READERS = {
    **_TEXT,
    **dict.fromkeys((".xlsx", ".xlsm"), "sheets:read_workbook"),
    **dict.fromkeys((".parquet", ".pq"), "frames:read_parquet"),
    **dict.fromkeys((".arrow", ".feather"), "frames:read_arrow"),
    ".npy": "arrays:read_npy",
    ".npz": "arrays:read_npz",
    ".safetensors": "arrays:read_safetensors",
    **dict.fromkeys((".pt", ".pth"), "arrays:read_torch"),
    ".h5ad": "cells:read_h5ad",
    ".h5": "cells:read_h5",
}
_DAMAGE = (OSError, EOFError, LookupError, SyntaxError, RecursionError, csv.Error, zipfile.BadZipFile, zlib.error)


def load(data: Any, reading: Reading, annotations: Any = None) -> Source:
    """The rows of a path, DataFrame, AnnData, array, sparse matrix, tensor or list of texts, with any annotations.

    An object in memory is never written to, and keeps every row, in order.
    """
    source = read(Path(data), reading) if isinstance(data, str | os.PathLike) else _from_object(data, reading)
    if not len(source.frame):
        raise ValueError("there are no rows")
    if annotations is not None:
        source = annotate(source, load(annotations, Reading(decimal=reading.decimal, encoding=reading.encoding)))
    if reading.text and not source.text:
        source.text = find_column(reading.text, source.frame.columns)
    source.encoder = reading.encoder
    return _without_codes(source, reading.missing) if reading.missing else source


def ending(path: Path) -> str:
    """The end of a file's name that tells its format, such as .csv.gz."""
    return "".join(path.suffixes[-2:] if path.suffix.lower() == ".gz" else path.suffixes[-1:]).lower()


def read(path: Path, reading: Reading) -> Source:
    """The rows of a file or folder. Whatever is wrong with it comes back as a ValueError that names it."""
    empty = path.stat().st_size == 0
    reader = "folders:read_folder" if path.is_dir() else READERS.get(ending(path), _TEXT.get(ending(path)[:-3]))
    if reader is None:
        raise ValueError(
            f"{path}: unknown kind of file. Give a folder (10x, images, vectors, Parquet parts), "
            f"or one of {' '.join(READERS)}"
        )
    if empty and path.is_file():
        raise ValueError(f"{path}: the file is empty")
    if reading.transpose and reader.startswith(("cells", "folders")):
        raise ValueError("--transpose is for tables and arrays")
    try:
        source = pkgutil.resolve_name(f"autodv_exp.files.{reader}")(path, reading)
    except PermissionError:
        raise
    except UnicodeError:
        raise ValueError(
            f"{path}: this is not {reading.encoding or 'UTF-8'} text. If it is a table, name its encoding: "
            "--encoding cp1252 is right for Excel's CSV in Western Europe and the Americas"
        ) from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    except (*_DAMAGE, pa.ArrowException) as error:
        raise ValueError(f"{path}: damaged, cut short, or not the format that its name says ({error})") from error
    if not len(source.frame):
        raise ValueError(f"{path}: there are no rows")
    return source


def _from_object(data: Any, reading: Reading) -> Source:
    anndata, torch = sys.modules.get("anndata"), sys.modules.get("torch")
    if anndata and isinstance(data, anndata.AnnData):
        return pkgutil.resolve_name("autodv_exp.files.cells:from_anndata")(data, reading)
    if torch and isinstance(data, torch.Tensor):
        data = from_tensor(data)
    if is_sparse(data) or (isinstance(data, np.ndarray) and data.dtype.kind not in "OUT"):
        return from_array(data, reading)
    if isinstance(data, pd.DataFrame | dict):
        source, n_rows = from_frame(frame := pd.DataFrame(data), reading), frame.shape[reading.transpose]
    elif hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns"):  # pyarrow's and Polars' tables
        source, n_rows = from_arrow(pa.table(data), reading), len(data)
    elif not hasattr(data, "__len__"):
        raise ValueError(f"cannot map {type(data).__name__}: give a path, DataFrame, AnnData, array or list of texts")
    elif any(isinstance(item, str) for item in data):
        name = reading.text or "text"
        frame = pd.DataFrame({name: data if isinstance(data, pd.Series) else list(data)})
        return replace(from_frame(frame, Reading()), text=name) if frame[name].notna().any() else Source(frame)
    elif any(isinstance(item, dict) for item in data):
        source, n_rows = from_frame(pd.DataFrame(list(data)), reading), len(data)
    else:
        try:
            array = np.asarray(list(data), dtype=float)
        except (ValueError, TypeError) as error:
            raise ValueError(f"the rows must be numbers, and as many in each: {error}") from None
        return from_array(array, reading)
    if len(source.frame) < n_rows and not reading.transpose:
        raise ValueError(f"{source.notes[-1].replace('Warning: left out, ', 'there are ')}. Leave those rows out")
    return source


def _without_codes(source: Source, codes: Any) -> Source:
    """Empties the cells that hold a code for a missing value, in every column but the identifier."""
    words = [str(code).strip() for code in ([codes] if np.isscalar(codes) else codes)]
    numbers = as_numbers(pd.Series(words))
    numbers = numbers[~np.isnan(numbers)]
    if source.matrix is not None:
        if source.kind != "array" or is_sparse(source.matrix):
            raise ValueError("--missing is for tables and dense arrays")
        matrix = np.asarray(source.matrix, np.result_type(source.matrix.dtype, np.float32))
        coded = np.isin(matrix, numbers.astype(matrix.dtype))
        note = f"Taken as empty, {listing(words)}: {coded.sum():,} values. The array is filled in as a table would be"
        return replace(source, matrix=np.where(coded, np.nan, matrix), kind="table", notes=[*source.notes, note])
    emptied, count = {}, 0
    for name, column in source.frame.items():
        coded = np.isin(as_numbers(column), numbers.astype(np.float32 if column.dtype == np.float32 else float))
        if column.dtype.kind not in "biuf":
            coded |= column.astype(str).isin(words).to_numpy()
        if coded.any() and name != source.identifier:
            emptied[name], count = column.mask(coded), count + coded.sum()
    note = f"Taken as empty, {listing(words)}: {count:,} cells" + (f" in {listing(emptied)}" if emptied else "")
    return replace(source, frame=source.frame.assign(**emptied), notes=[*source.notes, note])
