"""What sets some rows apart from others: genes, phrases or columns, each with the figures that pandas would give."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp.explain.phrases import is_within
from autodv_exp.explain.variables import Variables

MOST_MARKERS = 10
LEAST_EFFECT = 0.3
LEAST_FILLED = 0.1  # the share of a cluster's cells that a marker's figures must come from
FOLD_FLOORS = {"genes": 0.1, "phrases": 0.005}  # added to the others' mean, so that a fold change stays finite
WHOLE_PHRASE = 0.6  # a phrase replaces a part of it, if it is in this share of the rows that hold the part
CELLS_AT_ONCE = 2**18
COLUMNS = ["cluster", "feature", "effect", "inside", "outside", "median_inside", "median_outside", "filled"]


class Marker(NamedTuple):
    """One variable in some rows and in the others. The figures of a number are those of its filled cells."""

    feature: str
    effect: float  # Cohen's d, by the pooled standard deviation
    inside: float  # the means
    outside: float
    median_inside: float  # NaN unless the column is skewed
    median_outside: float
    filled: int  # of the rows inside

    @property
    def by_medians(self) -> bool:
        return abs(self.median_inside - self.median_outside) > 0

    @property
    def usual(self) -> tuple[float, float]:
        """The usual value inside and outside: the medians where those tell the two apart, and else the means."""
        return (self.median_inside, self.median_outside) if self.by_medians else (self.inside, self.outside)


class Moments:
    """For each group of rows and each variable: the count of values, their sum, and the sum of their squares."""

    def __init__(self, variables: Variables, groups: np.ndarray) -> None:
        """`groups` counts from 0, and has a number for each of all rows."""
        values, rows = variables.values, np.arange(len(variables.rows))
        members = sparse.csc_array((variables.weights, (groups[variables.rows], rows)), (groups.max() + 1, len(rows)))
        self.origin = np.zeros(values.shape[1])  # what the values are taken from, so that large ones keep their digits
        self.table = np.zeros((3, members.shape[0], values.shape[1]))
        if sparse.issparse(values):
            # Squaring sorts the indices in place, so they must not be shared with the original's.
            values, by_group = sparse.csr_array(values, dtype=np.float64, copy=True), members.tocsr()
            self.table[0] = by_group.sum(axis=1)[:, None]
            self.table[1:] = (by_group @ values).toarray(), (by_group @ values.power(2)).toarray()
            return
        step = max(members.shape[0], CELLS_AT_ONCE // max(1, values.shape[1]))
        self.origin = np.where(variables.is_share, 0, np.nan_to_num(np.fmin.reduce(values[:100], dtype=float)))
        for start in range(0, len(rows), step):
            block = np.subtract(values[start : start + step], self.origin, order="C")
            known = ~np.isnan(block)
            block[~known] = 0
            self.table += [members[:, start : start + step] @ part for part in (known, block, block**2)]


class Contrast:
    """Some rows against others, from the moments of both sides."""

    def __init__(
        self, variables: Variables, origin: np.ndarray, own: np.ndarray, others: np.ndarray, size: int
    ) -> None:
        self.variables, self.origin, self.own, self.others, self.size = variables, origin, own, others, size

    def best(self, most: int) -> tuple[np.ndarray, np.ndarray]:
        """The variables that set the rows apart, best first, and how well."""
        variables, own, others = self.variables, self.own, self.others
        floor, columns = FOLD_FLOORS.get(variables.kind), np.arange(own.shape[1])
        if floor:  # only what is higher counts, which spares most of the work
            columns = np.flatnonzero(own[1] * others[0] > others[1] * own[0])
            own, others = own[:, columns], others[:, columns]
        with np.errstate(invalid="ignore", divide="ignore"):
            inside, outside = own[1] / own[0], others[1] / others[0]
            # Unlike in Cohen's d, both sides' variances count alike, or a rare value would lead in a small cluster.
            variance = (own[2] / own[0] - inside**2 + others[2] / others[0] - outside**2) / 2
            effect = (inside - outside) / np.sqrt(np.maximum(variance, (inside - outside) ** 2 / 400))
            strength = np.where(variables.is_share[columns], effect, np.abs(effect)) * own[0] / self.size
            clear = np.flatnonzero((strength >= LEAST_EFFECT) & (own[0] >= LEAST_FILLED * self.size))
        if floor:  # weighing by the fold change keeps out what is high everywhere: ribosomal genes, common words
            means = inside + self.origin[columns], outside + self.origin[columns]
            strength *= np.log1p(means[0].clip(min=0) / (np.abs(means[1]) + floor))
        best = clear[np.argsort(-strength[clear], kind="stable")[: 4 * most]]
        if variables.kind == "phrases":
            best = best[_whole_phrases([variables.names[at] for at in columns[best]], inside[best])]
        return columns[best[:most]], strength[best[:most]]

    def markers(self, columns: np.ndarray, rows: np.ndarray, other_rows: np.ndarray | None = None) -> list[Marker]:
        """The figures of these variables. The rows are positions in the variables' rows; the others, all the rest."""
        (count, sums, squares), (other_count, other_sums, other_squares) = self.own[:, columns], self.others[:, columns]
        with np.errstate(invalid="ignore", divide="ignore"):
            inside, outside = sums / count, other_sums / other_count
            scatter = squares - sums * inside + other_squares - other_sums * outside
            scatter[scatter < 1e-13 * (squares + other_squares)] = 0
            effect = (inside - outside) / np.sqrt(scatter / (count + other_count - 2))
        figures = zip(
            columns, effect, inside + self.origin[columns], outside + self.origin[columns], count, strict=True
        )
        return [
            Marker(self.variables.names[at], d, a, b, *self.variables.medians(at, rows, other_rows), round(filled))
            for at, d, a, b, filled in figures
        ]

    def evidence(self, column: int, marker: Marker) -> str:
        """A marker's figures in a few words."""
        if self.variables.kind == "genes":
            return f"{marker.feature} (d = {marker.effect:.1f})"
        if self.variables.is_share[column]:
            return f"{marker.feature}: {_percent(marker.inside)} vs {_percent(marker.outside)}"
        inside, outside = (written(value, abs(np.subtract(*marker.usual))) for value in marker.usual)
        filled = f" (filled in {marker.filled:,} of {self.size:,})" if marker.filled < self.size else ""
        return f"{marker.feature}: {'median ' if marker.by_medians else ''}{inside} vs {outside}{filled}"


