"""From a path to its rows, by the reader that its name calls for."""

import csv
import pkgutil
import zipfile
import zlib
from pathlib import Path

from autodv_exp.files.source import Reading, Source

# Readers are named, not imported, so that a CSV does not wait for anndata.
READERS = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".txt.gz"), "sheets:read_delimited"),
    **dict.fromkeys((".xlsx", ".xlsm"), "sheets:read_workbook"),
    **dict.fromkeys((".parquet", ".pq"), "arrays:read_parquet"),
    ".npy": "arrays:read_npy",
    ".npz": "arrays:read_npz",
    ".h5ad": "cells:read_h5ad",
}
_DAMAGE = (OSError, EOFError, LookupError, SyntaxError, csv.Error, zipfile.BadZipFile, zlib.error)


def ending(path: Path) -> str:
    """The end of a file's name that tells its format, such as .csv.gz."""
    return "".join(path.suffixes[-2:] if path.suffix.lower() == ".gz" else path.suffixes[-1:]).lower()


def read(path: Path, reading: Reading) -> Source:
    """The rows of a file or folder. Whatever is wrong with it comes back as a ValueError that names it."""
    empty = path.stat().st_size == 0
    if path.is_dir():
        reader = "cells:read_10x" if any(path.glob("*matrix.mtx*")) else "folders:read_folder"
    elif ending(path) in READERS:
        reader = READERS[ending(path)]
    else:
        raise ValueError(
            f"{path}: unknown kind of file. Give a folder (10x, images, vectors), or one of {' '.join(READERS)}"
        )
    if empty and path.is_file():
        raise ValueError(f"{path}: the file is empty")
    if reading.transpose and not reader.endswith(("delimited", "workbook", "npy", "npz")):
        raise ValueError("--transpose is for delimited text, workbooks and arrays")
    try:
        source = pkgutil.resolve_name(f"autodv_exp.files.{reader}")(path, reading)
    except PermissionError:
        raise
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    except _DAMAGE as error:
        raise ValueError(f"{path}: damaged, cut short, or not the format that its name says ({error})") from error
    if not len(source.frame):
        raise ValueError(f"{path}: there are no rows")
    return source
