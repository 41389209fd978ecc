"""The type that a column's name and values suggest."""

import re
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from autodv_exp.columns.dates import are_compact_dates, are_dates
from autodv_exp.columns.names import IDENTIFIER_NAME
from autodv_exp.columns.values import MISSING, TRUTH, as_categories, as_numbers, parsed

MOST_CATEGORIES = 100
MOST_CLASSES = 40
VALUES_LOOKED_AT = 2000  # a column of text with more distinct values is judged by a sample
CHANCE = 1e-3  # whole numbers are identifiers if so many measurements would hardly ever be all distinct
PHONE_DIGITS = 10  # no measurement has so many digits in every row, and the same number of them
DATE_NAME = re.compile(r"(?i)(^|[\W_])(?<!to[ _])(date|datetime|timestamp)$")
_SERIAL = re.compile(r"(?i:(^|[\W_])(no|nr|num|number|key|code|index|idx)\.?$)|[a-z](No|Nr|Num|Number|Key|Code)$")
_CLASS_NAME = re.compile(r"(?i)(^|[\W_])(class|label|id|cluster|type|category|code|leiden|louvain)(e?s)?([\W_\d]|$)")
_QUANTITY = re.compile(r"(?i)(^|[\W_])(age|n|count|score|time|percent|(year|month|week|day|hour)s?)([\W_]|$)")


class ColumnType(StrEnum):
    NUMBER = "number"
    FLAG = "flag"  # yes or no, however it is spelled
    CATEGORY = "category"
    CODE = "code"  # a category that is spelled in digits, which is never averaged
    DATE = "date"
    TEXT = "text"
    IDENTIFIER = "identifier"


def guess_type(name: str, column: pd.Series) -> ColumnType:
    """The type of any column. For many columns of numbers, `type_of_numbers` on their blocks is quicker."""
    if IDENTIFIER_NAME.search(name) and not (len(column) > 2 and column.dropna().astype(object).isin([0, 1]).all()):
        return ColumnType.IDENTIFIER
    if column.dtype.kind == "M":
        return ColumnType.DATE
    if column.dtype.kind in "iufm":
        return type_of_numbers(name, as_numbers(column))
    step = 1 + (n_spellings := column.nunique()) // VALUES_LOOKED_AT
    counts = as_categories(column.iloc[::step]).value_counts()
    counts = counts[[value.lower() not in MISSING for value in counts.index]] if len(counts) else counts
    values = pd.Series(counts.index, dtype=object)
    if len(counts) < 2:
        return ColumnType.FLAG if column.dtype.kind == "b" else ColumnType.CATEGORY
    is_number = ~np.isnan(parsed(values))
    if is_number.mean() >= 0.5:  # so that <5 and >5 stay two classes
        is_number = ~np.isnan(as_numbers(values))
    if is_number.mean() >= 0.8 or counts[is_number].sum() >= 0.9 * counts.sum():
        found = type_of_numbers(name, as_numbers(column))
        declared = isinstance(column.dtype, pd.CategoricalDtype)
        return ColumnType.CODE if declared and found == ColumnType.NUMBER else found
    if {TRUTH.get(value) for value in values} == {0, 1}:
        return ColumnType.FLAG
    if are_dates(values):
        return ColumnType.DATE
    n_values = len(counts) if step == 1 else n_spellings
    if n_values >= 0.95 * len(column):
        return ColumnType.IDENTIFIER
    return ColumnType.TEXT if too_many(n_values, len(column)) else ColumnType.CATEGORY


def type_of_numbers(name: str, values: np.ndarray) -> ColumnType:
    """Numbers are measurements, unless they are whole and no measurements would fall as they do."""
    values = values[~np.isnan(values)]
    if not len(values) or (values != np.rint(values)).any():
        return ColumnType.NUMBER
    low, high = values.min(), values.max()
    if 2**53 < max(high, -low) <= 2**64 and np.median(np.abs(values)) > 2**53:  # keys of 64 bits, too long for floats
        return ColumnType.IDENTIFIER
    if (low, high) == (0, 1):
        return ColumnType.FLAG
    if low < high and are_compact_dates(values):
        return ColumnType.DATE
    if len(values) < 10 or high - low < len(values) - 1:
        return ColumnType.NUMBER
    distinct = np.unique(values)
    if _digits(distinct) >= PHONE_DIGITS:
        return ColumnType.IDENTIFIER if len(distinct) >= 0.95 * len(values) else ColumnType.CODE
    if len(distinct) < len(values):
        return ColumnType.NUMBER
    no_repeat = np.prod(1 - np.arange(len(values)) / (high - low + 1))  # the birthday problem
    counted = no_repeat < CHANCE and np.diff(distinct).min() == 1
    return ColumnType.IDENTIFIER if counted or _SERIAL.search(name) else ColumnType.NUMBER


