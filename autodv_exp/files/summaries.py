"""Tells rows of totals, means and spreads from rows of data: by their values, and not by their names alone."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from autodv_exp.columns.values import as_numbers
from autodv_exp.notes import Note, listing

COLUMNS_CHECKED = 30
LAST_ROWS = 10
MOST_WORK = 2_000_000  # named rows times rows, beyond which only the last named ones are checked
Statistic = Callable[[np.ndarray], float]
_SPREADS: list[Statistic] = [np.std, lambda values: values.std(ddof=1)]
_TOTAL = r"(.* )?(sub-?)?totals?( .*)?|sum|summe|gesamt\w*|somme|suma|totale|totaal"
_STATISTICS: dict[str, list[Statistic]] = {
    _TOTAL: [np.sum],
    r"(\w+ )?(means?|averages?|avg)( values?| of .*| ?[±(].*)?|mittelwert|moyenne|media|promedio": [np.mean],
    r"all|overall": [lambda values: values.sum(), np.mean],  # unlike a total, it may well be a class
    r"median|50%": [np.median],
    r"s\.?d|st(an)?d(ard)?\.? ?(dev\w*)?|stdev\w*": _SPREADS,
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


Cells = list[tuple[float, np.ndarray]]  # a row's numbers, each with the rest of its column


def summary_rows(frame: pd.DataFrame, notes: list[Note]) -> np.ndarray:
    """The rows of a table that are data. The others, and any that only have a summary's name, go into `notes`."""
    frame = frame.iloc[:, :COLUMNS_CHECKED]
    named = _named_rows(frame)
    body = np.setdiff1d(np.arange(len(frame)), list(named), assume_unique=True)
    if len(body) < 3:
        return np.arange(len(frame))
    numbers, labels = {}, {}
    for name, column in frame.items():
        top = column.iloc[body[:200]]
        if column.dtype.kind in "iuf" or np.isfinite(as_numbers(top)).sum() > top.notna().sum() / 2:
            numbers[name] = as_numbers(column)
        elif top.notna().mean() > 0.8:
            labels[name] = column

    def cells(row: int, others: np.ndarray) -> Cells:
        pairs = ((values[row], values[others]) for values in numbers.values() if not np.isnan(values[row]))
        return [(value, rest) for value, values in pairs if len(rest := values[~np.isnan(values)]) > 1]

    found, named_only = {}, {}
    for row, (home, word) in named.items():
        # A row of data has labels like the others'. A summary has none, or its name stands where a number should.
        others = [column for name, column in labels.items() if name != home]
        unlabelled = bool(others) and all(str(c.iloc[row]) == word or pd.isna(c.iloc[row]) for c in others)
        labelled = any(column.iloc[body[:5000]].eq(column.iloc[row]).sum() > 1 for column in others)
        statistics = [statistic for name, some in _NAMES.items() if name.fullmatch(word) for statistic in some]
        above = body[body < row]
        group = above[np.flatnonzero(np.diff(above, prepend=-2) > 1)[-1] :] if len(above) else above
        whole, total = cells(row, body), np.sum in statistics
        at_end = row > body[-1] and [*named.values()].count((home, word)) == 1
        if (
            any(_are(statistics, part, closely=labelled or not at_end) for part in (whole, cells(row, group)))
            or ((unlabelled or home in numbers) and (at_end or total))
            or (total and whole and np.mean([abs(value) > np.abs(rest).max() for value, rest in whole]) > 0.5)
        ):
            found[row] = word
        elif at_end or total:
            named_only[row] = word

    # Whatever they are called, the last rows are a summary from one on that is the sum, spread or mean of those above.
    sample = body[:: 1 + len(body) // 20_000]
    for position in range(max(5, len(body) - LAST_ROWS), len(body)):
        row, above = body[position], body[:position]
        if not _may_sum_up([(values[row], values[sample[sample < row]]) for values in numbers.values()]):
            continue
        own, below = cells(row, above), [cells(later, above) for later in body[position:]]
        unlabelled = any(pd.isna(column.iloc[row]) and column.iloc[above].notna().all() for column in labels.values())
        spread = any(_are(_SPREADS, later, closely=True) for later in below)
        is_mean = (unlabelled or spread) and _are([np.mean], own, closely=True)
        if is_mean or _are([np.sum, *_SPREADS], own, closely=True):
            found |= {later: f"row {later + 1:,} of the data" for later in body[position:]}
            break
    if found:
        text = f"Left out, rows that sum up the others ({len(found):,})"
        notes.append(Note("lost rows", text, cases=listing(found.values())))
    if named_only:
        text = "Mapped, as their values are not a summary of the others"
        notes.append(Note("rows", text, cases=listing(named_only.values())))
    return np.setdiff1d(np.arange(len(frame)), list(found), assume_unique=True)


def _named_rows(frame: pd.DataFrame) -> dict[int, tuple[str, str]]:
    """Rows with a summary's name in one of the first columns. A name that many rows have, as a rating may, is none."""
    named: dict[int, tuple[str, str]] = {}
    for name in (name for name, dtype in frame.dtypes[:3].items() if dtype.kind in "OU"):
        words = frame[name].astype(str).reset_index(drop=True)
        matches = pc.match_substring_regex(pa.array(words, pa.large_string()), _ANY).fill_null(False)
        words = words[np.asarray(matches)]
        for word, rows in words[words.str.len() < 30].groupby(words).groups.items():
            if len(rows) <= min(max(1, len(frame) / 8), 500 if re.search("(?i)total", word) else 30):
                named = dict.fromkeys(rows, (name, word)) | named
    return (
        dict(sorted(named.items()))
        if len(named) * len(frame) <= MOST_WORK
        else dict(sorted(named.items())[-LAST_ROWS:])
    )


def _may_sum_up(cells: Cells) -> bool:
    """A quick test on a sample of the rows: whether most numbers are beyond all others, or at their mean or spread."""
    near = [
        abs(value) > np.abs(rest).max() or min(abs(value - rest.mean()), abs(value - rest.std())) < rest.std() / 5
        for value, values in cells
        if not np.isnan(value) and len(rest := values[~np.isnan(values)]) > 1
    ]
    return bool(sum(near) >= max(2, len(near) / 2))


def _are(statistics: Sequence[Statistic], cells: Cells, *, closely: bool) -> bool:
    """Whether most cells are one of these statistics of their column, to the digits given.

    `closely` asks for so many cells and digits that it cannot be chance.
    """
    for statistic in statistics:
        chances = [_chance(statistic(rest), value, rest) for value, rest in cells]
        matched = [chance for chance in chances if chance is not None]
        if len(matched) > 0.6 * len(cells) and (not closely or np.prod([c for c in matched if c < 0.1]) < 1e-5):
            return True
    return False


def _chance(exact: float, given: float, rest: np.ndarray) -> float | None:
    """How likely a value like the rest is to match as `given` matches `exact`; None if it does not."""
    digits = next((digits for digits in range(6) if round(given, digits) == given), 6)
    tolerance = 0.51 * 10.0**-digits + 1e-6 * abs(given)
    if abs(exact - given) > tolerance:
        return None
    if abs(given) > 2 * np.abs(rest).max():
        return 1e-3
    if not digits:  # whole numbers match too easily, as a row of ones does the spread of a scale from 1 to 5
        return 1.0
    return float(min(1, max((np.abs(rest - given) <= tolerance).mean(), tolerance / (rest.std() or tolerance))))
