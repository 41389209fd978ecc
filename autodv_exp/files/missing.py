"""Values that stand for an empty cell, such as -999."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy import sparse

from autodv_exp.prepare.columns import Role, as_numbers, assign_roles, listing
from autodv_exp.prepare.source import DataSource


def without_codes(source: DataSource, codes: Sequence[str | float] | float) -> DataSource:
    """Empties the cells that hold one of the codes, in every column but the identifiers."""
    words = [str(code).strip() for code in np.atleast_1d(np.array(codes, object))]
    numbers = pd.to_numeric(pd.Series(words).str.replace(",", "."), errors="coerce").dropna().to_numpy(float)
    if source.matrix is not None and not sparse.issparse(source.matrix) and source.kind == "array":
        matrix = np.asarray(source.matrix, np.result_type(source.matrix.dtype, np.float32))
        if (coded := np.isin(matrix, numbers.astype(matrix.dtype))).any():
            note = f"Taken as empty, {listing(words)}: {coded.sum():,} values. The array is prepared as a table"
            source = replace(source, matrix=np.where(coded, np.nan, matrix), kind="table", notes=[*source.notes, note])
    elif source.matrix is not None and len(numbers):
        raise ValueError("--missing with a number is for tables and dense arrays")
    emptied, verbatim, count = {}, dict(source.verbatim), 0
    for name, column in source.frame.items():
        coded = np.isin(as_numbers(column), numbers.astype(np.float32 if column.dtype == np.float32 else float))
        if column.dtype.kind not in "biuf":
            coded |= column.astype(str).isin(words).to_numpy()
        if coded.any() and name != source.identifier and assign_roles(column.to_frame())[name] != Role.IDENTIFIER:
            emptied[name], count = column.mask(coded), count + int(coded.sum())
            if name in verbatim:
                verbatim[name] = pc.if_else(coded, "", verbatim[name])
    notes = [f"Taken as empty, {listing(words)}: {count:,} cells in {listing(emptied)}"] if emptied else []
    return replace(source, frame=source.frame.assign(**emptied), verbatim=verbatim, notes=source.notes + notes)
