"""Columns, genes and thumbnails in the form that the page reads: see web/src/data.ts."""

import base64
import io
import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from autodv_exp.plots.colours import Classes, Scale, as_steps, as_text
from autodv_exp.plots.points import Points

BLOCK = 4096  # values that are compressed together, so that the page can show a row without unpacking whole columns
MOST_CLASSES = 1000  # a column with more values is free text
Json = dict[str, Any]


def pack(values: Any, dtype: str) -> Json:
    """Numbers, with the first bytes of all of a block's values before the second ones, which compresses better."""
    array = np.ascontiguousarray(values, f"<{dtype}").ravel()
    planes = array.view(np.uint8).reshape(-1, array.itemsize)
    return _blocks(dtype, len(array), [planes[at : at + BLOCK].T.tobytes() for at in range(0, len(array), BLOCK)])


def pack_text(cells: Sequence[str]) -> Json:
    blocks = [json.dumps(cells[at : at + BLOCK], separators=(",", ":")).encode() for at in range(0, len(cells), BLOCK)]
    return _blocks("text", len(cells), blocks)


def _blocks(kind: str, length: int, blocks: list[bytes]) -> Json:
    return {"type": kind, "length": length, "blocks": [base64.b64encode(zlib.compress(b, 1)).decode() for b in blocks]}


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

    classes = colouring if isinstance(colouring, Classes) else as_steps(colouring) if name in points.own else None
    if classes and (len(classes.names) <= MOST_CLASSES or name == points.label or name in points.clusters):
        codes = classes.codes[rows]
        column["classes"] = {"codes": pack(codes, "i4"), "names": classes.names, "colours": classes.colours}
        if isinstance(colouring, Classes) and text == np.array(classes.names, object)[codes].tolist():
            text = None
    if isinstance(colouring, Scale):
        numbers, single = (
            colouring.numbers[rows],
            text is None and values.dtype.kind == "f" and values.dtype.itemsize == 4,
        )
        spelled = typed is not None and _spells(typed, numbers)
        column |= {"numbers": "text" if spelled else pack(numbers, "f4" if single else "f8"), "dates": colouring.dates}
    return column if text is None else column | {"text": pack_text(text)}


def _beyond_float(values: pd.Series) -> bool:
    return values.dtype.kind in "iu" and bool(((values > 2**53) | (values < -(2**53))).any())


def _spells(typed: pa.Array, numbers: np.ndarray) -> bool:
    """Whether the text is just these numbers, plainly written."""
    try:
        return typed.cast(pa.float64()).to_numpy(zero_copy_only=False).tobytes() == numbers.tobytes()
    except pa.ArrowInvalid:
        return False


def pack_genes(names: Sequence[str], matrix: Any, first_row: int) -> list[Json]:
    """Each gene's rows that are not zero, as steps from one to the next, and their values in 256 levels."""
    from scipy import sparse

    matrix = sparse.csc_array(matrix)
    matrix.sort_indices()
    genes = []
    for name, start, stop in zip(names, matrix.indptr[:-1], matrix.indptr[1:], strict=True):
        values = np.nan_to_num(matrix.data[start:stop].astype(float), posinf=0, neginf=0)
        low, high = values.min(initial=0), values.max(initial=0)
        levels = np.round(255 * (values - low) / (high - low or 1))
        steps = np.diff(matrix.indices[start:stop] + first_row, prepend=0)
        genes.append({"name": name, "low": low, "high": high, "steps": pack(steps, "i4"), "levels": pack(levels, "u1")})
    return genes


def thumbnail(path: Path, side: int) -> str:
    """An image as a small JPEG in base64, or "" if it can no longer be read."""
    from PIL import Image

    from autodv_exp.prepare.images import as_rgb

    try:
        image = as_rgb(path)
    except ValueError:
        return ""
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    image.save(file := io.BytesIO(), "JPEG", quality=75, optimize=True)
    return base64.b64encode(file.getvalue()).decode()
