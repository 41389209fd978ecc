"""The ways in which a user can point at some rows."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from autodv_exp.columns.names import find_column, matched
from autodv_exp.files.formats import read_file
from autodv_exp.files.options import InputOptions
from autodv_exp.notes import listing
from autodv_exp.plots.colours import as_text
from autodv_exp.verbs.rows import MappedRows


def positions(rows: MappedRows, chosen: Any) -> np.ndarray:
    """The rising positions that `chosen` means. It is one of:

    - a cluster's number or name, or a list of names;
    - a mask, with a value for each row;
    - a list of positions from 0, or of identifiers;
    - a column of identifiers, which goes by its name even if they are whole numbers;
    - a DataFrame such as `table.query(...)`, or its index.
    """
    chosen = chosen.index if isinstance(chosen, pd.DataFrame) else chosen
    if np.isscalar(chosen):
        found = np.flatnonzero(rows.labelling.clusters == rows.labelling.number_of(chosen))
    elif isinstance(chosen, pd.Index) and chosen.dtype.kind != "b":
        found = _matching(chosen, [index_of(rows), *_identifiers(rows)])
    else:
        found = _listed(rows, chosen if isinstance(chosen, pd.Series) else _as_series(chosen))
    if not len(found):
        raise ValueError("no rows are chosen")
    return found


def rows_with(rows: MappedRows, column: str, value: str) -> np.ndarray:
    """The positions of the rows that have a value, as it is typed in a command."""
    values = as_text(column_of(rows, column, "column"))
    if not len(found := np.flatnonzero(values == value)):
        raise ValueError(f"no row has {value!r} in {column!r}. Its values are: {listing(values.dropna().unique())}")
    return found


def rows_in_file(rows: MappedRows, path: Path) -> np.ndarray:
    """The positions of the rows that a table lists: by an identifier, or by `row`, which a page counts from 1."""
    listed = read_file(path, InputOptions(header=1))
    for own, theirs in matched(rows.data.identifiers, listed.frame.columns).items():
        if rows.data.frame[own].is_unique:
            return _matching(pd.Index(as_text(listed.as_typed(theirs))), [as_text(rows.data.as_typed(own))])
    numbers = pd.to_numeric(listed.frame.get("row", pd.Series([None])), errors="coerce")
    if not numbers.isin(range(1, len(rows) + 1)).all():
        wanted = " or ".join([*map(repr, rows.data.identifiers), f"'row', counted from 1 to {len(rows):,}"])
        raise ValueError(f"{path} must list rows in a column {wanted}")
    return np.unique(numbers.to_numpy(int)) - 1


def column_of(rows: MappedRows, column: Any, default_name: str) -> pd.Series:
    """A column of the data or of the results, or the values that were given for it."""
    if not np.isscalar(column):
        values = in_order(rows, column, f"the {default_name}s")
        return values.rename(values.name if isinstance(values.name, str) else default_name)
    columns = dict(rows.findings.results.items()) | dict(rows.data.frame.items())
    rows.require_columns([str(column)])
    return columns[find_column(str(column), [*rows.data.frame, *rows.findings.results])]


def index_of(rows: MappedRows) -> pd.Index:
    """That of the atlas's table."""
    return pd.RangeIndex(len(rows)) if rows.data.index is None else rows.data.index


def in_order(rows: MappedRows, values: Any, what: str) -> pd.Series:
    """A value for each row. A Series that has the table's index in another order is brought into the table's."""
    if np.ndim(values) != 1 or len(values) != len(rows):
        raise ValueError(f"{what} must have one value for each of the {len(rows):,} rows")
    index = index_of(rows)
    if isinstance(values, pd.Series) and index.is_unique and values.index.is_unique:
        values = values.loc[index] if values.index.isin(index).all() else values
    return pd.Series(values).reset_index(drop=True)


def _as_series(chosen: Any) -> pd.Series:
    values = list(chosen) if isinstance(chosen, set | frozenset | range) else chosen
    if np.ndim(values) != 1:
        raise ValueError("choose rows by a cluster, a mask, a part of the table, or a list of positions or identifiers")
    return pd.Series(values, index=[None] * len(values))  # which lines up with no table


def _listed(rows: MappedRows, values: pd.Series) -> np.ndarray:
    if not len(values):
        return np.zeros(0, int)
    if values.dtype.kind == "b":
        return np.flatnonzero(in_order(rows, values, "a mask").fillna(False))
    if values.name in rows.data.identifiers:
        return _matching(pd.Index(as_text(values)), [as_text(rows.data.frame[values.name])])
    if values.dtype.kind in "iu":
        if not values.between(0, len(rows) - 1).all():
            raise ValueError(f"positions of rows run from 0 to {len(rows) - 1}, and these reach {_outside(values)}")
        return np.unique(values.to_numpy(int))
    names = rows.findings.results.get("cluster_name")
    return _matching(pd.Index(values), [*([] if names is None else [names]), index_of(rows), *_identifiers(rows)])


def _outside(values: pd.Series) -> int:
    return int(values.min() if values.min() < 0 else values.max())


def _identifiers(rows: MappedRows) -> list[pd.Series]:
    return [rows.data.frame[name] for name in rows.data.identifiers]


def _matching(wanted: pd.Index, columns: list[Any]) -> np.ndarray:
    """The rows that have these values, in the first column that has them all."""
    unknown = [wanted[~wanted.isin(column)] for column in columns]
    for column, lacking in zip(columns, unknown, strict=True):
        if not len(lacking):
            return np.flatnonzero(column.isin(wanted))
    raise ValueError(f"no row or cluster is called {listing(map(repr, min(unknown, key=len)), 3)}")
