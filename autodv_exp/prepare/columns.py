"""What each column of a table is: a measurement, a category, an identifier, or of no use to a map."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd

MISSING = frozenset({"", "?", "na", "n/a", "n.a.", "#n/a", "nan", "null", "<na>"})
MOST_CATEGORIES = 100
MOST_CLASSES = 40
BOUND = r"^([<>]=?|[≤≥~≈]) ?|\+$"  # the marks around a number that make it a bound, as in <0.1 and 5+
BLOCK_CELLS = 4_000_000
IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|barcode)$|^(index|row|#|unnamed: 0|__index_level_0__)$)|[a-z]I[dD]$"
)
_UNSEEN = re.compile(r"[\s_\u0300-\u036f\u200b\ufeff]")
_SERIAL = re.compile(r"(?i)(^|[\W_])(no|nr|num|number|key|code|index|idx)\.?$")
_CLASS_NAME = re.compile(r"(?i)(^|[\W_])(class|label|id|cluster|type|category|code|leiden|louvain)(e?s)?([\W_\d]|$)")
_QUANTITY = re.compile(r"(?i)(^|[\W_])(age|n|count|score|time|percent|(year|month|week|day|hour)s?)([\W_]|$)")
_DATE_NAME = re.compile(r"(?i)(^|[\W_])(?<!to[ _])(date|datetime|timestamp)$")
_DATE = re.compile(
    r"(?i)\d{4}[-/]\d\d?([-/]\d\d?)?([ T].*)?|\d{1,4}([-/.])\d\d?\3\d{1,4}([ T,].*)?|\d\d?:\d\d([:.]\d+)*( ?[ap]m)?"
    r"|(\w+,? )?(\d\d?\.?[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[ -](\d\d?,? )?\d{2,4}( .*)?"
)


class Role(StrEnum):
    NUMBER = "numbers"
    CATEGORY = "categories"
    LABEL = "label"
    IDENTIFIER = "identifiers"
    DATE = "dates and times"
    TEXT = "text with too many values"
    CONSTANT = "constant or empty"
    IGNORED = "as asked"
    ANNOTATION = "annotations"


def tidy(text: object) -> str:
    """The same text however its accents and spaces were typed."""
    return " ".join(unicodedata.normalize("NFC", str(text)).replace("\u200b", "").replace("\ufeff", "").split())


def listing(names: Iterable[object], most: int = 8) -> str:
    """The first few names, for a message."""
    shown = [str(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def plain(name: object) -> str:
    """A name without its letter case, accents, spaces and underscores."""
    return _UNSEEN.sub("", unicodedata.normalize("NFKD", str(name)).casefold())


def find_column(name: str, columns: Iterable[str]) -> str:
    """The column that `name` means, whatever its letter case; an error that lists the choices if there is none."""
    choices = list(columns)
    if name in choices:
        return name
    alike = [column for column in choices if plain(column) == plain(name)]
    if len(alike) == 1:
        return alike[0]
    if alike:
        raise ValueError(f"{name!r} could be any of the columns {listing(alike)}: give its exact name")
    close = get_close_matches(name, [str(column) for column in choices], n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise ValueError(f"there is no column {name!r}.{hint} The columns are: {listing(choices, 60) or 'none'}")


def is_continuous(values: Any) -> bool:
    """Whether a column is a quantity, to be shown on a colour scale, and not a set of classes."""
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


def as_numbers(column: pd.Series) -> np.ndarray:
    """A column as float64, with NaN wherever it holds no finite number. A bound such as <0.1 or 5+ is its number."""
    if column.dtype.kind == "M":
        column = column - pd.Timestamp(0, tz=column.dt.tz)
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    elif column.dtype.kind not in "biuf":
        cells = column.astype(object).reset_index(drop=True)
        column = pd.to_numeric(cells, errors="coerce").astype(np.float64)
        if len(rest := cells[column.isna() & cells.notna()].astype(str)):
            column[rest.index] = pd.to_numeric(rest.str.strip().str.replace(BOUND, "", regex=True), errors="coerce")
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


def as_categories(column: pd.Series) -> pd.Categorical:
    """A column as sorted, tidy text values, in which 1.0 is "1", "Male" is "male" and "n/a" is missing."""
    codes, values = pd.factorize(column)
    names = [_category_name(value) for value in values]
    return pd.Categorical(pd.array([*names, None], dtype=object)).take(codes)


def _category_name(value: object) -> str | None:
    text = tidy(unicodedata.normalize("NFKC", str(value))).replace("\u2019", "'")
    if text.lower() in MISSING:
        return None
    if number := re.fullmatch(r"(-?)0*(\d+)(\.0*)?", text):
        return number[1] + number[2]
    return text.lower().rstrip(".") if len(text) > 2 or text.lower() == "no" else text  # Aa and aa are two genotypes


def assign_roles(
    frame: pd.DataFrame,
    *,
    label: str | None = None,
    identifiers: Sequence[str] = (),
    ignore: Sequence[str] = (),
    numbers: Sequence[str] = (),
    categories: Sequence[str] = (),
) -> dict[str, Role]:
    """The role of every column: the one asked for, or else the one that its name and values suggest."""
    asked: dict[str, Role] = {}
    for role, names in (
        (Role.LABEL, [] if label is None else [label]),
        (Role.IDENTIFIER, identifiers),
        (Role.IGNORED, ignore),
        (Role.NUMBER, numbers),
        (Role.CATEGORY, categories),
    ):
        for name in names:
            if (other := asked.setdefault(find_column(name, frame.columns), role)) != role:
                raise ValueError(f"column {name!r} is given two roles: {other.name.lower()} and {role.name.lower()}")
    numeric = [
        name
        for name, dtype in frame.dtypes.items()
        if dtype.kind in "iuf" and not (IDENTIFIER_NAME.search(str(name)) or _DATE_NAME.search(str(name)))
    ]
    first = frame.columns[0] if frame.shape[1] else None
    for names, block in number_blocks(frame, numeric):
        for name, values in zip(names, block, strict=True):
            asked.setdefault(name, _role_of_numbers(str(name), values, name == first))
    return {name: asked.get(name) or _suggest_role(str(name), frame[name], name == first) for name in frame}


def _suggest_role(name: str, column: pd.Series, first: bool) -> Role:
    if IDENTIFIER_NAME.search(name) and not (len(column) > 2 and column.dropna().astype(object).isin([0, 1]).all()):
        return Role.IDENTIFIER
    if column.dtype.kind == "M" or _DATE_NAME.search(name):
        return Role.DATE
    if column.dtype.kind in "iufm":
        return _role_of_numbers(name, as_numbers(column), first)
    counts = as_categories(column).value_counts()
    if len(counts) < 2:
        return Role.CONSTANT
    is_number = pd.to_numeric(counts.index.astype(object), errors="coerce").notna()
    if is_number.mean() >= 0.5:  # so that <5 and >5 stay two classes
        is_number = ~np.isnan(as_numbers(pd.Series(counts.index.astype(object))))
    if is_number.mean() >= 0.8 or counts[is_number].sum() >= 0.9 * counts.sum():
        return _role_of_numbers(name, as_numbers(column), first)
    if np.mean([bool(_DATE.fullmatch(value)) for value in counts.index[:200]]) >= 0.8:
        return Role.DATE
    if len(counts) >= 0.95 * len(column):
        return Role.IDENTIFIER
    return Role.TEXT if len(counts) > min(MOST_CATEGORIES, max(10, len(column) / 2)) else Role.CATEGORY


def _role_of_numbers(name: str, values: np.ndarray, first: bool) -> Role:
    values = values[~np.isnan(values)]
    if not len(values) or not (span := values.max() - values.min()):
        return Role.CONSTANT
    if len(values) >= 10 and span >= len(values) - 1 and (values == np.round(values)).all():
        consecutive = span == len(values) - 1
        numbering = consecutive or _SERIAL.search(name) or (first and (np.diff(values) > 0).all())
        if numbering and len(np.unique(values)) == len(values):
            return Role.IDENTIFIER
    return Role.NUMBER
