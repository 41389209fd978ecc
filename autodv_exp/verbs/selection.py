"""The ways in which a user can point at some rows."""

from typing import Any

import numpy as np
import pandas as pd

from autodv_exp.notes import listing
from autodv_exp.verbs.rows import MappedRows


def positions(rows: MappedRows, chosen: Any) -> np.ndarray:
    """The rising positions that `chosen` means. It is one of:

    - a cluster's number or name, or a list of names;
    - a mask, with a value for each row;
    - a list of positions from 0, or of identifiers;
    - a pandas index, such as that of `table.query(...)`.
    """
    if np.isscalar(chosen):
        found = np.flatnonzero(rows.labelling.clusters == rows.labelling.number_of(chosen))
    elif isinstance(chosen, pd.Index) and chosen.dtype.kind != "b":
        found = _matching(chosen, [index_of(rows), *_identifiers(rows)])
    else:
        found = _listed(rows, chosen if isinstance(chosen, pd.Series) else _as_series(chosen))
    if not len(found):
        raise ValueError("no rows are chosen")
    return found


def index_of(rows: MappedRows) -> pd.Index:
    """That of the atlas's table."""
    return pd.RangeIndex(len(rows)) if rows.data.index is None else rows.data.index


def in_order(rows: MappedRows, values: Any, what: str) -> pd.Series:
    """A value for each row. A Series that has the table's index in another order is brought into the table's."""
    if np.ndim(values) != 1 or len(values) != len(rows):
        raise ValueError(f"{what} must have one value for each of the {len(rows):,} rows")
    index = index_of(rows)
    if isinstance(values, pd.Series) and rows.data.index is not None and index.is_unique and values.index.is_unique:
        values = values.loc[index] if values.index.isin(index).all() else values
    return pd.Series(values).reset_index(drop=True)


def _as_series(chosen: Any) -> pd.Series:
    values = list(chosen) if isinstance(chosen, set | frozenset | range) else chosen
    if np.ndim(values) != 1:
        raise ValueError("choose rows by a cluster, a mask, an index, or a list of positions or identifiers")
    return pd.Series(values, index=[None] * len(values))  # which lines up with no table


def _listed(rows: MappedRows, values: pd.Series) -> np.ndarray:
    if not len(values):
        return np.zeros(0, int)
    if values.dtype.kind == "b":
        return np.flatnonzero(in_order(rows, values, "a mask").fillna(False))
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
