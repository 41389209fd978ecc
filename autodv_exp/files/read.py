"""From a path or an object in memory to its rows."""

import csv
import os
import pkgutil
import re
import sys
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from autodv_exp.files.annotate import annotate
from autodv_exp.files.arrays import from_array, from_tensor
from autodv_exp.files.frames import from_arrow, from_frame
from autodv_exp.files.missing import without_codes
from autodv_exp.files.reading import Reading
from autodv_exp.prepare.columns import find_column
from autodv_exp.prepare.source import DataSource

# Readers are named, not imported, so that a CSV does not wait for anndata.
_TEXT = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".tab", ".dat"), "delimited:read_delimited"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "frames:read_json"),
}
READERS = {
    **_TEXT,
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), "workbooks:read_workbook"),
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


def load(data: Any, reading: Reading, annotations: Any = None) -> DataSource:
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
    return without_codes(source, reading.missing) if reading.missing else source


def ending(path: Path) -> str:
    """The end of a file's name that tells its format, such as .csv.gz."""
    return "".join(path.suffixes[-2:] if path.suffix.lower() == ".gz" else path.suffixes[-1:]).lower()


def read(path: Path, reading: Reading) -> DataSource:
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


def _from_object(data: Any, reading: Reading) -> DataSource:
    anndata, torch = sys.modules.get("anndata"), sys.modules.get("torch")
    if anndata and isinstance(data, anndata.AnnData):
        return pkgutil.resolve_name("autodv_exp.files.cells:from_anndata")(data, reading)
    if torch and isinstance(data, torch.Tensor):
        data = from_tensor(data)
    if sparse.issparse(data) or (isinstance(data, np.ndarray) and data.dtype.kind not in "OUT"):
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
        return replace(from_frame(frame, Reading()), text=name) if frame[name].notna().any() else DataSource(frame)
    elif any(isinstance(item, dict) for item in data):
        source, n_rows = from_frame(pd.DataFrame(list(data)), reading), len(data)
    else:
        try:
            array = np.asarray(list(data), dtype=float)
        except (ValueError, TypeError) as error:
            raise ValueError(f"the rows must be numbers, and as many in each: {error}") from None
        return from_array(array, reading)
    if len(source.frame) < n_rows and not reading.transpose:
        reason = next(note for note in source.notes if re.match("Left out, rows|Warning: left out", note))
        raise ValueError(f"the table has {reason.partition(', ')[2]}. Leave them out")
    return source
