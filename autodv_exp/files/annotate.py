"""Adds the columns of a second table to a file's rows: labels for an array, or cell types for a 10x folder."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from autodv_exp.columns.names import IDENTIFIER_NAME, matched, plain, with_columns
from autodv_exp.columns.types import ColumnType, guess_type
from autodv_exp.columns.values import as_numbers
from autodv_exp.files.data import ANNOTATIONS, Data
from autodv_exp.notes import Note, Option, listing, warning

Keys = Callable[[Data, str], pd.Series]
COUNTERS = ("index", "row", "cell", "line")  # the names under which readers and pandas number the rows
COLUMNS_LOOKED_AT, FEWEST_ROWS = 100, 10
_BARCODE = r"[acgt]{8,}"
_TRIMMINGS = r"\.(jpe?g|png|webp|bmp|gif|tiff?|npy)$|^0+(?=\d+$)|(?<=\d)\.0$"


def annotate(data: Data, table: Data) -> Data:
    """Matches rows by a column of the table that holds one of the file's keys, and else by order."""
    if table.matrix is not None:
        raise ValueError(f"{Option('annotations')} must be a table")
    notes = [replace(note, text=f"Annotations: {note.text}") for note in table.notes]
    ours = _identifiers(data)
    if match := _match(data, ours, table):
        key, rows = match
        how = f"by {key}; {(rows < 0).sum():,} rows have none"
        if (rows < 0).mean() > 0.5:
            notes.append(warning("annotations", f"most rows are not in column {key!r} of the annotations"))
    else:
        key, rows, how = None, np.arange(len(data.frame)), "in order"
        notes += _check_order(data, table)
    names = [name for name in table.frame if name != key and name not in ours]
    added = table.frame[names].reindex(rows).reset_index(drop=True)
    if replaced := [name for name in names if name in data.frame and not added[name].equals(data.frame[name])]:
        notes.append(warning("annotations", f"the annotations replace columns of the same name: {listing(replaced)}"))
    verbatim = {name: cells for name, cells in data.verbatim.items() if name not in names}
    positions = pa.array(rows, mask=rows < 0)
    verbatim |= {name: table.verbatim[name].take(positions).fill_null("") for name in names if name in table.verbatim}
    return replace(
        data,
        frame=with_columns(data.frame, added),
        verbatim=verbatim,
        left_out=data.left_out | dict.fromkeys(names, ANNOTATIONS),
        notes=[*data.notes, *notes, Note("annotations", f"Annotations, {how}: {listing(added)}")],
    )


def _match(data: Data, ours: list[str], table: Data) -> tuple[str, np.ndarray] | None:
    """The exact match, or else the loose one. That may also complete it, as where some keys have lost their zeros."""
    exact, most = _best_match(data, ours, table, _keys, exact=True), min(len(data.frame), len(table.frame))
    if exact and (exact[1] >= 0).sum() >= most:
        return exact
    if not exact:
        return _best_match(data, [*ours, *_possible_keys(data)], table, _loose_keys, exact=False)
    loose = _best_match(data, ours, replace(table, frame=table.frame[[exact[0]]]), _loose_keys, exact=False)
    return loose if loose and (loose[1] >= 0).sum() >= most else exact


