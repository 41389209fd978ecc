"""Warnings of a map that would look sound and be of the wrong thing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from autodv_exp.prepare.columns import Role, listing, plain

_DIGITS = [f"{'9' * n}{end}" for n in range(1, 10) for end in ("9", "8", "7", "9.9", "9.99")]
CODES = frozenset(sign * float(code) for code in (*_DIGITS, "888", "8888", "777", "7777", "32767") for sign in (1, -1))
SMALL_CODES = (-1, -9)  # codes only below values that are far from them and never negative
FAR = 20  # times the range of the other values


def stray_values(names: Sequence[str], block: np.ndarray) -> dict[str, tuple[float, int]]:
    """For columns, given as rows, whose largest or smallest value looks like a code for a gap: it, and its count."""
    low, high = np.fmin.reduce(block, axis=1), np.fmax.reduce(block, axis=1)
    inner = np.where((block == low[:, None]) | (block == high[:, None]), np.nan, block)
    span = np.fmax.reduce(inner, axis=1) - np.fmin.reduce(inner, axis=1)
    suspect = (
        np.isin(low, [*CODES, *SMALL_CODES]) | np.isin(high, list(CODES)) | ((span > 0) & (high - low > FAR * span))
    )
    found = {names[row]: _stray_value(block[row]) for row in np.flatnonzero(suspect).tolist()}
    return {name: stray for name, stray in found.items() if stray}


def _stray_value(column: np.ndarray) -> tuple[float, int] | None:
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    for end in (0, -1):
        rest, is_code = np.delete(values, end), values[end] in CODES
        rest = rest[~np.isin(rest, list(CODES))] if is_code else rest
        if len(rest) < 2:
            continue
        gap, span = np.abs(rest - values[end]).min(), np.ptp(rest)
        if is_code:  # 99 tops many a scale, and 999 many a price list: a code stands apart
            other_sign = values[end] < 0 <= rest[0]
            if gap > span or other_sign or (abs(values[end]) > 900 and counts[end] > 2 and gap > span / 4):
                return float(values[end]), int(counts[end])
        elif (len(rest) >= 10 and gap > FAR * span) or (values[end] in SMALL_CODES and rest[0] >= 0 and gap > span):
            return float(values[end]), int(counts[end])
    return None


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


def content_left_out(frame: pd.DataFrame, roles: Mapping[str, Role], asked: Sequence[str | None]) -> list[str]:
    """A warning if the columns that were left out unasked outweigh those that are mapped."""
    mapped = [name for name in roles if roles[name] in (Role.NUMBER, Role.CATEGORY)]
    unused = [name for name in roles if roles[name] in (Role.IDENTIFIER, Role.TEXT, Role.DATE) and name not in asked]
    sample = frame[unused].head(200).astype(str)
    bulky = [name for name in unused if sample[name].str.len().mean() > max(40, 10 * len(mapped))]
    texts = [name for name, length in prose(frame[unused]).items() if length > 10 * len(mapped)]
    if not (texts or bulky or len(unused) > max(2, len(mapped))):
        return []
    way_out = f"To map the texts, add --text {texts[0]!r}" if texts else "See --numbers, --categories and --text"
    rest = f"It shows only {listing(mapped)}. " if mapped else ""
    return [f"Warning: most of the table is not in the map: {listing(texts or bulky or unused)}. {rest}{way_out}"]


def respelled_classes(labels: pd.Series) -> list[str]:
    """A warning if classes differ only in letter case, accents or spaces."""
    spellings = defaultdict(list)
    for value in labels.dropna().unique()[:5000]:
        if isinstance(value, str):
            spellings[re.sub(r"\.$|(?<=[^\W\d])-(?=[^\W\d])", "", plain(value))].append(repr(value))
    alike = [" and ".join(values) for values in spellings.values() if len(values) > 1]
    return [f"Warning: classes of {labels.name} that differ only in spelling: {listing(alike)}"] if alike else []


def has_leading_zeros(cells: Iterable[str]) -> bool:
    """Whether any cell is a code such as 05798. The months and hours 01 to 09 are not."""
    return any(cell.startswith("0") and len(cell) > 2 and cell.isdigit() for cell in cells)


def are_codes(typed: pd.Series) -> bool:
    """Whether numbers as typed are codes: 05798, or both 1.1 and 1.10 among values that recur."""
    texts = pd.Series(typed.dropna().unique(), dtype=str)
    if has_leading_zeros(texts):
        return True
    decimals = texts[texts.str.fullmatch(r"\d+\.\d*[1-9]\d*")].astype(float)
    return bool(decimals.duplicated().any() and len(typed) >= 2 * len(texts))
