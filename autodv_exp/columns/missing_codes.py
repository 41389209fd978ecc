"""Finds values such as -999 that stand for an empty cell. It needs no pandas, as the estimator uses it too."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

Name = TypeVar("Name")
_DIGITS = [f"{'9' * n}{end}" for n in range(1, 10) for end in ("9", "8", "7", "9.9", "9.99")]
CODES = frozenset(sign * float(code) for code in (*_DIGITS, "888", "8888", "777", "7777", "32767") for sign in (1, -1))
SMALL_CODES = (-1, -9)  # codes only below values that are far from them and never negative
FAR = 20  # times the range of the other values


def stray_values(names: Sequence[Name], block: np.ndarray) -> dict[Name, tuple[float, int]]:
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
