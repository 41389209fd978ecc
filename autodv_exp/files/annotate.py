"""Adds the columns of a second table to a file's rows: labels for an array, or cell types for a 10x folder."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from autodv_exp.columns.names import IDENTIFIER_NAME, plain
from autodv_exp.columns.types import ColumnType, guess_type
from autodv_exp.files.data import ANNOTATIONS, Data
from autodv_exp.notes import Note, Option, listing, warning

_SUFFIX = r"(?<=[ACGT]{8})[-.]1$|\.(?i:jpe?g|png|webp|bmp|gif|tiff?|npy)$"  # which some programs keep and others drop


def annotate(data: Data, table: Data) -> Data:
    """Matches rows by identifier where a column of the table holds the file's, or else by their order."""
    if table.matrix is not None:
        raise ValueError(f"{Option('annotations')} must be a table")
    notes = [replace(note, text=f"Annotations: {note.text}") for note in table.notes]
    ours, theirs = _identifiers(data), _identifiers(table)
    if match := _best_match({name: _keys(data, name) for name in ours}, table):
        key, rows = match
        how = f"by {key}; {(rows < 0).sum():,} rows have none"
        if (rows < 0).mean() > 0.5:
            notes.append(warning("annotations", f"most rows are not in column {key!r} of the annotations"))
    elif len(table.frame) == len(data.frame):
        key, rows, how = None, np.arange(len(data.frame)), "in order"
        if ours and theirs:
            notes.append(warning("annotations", f"{ours[0]} and {theirs[0]} do not match, so rows are taken in order"))
    else:
        raise ValueError(
            f"the annotations have {len(table.frame):,} rows for {len(data.frame):,}, "
            "and no identifier in common with them"
        )
    names = [name for name in table.frame if name != key and name not in ours]
    added = table.frame[names].reindex(rows).reset_index(drop=True)
    verbatim = {name: cells for name, cells in data.verbatim.items() if name not in names}
    positions = pa.array(rows, mask=rows < 0)
    verbatim |= {name: table.verbatim[name].take(positions).fill_null("") for name in names if name in table.verbatim}
    return replace(
        data,
        frame=data.frame.assign(**added),
        verbatim=verbatim,
        left_out=data.left_out | dict.fromkeys(names, ANNOTATIONS),
        notes=[*data.notes, *notes, Note("annotations", f"Annotations, {how}: {listing(added)}")],
    )


def _identifiers(data: Data) -> list[str]:
    columns = data.frame.iloc[:, :100].items()
    return data.identifiers or [name for name, column in columns if guess_type(name, column) == ColumnType.IDENTIFIER]


def _keys(data: Data, name: str) -> pd.Series:
    keys = data.as_typed(name).convert_dtypes().astype("string").str.strip()
    short = keys.str.replace(_SUFFIX, "", regex=True)
    return short if short.nunique() == keys.nunique() else keys


def _best_match(ours: dict[str, pd.Series], table: Data) -> tuple[str, np.ndarray] | None:
    """The table's column that holds the identifiers, and its row for each, or -1."""
    found = {}
    for key in table.frame if ours else ():
        keys = _keys(table, key).dropna()
        for name, identifiers in ours.items():
            shared = keys[keys.isin(identifiers)].nunique()
            is_text = not identifiers.str.isdigit().all()
            # Small numbers match by chance: a count or a rank is no identifier, and must match far more to be one.
            same_name = plain(key) == plain(name)
            named = bool(IDENTIFIER_NAME.search(key))
            if shared > (
                0
                if is_text or same_name or (named and keys.is_unique)
                else 0.9 * min(len(table.frame), len(identifiers))
            ):
                found[name, key] = (is_text, shared if is_text else 0, same_name, named, shared)
    if not found:
        return None
    best = [pair for pair in found if found[pair] == max(found.values())]
    (name, key), keys = best[0], _keys(table, best[0][1]).dropna()
    if rivals := [other for own, other in best if own == name and not _keys(table, other).dropna().equals(keys)]:
        raise ValueError(
            f"columns {key!r} and {rivals[0]!r} of the annotations both match: name the right one {name!r}"
        )
    if keys.duplicated().any():
        raise ValueError(f"column {key!r} of the annotations names {keys[keys.duplicated()].iloc[0]!r} more than once")
    return key, pd.Series(keys.index, keys).reindex(ours[name]).fillna(-1).to_numpy(int)
