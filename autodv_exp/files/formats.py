"""The reader for each format of file, and their errors as one message."""

import csv
import pkgutil
import zipfile
import zlib
from pathlib import Path

import pyarrow as pa

from autodv_exp.files.data import Data
from autodv_exp.files.options import InputOptions
from autodv_exp.files.streams import ending
from autodv_exp.notes import Option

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


def read_file(path: Path, options: InputOptions) -> Data:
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
    if options.transpose and reader.startswith(("cells", "folders")):
        raise ValueError(f"{Option('transpose')} is for tables and arrays")
    try:
        data = pkgutil.resolve_name(f"autodv_exp.files.{reader}")(path, options)
    except PermissionError:
        raise
    except UnicodeError:
        raise ValueError(
            f"{path}: this is not {options.encoding or 'UTF-8'} text. If it is a table, name its encoding: "
            f"{Option('encoding', 'cp1252')} is right for Excel's CSV in Western Europe and the Americas"
        ) from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    except (*_DAMAGE, pa.ArrowException) as error:
        raise ValueError(f"{path}: damaged, cut short, or not the format that its name says ({error})") from error
    if not len(data.frame):
        raise ValueError(f"{path}: there are no rows")
    return data
