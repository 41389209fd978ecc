"""Values that stand for an empty cell, such as -999."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from autodv_exp.columns.names import with_columns
from autodv_exp.columns.types import ColumnType, guess_type
from autodv_exp.columns.values import as_numbers, parsed
from autodv_exp.files.data import Data
from autodv_exp.notes import Note, Option, listing


def without_codes(data: Data, codes: Sequence[str | float]) -> Data:
    """Empties the cells that hold one of the codes, in every column but the identifiers."""
    if not (words := [str(code).strip() for code in codes]):
        return data
    numbers = parsed(word.replace(",", ".") for word in words)
    numbers = numbers[~np.isnan(numbers)]
    if data.matrix is not None and not sparse.issparse(data.matrix) and data.kind == "array":
        matrix = np.asarray(data.matrix, np.result_type(data.matrix.dtype, np.float32))
        if (coded := np.isin(matrix, numbers.astype(matrix.dtype))).any():
            note = Note(
                "values", f"Taken as empty, {listing(words)}: {coded.sum():,} values. The array counts as a table"
            )
            data = replace(data, matrix=np.where(coded, np.nan, matrix), kind="table", notes=[*data.notes, note])
    elif data.matrix is not None and len(numbers):
        raise ValueError(f"{Option('missing')} with a number is for tables and dense arrays")
    emptied, verbatim, count = {}, dict(data.verbatim), 0
    for name, column in data.frame.items():
        coded = np.isin(as_numbers(column), numbers.astype(np.float32 if column.dtype == np.float32 else float))
        if column.dtype.kind not in "biuf":
            coded |= column.astype(str).isin(words).to_numpy()
        if coded.any() and name not in data.identifiers and guess_type(name, column) != ColumnType.IDENTIFIER:
            emptied[name], count = column.mask(coded), count + int(coded.sum())
            if name in verbatim:
                verbatim[name] = pc.if_else(coded, "", verbatim[name])
    notes = [Note("values", f"Taken as empty, {listing(words)}: {count:,} cells in {listing(emptied)}")] * bool(emptied)
    return replace(data, frame=with_columns(data.frame, emptied), verbatim=verbatim, notes=data.notes + notes)