def count_rows(values: np.ndarray) -> bool:
    """Whether whole numbers rise in equal steps, as 10, 20 and 30 do."""
    steps = np.unique(np.diff(values))
    return bool(len(values) >= 10 and len(steps) == 1 and steps[0] > 0 and steps[0] % 1 == values[0] % 1 == 0)


def may_be_codes(values: np.ndarray, *, first: bool) -> bool:
    """Whether whole numbers could as well be handed out as measured, so that only the user can tell.

    Those rise down the first column, or have five or more digits each and, unlike measurements, do not thin out
    towards both ends of their range.
    """
    values = values[~np.isnan(values)]
    if len(values) < 10 or (values != np.rint(values)).any():
        return False
    if first and (np.diff(values) > 0).all():
        return True
    distinct = np.unique(values)
    return _digits(distinct) >= 5 and np.histogram(distinct, 10)[0][[0, -1]].min() > len(distinct) / 25


def _digits(distinct: np.ndarray) -> int:
    """How many digits these sorted whole numbers all have; 0 if they differ in that, or are rounded."""
    if distinct[0] < 1 or (distinct % 10 == 0).mean() > 0.5:
        return 0
    fewest, most = (len(str(int(value))) for value in distinct[[0, -1]])
    return most if fewest == most else 0


def too_many(n_values: int, n_rows: int) -> bool:
    """Whether a column has more distinct values than a category has."""
    return n_values > min(MOST_CATEGORIES, max(10, n_rows / 2))


def has_leading_zeros(cells: pa.Array) -> bool:
    """Whether whole numbers as typed hold a code such as 05798. The months and hours 01 to 09 are none."""
    return bool(pc.any(pc.match_substring_regex(cells.filter(pc.starts_with(cells, "0")), r"^0\d{2,}$")).as_py())


def are_long_keys(cells: Any) -> bool:
    """Whether numbers as typed all have the same 20 or more digits, as those of parcels and SIM cards do."""
    some = pd.Series(cells[:: 1 + len(cells) // 50].tolist(), dtype=object).dropna().astype(str)
    lengths = {len(cell) if cell.isdigit() else 0 for cell in some if cell}
    return len(lengths) == 1 and lengths.pop() >= 20


def is_continuous(values: Any) -> bool:
    """Whether a label is a quantity, to be shown on a colour scale, and not a set of classes."""
    column = pd.Series(values)
    if column.dtype.kind not in "iuf":
        return False
    distinct = np.asarray(column.dropna().unique(), float)
    if (distinct != np.rint(distinct)).any():
        return len(distinct) > 10
    if len(distinct) <= MOST_CLASSES:
        return False
    numbered = distinct.min() in (-1, 0, 1) and np.ptp(distinct) < len(distinct) and len(column) >= 3 * len(distinct)
    return not (_CLASS_NAME.search(str(column.name)) or (numbered and not _QUANTITY.search(str(column.name))))


def are_section_numbers(cells: pa.Array) -> bool:
    """Whether numbers as typed hold both 1.1 and 1.10 among values that recur."""
    texts = cells.unique().to_pandas()
    decimals = texts[texts.str.fullmatch(r"\d+\.\d*[1-9]\d*", na=False)].astype(float)
    return bool(decimals.duplicated().any() and len(cells) >= 2 * len(texts))


def prose(frame: pd.DataFrame) -> dict[str, float]:
    """The columns that hold sentences or phrases, and their mean length; the longest first."""
    lengths = {}
    for name, column in frame.select_dtypes([object, "string", "category"]).items():
        sample = column.iloc[:: 1 + len(column) // 500].dropna().astype(str)
        # Chinese and Japanese have no spaces between their words.
        words = sample.str.count(r"[^\W\d_]{2,}(?:\W+|$)|[\u3040-\u9fff]{2}").mean()
        if sample.nunique() > len(sample) / 10 and words >= 3 and not sample.str.match(r"\S*[/\\]\S*$").all():
            lengths[name] = sample.str.len().mean()
    return dict(sorted(lengths.items(), key=lambda item: -item[1]))
