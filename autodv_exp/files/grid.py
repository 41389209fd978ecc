"""From the cells below a header, all as text, to a table. Every row is kept, or left out with a note."""

import re
from collections.abc import Callable, Mapping
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from autodv_exp.columns.names import IDENTIFIER_NAME, matched
from autodv_exp.files.data import Data
from autodv_exp.files.header import Header, distinct_names
from autodv_exp.files.numbers import decimal_mark, typed
from autodv_exp.files.options import InputOptions
from autodv_exp.files.summaries import COLUMNS_CHECKED, summary_rows
from autodv_exp.notes import Note, Option, listing

REMARK = re.compile(r"#.*|```.*|[-=+ ]{3,}|\(\d+ rows\)|\[\d+ rows x \d+ columns\]|.*[^\W\d] .* .*|\w+: .*")
_RULE = re.compile(r":?(-{3,}|={3,}):?")  # as under the header of a Markdown table


def from_grid(table: pa.Table, header: Header, options: InputOptions, ambiguous: str) -> Data:
    """Drops what is not a row of data, and turns the columns of numbers into numbers. See `typed` for `ambiguous`."""
    names, notes = header.names, header.notes
    if not len(table):
        raise ValueError("the file has column names, but no rows below them")
    columns = _each(
        pc.utf8_trim_whitespace, [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
    )
    rows = _rows_of_data(names, columns, notes)
    columns = columns if len(rows) == len(table) else [column.take(rows) for column in columns]

    decimal = options.decimal or decimal_mark(_sample(names, columns))
    if decimal == "," and not options.decimal:
        notes.append(Note("values", "Numbers are read with a decimal comma", Option("decimal")))
    frame = _typed(dict(zip(names[:COLUMNS_CHECKED], columns, strict=False)), decimal, {})
    rows = summary_rows(frame, notes)
    columns = columns if len(rows) == len(frame) else [column.take(rows) for column in columns]
    if options.transpose:
        names, columns = _transposed(names, columns)
    verbatim = {
        name: cells
        for name, cells in zip(names, columns, strict=True)
        if not re.fullmatch(r"index|column\d+", name) or cells[0].as_py() or pc.any(pc.not_equal(cells, "")).as_py()
    }
    stale = options.transpose or len(rows) < len(frame) or (ambiguous and not decimal)
    if rest := {name: cells for name, cells in verbatim.items() if stale or name not in frame}:
        marks = dict.fromkeys(rest, ambiguous) | dict.fromkeys(matched(options.ignore, rest).values(), "")
        frame = pd.concat([*([] if stale else [frame]), _typed(rest, decimal, marks)], axis=1)
    return Data(
        frame if list(frame) == list(verbatim) else frame.reindex(columns=list(verbatim)),
        verbatim=verbatim,
        notes=notes,
    )


def _each(function: Callable[[pa.ChunkedArray], pa.ChunkedArray], columns: list[pa.Array]) -> list[pa.Array]:
    """A function of each cell, in one call for all columns: a call for each takes seconds on a wide table."""
    results = function(pa.chunked_array(columns, pa.large_string())).chunks
    if [len(result) for result in results] == [len(column) for column in columns]:
        return results
    return [function(column) for column in columns]


def _rows_of_data(names: list[str], columns: list[pa.Array], notes: list[Note]) -> np.ndarray:
    """The rows that are not empty, a repeat of the header, a rule, a comment, or a remark at the end."""
    filled = pc.not_equal(pa.chunked_array(columns), "").to_numpy().reshape(len(columns), -1)
    n_filled = filled.sum(axis=0)

    def cells(row: int | np.integer) -> list[tuple[str, str]]:
        return [(names[j], columns[j][row].as_py()) for j in np.flatnonzero(filled[:, row])]

    looks = [pc.equal(column, name) for name, column in zip(names[:3], columns, strict=False)]
    looks += [pc.match_substring_regex(column, "^(#|:?---|===)") for column in columns[:2]]
    repeats, remarks = [], {}
    for row in np.flatnonzero(np.any([look.to_numpy(zero_copy_only=False) for look in looks], axis=0) & (n_filled > 0)):
        if n_filled[row] == 1:
            if len(columns) > 2 and re.match(r"#\D", text := cells(row)[0][1]):
                remarks[row] = text
        elif _RULE.fullmatch(text := columns[filled[:, row].argmax()][row].as_py()):
            if all(_RULE.fullmatch(cell) for _, cell in cells(row)):
                remarks[row] = text
        elif not text.startswith("#") or text in names:
            repeats += [row] * all(re.fullmatch(rf"{re.escape(cell)}(\.\d+)?", name) for name, cell in cells(row))
    rows = np.setdiff1d(np.flatnonzero(n_filled), [*repeats, *remarks], assume_unique=True)
    while len(rows) > 1 and n_filled[rows[-1]] == 1 and len(columns) > 2 and filled[:3, rows[-1]].any():
        column = columns[filled[:, rows[-1]].argmax()]
        if not REMARK.fullmatch(text := column[rows[-1]].as_py()) or pc.sum(pc.equal(column, text)).as_py() > 1:
            break
        remarks[rows[-1]], rows = text, rows[:-1]
    if not len(rows):
        raise ValueError("the file has column names, but no rows below them")
    if gaps := (n_filled[: rows[-1]] == 0).sum():
        notes.append(Note("lost rows", f"Left out, empty rows: {gaps:,}"))
    if repeats:
        notes.append(Note("lost rows", f"Left out, repeats of the header: {len(repeats):,}"))
    if remarks:
        shown = listing((repr(text[:40]) for text in remarks.values()), 3)
        notes.append(Note("lost rows", f"Left out, remarks ({len(remarks):,})", cases=shown))
    return rows


def _sample(names: list[str], columns: list[pa.Array]) -> pa.Array:
    """Up to 50,000 distinct cells from all over the table, but for its identifiers."""
    pairs = list(zip(names, columns, strict=True))[:: 1 + len(columns) // 1000]
    step = 1 + len(columns[0]) * len(pairs) // 50_000
    return pa.concat_arrays([c[:0] if IDENTIFIER_NAME.search(name) else c[::step] for name, c in pairs]).unique()


def _transposed(names: list[str], columns: list[pa.Array]) -> tuple[list[str], list[pa.Array]]:
    """The first column as the names, and the names as the first column."""
    if len(columns) < 2:
        raise ValueError(f"{Option('transpose')} needs a column of names, and then one for each point")
    cells, n_rows = pa.concat_arrays(columns[1:]), len(columns[0])
    starts = np.arange(len(columns) - 1) * n_rows
    turned = chain([pa.array(names[1:], pa.large_string())], (cells.take(starts + row) for row in range(n_rows)))
    return distinct_names(["", *columns[0].to_pylist()]), list(turned)


def _typed(columns: dict[str, pa.Array], decimal: str | None, ambiguous: Mapping[str, str]) -> pd.DataFrame:
    nothing = pa.scalar(None, pa.large_string())
    cells = _each(lambda cells: pc.if_else(pc.equal(cells, ""), nothing, cells), list(columns.values()))
    values = {
        name: typed(name, column, decimal, ambiguous.get(name, "")) for name, column in zip(columns, cells, strict=True)
    }
    numbers = [name for name in values if values[name].dtype == float]
    if len(numbers) < 100:
        return pd.DataFrame(values)
    # pandas takes one block far quicker than thousands of columns.
    block = pd.DataFrame(np.array([values.pop(name) for name in numbers]).T, columns=numbers, copy=False)
    return pd.concat([block, pd.DataFrame(values)], axis=1)[list(columns)]
