"""Refuses, before reading it, a file that would expand beyond reason or beyond the memory."""

import zipfile
from pathlib import Path

from autodv_exp._utils.memory import available_memory
from autodv_exp.files.streams import is_compressed, open_bytes

ANY_RATIO_UP_TO = 100_000_000  # bytes
MOST_RATIO = 300  # tables of counts that are nearly all zero shrink about 100 times; one repeated byte, 1,000 times


def check_memory(need: float) -> None:
    """Refuses a file whose reading takes about `need` bytes, if fewer are free."""
    if need > (free := available_memory()):
        raise ValueError(
            f"reading this needs about {need / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB are free. "
            "Save a part of it, or save it as Parquet or a sparse matrix"
        )


def text_size(path: Path) -> int:
    """The bytes of a text file, unpacked. They are counted, as a compressed file may not say, or not say truly."""
    size = packed = path.stat().st_size
    if is_compressed(path):
        with open_bytes(path) as content:
            size = 0
            while block := content.read(2**24):
                size += len(block)
                _check_ratio(size, packed)
                check_memory(size)
    return size


def archive_size(path: Path, *, of_text: bool) -> int:
    """The bytes of a zip archive's members, unpacked. Arrays may shrink any number of times; text may not."""
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if of_text:
        _check_ratio(size, path.stat().st_size)
    return size


def _check_ratio(size: int, packed: int) -> None:
    if size > max(ANY_RATIO_UP_TO, MOST_RATIO * packed):
        raise ValueError(
            f"it expands over {MOST_RATIO} times, which is the limit above {ANY_RATIO_UP_TO // 10**6} MB. "
            "If it is a real table, save it unpacked, as CSV"
        )
