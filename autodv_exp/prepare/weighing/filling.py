"""Hot-deck imputation. A mean or median would put all filled cells at one value, where they look like a group."""

import numpy as np

BLOCK = 4096
MOST_EMPTY = 2 / 3  # of a row. With more, its donor would be chosen by trifles, and would decide where it lies


def fill(X: np.ndarray, donors: np.ndarray) -> None:
    """Gives each empty cell of X the value of the nearest donor that has one, or else 0. Both hold rows."""
    hollow = np.isnan(X).mean(axis=1) > MOST_EMPTY
    X[hollow] = np.nan_to_num(X[hollow])
    incomplete, lacking = np.flatnonzero(np.isnan(X).any(axis=1)), np.isnan(donors)
    known = np.nan_to_num(donors).astype(np.float64)
    squares = np.where(lacking, (known**2).sum(axis=0) / np.maximum((~lacking).sum(axis=0), 1), known**2)
    for start in range(0, len(incomplete), BLOCK):
        rows = X[which := incomplete[start : start + BLOCK]]
        empty = np.isnan(rows)
        # Rounded, so that equally near donors are told apart by their order, whichever rows come together.
        distances = (~empty @ squares.T - 2 * np.nan_to_num(rows) @ known.T).round(6)
        nearest = distances.argmin(axis=1)
        rows[empty] = donors[nearest][empty]
        for column in np.flatnonzero(np.isnan(rows).any(axis=0)):
            left = np.isnan(rows[:, column])
            rows[left, column] = known[np.where(lacking[:, column], np.inf, distances[left]).argmin(axis=1), column]
        X[which] = rows
