"""How much each column says about the others, in any shape: a trend, a ring, a spiral.

Each column's ranks are expanded in orthonormal cosines, as in a smooth test of independence. The squared correlations
between two columns' terms sum to their mean square contingency. Only those that chance does not explain are counted.
"""

from typing import NamedTuple

import numpy as np

from autodv_exp.prepare.weighing.order import distinct, ranks

MOST_DEGREES = 8
MOST_TERMS = 500  # that each column is compared with
KURTOSIS = 8  # past which a term is damped: that of a flag which a tenth of the rows have
LIKELY = 3  # added to the squared z-score that chance reaches once among a column's trials
CERTAIN = 10  # and added to that among all trials


class Dependence(NamedTuple):
    strengths: np.ndarray  # for each column, the sum of its squared correlations with the others
    certain: bool  # whether chance is ruled out for the table as a whole


def dependence(columns: np.ndarray, owners: np.ndarray) -> Dependence:
    """Columns of one owner, such as the indicators of one category, are not compared with each other."""
    terms, of, degrees = expand(columns)
    filled = np.isfinite(columns).astype(np.float32)
    others = np.arange(len(terms))[:: 1 + len(terms) // (MOST_TERMS + 1)]
    rows = columns.shape[1] if filled.all() else np.maximum(filled @ filled[of[others]].T, 1)[of]
    squares = (terms @ terms[others].T) ** 2 / rows * (owners[of, None] != owners[of[others]])
    # Simple shapes are likelier than intricate ones, so they need less evidence.
    chance = (np.log(min(len(columns), MOST_TERMS)) + 3 * np.log(degrees) + LIKELY / 2).astype(np.float32)
    thresholds = chance[:, None] + chance[others]
    excess = (squares - thresholds / 2) * (squares > thresholds)
    strengths = np.bincount(of, excess.sum(axis=1), len(columns)) / columns.shape[1]
    return Dependence(strengths, bool((squares - thresholds).max(initial=0) > 2 * np.log(len(columns)) + CERTAIN))


def expand(columns: np.ndarray, most_degrees: int = MOST_DEGREES) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The terms, of mean 0 and variance up to 1, with 0 in empty cells; each term's column; and its degree."""
    filled, values = np.isfinite(columns).astype(np.float32), distinct(columns)
    angles, counts = np.nan_to_num(np.pi * ranks(columns)).astype(np.float32), np.maximum(filled.sum(axis=1), 1)
    # A column of k values has k - 1 terms. Wide tables get only the first few.
    has = values > np.arange(most_degrees + 1)[:, None]
    has = has[: max(2, 1 + np.searchsorted(has[1:].sum(axis=1).cumsum(), MOST_TERMS, "right"))]

    def mean_product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return (np.einsum("ij,ij->i", a, b) / counts)[:, None]

    terms = [filled]
    for degree in range(1, len(has)):
        term = np.cos(degree * angles) * filled
        for lower in terms:
            term -= mean_product(term, lower) * lower
        terms.append(term * (has[degree, :, None] / np.sqrt(mean_product(term, term) + 1e-8)))
    for term in terms[1:]:  # two rare values meet by chance far more often than a z-score says
        term /= np.sqrt(np.maximum(mean_product(term * term, term * term) / KURTOSIS, 1))
    degrees, of = np.nonzero(has[1:])
    return np.array(terms[1:])[degrees, of], of, degrees + 1
