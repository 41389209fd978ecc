"""How much each column says about the others, in any shape: a trend, a ring, a spiral.

Each column's ranks are expanded in orthonormal cosines, as in a smooth test of independence. The squared correlations
between two columns' terms sum to their mean square contingency. Only those that chance does not explain are counted.
"""

from typing import NamedTuple

import numpy as np

from autodv_exp.prepare.weighing.order import deviation, distinct, mean, ranks

MOST_DEGREES = 8
MOST_TERMS = 500  # that each column is compared with
KURTOSIS = 8  # past which a term is damped: that of a flag which a tenth of the rows have
LIKELY, CERTAIN = 3, 13  # added to the squared z-score that chance reaches once among so many trials


class Dependence(NamedTuple):
    strengths: np.ndarray  # for each column, the sum of its squared correlations with the others
    certain: bool  # whether chance is ruled out for the table as a whole


def dependence(columns: np.ndarray, owners: np.ndarray) -> Dependence:
    """Columns of one owner, such as the indicators of one category, are not compared with each other."""
    terms, of, degrees = expand(columns)
    filled = np.isfinite(columns).astype(np.float32)
    others = np.arange(len(terms))[:: 1 + len(terms) // (MOST_TERMS + 1)]
    rows = (filled @ filled[of[others]].T)[of]
    squares = (terms @ terms[others].T) ** 2 / np.maximum(rows, 1) * (owners[of, None] != owners[of[others]])
    # Simple shapes are likelier than intricate ones, so they need less evidence.
    trials = np.log(min(len(columns), MOST_TERMS))
    chance = 2 * trials + 3 * (np.log(degrees)[:, None] + np.log(degrees[others]))
    excess = np.where(squares > chance + LIKELY, squares - (chance + LIKELY) / 2, 0)
    strengths = np.bincount(of, excess.sum(axis=1), len(columns)) / columns.shape[1]
    return Dependence(strengths, bool((squares > chance + 2 * np.log(len(columns)) + CERTAIN).any()))


def expand(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The terms, of mean 0 and variance up to 1, with 0 in empty cells; each term's column; and its degree."""
    angles, values = (np.pi * ranks(columns)).astype(np.float32), distinct(columns)
    terms: list[np.ndarray] = []
    of: list[np.ndarray] = []
    for degree in range(1, MOST_DEGREES + 1):
        which = np.flatnonzero(values > degree)
        if terms and sum(map(len, of)) + len(which) > MOST_TERMS:
            break
        term = np.cos(degree * angles[which])
        term -= mean(term)
        for lower, theirs in zip(terms, of, strict=True):
            shared = lower[np.searchsorted(theirs, which)]
            term -= mean(term * shared) * shared
        terms.append((term / np.maximum(deviation(term), 1e-4)).astype(np.float32))
        of.append(which)
    stacked = np.vstack(terms)
    # Two rare values meet by chance far more often than a z-score says.
    stacked /= np.sqrt(np.maximum(mean((stacked * stacked) ** 2) / KURTOSIS, 1))
    degrees = np.repeat(np.arange(len(terms)) + 1, list(map(len, terms)))
    return np.nan_to_num(stacked), np.concatenate(of), degrees
