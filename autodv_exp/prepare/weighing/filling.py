"""Hot-deck imputation. A mean or median would put all filled cells at one value, where they look like a group."""

import numpy as np

BLOCK = 4096
NEAREST = 8  # donors, which take turns over the columns: one alone would gather near-copies of itself
MOST_EMPTY = 2 / 3  # of a row. With more, its donors would be chosen by trifles, and would decide where it lies


def fill(X: np.ndarray, donors: np.ndarray, owners: np.ndarray) -> None:
    """Gives each empty cell of X the value of a near donor that has one, or else 0.

    Both hold rows. Features of one owner, such as a category's indicators, get the same donor.
    """
    hollow = np.isnan(X).mean(axis=1) > MOST_EMPTY
    X[hollow] = np.nan_to_num(X[hollow])
    incomplete, lacking = np.flatnonzero(np.isnan(X).any(axis=1)), np.isnan(donors)
    known = np.nan_to_num(donors).astype(np.float64)
    squares = np.where(lacking, (known**2).sum(axis=0) / np.maximum((~lacking).sum(axis=0), 1), known**2)
    for start in range(0, len(incomplete), BLOCK):
        rows = X[which := incomplete[start : start + BLOCK]]
        empty = np.isnan(rows)
        # Rounded, so that ties fall alike whichever rows come together.
        distances = (~empty @ squares.T - 2 * np.nan_to_num(rows) @ known.T).round(6)
        nearest = _nearest(distances, min(NEAREST, 1 + len(donors) // 20))
        for feature in np.flatnonzero(empty.any(axis=0)):
            cells, without = np.flatnonzero(empty[:, feature]), lacking[:, feature]
            turns = np.roll(nearest[cells], -owners[feature], axis=1)
            chosen = turns[np.arange(len(cells)), without[turns].argmin(axis=1)]
            left = without[chosen]
            chosen[left] = np.where(without, np.inf, distances[cells[left]]).argmin(axis=1)
            rows[cells, feature] = known[chosen, feature]
        X[which] = rows


def _nearest(distances: np.ndarray, count: int) -> np.ndarray:
    nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
    return np.take_along_axis(nearest, np.take_along_axis(distances, nearest, axis=1).argsort(axis=1), axis=1)