def contrast(variables: Variables, rows: np.ndarray, others: np.ndarray, most: int = MOST_MARKERS) -> pd.DataFrame:
    """The markers of some rows against others, best first, each with its evidence. Both are masks over all rows."""
    if (rows & others).any():
        raise ValueError("a row cannot be on both sides of a contrast")
    found = []
    if rows.any() and others.any():
        moments = Moments(variables, rows + 2 * others)
        sides = Contrast(variables, moments.origin, moments.table[:, 1], moments.table[:, 2], rows.sum())
        columns = sides.best(most)[0]
        markers = sides.markers(columns, *(np.flatnonzero(side[variables.rows]) for side in (rows, others)))
        found = [(*marker, sides.evidence(at, marker)) for at, marker in zip(columns, markers, strict=True)]
    return pd.DataFrame(found, columns=[*Marker._fields, "evidence"])


def decimals(step: float) -> int:
    """The places after the point, or if negative before it, that show two digits of a step."""
    return 1 - int(np.floor(np.log10(step))) if step > 0 else 6


def written(value: float, step: float) -> str:
    """A number with enough digits to show a difference of `step`."""
    places = max(0, decimals(step))
    if places > 6 or abs(value) > 1e15:
        return f"{value:.3g}"
    return f"{value:z,.{places * (value % 1 != 0)}f}"


def _percent(share: float) -> str:
    """Only all rows are 100%, and only none are 0%."""
    return "<1%" if 1e-9 < share <= 0.005 else ">99%" if 0.995 <= share < 1 - 1e-9 else f"{abs(share):.0%}"


def _whole_phrases(phrases: list[str], shares: np.ndarray) -> np.ndarray:
    """The positions of the phrases that are no mere part of another, which takes the place of its best part."""
    order: dict[int, None] = {}
    for at in range(len(phrases)):
        wholes = (
            other
            for other in np.flatnonzero(shares >= WHOLE_PHRASE * shares[at]).tolist()
            if is_within(phrases[at], phrases[other])
        )
        order[max(wholes, key=lambda other: (len(phrases[other]), shares[other]), default=at)] = None
    return np.array(list(order), int)
