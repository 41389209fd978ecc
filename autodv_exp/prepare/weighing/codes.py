"""Values that stand for an empty cell: 9 on a scale from 1 to 5, or 0 among blood pressures."""

import numpy as np

from autodv_exp.columns.missing_codes import CODES, SMALL_CODES, stray_values
from autodv_exp.prepare.weighing.dependence import expand

NO_ANSWER = 9
MOST_CODES = 2  # at one end of a column, as 8 and 9 are
APART = 0.2  # the least gap, as a share of the range of the other values
STEPS = 2.5  # and in the steps between those next to it
FEWEST_ROWS, LARGEST_SHARE = 8, 1 / 3  # fewer rows cannot show that they are related
RELATED = 8  # added to the squared z-score that chance reaches once among so many trials


def customary_codes(columns: np.ndarray) -> dict[int, list[float]]:
    """By column, the values such as -999 and 99999 that stand apart from the rest."""
    found: dict[int, list[float]] = {}
    suspects, rest = list(range(len(columns))), columns
    while suspects:  # 98 shows once 99 is gone
        strays = stray_values(suspects, rest)
        suspects = [column for column, (value, _) in strays.items() if value in CODES or value in SMALL_CODES]
        for column in suspects:
            found.setdefault(column, []).append(strays[column][0])
        rest = np.array([np.where(np.isin(columns[c], found[c]), np.nan, columns[c]) for c in suspects])
    return found


def unrelated_values(columns: np.ndarray) -> dict[int, list[float]]:
    """By column, the values that stand apart from the rest in rows that have nothing else in common.

    Real zeros, such as the spending of those who never bought, come with other signs, and are not among them.
    """
    found: dict[int, list[float]] = {}
    if not (apart := [(column, sign * values) for sign in (1, -1) for column, values in _lowest(sign * columns)]):
        return found
    terms, of, _ = expand(columns, 2)
    for column, values in apart:
        filled, has = np.isfinite(columns[column]), np.isin(columns[column], values)
        share = has.sum() / filled.sum()
        squares = (terms @ (filled * (has - share)).astype(np.float32))[of != column] ** 2 / (has.sum() * (1 - share))
        unrelated = has.sum() >= FEWEST_ROWS and squares.max(initial=0) < 2 * np.log(len(terms)) + RELATED
        if share < LARGEST_SHARE and (unrelated or _is_no_answer(columns[column][filled], values)):
            found.setdefault(column, []).extend(sorted(values.tolist()))
    return found


def _is_no_answer(column: np.ndarray, values: np.ndarray) -> bool:
    """Surveys put 9 above their scale. Those who skip one question skip others, and are still no group."""
    return bool(values.max() == column.max() == NO_ANSWER and column.min() >= 0 and (column % 1 == 0).all())


def _lowest(columns: np.ndarray) -> list[tuple[int, np.ndarray]]:
    """The columns whose lowest values stand apart, each with those."""
    ordered = np.sort(columns, axis=1)
    ordered[np.diff(ordered, axis=1, prepend=np.nan) == 0] = np.nan
    values = np.pad(np.sort(ordered, axis=1), ((0, 0), (0, 6)), constant_values=np.nan)[:, : MOST_CODES + 4]
    gaps, top = np.diff(values, axis=1), np.fmax.reduce(columns, axis=1)
    found: dict[int, np.ndarray] = {}
    for count in range(MOST_CODES, 0, -1):
        step = np.fmin.reduce(gaps[:, count : count + 3], axis=1)
        apart = (gaps[:, count - 1] > STEPS * step) & (gaps[:, count - 1] > APART * (top - values[:, count]))
        rows = (columns <= values[:, count - 1, None]).sum(axis=1)
        apart &= (rows >= count * FEWEST_ROWS) | (values[:, 0] == -NO_ANSWER)
        found |= {column: values[column, :count] for column in np.flatnonzero(apart).tolist()}
    return list(found.items())
