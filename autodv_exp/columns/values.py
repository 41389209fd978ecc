"""A column's values as numbers, as flags or as categories."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from autodv_exp.columns.names import tidy

MISSING = frozenset({"", "?", "na", "n/a", "n.a.", "#n/a", "nan", "null", "<na>"})
BOUND = r"^([<>]=?|[≤≥~≈]) ?|\+$"  # the marks around a number that make it a bound, as in <0.1 and 5+
TRUTH = dict.fromkeys(("1", "true", "yes", "y", "Y"), 1.0) | dict.fromkeys(("0", "false", "no", "n", "N"), 0.0)
BLOCK_CELLS = 4_000_000
_EXPONENT = re.compile(r"[eE][-+]?\d{5}")


def parsed(cells: Iterable[object]) -> np.ndarray:
    """Cells that are plainly numbers as float64, and NaN for the rest."""
    # An exponent of ten digits, as the hash 81e3104049863 has, crashes pandas. So does an int beyond all floats.
    cells = (str(cell) if type(cell) is int else cell for cell in cells)
    safe = [None if isinstance(cell, str) and _EXPONENT.search(cell) else cell for cell in cells]
    return pd.to_numeric(pd.Series(safe, dtype=object), errors="coerce").to_numpy(np.float64, na_value=np.nan)


def as_numbers(column: pd.Series) -> np.ndarray:
    """A column as float64, with NaN wherever it holds no finite number. A bound such as <0.1 or 5+ is its number."""
    if column.dtype.kind == "M":  # in microseconds, which reach the year 9999
        column = pd.Series((column.to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s"))
    elif column.dtype.kind == "m":
        column = column.dt.total_seconds()
    elif column.dtype.kind not in "biuf":
        cells = column.astype(object).reset_index(drop=True)
        column = pd.Series(parsed(cells))
        if len(rest := cells[column.isna() & cells.notna()].astype(str)):
            column[rest.index] = parsed(rest.str.strip().str.replace(BOUND, "", regex=True))
    values = column.to_numpy(dtype=np.float64, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def number_blocks(frame: pd.DataFrame, names: Sequence[str]) -> Iterator[tuple[Sequence[str], np.ndarray]]:
    """Some of the names at a time, with a row of `as_numbers` for each: pandas is slow to give single columns."""
    step = max(1, BLOCK_CELLS // max(1, len(frame)))
    for start in range(0, len(names), step):
        part = frame[list(names[start : start + step])]
        direct = np.array([dtype.kind in "biuf" for dtype in part.dtypes])
        block = np.empty(part.shape[::-1])
        block[direct] = part.loc[:, direct].to_numpy(np.float64, na_value=np.nan).T
        for position in np.flatnonzero(~direct):
            block[position] = as_numbers(part.iloc[:, position])
        block[np.isinf(block)] = np.nan
        yield names[start : start + step], block


def as_flags(column: pd.Series) -> np.ndarray:
    """A column as 1 for yes and 0 for no, however those are spelled, and NaN for all else."""
    values = as_categories(column)
    return np.array([*(TRUTH.get(name, np.nan) for name in values.categories), np.nan])[values.codes]


def as_categories(column: pd.Series) -> pd.Categorical:
    """A column as sorted, tidy text values, in which 1.0 is "1" and "Male" is "male"."""
    codes, values = pd.factorize(column)
    return pd.Categorical(pd.array([*(category_name(value) or None for value in values), None], object)).take(codes)


def category_name(value: object) -> str:
    """The one spelling of a category's value."""
    text = tidy(unicodedata.normalize("NFKC", str(value))).replace("\u2019", "'")
    if number := re.fullmatch(r"(-?)0*(\d+)(\.0*)?", text):
        return number[1] + number[2]
    return text.lower().rstrip(".") if len(text) > 2 or text.lower() == "no" else text  # Aa and aa are two genotypes


def missing_words(values: pd.Series) -> list[str]:
    """Those of a column's values that are words for an empty cell, such as n/a."""
    texts = (value for value in values.dropna().unique() if isinstance(value, str) and len(value) < 20)
    words = (text for text in texts if tidy(unicodedata.normalize("NFKC", text)).lower() in MISSING)
    return [word for word in words if word != "Na"]  # sodium
