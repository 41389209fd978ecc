"""The reader for each format of file, and their errors as one message."""

import pkgutil
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from autodv_exp.files.data import Data
from autodv_exp.files.options import InputOptions
from autodv_exp.files.streams import COMPRESSED, ending, format_of, is_compressed
from autodv_exp.notes import Option

# Readers are named, not imported, so that a CSV does not wait for anndata.
TEXT = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".tab", ".dat", ".data"), "delimited:read_delimited"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "frames:read_json"),
    ".mtx": "tenx:read_mtx",
}
READERS = {
    **TEXT,
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbooks:read_workbook"),
    **dict.fromkeys((".parquet", ".pq"), "frames:read_parquet"),
    **dict.fromkeys((".arrow", ".feather"), "frames:read_arrow"),
    **dict.fromkeys((".dta", ".sav", ".zsav", ".sas7bdat", ".xpt"), "foreign:read_statistics"),
    ".npy": "arrays:read_npy",
    ".npz": "arrays:read_npz",
    ".safetensors": "arrays:read_safetensors",
    **dict.fromkeys((".pt", ".pth"), "arrays:read_torch"),
    ".h5ad": "cells:read_h5ad",
    ".h5": "cells:read_h5",
    ".zarr": "foreign:read_zarr",
    ".loom": "foreign:read_loom",
    ".fcs": "foreign:read_fcs",
}
CONVERSIONS = {
    **dict.fromkeys(
        (".rds", ".rda", ".rdata", ".qs", ".h5seurat"),
        "in R, save a table with write.csv, or cells as .h5ad with zellkonverter::writeH5AD",
    ),
    ".h5mu": "pass one modality to explore, as in explore(mudata.read(path)['rna'])",
    **dict.fromkeys((".pkl", ".pickle"), "a pickle can run code. If you trust it, load it and pass it to explore"),
    **dict.fromkeys((".tar", ".tgz", ".7z", ".rar"), "unpack the archive, and give its folder or one of its files"),
}


def is_stream(path: Path) -> bool:
    """Whether a path is standard input or a pipe, which can be read only once."""
    return str(path) in ("-", "/dev/stdin") or path.is_fifo()


def read_file(path: Path, options: InputOptions) -> Data:
    """The rows of a file, folder or stream. Whatever is wrong with it comes back as a ValueError that names it."""
    with _kept(path) if is_stream(path) else nullcontext(path) as file:
        empty = file.stat().st_size == 0 and file.is_file()
        try:
            reader = _reader(file)
            if empty:
                raise ValueError("the file is empty")
            data = pkgutil.resolve_name(f"autodv_exp.files.{reader}")(file, options)
        except (PermissionError, MemoryError, ImportError):
            raise
        except UnicodeError:
            raise ValueError(
                f"{path}: this is not {options.encoding or 'UTF-8'} text. If it is a table, name its encoding: "
                f"{Option('encoding', 'cp1252')} is right for Excel's CSV in Western Europe and the Americas. "
                "If it is compressed or of another format, its name must end as such a file's does"
            ) from None
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from error
        except Exception as error:  # each library has errors of its own for that
            raise ValueError(f"{path}: damaged, cut short, or not the format that its name says ({error})") from error
    if options.transpose and (data.kind == "counts" or data.cells or file.is_dir()):
        raise ValueError(f"{Option('transpose')} is for tables and arrays")
    if not len(data.frame):
        raise ValueError(f"{path}: there are no rows")
    return data


def _reader(path: Path) -> str:
    found = format_of(path)
    if path.is_dir() and not found:
        return "folders:read_folder"
    if found in CONVERSIONS:
        raise ValueError(f"{found} files are not read: {CONVERSIONS[found]}")
    if is_compressed(path) and found not in TEXT:
        raise ValueError("unpack it first. Only text is read compressed, under a name such as table.csv.gz")
    if found not in READERS:
        raise ValueError(
            "unknown kind of file. Export it as CSV or Parquet, or load it in Python and pass it to explore. "
            f"These are read: folders, {' '.join(READERS)}. Text may also end in {' '.join(COMPRESSED)}"
        )
    return READERS[found]


@contextmanager
def _kept(stream: Path) -> Iterator[Path]:
    """A stream as a private temporary file, since readers go through theirs twice. Without an ending it is a table."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, f"stream{ending(stream) or '.csv'}")
        with copy.open("wb") as file, nullcontext(sys.stdin.buffer) if str(stream) == "-" else stream.open("rb") as raw:
            shutil.copyfileobj(raw, file)
        yield copy
