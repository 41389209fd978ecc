"""The groups of rows that a contrast compares, and the samples that its rows come from."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from autodv_exp.columns.names import matched
from autodv_exp.columns.types import ColumnType
from autodv_exp.explain.limma import Design
from autodv_exp.notes import Option
from autodv_exp.plots.colours import as_classes
from autodv_exp.verbs.rows import MappedRows
from autodv_exp.verbs.selection import column_of

MOST_GROUPS = 60
MOST_PERIODS = 24
SAMPLE_NAMES = (
    "sample",
    "sample_id",
    "donor",
    "donor_id",
    "patient",
    "patient_id",
    "subject",
    "individual",
    "orig.ident",
)


@dataclass(frozen=True, eq=False)
class Grouping:
    """A column as codes, with -1 for a row that has no value."""

    column: str
    codes: np.ndarray
    names: list[str]
    ordered: bool = False

    @classmethod
    def of(cls, rows: MappedRows, column: Any, default_name: str) -> Self:
        """From a column's name, or a value for each row. Dates become periods."""
        values = column_of(rows, column, default_name)
        if dated := values.dtype.kind == "M":
            values = _periods(values)
        classes = as_classes(values)
        names = [name for name in classes.names if name]
        ordered = dated or (isinstance(values.dtype, pd.CategoricalDtype) and bool(values.cat.ordered))
        return cls(str(values.name), np.where(classes.codes < len(names), classes.codes, -1), names, ordered)


def groups_of(rows: MappedRows, column: Any) -> Grouping:
    groups = Grouping.of(rows, column, "group")
    if not 2 <= len(groups.names) <= MOST_GROUPS:
        is_number = len(groups.names) > 1 and rows.data.types.get(groups.column) == ColumnType.NUMBER
        raise ValueError(
            f"a contrast takes from 2 to {MOST_GROUPS} groups, and {groups.column!r} has {len(groups.names):,}"
            + ". Divide a quantity into ranges first, as pandas.qcut does" * is_number
        )
    return groups


def samples_of(rows: MappedRows, sample: Any) -> Grouping | None:
    """The samples that were named. Those of cells are else in a column with a usual name, or are the batches."""
    if sample is None and rows.are_cells:
        sample = next(iter(matched(SAMPLE_NAMES, rows.data.frame.columns).values()), rows.data.batch)
    return None if sample is None else Grouping.of(rows, sample, "sample")


def design_of(groups: np.ndarray, samples: np.ndarray) -> tuple[Design, np.ndarray]:
    """The units, which are the rows of one sample in one group, and each row's unit."""
    pairs, units = np.unique(np.c_[groups, samples], axis=0, return_inverse=True)
    return Design(*pairs.T), units


def why_untested(samples: Grouping | None) -> str:
    if samples is None:
        return (
            "No p-values: the cells of one sample are not independent, and no column names the samples. "
            f"The intervals hold for these cells alone (see {Option('sample')})"
        )
    return (
        f"No p-values: {samples.column!r} has too few samples in a group to show how samples vary. "
        f"The intervals hold for these rows alone (see {Option('sample')})"
    )


def _periods(dates: pd.Series) -> pd.Series:
    """Months, or else the nearest length that gives from 2 to 24 periods."""
    dates = dates.dt.tz_localize(None)
    for length in "MQWYD":
        if 2 <= (periods := dates.dt.to_period(length)).nunique() <= MOST_PERIODS:
            break
    else:
        periods = dates.dt.to_period("Y")
    return periods.astype("category").cat.rename_categories(str)
