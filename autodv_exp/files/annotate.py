"""Adds the columns of a second table to a file's rows: labels for an array, or cell types for a 10x folder."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from autodv_exp.columns.names import IDENTIFIER_NAME, plain
from autodv_exp.columns.types import ColumnType, guess_type
from autodv_exp.columns.values import as_numbers
from autodv_exp.files.data import ANNOTATIONS, Data
from autodv_exp.notes import Note, Option, listing, warning

Keys = Callable[[Data, str], pd.Series]
COUNTERS = ("index", "row", "cell", "line")  # the names under which readers and pandas number the rows
_BARCODE = r"[acgt]{8,}"
_FILE_ENDING = r"\.(jpe?g|png|webp|bmp|gif|tiff?|npy)$"


def annotate(data: Data, table: Data) -> Data:
    """Matches rows by identifier where a column of the table holds the file's. Only if one side has none, by order."""
    if table.matrix is not None:
        raise ValueError(f"{Option('annotations')} must be a table")
    notes = [replace(note, text=f"Annotations: {note.text}") for note in table.notes]
    ours, theirs = _identifiers(data), _identifiers(table)
    if match := _best_match(data, ours, table, _keys) or _best_match(data, ours, table, _loose_keys):
        key, rows = match
        how = f"by {key}; {(rows < 0).sum():,} rows have none"
        if (rows < 0).mean() > 0.5:
            notes.append(warning("annotations", f"most rows are not in column {key!r} of the annotations"))
    elif (own := _first_real(data, ours)) and (other := _first_real(table, theirs)):
        raise ValueError(
            f"the annotations' {other} (such as {_keys(table, other)[0]!r}) does not match {own} (such as "
            f"{_keys(data, own)[0]!r}). Make them match, or remove that column if the rows are in the same order"
        )
    elif len(table.frame) == len(data.frame):
        key, rows, how = None, np.arange(len(data.frame)), "in order"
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


def _first_real(data: Data, identifiers: list[str]) -> str | None:
    return next((name for name in identifiers if not _counts_rows(data, name)), None)


def _counts_rows(data: Data, name: str) -> bool:
    """Whether a column only says what the order says."""
    if name not in COUNTERS:
        return False
    numbers = as_numbers(data.frame[name])
    return bool(numbers[0] in (0, 1) and (np.diff(numbers) == 1).all())


def _keys(data: Data, name: str) -> pd.Series:
    return data.as_typed(name).convert_dtypes().astype("string").str.strip()


def _loose_keys(data: Data, name: str) -> pd.Series:
    """Without what programs add and drop: letter case, a file's ending, and all around a barcode, such as _1."""
    keys = _keys(data, name).str.casefold()
    barcodes = keys.str.findall(_BARCODE).str.join(" ")
    short = barcodes if (barcodes != "").all() else keys.str.replace(_FILE_ENDING, "", regex=True)
    return short if short.nunique() == keys.nunique() else keys


def _best_match(data: Data, names: list[str], table: Data, keys_of: Keys) -> tuple[str, np.ndarray] | None:
    """The table's column that holds the identifiers, and its row for each, or -1."""
    ours, found = {name: keys_of(data, name) for name in names}, {}
    for key in table.frame if ours else ():
        keys = keys_of(table, key).dropna()
        for name, identifiers in ours.items():
            shared, same_name = keys[keys.isin(identifiers)].nunique(), plain(key) == plain(name)
            is_text, named = not identifiers.str.isdigit().all(), bool(IDENTIFIER_NAME.search(key))
            # Small numbers match by chance, and so do some barcodes of another sample.
            sure = keys_of is _keys and (is_text or same_name or (named and keys.is_unique))
            least = 0 if sure else (0.5 if is_text else 0.9) * min(len(table.frame), len(identifiers))
            shifted = (_counts_rows(table, key) or _counts_rows(data, name)) and shared < len(
                keys
            )  # 0, 1, 2 is not 1, 2, 3
            if shared > least and not shifted:
                found[name, key] = (is_text, shared if is_text else 0, same_name, named, shared)
    if not found:
        return None
    best = [pair for pair in found if found[pair] == max(found.values())]
    (name, key), keys = best[0], keys_of(table, best[0][1]).dropna()
    if rivals := [other for own, other in best if own == name and not keys_of(table, other).dropna().equals(keys)]:
        raise ValueError(
            f"columns {key!r} and {rivals[0]!r} of the annotations both match: name the right one {name!r}"
        )
    if keys.duplicated().any():
        raise ValueError(f"column {key!r} of the annotations names {keys[keys.duplicated()].iloc[0]!r} more than once")
    return key, pd.Series(keys.index, keys).reindex(ours[name]).fillna(-1).to_numpy(int)
