"""How much each column counts. Groups are what makes columns depend on each other, as in a latent class model."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from autodv_exp.prepare.weighing.coordinates import spaces
from autodv_exp.prepare.weighing.dependence import dependence
from autodv_exp.prepare.weighing.modes import has_modes
from autodv_exp.prepare.weighing.order import deviation, distinct, smaller
from autodv_exp.prepare.weighing.scales import Scales

FEWEST_ROWS = 50  # to tell anything about a column
FEW_VALUES = 10  # up to which the steps between a column's values are gaps on the map
HEAP = 0.25  # the share of the cells from which one value makes such a gap
FAINT = 0.05  # the squared correlation under which a table's dependence, however certain, is too faint to map
WEAK = 0.2  # the weight under which a column is set aside: chance gives as much
TRACE = 0.15  # the weight that unrelated quantities share, so that the map of one column is no thread
ALIKE = 3  # the ratio of widths within which two or three quantities are taken for coordinates


class Weighing(NamedTuple):
    scales: Scales
    weights: np.ndarray  # up to 1
    aside: np.ndarray  # for each column, whether it was set aside
    shared: np.ndarray  # and whether it keeps its scale beside others
    independent: bool  # whether no column depends on another or has modes
    groupless: bool  # whether what remains of those is a lattice or a thread, whose gaps would pass for groups
    asked: np.ndarray  # for each column, whether the user gave its weight

    def overruled(self, which: np.ndarray, weight: float) -> Self:
        """With the weight that the user gave to some columns."""
        weights, aside = np.where(which, weight, self.weights), np.where(which, weight == 0, self.aside)
        groupless = self.groupless and weight == 0
        return self._replace(weights=weights, aside=aside, asked=self.asked | which, groupless=groupless)


def weigh(columns: np.ndarray, owners: np.ndarray, names: Sequence[str], *, equal: bool = False) -> Weighing:
    """`owners` and `names` say which column of the table each is made of. With `equal`, all count the same."""
    scales, smooth = Scales.fit(columns), _are_quantities(columns)
    scales.unit[np.bincount(owners)[owners] > 1] *= np.sqrt(2)  # two values of a category differ in two indicators
    strengths, certain = dependence(columns, owners)
    modes = has_modes(scaled := scales.apply(columns))
    judged = not equal and columns.shape[1] >= FEWEST_ROWS
    independent = judged and not (modes.any() or (certain and strengths.max() > FAINT))

    weights = np.ones(len(columns))
    if independent and smooth.any():
        weights = smooth.astype(float)
    elif judged and not independent:
        weights = np.where(modes, 1, np.sqrt(strengths / (1 + strengths)))
        weights = _without_slices(weights / weights.max(), smooth, deviation(scaled)[:, 0])

    shared, quantities = np.zeros(len(columns), bool), np.flatnonzero(smooth)
    found = spaces([names[at] for at in quantities.tolist()], columns[quantities], strengths[quantities] > 0)
    plane = [] if weights[~smooth].any() else _plane(columns, quantities, scales)
    for which in [quantities[space] for space in found] or plane:
        scales.share(which, columns)
        weights[which], shared[which] = 1, True
    aside = weights == 0
    weights[aside & smooth] = TRACE / np.sqrt(max(1, (aside & smooth).sum()))
    return Weighing(scales, weights, aside, shared, independent, independent and smooth.sum() < 2, np.zeros_like(aside))


def _are_quantities(columns: np.ndarray) -> np.ndarray:
    """Whether each column spreads its rows out. One that is often zero, say, parts them as a flag does."""
    commonest = (np.arange(columns.shape[1]) - smaller(np.sort(columns, axis=1))).max(axis=1) + 1
    return (distinct(columns) > FEW_VALUES) & (commonest < HEAP * np.isfinite(columns).sum(axis=1))


def _without_slices(weights: np.ndarray, smooth: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Keeps the steps of a few-valued column from cutting groups into slices.

    Among quantities, neighbours lie close, so a flag that only leans towards a group cuts it in two: weak ones must
    fall steeply. Among other flags it is the strongest few that would cut, so their weights are evened out.
    """
    weights = np.where(weights < WEAK, 0, weights)
    variances = (weights * widths) ** 2
    weights = np.where(smooth, weights, weights ** (0.5 + 2 * variances[smooth].sum() / variances.sum()))
    return np.where(weights < WEAK, 0, weights)


def _plane(columns: np.ndarray, quantities: np.ndarray, scales: Scales) -> list[np.ndarray]:
    """A table's only two or three quantities, if they are of like width and not skewed: points in a plane or space."""
    if len(quantities) not in (2, 3) or scales.knee[quantities].any():
        return []
    widths = deviation(columns[quantities])
    return [quantities] if widths.max() < ALIKE * widths.min() else []
