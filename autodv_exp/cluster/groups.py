"""What the merge network reads: the features of two groups that touch. None depends on the rows' scale or rotation."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from autodv_exp._utils.labels import some_of_each
from autodv_exp.cluster.profiles import Profiles
from autodv_exp.layout.edge_network import REGIMES
from autodv_exp.layout.network import Layout
from autodv_exp.neighbors.distances import squared_distances

FEATURES = 106
CANDIDATES = 4  # a group may merge with so many of those that it is most strongly tied to
SAMPLE_ROWS, FEWEST_OF_LEAF = 4096, 16
MOST_ROWS = 20_000  # the largest training case: larger counts are read as if the data set had so many rows
MOST_REPEATS = 20  # of a row, that count
WALKS = (2, 8, 32)  # steps, in the graph of the leaves
ROW_VALUES = ("spacing", "map_spacing", "hubness", "growth", "ties", "remoteness", "repeats", *REGIMES)
BORDER_VALUES = ("spacing", "map_spacing", "hubness", "repeats", "map_length")
LEAF_FEATURES = ("valley", "middle", "spread_a", "spread_b")  # of the leaves on either side of a border


@dataclass(frozen=True)
class Groups:
    """Sums over each group's rows, and over the edges between each two groups, so that a merge only adds."""

    sizes: np.ndarray
    sums: np.ndarray  # groups x ROW_VALUES
    volumes: np.ndarray  # the weight of all edges of the group's rows
    peaks: np.ndarray  # the mean spacing in the group's densest leaf
    pairs: np.ndarray  # 2 x borders: the two groups
    borders: np.ndarray  # borders x sums: edges, weight, mutual edges, BORDER_VALUES, then those of `_with_leaves`
    narrowest: np.ndarray  # borders x 2: the least spacing, and the least length on the map, of any edge
    walks: np.ndarray  # WALKS x groups x leaves: where random walks from the group end
    profiles: Profiles
    whole: np.ndarray  # features of the data set

    @classmethod
    def of(cls, rows: np.ndarray, repeats: np.ndarray, layout: Layout, leaves: np.ndarray, strays: np.ndarray) -> Self:
        """The leaves as groups. In the profiles a neighbour stands in for each stray, which would move its centre."""
        repeats = (repeats / repeats.min()).clip(max=MOST_REPEATS)  # on a lattice, these are the density
        values, sizes = _row_values(rows, layout) | {"repeats": np.log(repeats)}, np.bincount(leaves)
        edges = layout.graph.tocoo(copy=False)
        crossing = np.flatnonzero((edges.row < edges.col) & (leaves.take(edges.row) != leaves.take(edges.col)))
        i, j, weights = edges.row[crossing], edges.col[crossing], edges.data[crossing]
        mutual = (layout.neighbours[i] == j[:, None]).any(axis=1) & (layout.neighbours[j] == i[:, None]).any(axis=1)
        at_edge = {name: (values[name][i] + values[name][j]) / 2 for name in BORDER_VALUES[:-1]}
        length = np.linalg.norm(layout.embedding[i] - layout.embedding[j], axis=1)
        at_edge["map_length"] = np.log(length / _map_unit(layout) + 0.1)
        sums = np.stack([np.ones(len(i)), weights, mutual, *(weights * at_edge[name] for name in BORDER_VALUES)], 1)
        least = np.c_[np.maximum(values["spacing"][i], values["spacing"][j]), at_edge["map_length"]]

        sample = some_of_each(leaves, np.maximum(FEWEST_OF_LEAF, sizes * SAMPLE_ROWS // len(rows)))
        shown = np.where(strays[sample], layout.neighbours[sample, -1], sample)
        views = [rows[shown], layout.smooth_view(rows, shown), layout.embedding[shown]]
        stand_for = repeats[sample] * (sizes / np.bincount(leaves[sample]))[leaves[sample]]
        profiles = Profiles.of(views, leaves[sample], stand_for)
        totals = np.stack([np.bincount(leaves, values[name]) for name in ROW_VALUES], axis=1)
        volumes = np.bincount(leaves, layout.graph.sum(axis=1))
        whole = [
            np.log(min(len(rows), MOST_ROWS) / 1000),
            np.log(min(rows.shape[1], 30)),
            *totals.sum(0)[3:] / len(rows),
        ]
        whole += [np.log(2 * weights.sum() / volumes.sum() + 0.01), np.log(values["spacing"].std() + 0.01)]
        borders = _summed(leaves[np.stack([i, j])], sums, least)
        walks = _walks(borders[0], borders[1][:, 1], volumes)
        self = cls(sizes, totals, volumes, totals[:, 0] / sizes, *borders, walks, profiles, np.array(whole))
        return self._with_leaves()

    def _with_leaves(self) -> Self:
        """With the profiles of the leaves kept for their borders: a line between large groups misses their bends."""
        chosen = self.candidates()
        found = self.profiles.features(self.pairs[:, chosen])
        found["spread_a"], found["spread_b"] = np.sort([found["spread_a"], found["spread_b"]], axis=0)
        values = np.vstack([np.ones(len(chosen)), *(found[name] for name in LEAF_FEATURES)]).T
        kept = np.zeros((len(self.borders), values.shape[1]))
        kept[chosen] = values * self.borders[chosen, 1:2]
        return replace(self, borders=np.hstack([self.borders, kept]))

    def merged(self, into: np.ndarray) -> Self:
        """With each group in the one that `into` names."""
        members, peaks = np.eye(into.max() + 1)[into].T, np.full(into.max() + 1, np.inf)
        np.minimum.at(peaks, into, self.peaks)
        borders = _summed(into[self.pairs], self.borders, self.narrowest)
        sums = members @ self.sizes, members @ self.sums, members @ self.volumes
        return type(self)(
            *sums, peaks, *borders, members.astype(np.float32) @ self.walks, self.profiles.merged(into), self.whole
        )

    def candidates(self) -> np.ndarray:
        """The borders across which a merge is considered."""
        a, b = self.pairs
        ties = np.tile(self.borders[:, 1] / np.sqrt(self.volumes[a] * self.volumes[b]), 2)
        order = np.lexsort((-ties, owners := self.pairs.ravel()))
        ranks = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
        return np.unique(order[ranks < CANDIDATES] % max(1, len(a)))

    def ward_costs(self, pairs: np.ndarray) -> np.ndarray:
        """How much merging each pair would add to the sum of squares within groups."""
        first, second = self.profiles.centres[0][pairs]
        return np.square(first - second).sum(axis=1, dtype=float) / (1 / self.sizes[pairs]).sum(axis=0)

    def features(self, chosen: np.ndarray) -> np.ndarray:
        """The chosen borders x features. Of a pair's two groups, the smaller comes first."""
        pairs, borders = self.pairs[:, chosen], self.borders[chosen].T
        pairs = np.where(self.sizes[pairs[0]] <= self.sizes[pairs[1]], pairs, pairs[::-1])
        (edges, cut, mutual), at_border, at_leaves = np.split(borders, [3, 3 + len(BORDER_VALUES)])
        cuts = np.bincount(self.pairs.ravel(), np.tile(self.borders[:, 1], 2), len(self.sizes))[pairs]
        sizes, volumes, means = self.sizes[pairs], self.volumes[pairs], (self.sums.T / self.sizes)[:, pairs]
        fewer = min(1, MOST_ROWS / self.sizes.sum())
        counts = [*sizes * fewer + 3, edges * fewer + 1, mutual * fewer + 1, *sizes / self.sizes.sum() + 1e-3]
        ratios = [*cut / volumes, *cut / cuts, *cuts / volumes, cut / edges, cut * self.volumes.sum() / volumes.prod(0)]

        # A ratio of spacings is one of densities once it is raised to the intrinsic dimension.
        spacing, narrowest = at_border[0] / cut, self.narrowest[chosen].T
        thinning = np.vstack([spacing - means[0], spacing - self.peaks[pairs], narrowest[0] - self.peaks[pairs]])
        dimension = 1 / means[ROW_VALUES.index("growth")].mean(axis=0).clip(0.03)
        walks = self.walks / np.linalg.norm(self.walks, axis=2, keepdims=True)
        columns = [
            (walks @ walks.transpose(0, 2, 1))[:, pairs[0], pairs[1]],
            np.log(np.vstack([*counts, *ratios]) + 1e-4),
            [mutual / edges, narrowest[1]],
            np.arcsinh(np.vstack([5 * thinning, thinning * dimension])),
            at_border[1:] / cut,
            np.arcsinh(means.reshape(-1, len(chosen))),
            at_leaves[1:] / (at_leaves[0] + 0.05 * cut),
            [at_leaves[0] / cut],
            *self.profiles.features(pairs).values(),
            np.repeat(self.whole[:, None], len(chosen), axis=1),
        ]
        return np.vstack(columns).T.astype(np.float32)


def _row_values(rows: np.ndarray, layout: Layout) -> dict[str, np.ndarray]:
    """Most of ROW_VALUES, each averaged over a row and its nearest where one row alone says little."""
    near = layout.neighbours
    logs = np.log(squared_distances(rows, rows, near) + np.float32(1e-30)) / 2
    on_map = squared_distances(layout.embedding, layout.embedding, near)
    spacing = logs[:, near.shape[1] // 2 :].mean(axis=1)
    spacing = (spacing - np.median(spacing)).clip(-5, 5)
    radii = np.linalg.norm(rows - rows.mean(axis=0), axis=1) + 1e-30
    return {
        "spacing": (spacing + spacing[near[:, :4]].sum(axis=1)) / (1 + near[:, :4].shape[1]),
        "map_spacing": np.log(np.sqrt(on_map.mean(axis=1)) / _map_unit(layout) + 0.1),
        "hubness": np.log1p(np.bincount(near.ravel(), minlength=len(rows))) - 2,
        "growth": (logs[:, -1] - logs.mean(axis=1)).clip(0, 3),  # the inverse of the intrinsic dimension
        "ties": (np.diff(logs, axis=1, prepend=-99) < 1e-3).mean(axis=1),  # of distances, as among coarse values
        "remoteness": np.log(radii / np.median(radii) + 0.1),
    } | dict(zip(REGIMES, layout.regimes.T, strict=True))


def _map_unit(layout: Layout) -> float:
    """About the distance between adjacent points, were they spread evenly."""
    count, dims = layout.embedding.shape
    return float(4 * layout.embedding.std() / count ** (1 / dims)) + 1e-30


def _walks(pairs: np.ndarray, cuts: np.ndarray, volumes: np.ndarray) -> np.ndarray:
    """Walks from two groups that a coarser partition would join soon end in the same places."""
    graph = np.zeros((len(volumes), len(volumes)), np.float32)
    graph[pairs[0], pairs[1]] = graph[pairs[1], pairs[0]] = cuts
    graph += np.diag(volumes - graph.sum(axis=1))
    roots = np.sqrt(volumes, dtype=np.float32)[:, None]
    return np.stack([np.linalg.matrix_power(graph / roots / roots.T, steps) for steps in WALKS]) * roots


def _summed(pairs: np.ndarray, sums: np.ndarray, least: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each distinct pair of different groups, with its total of `sums` and its minimum of `least`."""
    count = int(pairs.max(initial=0)) + 1
    places, keys = pd.factorize(pairs.min(axis=0).astype(np.int64) * count + pairs.max(axis=0), sort=True)
    totals, minima = np.zeros((len(keys), sums.shape[1])), np.full((len(keys), least.shape[1]), np.inf, least.dtype)
    for ufunc, results, values in ((np.add, totals, sums), (np.minimum, minima, least)):
        for result, column in zip(results.T, values.T, strict=True):
            ufunc.at(result, places, column)
    apart = keys // count != keys % count
    return np.stack(np.divmod(keys[apart], count)), totals[apart], minima[apart]
