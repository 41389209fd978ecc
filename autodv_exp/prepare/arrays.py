"""Numbers that are mapped as they are, and a check that new ones are of the same sort."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp.columns.names import matched, select
from autodv_exp.columns.values import number_blocks
from autodv_exp.files.data import Data
from autodv_exp.notes import Note, listing, warning
from autodv_exp.prepare.counts import expression_of
from autodv_exp.prepare.step import Features, Step


@dataclass(frozen=True)
class AsGiven(Step):
    """The matrix, or a table's columns of numbers."""

    columns: list[str] | None  # by which those of new rows are picked, where both have names

    @classmethod
    def fit(cls, data: Data, features: Features) -> Self:
        return cls(data.mapped if features.X is None else data.matrix_columns)

    def apply(self, data: Data, features: Features) -> Features:
        X, expression = self._of_table(data.frame) if features.X is None else self._of_matrix(data, features.X), None
        if data.cells:
            with suppress(ValueError):  # the genes only name the clusters, so faulty ones are done without
                expression = expression_of(data)
        note = Note("features", f"{X.shape[1]:,} columns of numbers, taken as they are")
        return features.then(X, [note], expression=expression)

    def _of_table(self, frame: pd.DataFrame) -> np.ndarray:
        if not (names := self.columns or [name for name, dtype in frame.dtypes.items() if dtype.kind in "biuf"]):
            raise ValueError("the map was made from numbers, and this table has no column of them")
        return _numbers(frame, names)

    def _of_matrix(self, data: Data, X: Any) -> Any:
        X = X if sparse.issparse(X) else np.asarray(X)
        if not self.columns or not data.matrix_columns or data.matrix_columns == self.columns:
            return X
        where = {name: position for position, name in enumerate(data.matrix_columns)}
        if lacking := [name for name in self.columns if name not in where]:
            raise ValueError(f"the file lacks columns that the map was made from: {listing(lacking)}")
        return X[:, [where[name] for name in self.columns]]


@dataclass(frozen=True)
class ScaleCheck(Step):
    """Changes nothing, and warns if whole numbers, such as raw pixels, meet a map that was made from fractions."""

    columns: list[str] | None
    fractions: bool

    @classmethod
    def fit(cls, data: Data, features: Features) -> Self:
        columns = data.numeric(data.mapped)[:500] if features.X is None else None
        return cls(columns, _share_of_fractions(data, features, columns) > 0.9)

    def apply(self, data: Data, features: Features) -> Features:
        if not self.fractions or _share_of_fractions(data, features, self.columns) != 0:
            return features
        text = "these are whole numbers, and the map was made from fractions. Normalise them alike"
        return features.then(features.X, [warning("values", text)])


def _share_of_fractions(data: Data, features: Features, columns: list[str] | None) -> float:
    """Among the first rows' values other than zero; NaN if those are few."""
    if features.X is None:
        names = list(matched((columns or ())[:500], data.frame.columns))
        values = _numbers(data.frame.head(100), names) if names else np.empty(0)
    else:
        values = features.X[:100]
        values = values.data if sparse.issparse(values) else values
    values = values[np.isfinite(values) & (values != 0)]
    return float((values % 1 != 0).mean()) if len(values) >= 100 else np.nan


def _numbers(frame: pd.DataFrame, names: list[str]) -> np.ndarray:
    return np.hstack([block.T.copy() for _, block in number_blocks(select(frame, names), names)])
