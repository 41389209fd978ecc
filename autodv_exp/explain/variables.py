"""The values that tell rows apart, for each kind of data: phrases, genes, or columns in their own units."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp._utils.labels import some_of_each
from autodv_exp.columns.types import ColumnType
from autodv_exp.columns.values import as_categories, as_flags, number_blocks
from autodv_exp.explain.phrases import find_phrases
from autodv_exp.files.data import Data
from autodv_exp.prepare.expression import Expression
from autodv_exp.prepare.step import Features

SAMPLE, FEWEST_OF_EACH = 10_000, 50  # of more rows than this, genes and phrases are read from some of each group
SAMPLE_LETTERS = 10_000_000  # and fewer of long texts
MOST_NAMELESS = 64  # a wider array without column names holds embeddings or pixels, whose columns mean little
MOST_VALUES = 200  # of a category: the commonest
SKEWED = 1  # past this skewness, a column's median says more than its mean


@dataclass(frozen=True, eq=False)
class Variables:
    """What rows are told apart by, for all rows or a sample. NaN is an empty cell."""

    kind: Literal["genes", "phrases", "columns", "nameless"]
    names: Sequence[str]
    values: Any  # `rows` x `names`, dense or sparse
    is_share: np.ndarray  # for each name: whether it is 1 for the rows that have something, and 0 for all others
    rows: np.ndarray
    weights: np.ndarray  # how many rows each of `rows` stands for
    _skewed: dict[int, np.ndarray | None] = field(default_factory=dict)

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Some of the values, dense. The rows are positions in `rows`."""
        if sparse.issparse(self.values):
            return self._by_column[:, columns].toarray()[rows]
        return np.asarray(self.values[np.ix_(rows, columns)], float)

    def medians(self, column: int, rows: np.ndarray, others: np.ndarray | None) -> tuple[float, float]:
        """Those of some rows and of others, which by default are all the rest. NaN unless the column is skewed."""
        if (ordered := self._ordered_if_skewed(column)) is None:
            return np.nan, np.nan
        own = self._ordered(column, rows)
        if others is not None:
            return _median(own), _median(self._ordered(column, others))
        # The rest's middle values are found among all, by counting the rows' own that come before them.
        middle, rest_below = (
            np.array([-1, 0]) + len(ordered) - len(own),
            ordered.searchsorted(own) - own.searchsorted(own),
        )
        return _median(own), ordered[middle // 2 + rest_below.searchsorted(middle // 2, "right")].mean()

    def _ordered_if_skewed(self, column: int) -> np.ndarray | None:
        if self.kind in ("columns", "nameless") and not self.is_share[column] and column not in self._skewed:
            everyone = np.arange(len(self.rows))
            skew = pd.Series(self.block(everyone, np.array([column]))[:, 0]).skew()
            self._skewed[column] = self._ordered(column, everyone) if abs(skew) > SKEWED else None
        return self._skewed.get(column)

    def _ordered(self, column: int, rows: np.ndarray) -> np.ndarray:
        values = self.block(rows, np.array([column]))[:, 0]
        return np.sort(values[~np.isnan(values)])

    @cached_property
    def _by_column(self) -> sparse.csc_array:
        return sparse.csc_array(self.values)


def variables_of(data: Data, features: Features, groups: np.ndarray) -> Variables:
    """What these groups of rows, and those made of them, are described by. A sample takes some rows of each."""
    if expression := features.expression:
        rows, weights = _sample(groups, SAMPLE)
        values = sparse.vstack(list(expression.blocks(rows if len(rows) < len(groups) else None)))
        return Variables("genes", gene_names(expression), values, np.zeros(values.shape[1], bool), rows, weights)
    if data.text:
        texts = data.frame[data.text].astype("string").fillna("")
        letters = texts.iloc[:: 1 + len(texts) // 1000].str.len().mean()
        rows, weights = _sample(groups, min(SAMPLE, int(SAMPLE_LETTERS / (letters + 1))))
        phrases, values = find_phrases(texts.iloc[rows])
        return Variables("phrases", phrases, values, np.ones(len(phrases), bool), rows, weights)
    if data.kind == "table" and data.matrix is None and not data.images:
        return of_columns(data, data.mapped)
    values = data.matrix if data.kind == "table" and data.matrix is not None else features.X
    names = data.mapped if data.matrix is None and not data.images else data.matrix_columns
    if not names and data.classes is not None:
        return of_columns(replace(data, types={str(data.label): ColumnType.CATEGORY}), [str(data.label)])
    if not names and values.shape[1] > MOST_NAMELESS:
        values = np.zeros((len(groups), 0))
    numbered = [f"column{number + 1}" for number in range(values.shape[1])]
    is_share, everyone = np.zeros(len(numbered), bool), _sample(groups, len(groups))
    return Variables("columns" if names else "nameless", names or numbered, values, is_share, *everyone)


def of_columns(data: Data, names: Sequence[str], negated: bool = True) -> Variables:
    """Numbers as they are. Each value of a flag or a category, and each column's being empty, is a share.

    Without `negated`, a flag has no share such as "not dementia", which in a table would only repeat its other one.
    """
    numbers: dict[str, np.ndarray] = {}
    quantities = [name for name in data.numeric(list(names)) if data.types[name] == ColumnType.NUMBER]
    for some, block in number_blocks(data.frame, quantities):
        numbers.update(zip(some, block, strict=True))
    shares = {f"{name} is empty": empty for name, values in numbers.items() if (empty := np.isnan(values)).any()}
    for name in (name for name in names if name not in numbers):
        shares.update(_shares(name, data.frame[name], data.types[name] == ColumnType.FLAG))
        if not negated:
            shares.pop(f"not {name}", None)
    count, listed = len(data.frame), [*numbers, *shares]
    values = np.array([*numbers.values(), *shares.values()], float).reshape(len(listed), count).T
    return Variables(
        "columns", listed, values, np.arange(len(listed)) >= len(numbers), np.arange(count), np.ones(count)
    )


def gene_names(expression: Expression) -> list[str]:
    """The genes' names, or their numbers where they have none."""
    return expression.genes or [f"gene{number + 1}" for number in range(expression.matrix.shape[1])]


def _sample(groups: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """About so many rows, and how many rows each stands for."""
    if len(groups) <= most:
        return np.arange(len(groups)), np.ones(len(groups))
    _, numbers, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    rows = some_of_each(numbers, max(FEWEST_OF_EACH, most // len(sizes)))
    return rows, (sizes / np.bincount(numbers[rows]))[numbers[rows]]


def _shares(name: str, column: pd.Series, is_flag: bool) -> Iterator[tuple[str, np.ndarray]]:
    if is_flag:
        flags = as_flags(column)
        yield from ((name, flags == 1), (f"not {name}", flags == 0))
        empty = np.isnan(flags)
    else:
        codes = as_categories(column).codes
        found, first, counts = np.unique(codes, return_index=True, return_counts=True)
        for at in np.sort(np.argsort(-counts, kind="stable")[:MOST_VALUES]):
            if found[at] >= 0:
                yield f"{name} = {str(column.iloc[first[at]]).strip()}", codes == found[at]
        empty = codes < 0
    if empty.any():
        yield f"{name} is empty", empty


def _median(ordered: np.ndarray) -> float:
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2
