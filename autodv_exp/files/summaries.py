"""Tells rows of totals, means and spreads from rows of data: by their values, and not by their names alone."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from autodv_exp.prepare.columns import as_numbers, listing

COLUMNS_CHECKED = 30
_TOTAL = r"(.* )?(sub-?)?totals?( .*)?|sum|summe|gesamt\w*|somme|suma|totale|totaal"
_STATISTICS: dict[str, list[Callable[[np.ndarray], float]]] = {
    _TOTAL: [np.sum],
    r"mean|means|average|averages|avg|mittelwert|moyenne|media|promedio": [np.mean],
    r"all|overall": [np.sum, np.mean],
    r"median|50%": [np.median],
    r"s\.?d|st(an)?d(ard)?\.? ?(dev\w*)?|stdev\w*": [np.std, lambda values: values.std(ddof=1)],
    r"s\.?e\.?m?|st(an)?d(ard)?\.? ?err\w*": [lambda values: values.std(ddof=1) / np.sqrt(len(values))],
    r"var|variance": [np.var, lambda values: values.var(ddof=1)],
    r"min|minimum": [np.min],
    r"max|maximum": [np.max],
    r"25%|q1": [lambda values: np.quantile(values, 0.25)],
    r"75%|q3": [lambda values: np.quantile(values, 0.75)],
    r"n|count": [len],
}
_NAMES = {re.compile(rf"(?i)\W*({name})\W*"): statistics for name, statistics in _STATISTICS.items()}
_ANY = rf"(?i)^\W*({'|'.join(_STATISTICS)})\W*$"


def summary_rows(frame: pd.DataFrame, notes: list[str]) -> np.ndarray:
    """The rows of a table that are data. The others, and any that only have a summary's name, go into `notes`."""
    frame = frame.iloc[:, :COLUMNS_CHECKED]
    named = _named_rows(frame)
    body = np.setdiff1d(np.arange(len(frame)), list(named), assume_unique=True)
    if len(body) < 3:
        return np.arange(len(frame))
    numbers, labels = {}, {}
    for name, column in frame.items():
        if column.iloc[body[:200]].notna().mean() / 2 < np.isfinite(as_numbers(column.iloc[body[:200]])).mean():
            numbers[name] = as_numbers(column)
        elif column.iloc[body].notna().mean() > 0.9:
            labels[name] = column

    found, doubted = {}, {}
    for row, (home, word) in named.items():
        others = [column for name, column in labels.items() if name != home]
        # A row of data has labels like the others'. A summary has none, or its name stands where a number should.
        unlabelled = bool(others) and all(pd.isna(column.iloc[row]) or column.iloc[row] == word for column in others)
        labelled = any(column.iloc[body[:5000]].eq(column.iloc[row]).sum() > 1 for column in others)
        cells = [(values[row], values[body]) for values in numbers.values() if not np.isnan(values[row])]
        at_end, total = row > body[-1], re.fullmatch(rf"(?i)\W*({_TOTAL})\W*", word)
        if (
            (not labelled and _is_statistic(word, cells))
            or ((unlabelled or home in numbers) and (at_end or total))
            or (total and cells and np.mean([abs(value) > np.nanmax(np.abs(rest)) for value, rest in cells]) > 0.5)
        ):
            found[row] = word
        elif at_end or total:
            doubted[row] = word
    if body[-1] == len(frame) - 1 and _is_sum([(values[-1], values[body[:-1]]) for values in numbers.values()]):
        found[body[-1]] = "the last row, the sum of the others"
    if found:
        notes.append(f"Left out, rows that sum up the others ({len(found):,}): {listing(found.values())}")
    if doubted:
        notes.append(f"Mapped, as their values are not a summary of the others: {listing(doubted.values())}")
    return np.setdiff1d(np.arange(len(frame)), list(found), assume_unique=True)


def _named_rows(frame: pd.DataFrame) -> dict[int, tuple[str, str]]:
    """Rows with a summary's name in one of the first columns. A name that many rows have, as a rating may, is none."""
    named: dict[int, tuple[str, str]] = {}
    for name, column in frame.iloc[:, :3].select_dtypes([object, "string"]).items():
        words = column.astype(str).reset_index(drop=True)
        matches = pc.match_substring_regex(pa.array(words, pa.large_string()), _ANY).fill_null(False)
        words = words[np.asarray(matches)]
        for word, rows in words[words.str.len() < 30].groupby(words).groups.items():
            subtotal = re.fullmatch(r"(?i)(sub-?)?total\W*", word) and len(rows) <= len(frame) / 4
            if len(rows) == 1 or subtotal:
                named = dict.fromkeys(rows, (name, word)) | named
    return dict(sorted(named.items())) if len(named) <= 1000 else {}


def _is_statistic(word: str, cells: list[tuple[float, np.ndarray]]) -> bool:
    """Whether most cells are what `word` says of the rest of their column, to the digits given."""
    cells = [(value, rest) for value, values in cells if len(rest := values[~np.isnan(values)]) > 1]
    statistics = [statistic for name, some in _NAMES.items() if name.fullmatch(word) for statistic in some]
    return bool(cells) and any(
        np.mean([_rounds_to(statistic(rest), value) for value, rest in cells]) > 0.6 for statistic in statistics
    )


def _is_sum(cells: list[tuple[float, np.ndarray]]) -> bool:
    """Whether a row without a telling name is the sum of those above, in two or more columns and beyond chance."""
    cells = [(value, rest) for value, rest in cells if not np.isnan(value) and np.isfinite(rest).sum() > 4]
    sums = [abs(value) > 2 * np.nanmax(np.abs(rest)) and _rounds_to(np.nansum(rest), value) for value, rest in cells]
    return sum(sums) >= max(2, len(cells) / 2)


def _rounds_to(exact: float, given: float) -> bool:
    digits = next((digits for digits in range(6) if round(given, digits) == given), 6)
    return bool(abs(exact - given) <= 0.51 * 10.0**-digits + 1e-3 * abs(given))
