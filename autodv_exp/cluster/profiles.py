"""How the rows of two groups spread along the line between their centres, in several views of the rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from autodv_exp._utils.jit import kernel
from autodv_exp._utils.labels import membership

MOST_ROWS = 400  # of a group, that are projected on one line
STEPS = 8  # bins from one centre to the other
BINS = STEPS + 5  # with two beyond each centre
SMOOTHING = np.maximum(0, 2 - np.abs(np.arange(BINS)[:, None] - 2 - np.arange(STEPS + 1))) / 4


@dataclass(frozen=True)
class Profiles:
    """A weighted sample of the rows of each group."""

    views: list[np.ndarray]  # sampled rows x coordinates
    groups: np.ndarray  # of each sampled row
    weights: np.ndarray  # how many rows each stands for
    centres: list[np.ndarray]  # groups x coordinates, in each view

    @classmethod
    def of(cls, views: list[np.ndarray], groups: np.ndarray, weights: np.ndarray) -> Self:
        views = [np.ascontiguousarray(view, np.float32) for view in views]
        means = membership(groups, weights / np.bincount(groups, weights)[groups])
        return cls(views, groups, weights, [(means @ view).astype(np.float32) for view in views])

    def merged(self, into: np.ndarray) -> Self:
        """With each group in the one that `into` names."""
        sizes = np.bincount(self.groups, self.weights)
        means = np.eye(into.max() + 1, dtype=np.float32)[into].T
        means *= sizes / np.bincount(into, sizes)[into]
        return replace(self, groups=into[self.groups], centres=[means @ own for own in self.centres])

    def features(self, pairs: np.ndarray) -> dict[str, np.ndarray]:
        """Each is views x pairs, for 2 x pairs of groups."""
        counts, sizes = np.bincount(self.groups), np.bincount(self.groups, self.weights)
        members = np.argsort(self.groups, kind="stable"), np.append(0, counts.cumsum()), self.weights, sizes
        moments = np.zeros((len(self.views), pairs.shape[1], 2, 3))
        shares, scratch = np.zeros((*moments.shape[:3], BINS)), np.empty((2, MOST_ROWS, 2))
        for view in range(len(self.views)):
            given = self.views[view], self.centres[view], np.ascontiguousarray(pairs.T, np.int64)
            _project(*given, *members, scratch, moments[view], shares[view])

        start, spread, radius = moments.transpose(3, 2, 0, 1)
        seen = sizes[pairs] / (sizes / counts.clip(max=MOST_ROWS))[pairs].max(axis=0)  # as if sampled at one rate
        density = shares @ SMOOTHING * seen.T[..., None]
        density = density[:, :, 0] + density[:, :, 1, ::-1] + 0.5
        valley, (lower, higher) = density[..., 1:-1].min(axis=2), np.sort([density[..., 0], density[..., -1]], axis=0)
        spread, radius = np.log(np.clip([spread, radius], 4e-4, 400)) / 2
        return {
            "signal": (1 - start.sum(axis=0)).clip(-1),
            "valley": np.log(valley / lower),
            "valley_of_higher": np.log(valley / higher),
            "middle": np.log(density[..., 3:6].mean(axis=2) / np.sqrt(lower * higher)),
            "significance": np.arcsinh(np.sqrt(lower) - np.sqrt(valley)),
            **dict(zip(("spread_a", "spread_b", "radius_a", "radius_b"), (*spread, *radius), strict=True)),
        }


@kernel
def _project(
    rows: np.ndarray,
    centres: np.ndarray,
    pairs: np.ndarray,
    members: np.ndarray,
    starts: np.ndarray,
    weights: np.ndarray,
    sizes: np.ndarray,
    scratch: np.ndarray,
    moments: np.ndarray,
    shares: np.ndarray,
) -> None:
    """For each side of each pair: the mean and variance of its rows' places on the line, their mean squared radius,
    and their histogram. A place runs from 0 at the row's own centre to 1 at the other.

    In many dimensions a row pulls the line its own way, so each is projected as if it had no part in its centre.
    """
    for pair in range(len(pairs)):
        for side in range(2):
            own, other = pairs[pair, side], pairs[pair, 1 - side]
            count, length, total = starts[own + 1] - starts[own], 1e-30, 0.0
            taken = min(count, MOST_ROWS)
            for column in range(rows.shape[1]):
                length += (centres[other, column] - centres[own, column]) ** 2
            for at in range(taken):
                row, along, radius = members[starts[own] + at * count // taken], np.float32(0), np.float32(0)
                for column in range(rows.shape[1]):
                    offset = rows[row, column] - centres[own, column]
                    along += offset * (centres[other, column] - centres[own, column])
                    radius += offset * offset
                place = (along + radius * weights[row] / max(1.0, sizes[own] - weights[row])) / length
                scratch[side, at, 0], scratch[side, at, 1] = place, weights[row]
                moments[pair, side, 0] += weights[row] * place
                moments[pair, side, 2] += weights[row] * radius / length
                total += weights[row]
            moments[pair, side, 0] /= total
            moments[pair, side, 2] /= total
            for at in range(taken):
                scratch[side, at, 1] /= total
        signal = max(0.05, 1 - moments[pair, 0, 0] - moments[pair, 1, 0])
        for side in range(2):
            own = pairs[pair, side]
            for at in range(min(starts[own + 1] - starts[own], MOST_ROWS)):
                place = (scratch[side, at, 0] - moments[pair, side, 0]) / signal
                moments[pair, side, 1] += scratch[side, at, 1] * place * place
                shares[pair, side, int(min(max(place * STEPS + 2.5, 0.0), BINS - 1.0))] += scratch[side, at, 1]