def _check_order(data: Data, table: Data) -> list[Note]:
    """Refuses a join by order if both sides name their rows, and warns if they may."""
    ours, theirs = ([name for name in _identifiers(side) if not _counts_rows(side, name)] for side in (data, table))
    possible = [name for name in dict.fromkeys(ours + _possible_keys(data)) if not _counts_rows(data, name)]
    if pairs := [*zip(ours, theirs, strict=False), *matched(possible, table.frame.columns).items()]:
        own, other = pairs[0]
        raise ValueError(
            f"the annotations' {other} (such as {_keys(table, other)[0]!r}) does not match {own} (such as "
            f"{_keys(data, own)[0]!r}). Make them match, or remove that column if the rows are in the same order"
        )
    if len(table.frame) != len(data.frame):
        raise ValueError(
            f"the annotations have {len(table.frame):,} rows for {len(data.frame):,}, "
            "and no identifier in common with them"
        )
    for own, other in matched(data.frame.columns[:COLUMNS_LOOKED_AT], table.frame.columns).items():
        here, there = (list(_loose_keys(*side).fillna("")) for side in ((data, own), (table, other)))
        if here != there and sorted(here) == sorted(there) and not _counts_rows(data, own):
            raise ValueError(
                f"the annotations have no identifier in common with the rows, and column {other!r} shows that they "
                "are in another order. Give both a column of identifiers"
            )
    for name in theirs + _possible_keys(table):
        if not _counts_rows(table, name) and (ours or _counts_rows(table, name, np.sort)):
            return [warning("annotations", f"the annotations are joined by order, though {name!r} may name their rows")]
    return []


def _identifiers(data: Data) -> list[str]:
    columns = data.frame.iloc[:, :COLUMNS_LOOKED_AT].items()
    own = data.identifiers or [name for name, column in columns if guess_type(name, column) == ColumnType.IDENTIFIER]
    return list(dict.fromkeys([*matched(data.options.identifiers, data.frame.columns).values(), *own]))


def _possible_keys(data: Data) -> list[str]:
    """Columns that could name the rows, though their values do not show it: distinct dates or whole numbers."""
    columns = data.frame.iloc[:, :COLUMNS_LOOKED_AT].items() if len(data.frame) >= FEWEST_ROWS else ()
    return [name for name, column in columns if column.is_unique and not (as_numbers(column) % 1 > 0).any()]


def _counts_rows(data: Data, name: str, arranged: Callable[[np.ndarray], np.ndarray] = np.asarray) -> bool:
    """Whether a column only says what the order says."""
    if name not in COUNTERS:
        return False
    numbers = arranged(as_numbers(data.frame[name]))
    return bool(numbers[0] in (0, 1) and (np.diff(numbers) == 1).all())


def _keys(data: Data, name: str) -> pd.Series:
    return data.as_typed(name).convert_dtypes().astype("string").str.strip()


def _loose_keys(data: Data, name: str) -> pd.Series:
    """Without what programs add and drop: letter case, a file's ending, zeros, and all around a barcode, such as _1."""
    keys = _keys(data, name).str.normalize("NFC").str.casefold()
    barcodes = keys.str.findall(_BARCODE).str.join(" ")
    short = barcodes if (barcodes != "").all() else keys.str.replace(_TRIMMINGS, "", regex=True)
    return short if short.nunique() == keys.nunique() else keys


def _best_match(
    data: Data, names: list[str], table: Data, keys_of: Keys, *, exact: bool
) -> tuple[str, np.ndarray] | None:
    """The table's column that holds one of the named ones, and its row for each value of that, or -1."""
    ours, found = {name: keys_of(data, name) for name in names}, {}
    for key in table.frame if ours else ():
        keys = keys_of(table, key).dropna()
        for name, identifiers in ours.items():
            shared, same_name = keys[keys.isin(identifiers)].nunique(), plain(key) == plain(name)
            is_text, named = not identifiers.str.isdigit().all(), bool(IDENTIFIER_NAME.search(key))
            # Small numbers match by chance, and so do some barcodes of another sample.
            sure = exact and (is_text or same_name or (named and keys.is_unique))
            least = (0.1 if sure else 0.5 if is_text else 0.9) * min(len(table.frame), identifiers.nunique())
            counted = _counts_rows(table, key) or _counts_rows(data, name)
            shifted = not is_text and {*keys} ^ {*identifiers} == {"0", str(len(keys))}  # 0, 1, 2 is not 1, 2, 3
            if shared > least and not shifted and not (counted and shared < len(keys)):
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
