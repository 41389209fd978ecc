"""Vectors in a column of a table: lists, arrays, or their spelling as text."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from autodv_exp.columns.names import matched
from autodv_exp.files.arrays import choose
from autodv_exp.files.data import Data
from autodv_exp.files.options import InputOptions
from autodv_exp.notes import Note, Option, listing, warning

FEWEST = 8  # numbers, below which a list of whole ones, or text without brackets, is not taken for a vector
_NESTED = (np.ndarray, list, tuple, dict, set, bytes)
_WRAPPING = re.compile(r"(dtype|device|shape|grad_fn)=.*|(np\.)?(array|tensor|u?int\d+|float\d+)\(", re.DOTALL)
_PUNCTUATION = str.maketrans("[](){},;|", " " * 9)


def take_vectors(data: Data, options: InputOptions) -> Data:
    """A table's vectors as its matrix, if it has any or `part` names them. Other nested columns are left out."""
    frame, part = data.frame.drop(columns=list(matched(options.ignore, data.frame.columns).values())), options.part
    others = [name for name, dtype in frame.dtypes.items() if dtype.kind in "OU"]
    samples = {name: _sample(frame[name]) for name in others}
    nested = [name for name in others if any(issubclass(kind, _NESTED) for kind in set(map(type, frame[name])))]
    vectors = {name: vector for name in others if (vector := _typical(samples[name])) is not None}
    # A box or a pair of coordinates among many measurements is not what the table is about.
    rest = frame.shape[1] - len(others)
    floats = [name for name, v in vectors.items() if v.dtype.kind == "f" and (name in nested or len(v) > max(2, rest))]
    likely = floats or [name for name, vector in vectors.items() if len(vector) >= max(FEWEST, rest + 1)]
    if likely or part:
        name = choose("column of vectors", list(vectors) if part else likely, part)
        data = replace(_stack(data, name), options=replace(options, part=name))
        nested = [other for other in others if other != name and (other in nested or other in vectors)]
    if nested:
        bulk = sum(len(str(samples[name][:1])) for name in nested)
        text = f"lists and other nested values: {listing(nested)}"
        text += f" ({Option('part')} maps a column of vectors)" if set(nested) & set(vectors) else ""
        if data.matrix is None and bulk > max(40, 10 * frame.shape[1]):
            data.notes.append(warning("columns", f"most of the table is not in the map, {text}"))
        else:
            data.notes.append(Note("columns", f"Left out, {text}"))
        data = data.drop(nested)
    return data


def _sample(column: pd.Series) -> list[object]:
    """A few filled cells from all over a column."""
    filled = column.dropna()
    cells = filled.iloc[:: 1 + len(filled) // 20].tolist()
    return [cell for cell in cells if not (cell == "[]" if isinstance(cell, str) else getattr(cell, "size", 1) == 0)]


def _typical(cells: list[object]) -> np.ndarray | None:
    """A vector of the usual length, if most of these cells hold vectors. Whole numbers must agree in length."""
    cells = [cell for cell in cells if not isinstance(cell, str) or cell[:1] in "[({atn-+.0123456789"]
    parsed = []
    for cell in cells:
        try:
            vector = _vector(cell.replace("...", " ") if isinstance(cell, str) else cell)
        except (ValueError, TypeError):
            continue
        bare = isinstance(cell, str) and not re.search(r"[\[({]", cell)
        if len(vector) >= (FEWEST if bare else 1):
            parsed.append(vector)
    if not parsed or len(parsed) < len(cells) / 2:
        return None
    length, count = Counter(map(len, parsed)).most_common(1)[0]
    usual = np.array([vector for vector in parsed if len(vector) == length])
    if any(isinstance(cell, str) for cell in cells) and np.isfinite(usual).all() and (usual == np.rint(usual)).all():
        usual = np.zeros_like(usual, int)
    return usual[0] if usual.dtype.kind == "f" or count >= 0.8 * len(parsed) else None


def _vector(cell: object) -> np.ndarray:
    """The numbers in a cell; none for an empty one."""
    if isinstance(cell, str):
        if "..." in cell:
            raise ValueError("was cut short with '...' when it was written as text. Save the table as Parquet")
        if cell.count("[") != cell.count("]"):
            raise ValueError("is cut short: its bracket never closes")
        words = (_WRAPPING.sub("", cell) if "(" in cell else cell).translate(_PUNCTUATION).split()
        if len(words) == 1 and words[0].lower() in ("none", "null", "nan", "na"):
            return np.empty(0)
        try:
            return np.array(words, np.float64)
        except ValueError:
            raise ValueError(f"is not a list of numbers: {cell[:40]!r}") from None
    if pd.api.types.is_scalar(cell) and pd.isna(cell):
        return np.empty(0)
    vector = np.asarray(cell)
    if vector.dtype.kind not in "biuf" or not vector.ndim:
        raise ValueError("is not a list of numbers")
    return vector.ravel()


def _stack(data: Data, name: str) -> Data:
    vectors = []
    for row, cell in enumerate(data.frame[name]):
        try:
            vectors.append(_vector(cell))
        except ValueError as error:
            raise ValueError(f"the vector in row {row + 1:,} of column {name!r} {error}") from None
    lengths = np.array([0 if np.isnan(vector).all() else len(vector) for vector in vectors])
    length = np.bincount(lengths[lengths > 0], minlength=1).argmax()
    if len(odd := np.flatnonzero((lengths > 0) & (lengths != length))):
        raise ValueError(
            f"the vector in row {odd[0] + 1:,} of column {name!r} has {lengths[odd[0]]:,} numbers, "
            f"where the others have {length:,}"
        )
    if not length:
        raise ValueError(f"the vectors in column {name!r} are all empty")
    data = replace(data.drop([name]), kind="array")
    data.notes.append(Note("matrix", f"The vectors in column {name!r}"))
    if not lengths.all():
        lacking = np.flatnonzero(lengths == 0) + 1
        text = f"left out, rows without a vector ({len(lacking):,}): row {listing(lacking)}"
        data.notes.append(warning("lost rows", text))
        if "row" not in data.frame:  # so that the results can be matched to the input
            data.frame.insert(0, "row", np.arange(len(lengths)) + 1)
        data = data.take(np.flatnonzero(lengths))
    data.matrix = np.stack([vector for vector, kept in zip(vectors, lengths, strict=True) if kept])
    return data
