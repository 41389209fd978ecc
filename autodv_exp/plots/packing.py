"""Columns, genes and thumbnails in the form that the page reads: see web/src/data.ts."""

import base64
import io
import json
import zlib
from bisect import bisect
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from autodv_exp.columns.types import ColumnType
from autodv_exp.columns.values import as_categories, as_flags
from autodv_exp.explain.variables import SKEWED
from autodv_exp.metrics.sampling import sample_rows
from autodv_exp.plots.colours import Classes, Scale, as_steps, as_text
from autodv_exp.plots.points import Points

BLOCK = 4096  # values that are compressed together, so that the page can show a row without unpacking whole columns
BLOCK_LETTERS = 500_000  # long texts come in smaller blocks
MOST_LETTERS = 100_000_000  # of one column, in bytes
LEVELS = 4095  # of a gene, above its lowest
MOST_THUMBNAILS, MOST_LARGE = 50_000, 5000
MOST_CLASSES = 1000  # a column with more values is free text
Json = dict[str, Any]


def pack(values: Any, dtype: str) -> Json:
    """Numbers, with the first bytes of all of a block's values before the second ones, which compresses better."""
    array = np.ascontiguousarray(values, f"<{dtype}").ravel()
    planes = array.view(np.uint8).reshape(-1, array.itemsize)
    blocks = [planes[at : at + BLOCK].T.tobytes() for at in range(0, len(array), BLOCK)]
    return _blocks(dtype, len(array), BLOCK, blocks)


def pack_text(cells: Sequence[str]) -> Json:
    block = int(np.clip(BLOCK_LETTERS * len(cells) / (sum(map(len, cells)) + 1), 1, BLOCK))
    write = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    blocks = (write(cells[at : at + block]).encode(errors="replace") for at in range(0, len(cells), block))
    return _blocks("text", len(cells), block, blocks)


def _blocks(kind: str, length: int, block: int, blocks: Iterable[bytes]) -> Json:
    packed = [base64.b64encode(zlib.compress(values, 1)).decode() for values in blocks]
    return {"type": kind, "length": length, "block": block, "blocks": packed}


def pack_column(points: Points, name: str, rows: np.ndarray) -> Json:
    """A column's `classes` or `numbers` or both, and its `text` unless those spell it out."""
    values, typed, colouring = points.table[name], points.typed(name), points.colouring(name)
    column: Json = {"name": name}
    text = None
    if typed is not None:
        typed = typed if len(rows) == len(typed) else typed.take(rows)
        text = [cell or "" for cell in typed.to_pylist()]
    elif isinstance(colouring, Classes) or values.dtype.kind not in "iuf" or _beyond_float(values):
        text = as_text(values.iloc[rows]).fillna("").tolist()

    if text is not None and (cut := _cut_length(text)):
        return column | {
            "text": pack_text([f"{cell[:cut]}…" if len(cell) > cut else cell for cell in text]),
            "cut": cut,
        }

    classes = colouring if isinstance(colouring, Classes) else as_steps(colouring) if name in points.own else None
    if classes and (len(classes.names) <= MOST_CLASSES or name == points.label or name in points.clusters):
        codes = classes.codes[rows]
        column["classes"] = {"codes": pack(codes, "i4"), "names": classes.names, "colours": classes.colours}
        is_flag = points.types.get(name) == ColumnType.FLAG
        if name in points.own and (is_flag or isinstance(colouring, Classes)):
            column["indicators"] = _indicators(name, classes.names, is_flag)
        if isinstance(colouring, Classes) and text == np.array(classes.names, object)[codes].tolist():
            text = None
    if isinstance(colouring, Scale):
        numbers, single = (
            colouring.numbers[rows],
            text is None and values.dtype.kind == "f" and values.dtype.itemsize == 4,
        )
        spelled = typed is not None and _spells(typed, numbers)
        column |= {"numbers": "text" if spelled else pack(numbers, "f4" if single else "f8"), "dates": colouring.dates}
        if name in points.own:
            column["skewed"] = bool(abs(pd.Series(numbers[np.isfinite(numbers)]).skew()) > SKEWED)
    return column if text is None else column | {"text": pack_text(text)}


def _indicators(column: str, classes: list[str], is_flag: bool) -> list[str]:
    """For each class, the name of its indicator variable among the markers."""
    names = pd.Series(classes, dtype=object)
    if is_flag:
        return [{1: column, 0: f"not {column}"}.get(flag, f"{column} is empty") for flag in as_flags(names)]
    codes = as_categories(names).codes
    spellings = names.groupby(codes).first().str.strip()
    return [f"{column} = {spellings[code]}" if code >= 0 else f"{column} is empty" for code in codes]


def _cut_length(cells: Sequence[str]) -> int | None:
    """The characters to keep of each text so that the column fits, or None if it fits whole."""
    lengths = np.fromiter(map(len, cells), int, len(cells))
    sample = "".join(cells[:: len(cells) // 1000 + 1])
    room = MOST_LETTERS * (len(sample) + 1) / (len(sample.encode(errors="replace")) + 1)
    if lengths.sum() <= room:
        return None
    return bisect(range(1, lengths.max()), room, key=lambda cut: np.minimum(lengths, cut).sum()) or 1


def _beyond_float(values: pd.Series) -> bool:
    return values.dtype.kind in "iu" and bool(((values > 2**53) | (values < -(2**53))).any())


def _spells(typed: pa.Array, numbers: np.ndarray) -> bool:
    """Whether the text is just these numbers, plainly written."""
    try:
        return typed.cast(pa.float64()).to_numpy(zero_copy_only=False).tobytes() == numbers.tobytes()
    except pa.ArrowInvalid:
        return False


def pack_genes(matrix: sparse.csc_array) -> Json:
    """Gene by gene, the rows that are not zero, as steps from one to the next, and their values as levels."""
    matrix.sort_indices()
    values = matrix.data = np.nan_to_num(matrix.data, posinf=0, neginf=0)
    lows, highs = (np.ravel(ends.toarray()) for ends in (matrix.min(axis=0), matrix.max(axis=0)))
    units, counts = np.where(highs > lows, (highs - lows) / LEVELS, 1), np.diff(matrix.indptr)
    levels = np.rint((values - lows.repeat(counts)) / units.repeat(counts))
    steps, firsts = np.diff(matrix.indices, prepend=0), matrix.indptr[:-1][counts > 0]
    steps[firsts] = matrix.indices[firsts]
    scales = {"starts": pack(matrix.indptr, "i4"), "lows": pack(lows, "f4"), "units": pack(units, "f4")}
    return scales | {"steps": pack(steps, "i4"), "levels": pack(levels, "u2")}


def thumbnails(images: Sequence[Path | bytes | None]) -> list[bytes]:
    """Each image as a small JPEG, which one in bytes is already. It is empty if there is none, or no room for it."""
    pictured = np.flatnonzero([bool(image) for image in images])
    side, small = 128 if len(pictured) <= MOST_LARGE else 64, [b""] * len(images)
    for at in pictured[sample_rows(len(pictured), MOST_THUMBNAILS)]:
        small[at] = image if isinstance(image := images[at], bytes) else _thumbnail(image, side)
    return small


def _thumbnail(path: Path, side: int) -> bytes:
    from PIL import Image

    from autodv_exp.prepare.images import as_rgb

    try:
        image = as_rgb(path)
    except ValueError:  # it can no longer be read
        return b""
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    image.save(file := io.BytesIO(), "JPEG", quality=75, optimize=True)
    return file.getvalue()
