"""Opens text files, gzipped or not."""

import codecs
import gzip
import io
import json
from pathlib import Path
from typing import IO


def ending(path: Path) -> str:
    """The end of a file's name that tells its format, such as .csv.gz."""
    return "".join(path.suffixes[-2:] if path.suffix.lower() == ".gz" else path.suffixes[-1:]).lower()


def format_of(path: Path) -> str:
    """That ending without its compression; "" for a folder."""
    return "" if path.is_dir() else ending(path).removesuffix(".gz")


def open_bytes(path: Path) -> IO[bytes]:
    """A file's content, unpacked if its name ends in .gz."""
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")  # type: ignore[return-value]


def encoding_of(path: Path, asked: str | None) -> str:
    """The encoding that was asked for, or else the file's form of Unicode."""
    with open_bytes(path) as raw:
        name = codecs.lookup(asked or json.detect_encoding(raw.read(4))).name
    return "utf-8-sig" if name == "utf-8" else name


def open_text(path: Path, encoding: str | None) -> IO[str]:
    """A file's lines."""
    return io.TextIOWrapper(open_bytes(path), encoding_of(path, encoding))
