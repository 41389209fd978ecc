"""Tables to features: numbers standardised, categories one-hot, empty cells filled."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp.columns.missing_codes import stray_values
from autodv_exp.columns.names import select
from autodv_exp.columns.types import ColumnType
from autodv_exp.columns.values import as_categories, number_blocks
from autodv_exp.files.column_types import with_types
from autodv_exp.files.data import Data, Schema
from autodv_exp.files.kinds import left_out_notes
from autodv_exp.notes import Note, Option, listing, warning
from autodv_exp.prepare.step import Features, Step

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
class Standardise(Step):
    """What is done to each column of a table. An empty cell gets its column's median, or its categories' shares."""

    numbers: dict[str, tuple[float, float, float]]  # the median, mean and standard deviation
    categories: dict[str, dict[str, float]]  # the share of the rows that has each value

    @classmethod
    def fit(cls, data: Data, features: Features) -> Self:
        table, step = as_table(data, features), cls({}, {})
        for names, block in number_blocks(table.frame, table.numeric(table.mapped)):
            block[np.isnan(block).all(axis=1)] = 0
            gaps = np.isnan(block)
            medians = (np.nanmedian if gaps.any() else np.median)(block, axis=1)
            block = np.where(gaps, medians[:, None], block)
            for name, median, mean, deviation in zip(names, medians, block.mean(1), block.std(1), strict=True):
                step.numbers[name] = (float(median), float(mean), float(deviation) or 1.0)
        for name in (name for name in table.mapped if name not in step.numbers):
            counts = as_categories(table.frame[name]).value_counts()
            step.categories[name] = (counts / counts.sum()).to_dict()
        return step

    def apply(self, data: Data, features: Features) -> Features:
        """The table's columns may come in any order. An unseen category matches none."""
        names = [*self.numbers, *self.categories]
        frame = select(as_table(data, features, names).frame, names)
        return features.then(self._transform(frame), self._notes(frame))

    def _transform(self, frame: pd.DataFrame) -> np.ndarray:
        features = np.empty((len(self.numbers) + sum(map(len, self.categories.values())), len(frame)), np.float32)
        start = 0
        for names, block in number_blocks(frame, list(self.numbers)):
            median, mean, deviation = np.array([self.numbers[name] for name in names]).T[:, :, None]
            features[start : start + len(names)] = (np.where(np.isnan(block), median, block) - mean) / deviation
            start += len(names)
        for name, shares in self.categories.items():
            values = self._categories(name, frame[name])
            block = features[start : start + len(shares)]
            block[:] = values.set_categories(list(shares)).codes == np.arange(len(shares))[:, None]
            block[:, values.isna()] = np.array(list(shares.values()))[:, None]
            start += len(shares)
        return np.ascontiguousarray(features.T)

    def _categories(self, name: str, column: pd.Series) -> pd.Categorical:
        """A column's categories, with 1.10 as the known 1.1 unless it is known itself, and the other way round."""
        values, known = as_categories(column), self.categories[name]
        by_number = {float(value): value for value in known if re.fullmatch(r"-?\d+\.\d+", value)}
        new = [value for value in values.categories if value not in known and re.fullmatch(r"-?\d+\.\d+", value)]
        respelled = {value: by_number[float(value)] for value in new if float(value) in by_number}
        return pd.Categorical(pd.Series(values, dtype=object).replace(respelled)) if respelled else values

    def _notes(self, frame: pd.DataFrame) -> list[Note]:
        """What the step does to this table, with every value that it cannot take as it stands."""
        empty: dict[str, int] = {}
        strays: dict[str, tuple[float, int]] = {}
        far, unseen, mixed = [], [], []
        blank = np.ones(len(frame), bool)
        for names, block in number_blocks(frame, list(self.numbers)):
            gaps = np.isnan(block)
            blank &= gaps.all(axis=0)
            empty |= dict(zip(names, gaps.sum(axis=1), strict=True))
            strays |= stray_values(names, block)
            _, mean, deviation = np.array([self.numbers[name] for name in names]).T[:, :, None]
            outside = (np.abs(block - mean) > FAR * deviation).sum(axis=1) > max(2, len(frame) / 2)
            far += [names[row] for row in np.flatnonzero(outside).tolist()]
        for name, shares in self.categories.items():
            values = self._categories(name, frame[name])
            empty[name] = values.isna().sum()
            blank &= values.isna()
            if new := [repr(value) for value in values.categories if value not in shares]:
                unseen.append(f"{name} ({listing(new, 3)})")
            begin_with_figures = [value for value in shares if value.lstrip("+-<>~ ")[:1].isdigit()]
            if len(begin_with_figures) > len(shares) / 2 and not all(re.fullmatch(r"[-\d.]+", v) for v in shares):
                mixed.append(f"{name} ({listing(map(repr, shares), 3)})")
        done = {
            f"Numbers, standardised ({len(self.numbers):,})": list(self.numbers),
            f"Categories, one-hot ({len(self.categories):,})": list(self.categories),
            f"Empty cells, filled ({sum(empty.values()):,})": [name for name in empty if empty[name]],
        }
        blank_rows = [f"row {row + 1:,}" for row in np.flatnonzero(blank)]
        doubtful = [
            ("these look partly like numbers, and are taken as categories", mixed, Option("numbers")),
            ("rows without any value, such as headings, share one point", blank_rows, None),
            ("categories that the map has not seen match none", unseen, None),
            ("most values lie far from all that the map was made from, as in another unit", far, Option("decimal")),
        ]
        notes = [Note("features", f"{title}: {listing(names)}") for title, names in done.items() if names]
        notes += [warning("values", f"{text}: {listing(names, 30)}", way) for text, names, way in doubtful if names]
        if strays:
            cases = listing(f"{name} ({value:.12g} in {count:,} rows)" for name, (value, count) in strays.items())
            text = f"a value far from the others hides their spread: {cases}. If it stands for an empty cell, add"
            code = next(iter(strays.values()))[0]
            notes.append(warning("values", text, Option("missing", int(code) if code.is_integer() else code)))
        return notes


def standardised(frame: pd.DataFrame) -> tuple[np.ndarray, str]:
    """The plain features of a table without a label, as the research uses them, and what was done to get them."""
    data = with_types(Data(frame.reset_index(drop=True).rename(columns=str)), Schema())  # so that no label is guessed
    left_out = [str(note) for note in left_out_notes(data.left_out)]
    if not data.mapped:
        raise ValueError(f"no column is left to map. {'. '.join(left_out)}")
    step, features = Standardise.fit_apply(data, Features(None))
    done = f"{len(step.numbers):,} numbers standardised, {len(step.categories):,} categories one-hot"
    return features.X, "; ".join([done, *left_out])
