"""Finds the column names among the first rows of a sheet, below any title."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from autodv_exp.columns.names import tidy
from autodv_exp.columns.values import MISSING, parsed
from autodv_exp.files.numbers import looks_numeric
from autodv_exp.notes import Note, Option, listing

HEAD_ROWS = 100
COLUMNS_LOOKED_AT = 200
INDEX_LEVELS = 3
_VECTOR = re.compile(r"[\[({]\s*(-?\d[-+.e\d]*[,\s]+){4}")


@dataclass(frozen=True)
class Header:
    names: list[str]
    start: int  # the number of rows above the data
    notes: list[Note]


def find_header(head: list[list[str]], width: int, asked: int | None) -> Header:
    """The header among a sheet's first rows, or that of row `asked`, counted from 1, where 0 means none."""
    if asked is not None and not 0 <= asked <= len(head):
        raise ValueError(f"{Option('header')} must be from 0 to {len(head)} for this file")
    row, start = _locate(head, width) if asked is None else (asked - 1, asked)
    if asked is None and (header := _of_two_rows(head, width)) and start <= header.start:
        return header
    if row < 0:
        notes = [] if asked == 0 else [_note("No header found: the columns are named column1, column2, ...")]
        return Header([f"column{i + 1}" for i in range(width)], start, notes)
    names = [tidy(cell) for cell in head[row]]
    if len(names) == width - 1 and any(len(cells) == width and cells[-1].strip() for cells in head[start:]):
        names.insert(0, "")  # R writes no name over the row names
    if asked and not any(names):
        raise ValueError(f"{Option('header', asked)}: that row holds no column names")
    unusual = row > 0 or looks_numeric(pa.array(names or [""])).mean() > 0.5
    notes = [_note(f"The column names are in row {row + 1}")] if unusual and asked is None else []
    if len(names) > len(head[row]):
        notes.append(_note("The header is one name short: the first column is taken as the rows' names"))
    if start > row + 1:
        rows = listing(range(row + 2, start + 1))
        notes.append(_note(f"Left out, more of the header, such as units or questions: row {rows}"))
    if start > row + 1 and any(head[start - 1][:1]) and not any(head[start - 1][min(INDEX_LEVELS, width - 1) :]):
        # pandas writes the index's names on a row of their own, and a name without a second level only above
        levels = [[*map(tidy, cells), *[""] * width] for cells in (head[start - 1], names, head[max(0, row - 1)])]
        names = [next(filter(None, choices), "") for choices in zip(*levels, strict=False)]
    return Header(distinct_names((names + [""] * width)[:width]), start, notes)


def _of_two_rows(head: list[list[str]], width: int) -> Header | None:
    """A survey's header: questions, each over one or more columns, and below them a row of items or of answers."""
    top = next((at for at, row in enumerate(head) if sum(map(bool, row)) > 1), 0)
    if len(head) < top + 4:
        return None
    upper, lower = _cells(head[top : top + 2], width)
    questions = pd.Series(upper).where(upper != "").ffill()
    shared = (questions.duplicated(keep=False) & questions.notna()).to_numpy() & (lower != "")
    named_below = len(set(lower)) == width and all(lower[1:]) and (bool(lower[0]) or (upper != "").sum() < 3)
    if named_below or (shared.sum() < 2 and all(lower)) or ((upper == "") & (lower == ""))[1:-1].any():
        return None
    body = _cells(head[top + 2 :], width)
    if shared.sum() < 2 and not ((lower == "") & (body != "").all(axis=0)).any():  # a row of data has its identifier
        return None
    # A cell of the header does not come again below it, unless as the one value of a tick box.
    values = [set(column) - {""} for column in body.T]
    recurring = np.array([len(found) < (column != "").sum() for found, column in zip(values, body.T, strict=True)])
    again = [item in found and len(found) > 1 for item, found in zip(lower, values, strict=True)]
    if (
        any(again)
        or (recurring & (lower != "")).sum() < 2
        or looks_numeric(pa.array(lower[~shared], pa.string())).any()
    ):
        return None
    names = np.where(shared, questions.fillna("") + ": " + lower, np.where(upper == "", lower, upper))
    note = _note(f"The column names are in rows {top + 1} and {top + 2}")
    return Header(distinct_names(list(map(tidy, names))), top + 2, [note])


def _cells(rows: list[list[str]], width: int) -> np.ndarray:
    return np.array([[cell.strip() for cell in (row[:width] + [""] * width)[:width]] for row in rows], dtype=object)


def _note(text: str) -> Note:
    return Note("header", text, Option("header"))


