"""A table's cells as numbers, for either step that makes its features, with a note of each that cannot be taken."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp.columns.missing_codes import stray_values
from autodv_exp.columns.names import select
from autodv_exp.columns.types import ColumnType
from autodv_exp.columns.values import as_categories, as_flags, number_blocks
from autodv_exp.files.data import Data
from autodv_exp.notes import Note, Option, listing, warning
from autodv_exp.prepare.step import Features

FIGURE = r"[-+<>~ ]*\d(?![\d.,]* ?([-\u2013]|to) ?\D?\d)"  # at the start of a value that is no band, as 18-29 is
FAR = 10  # standard deviations


def as_table(data: Data, features: Features, wanted: Collection[str] | None = None) -> Data:
    """The table that a step works on: the data set, or its matrix as the numbers column1, column2 and so on.

    New rows that have a matrix beside the `wanted` columns are taken by those.
    """
    if features.X is None or (wanted and not all(re.fullmatch(r"column\d+", name) for name in wanted)):
        return data
    if sparse.issparse(features.X):
        ways = f"{Option('kind', 'counts')} or {Option('kind', 'array')}"
        raise ValueError(f"as a table, a sparse matrix would become dense: use {ways}")
    frame = pd.DataFrame(np.asarray(features.X)).rename(columns=lambda position: f"column{position + 1}")
    return Data(frame, types=dict.fromkeys(frame.columns, ColumnType.NUMBER))


@dataclass(frozen=True)
class TableEncoding:
    """Which columns are read, and as what."""

    numbers: list[str]
    flags: list[str]
    categories: dict[str, list[str]]  # the values that are told apart
    abridged: list[str]  # the categories that have more values than those

    @property
    def names(self) -> list[str]:
        return [*self.numbers, *self.flags, *self.categories]

    def named(self, places: np.ndarray) -> list[str]:
        return np.array(self.names, object)[places].tolist()

    def values(self, data: Data, features: Features) -> tuple[np.ndarray, list[Note]]:
        """A row for each of `names`, with NaN for an empty cell.

        A category's value is given by its place in the list, and by -1 if it has none.
        """
        frame = select(as_table(data, features, self.names).frame, self.names)
        values, start = np.empty((len(self.names), len(frame))), 0
        for _, block in number_blocks(frame, self.numbers):
            values[start : (start := start + len(block))] = block
        for row, name in enumerate(self.flags, start):
            values[row] = as_flags(frame[name])
        unseen, mixed = [], []
        for row, (name, known) in enumerate(self.categories.items(), start + len(self.flags)):
            cells = _spelled_as(known, as_categories(frame[name]))
            values[row] = np.where(cells.isna(), np.nan, cells.set_categories(known).codes)
            if name not in self.abridged and len(new := cells.categories.difference(known)):
                unseen.append(f"{name} ({listing(map(repr, new), 3)})")
            begin_with_figures = [value for value in known if re.match(FIGURE, value)]
            if len(begin_with_figures) > len(known) / 2 and not all(re.fullmatch(r"[-\d.]+", v) for v in known):
                mixed.append(f"{name} ({listing(map(repr, known), 3)})")
        return values, [
            *_warning_of("these look partly like numbers, and are taken as categories", mixed, Option("numbers")),
            *_warning_of("categories that the map has not seen match none", unseen),
        ]

    def of_values(self, values: np.ndarray) -> list[Note]:
        """Notes on the empty cells, and on numbers that stand far from the others."""
        empty = np.isnan(values)
        gappy = [name for name, gaps in zip(self.names, empty.any(axis=1), strict=True) if gaps]
        notes = [Note("features", f"Empty cells, filled ({empty.sum():,}): {listing(gappy)}")] if gappy else []
        blank = [f"row {row + 1:,}" for row in np.flatnonzero(empty.all(axis=0))]
        notes += _warning_of("rows without any value, such as headings, share one point", blank)
        if strays := stray_values(self.numbers, values[: len(self.numbers)]):
            cases = listing(f"{name} ({value:.12g} in {count:,} rows)" for name, (value, count) in strays.items())
            text = f"a value lies far from the others: {cases}. If it stands for an empty cell, add"
            notes.append(warning("values", text, Option("missing", plain_number(next(iter(strays.values()))[0]))))
        return notes


def far_columns(names: Sequence[str], counts: np.ndarray, rows: int) -> list[Note]:
    """A warning of the columns in which most rows lie over `FAR` out, as `counts` of them do."""
    far = [name for name, count in zip(names, counts, strict=True) if count > max(2, rows / 2)]
    return _warning_of(
        "most values lie far from all that the map was made from, as in another unit", far, Option("decimal")
    )


def plain_number(value: float) -> float:
    """9 for 9.0."""
    return int(value) if value.is_integer() else value


def _warning_of(text: str, cases: list[str], option: Option | None = None) -> list[Note]:
    return [warning("values", text, option, listing(cases, 30))] if cases else []


def _spelled_as(known: list[str], cells: pd.Categorical) -> pd.Categorical:
    """The cells with 1.10 as the known 1.1 unless it is known itself, and the other way round."""
    if not (by_number := {float(value): value for value in known if re.fullmatch(r"-?\d+\.\d+", value)}):
        return cells
    new = [value for value in cells.categories.difference(known) if re.fullmatch(r"-?\d+\.\d+", value)]
    respelled = {value: by_number[float(value)] for value in new if float(value) in by_number}
    return pd.Categorical(pd.Series(cells, dtype=object).replace(respelled)) if respelled else cells
