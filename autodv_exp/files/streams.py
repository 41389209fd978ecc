"""Opens files, compressed or not."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import pyarrow as pa


def _only_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        files = [name for name in archive.namelist() if not name.endswith("/") and not Path(name).name.startswith(".")]
        if len(files) != 1:
            raise ValueError(f"the archive holds {len(files)} files: unpack it, and give one of them")
        return archive.open(files[0])


COMPRESSED: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: io.BufferedReader(pa.CompressedInputStream(str(path), "zstd")),
    ".zip": _only_member,
}


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in COMPRESSED


def ending(path: Path) -> str:
    """The end of a file's name that tells its format, such as .csv.gz."""
    return "".join(path.suffixes[-2:] if is_compressed(path) else path.suffixes[-1:]).lower()


def format_of(path: Path) -> str:
    """That ending without its compression; "" for a folder, but for an AnnData's."""
    if path.is_dir() and path.suffix.lower() != ".zarr":
        return ""
    return ending(path.with_suffix("") if is_compressed(path) else path)


def open_bytes(path: Path) -> IO[bytes]:
    """A file's content, unpacked as its name says."""
    return COMPRESSED[path.suffix.lower()](path) if is_compressed(path) else path.open("rb")


def encoding_of(path: Path, asked: str | None) -> str:
    """The encoding that was asked for, or else the file's form of Unicode."""
    with open_bytes(path) as raw:
        name = codecs.lookup(asked or json.detect_encoding(raw.read(4))).name
    return "utf-8-sig" if name == "utf-8" else name


def open_text(path: Path, encoding: str | None) -> IO[str]:
    """A file's lines."""
    return io.TextIOWrapper(open_bytes(path), encoding_of(path, encoding))