def distinct_names(names: list[str]) -> list[str]:
    """Column names with none empty and none twice. An unnamed first column is the index."""
    seen: dict[str, None] = {}
    for position, given in enumerate(names):
        name = stem = given or (f"column{position + 1}" if position else "index")
        repeat = 0
        while name in seen:
            repeat += 1
            name = f"{stem}.{repeat}"
        seen[name] = None
    return list(seen)


def _locate(head: list[list[str]], width: int) -> tuple[int, int]:
    """The header's row, or -1, and the first row of data."""
    shown = min(width, COLUMNS_LOOKED_AT)
    cells = _cells(head, shown)
    filled = cells != ""
    number = looks_numeric(*(pa.array(column, pa.string()) for column in cells.T)).T
    number |= np.array([[bool(_VECTOR.match(cell)) for cell in row] for row in cells])
    text = ~number & np.array([[cell.lower() not in MISSING for cell in row] for row in cells])
    fits = np.array([len(row) >= width - 1 and not "".join(row[:1]).startswith("# ") for row in head])
    n_filled = filled.sum(axis=1) + (~filled[:, 0] & filled[:, 1:].all(axis=1) & (shown > 1))  # an index has no name
    wide = np.flatnonzero(fits & (n_filled > n_filled.max() / 2))
    if not len(wide):
        return 0, 1
    body = wide[len(wide) // 2 :]
    corner = int(filled[:, 0].argmax())
    if (
        2 <= corner <= 4
        and text[corner, 0]
        and not filled[corner, 1:].any()
        and corner - 1 in wide
        and corner < wide[-1]
    ):
        return corner - 1, corner + 1  # pandas' levels of names, which may be numbers, and then the index's name
    numeric = number[body].sum(axis=0) > text[body].sum(axis=0)
    recurs = (cells[:, None] == cells[None]).sum(axis=1) > 1
    if numeric.any():
        is_data = number[:, numeric].any(axis=1) & ~text[:, numeric].any(axis=1)
    else:  # values recur down their columns, and names do not
        classes = (recurs & filled)[body].mean(axis=0) > 0.5
        is_data = recurs[:, classes].sum(axis=1) > classes.sum() / 2

    first = next((row for row in wide if is_data[row]), len(head))
    above = [row for row in wide if row < first][:5]
    row = max(above, key=lambda row: len(set(cells[row, text[row]])) + (not filled[row, 0]), default=first)
    if (row == first or number[row].sum() > text[row].sum()) and not _numbers_are_names(cells[row:], number[row:]):
        short = row and len(head[row - 1]) == width - 1 == 1 and len(set(cells[row:, 0])) == len(cells[row:])
        return (int(row) - 1 if short and not number[row:, 0].any() else -1), int(row)  # as R writes one column
    start = row + 1
    closed = recurs[first:].all(axis=0) & (len(head) > first + 20)  # columns of a few values
    while start < first:
        like_data = ((cells[start] == cells[first:]).sum(axis=0) > 1) & text[start] & ~numeric
        words = (
            min(text[start, numeric].sum(), numeric.sum() / 2) > number[start].sum() or text[start, closed].sum() > 2
        )
        count, levels = filled[start].sum(), len(head[start]) == 1 or (start > 1 and filled[start - 2, 1:].any())
        leading = 0 < count <= min(INDEX_LEVELS, shown - 1) and text[start, :count].all()
        if like_data.any() or not (words or (levels and leading and numeric.any())):
            break
        start += 1
    return int(row), int(start)


def _numbers_are_names(cells: np.ndarray, number: np.ndarray) -> bool:
    """Whether a first row of numbers names the columns: 0, 1, 2, or years, doses or wavelengths."""
    if len(cells) < 2:
        return False
    both = number[0] & number[1]
    rows = parsed(cell.replace(",", ".") for cell in cells[:, both].ravel()).reshape(len(cells), -1)
    names, values = rows[:2]
    steps = np.diff(names)
    if len(steps) and (steps == 1).all() and (len(steps) > 1 or names[0] == 0 or names[0] > 1900):
        return True
    corner = not number[0, 0] and (not cells[0, 0] or number[1, 0])  # a name or a gap, above the rows' identifiers
    if corner and not cells[0, 0] and not number[1:, 0].any() and all(cells[1:, 0]):
        return True
    in_order = len(steps) > 0 and ((steps > 0).all() or (steps < 0).all())
    if corner and in_order and (names % 1 == 0).all():
        return True
    low, high = np.fmin.reduce(rows[1:]), np.fmax.reduce(rows[1:])
    if in_order and len(rows) > 5 and (np.maximum(names - high, low - names) > high - low).all():
        return True  # each lies far from all that is below it
    return bool(in_order and len(steps) >= 6 and (np.sign(np.diff(values)) != np.sign(steps)).any())
