"""The table step: features in which each column counts by what it says about the others."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from autodv_exp.columns.names import find_column, matched, plain
from autodv_exp.columns.types import ColumnType
from autodv_exp.columns.values import BLOCK_CELLS, as_categories
from autodv_exp.files.data import Data
from autodv_exp.notes import Note, Option
from autodv_exp.prepare.step import Features, Step
from autodv_exp.prepare.table_values import FAR, TableEncoding, as_table, far_columns
from autodv_exp.prepare.weighing.codes import customary_codes, unrelated_values
from autodv_exp.prepare.weighing.filling import fill
from autodv_exp.prepare.weighing.notes import code_notes, weight_notes
from autodv_exp.prepare.weighing.scales import Scales
from autodv_exp.prepare.weighing.weights import weigh

SAMPLE_ROWS, SAMPLE_CELLS, DONORS = 3000, 1_000_000, 500
HASHED = 500  # columns, which are enough to tell rows apart
MOST_VALUES = 64  # of a category that are told apart: the commonest
ITSELF = -2  # the level of a feature that is a whole column


@dataclass(frozen=True)
class Weigh(TableEncoding, Step):
    """A feature is a number, a flag, or the indicator of one value of a category. Those without weight are left out."""

    codes: dict[str, list[float]]  # the numbers that stand for an empty cell
    owners: np.ndarray  # for each feature, its column's place in `names`
    levels: np.ndarray  # and the place of the value that it indicates
    scales: np.ndarray  # the fields of `Scales`
    weights: np.ndarray
    donors: np.ndarray  # the features of some rows, from which empty cells are filled

    @classmethod
    def fit(cls, data: Data, features: Features) -> Self:
        return cls.fit_apply(data, features)[0]

    @classmethod
    def fit_apply(cls, data: Data, features: Features) -> tuple[Self, Features]:
        encoding, asked = _encoding(as_table(data, features)), data.options.weights
        (values, notes), (owners, levels) = encoding.values(data, features), _layout(encoding)
        exempt = matched(data.options.numbers, encoding.numbers).values()
        codes = _codes(encoding, values, sample := _sample(values, owners, levels))
        codes = {name: found for name, found in codes.items() if name not in exempt}
        notes += _make_empty(encoding.numbers, values, codes)

        sample = _sample(values, owners, levels) if codes or exempt else sample
        weighing = weigh(sample, owners, encoding.named(owners), equal=asked == "equal")
        for name, weight in asked.items() if isinstance(asked, Mapping) else ():
            weighing = weighing.overruled(owners == encoding.names.index(find_column(name, encoding.names)), weight)
        if not (kept := weighing.weights > 0).any():
            raise ValueError(f"no column is left to map: give one a weight above 0 with {Option('weights')}")
        notes = weight_notes(weighing, encoding.named(owners)) + notes

        donors = weighing.scales.apply(sample[:, _evenly(sample.shape[1], DONORS)]) * weighing.weights[:, None]
        arrays = owners[kept], levels[kept], np.array(weighing.scales)[:, kept].copy(), weighing.weights[kept]
        read = encoding.numbers, encoding.flags, encoding.categories, encoding.abridged
        step = cls(*read, codes, *arrays, donors[kept].T.astype(np.float32, order="C"))
        return step, step._features(values, features.then(None, notes, groupless=weighing.groupless))

    def apply(self, data: Data, features: Features) -> Features:
        """The table's columns may come in any order. An unseen category matches none."""
        values, notes = self.values(data, features)
        return self._features(values, features.then(None, notes + _make_empty(self.numbers, values, self.codes)))

    def _features(self, values: np.ndarray, features: Features) -> Features:
        X, scales = np.empty((values.shape[1], len(self.owners)), np.float32), Scales(*self.scales)
        far, size = np.zeros(len(self.owners), int), max(1, BLOCK_CELLS // len(self.owners))
        for start in range(0, len(X), size):
            scaled = scales.apply(_spread(values[:, start : start + size], self.owners, self.levels))
            far += (np.abs(scaled) > scales.drawn_in(FAR)[:, None]).sum(axis=1)
            X[start : start + size] = (scaled * self.weights[:, None]).T
        fill(X, self.donors, self.owners)
        return features.then(X, self.of_values(values) + far_columns(self.named(self.owners), far, len(X)))


def _encoding(table: Data) -> TableEncoding:
    """The columns are sorted by name, so that their order in the file changes nothing."""
    names = sorted(table.mapped, key=plain)
    flags = [name for name in names if table.types[name] == ColumnType.FLAG]
    numbers = [name for name in names if table.types[name] == ColumnType.NUMBER]
    categories, abridged = {}, []
    for name in pd.Index(names).difference([*flags, *numbers], sort=False):
        counts = as_categories(table.frame[name]).value_counts().sort_values(ascending=False, kind="stable")
        categories[name] = sorted(counts.index[:MOST_VALUES])
        abridged += [name] * (len(counts) > MOST_VALUES)
    return TableEncoding(numbers, flags, categories, abridged)


def _layout(encoding: TableEncoding) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's owner and level. A category of two values is one feature, just as a flag is."""
    levels = [[ITSELF]] * (len(encoding.numbers) + len(encoding.flags))
    levels += [list(range(len(known))) if len(known) > 2 else [ITSELF] for known in encoding.categories.values()]
    return np.repeat(np.arange(len(levels)), list(map(len, levels))), np.concatenate(levels)


def _spread(values: np.ndarray, owners: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """A row for each feature, not yet scaled."""
    spread, indicators = values[owners], levels != ITSELF
    cells = spread[indicators]
    spread[indicators] = np.where(np.isnan(cells), np.nan, cells == levels[indicators, None])
    return spread


def _sample(values: np.ndarray, owners: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """The features of some rows, chosen and ordered by a hash of their values, whatever their order in the file."""
    hashes = np.zeros(values.shape[1], np.uint64)
    for column in values[_evenly(len(values), HASHED)]:
        hashes = (hashes ^ np.where(np.isnan(column), np.pi, column).view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    rows = np.argsort(hashes)[_evenly(len(hashes), max(DONORS, min(SAMPLE_ROWS, SAMPLE_CELLS // len(owners))))]
    return _spread(values[:, rows], owners, levels)


def _evenly(total: int, count: int) -> np.ndarray:
    return np.linspace(0, total, min(total, count), endpoint=False).astype(int)


def _codes(encoding: TableEncoding, values: np.ndarray, sample: np.ndarray) -> dict[str, list[float]]:
    """The numbers come first, both among the columns of `values` and among the features of `sample`."""
    found = customary_codes(values[: len(encoding.numbers)])
    for column, codes in found.items():
        sample[column, np.isin(sample[column], codes)] = np.nan
    for column, codes in unrelated_values(sample).items():
        found[column] = found.get(column, []) + codes
    return {encoding.numbers[column]: found[column] for column in sorted(found)}


def _make_empty(numbers: list[str], values: np.ndarray, codes: Mapping[str, list[float]]) -> list[Note]:
    counts = {}
    for column, name in enumerate(numbers):
        if name in codes:
            coded = np.isin(values[column], codes[name])
            values[column, coded], counts[name] = np.nan, int(coded.sum())
    return code_notes(codes, counts)
