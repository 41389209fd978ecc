"""One scale for all columns, on which neither skew nor rarity puts rows far from the rest."""

from typing import NamedTuple, Self

import numpy as np

from autodv_exp.prepare.weighing.order import deviation, mean, quantiles

SKEWED = 0.8
GAIN = 0.05  # of log-likelihood for each row, which a logarithm must bring
POINTS = (np.arange(100) + 0.5) / 100  # the quantiles that stand for a column
TAIL = 4.0


class Scales(NamedTuple):
    """For each column, the map from x to (arcsinh((x - origin) / knee) - centre) / unit.

    That is a logarithm from the knee on, and has a value for every x. A knee of 0 leaves the arcsinh out.
    """

    origin: np.ndarray
    knee: np.ndarray
    centre: np.ndarray
    unit: np.ndarray
    tail: np.ndarray  # the units past which distances grow by their logarithm, so that no cell outweighs its row

    @classmethod
    def fit(cls, columns: np.ndarray) -> Self:
        """The unit is the standard deviation, or half the usual distance of other values from the median if larger.

        So two values lie 2 apart however rare one is, and so do the zeros and the rest of a column that is mostly 0.
        """
        origin, knee = _logarithms(columns)
        bent = _bend(columns, origin, knee)
        low, median, high = np.hsplit(quantiles(bent, [0.005, 0.5, 0.995]), 3)
        step = np.nan_to_num(quantiles(np.where(bent == median, np.nan, np.abs(bent - median)), [0.5]))
        inner = np.clip(bent, low, high)
        unit = np.maximum(deviation(inner), step / 2)
        return cls(origin, knee, mean(inner)[:, 0], np.where(unit > 0, unit, 1)[:, 0], np.full(len(unit), TAIL))

    def apply(self, columns: np.ndarray) -> np.ndarray:
        scaled = (_bend(columns, self.origin, self.knee) - self.centre[:, None]) / self.unit[:, None]
        far = np.nonzero(np.abs(scaled) > self.tail[:, None])
        tail = self.tail[far[0]]
        scaled[far] = np.copysign(tail + np.log1p(np.abs(scaled[far]) - tail), scaled[far])
        return scaled

    def drawn_in(self, units: float) -> np.ndarray:
        """Where, in each column, a value ends up that lies so many units out."""
        return np.minimum(units, self.tail + np.log1p(np.maximum(units - self.tail, 0)))

    def share(self, which: np.ndarray, columns: np.ndarray) -> None:
        """Gives some of the columns one linear scale, that of the widest, so that they keep their geometry."""
        self.origin[which], self.knee[which], self.tail[which] = mean(columns[which])[:, 0], 0, np.inf
        self.centre[which], self.unit[which] = 0, deviation(columns[which]).max()


def _bend(columns: np.ndarray, origin: np.ndarray, knee: np.ndarray) -> np.ndarray:
    bent, skewed = columns - origin[:, None], knee > 0
    bent[skewed] = np.arcsinh(bent[skewed] / knee[skewed, None])
    return bent


def _logarithms(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The origin and knee under which each skewed column is likeliest, as one or two normal groups.

    With one group alone, a small group far from the rest would pass for a long tail, and be drawn in.
    """
    points = np.nan_to_num(quantiles(columns, POINTS))
    skew = mean(((points - mean(points)) / np.maximum(deviation(points), 1e-300)) ** 3)[:, 0]
    origin, knee = np.where(skew > 0, points[:, 0], points[:, -1]), np.zeros(len(columns))
    skewed = np.flatnonzero(np.abs(skew) > SKEWED)
    lengths = (columns[skewed] - origin[skewed, None]) * np.sign(skew[skewed, None])
    lengths = quantiles(np.where(lengths > 0, lengths, np.nan), POINTS)  # a heap at the origin would favour any knee
    # A knee below most values would open a gap between them and such a heap.
    knees = np.hstack([1e3 * lengths[:, -1:], np.geomspace(lengths[:, 75], lengths[:, 5], 6, axis=1)])
    scores = _likelihood(lengths[:, None] / knees[:, :, None]) - np.log(knees)
    best = np.take_along_axis(knees, scores.argmax(axis=1)[:, None], axis=1)[:, 0]
    knee[skewed] = np.where(scores.max(axis=1) > scores[:, 0] + GAIN, best, 0)
    return origin, knee


def _likelihood(ordered: np.ndarray) -> np.ndarray:
    """The mean log-likelihood of sorted values whose arcsinh is normal, or is so on each side of the best cut."""
    bent, count = np.arcsinh(ordered), np.arange(1, ordered.shape[-1] + 1)
    slopes = 1 / np.hypot(1, ordered)
    grain = (0.25 * ordered[..., [len(count) // 10]] * slopes) ** 2  # equal values are no group of no spread

    def of_first(values: np.ndarray, grain: np.ndarray) -> np.ndarray:
        variance = np.cumsum(values**2 + grain, axis=-1) / count - (np.cumsum(values, axis=-1) / count) ** 2
        return count * (np.log(count / len(count)) - np.log(np.maximum(variance, 1e-300)) / 2)

    below, above = of_first(bent, grain), of_first(bent[..., ::-1], grain[..., ::-1])[..., ::-1]
    cuts = (below[..., :-1] + above[..., 1:])[..., 2:-2]
    return np.maximum(below[..., -1], cuts.max(axis=-1)) / len(count) + np.log(slopes).mean(axis=-1)
