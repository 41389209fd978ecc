"""How novel a cell is, going by how badly the expression profiles of the fitted cells explain its counts.

The principal components cannot tell: they hold no gene that only a missing type expresses.
"""

from dataclasses import dataclass, field, replace
from statistics import median_low
from typing import Self

import numpy as np
from scipy import sparse

from autodv_exp.columns.names import matched
from autodv_exp.columns.values import as_categories
from autodv_exp.files.data import Data
from autodv_exp.metrics.kmeans import k_means
from autodv_exp.metrics.sampling import sample_rows
from autodv_exp.neighbors.novelty import share_below
from autodv_exp.prepare.raw_counts import RawCounts, depths_of, of_entries
from autodv_exp.prepare.step import Features, Step

N_PROFILES = 40
POOLED, CALIBRATED = 10_000, 1000  # the most cells that make the profiles, and that show what is usual
FOLDS = 5
FEWEST_CELLS = 50
TELLING_GENES = 1000  # those that differ most between the profiles, by which a cell's mixture is fitted
FOLD_CHANGE = 3  # by which a gene may differ from what is expected
ROUNDS = 10


@dataclass(frozen=True)
class CellProfiles(Step):
    """Changes no feature. It gives new cells their novelty, against that of fitted cells kept out of the profiles."""

    profiles: np.ndarray  # groups of like cells x genes: each gene's share of the counts
    depth: float  # of the median cell
    weights: np.ndarray  # from a cell's misfits, its log depth and 1 to its score
    usual: np.ndarray  # the sorted scores of fitted cells
    column: str | None = None  # of the batches
    batches: list[str] = field(default_factory=list)
    allowance: float = 1  # the factor by which a cell scores higher only because its batch is new

    @classmethod
    def fit(cls, data: Data, features: Features) -> Self:
        assert features.counts, "the step before gives the counts"
        rng, pooled = np.random.default_rng(0), sample_rows(len(features.X), POOLED)
        if len(pooled) < FEWEST_CELLS:
            return cls(np.empty(0), 0, np.empty(0), np.empty(0))
        groups = k_means(features.X[pooled], min(N_PROFILES, len(pooled) // 10), rng)[1]
        checked, folds = sample_rows(len(pooled), CALIBRATED), rng.integers(FOLDS, size=min(len(pooled), CALIBRATED))
        cells = sparse.vstack(list(features.counts.blocks(pooled[checked])), format="csr")
        depth, n_groups = float(np.median(depths_of(cells))), groups.max() + 1
        sums = group_sums(features.counts, pooled, groups)
        measures = np.zeros((len(checked), 5))
        for fold in np.unique(folds):
            own = cells[folds == fold]
            profiles = profiles_of(sums - _pooled(own, groups[checked][folds == fold], n_groups), depth)
            measures[folds == fold] = _measures(own, profiles, depth)
        misfits, covariates = np.hsplit(measures, [-2])
        # Each misfit, less its trend with depth, counts in its own standard deviations.
        trends = np.linalg.lstsq(covariates, misfits)[0]
        scales = 1 / ((misfits - covariates @ trends).std(axis=0) + 0.01)
        weights = np.r_[scales, -trends @ scales]
        scores = _scores(measures, weights)
        step = cls(profiles_of(sums, depth), depth, weights, np.sort(scores))
        if not data.batch:
            return step

        # The same cells are judged again without their own batches. Medians pass over a type that only one batch has.
        batches = as_categories(data.frame[data.batch])
        sides, factors = batches.codes[pooled] % FOLDS, []
        for side in np.unique(sides[checked]) if np.ptp(sides) else ():
            others, judged = sides != side, sides[checked] == side
            profiles = profiles_of(group_sums(features.counts, pooled[others], groups[others]), depth)
            apart = _scores(_measures(cells[judged], profiles, depth), weights)
            factors.append(max(1, float(np.median(apart / scores[judged]))))
        return replace(step, column=data.batch, batches=list(batches.categories), allowance=median_low(factors or [1]))

    def apply(self, data: Data, features: Features) -> Features:
        if not (counts := features.counts) or not len(self.usual):
            return features
        return replace(features, novelty=lambda: self._novelty(data, counts))

    def _novelty(self, data: Data, counts: RawCounts) -> np.ndarray:
        profiles = self.profiles
        if counts.columns is not None:  # a gene that the file does not have is not missed
            profiles = profiles * np.where(counts.columns < 0, np.float32(1e-9), np.float32(1))
            profiles /= profiles.sum(axis=1, keepdims=True)
        measures = np.vstack([_measures(block, profiles, self.depth) for block in counts.blocks()])
        column = data.batch or matched([self.column], data.frame.columns).get(self.column or "")
        known = as_categories(data.frame[column]).isin(self.batches) if column else False
        return share_below(_scores(measures, self.weights) / np.where(known, 1, self.allowance), self.usual)


def group_sums(counts: RawCounts, rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Groups x genes: the pooled counts of the cells at these rising positions, which have these groups."""
    sums, start = np.zeros((), np.float32), 0
    for block in counts.blocks(rows):
        sums = sums + _pooled(block, groups[start : (start := start + block.shape[0])], groups.max() + 1)
    return sums


def profiles_of(sums: np.ndarray, depth: float) -> np.ndarray:
    """Each gene's share of each group's counts, as if the group also had one average cell of this depth."""
    average = sums.sum(axis=0) + 0.5
    sums = sums[sums.sum(axis=1) >= min(0.5, sums.sum(axis=1).max())] + depth * average / average.sum()
    return (sums / sums.sum(axis=1, keepdims=True)).astype(np.float32)


def mixtures(cells: np.ndarray, profiles: np.ndarray, depth: float) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's likeliest profile, and its likeliest mixture of them, which also explains doublets."""
    damping = 1 / (1 + depth * profiles.max(axis=0) / 5)  # an abundant gene varies by more than sampling
    cells, profiles = cells * damping, profiles * damping
    totals = profiles.sum(axis=1)
    likeliest = (cells @ np.log(profiles / totals[:, None]).T).argmax(axis=1)
    shares = (np.eye(len(profiles), dtype=np.float32)[likeliest] + 1 / len(profiles)) / 2
    for _ in range(ROUNDS):
        shares *= ((cells / (shares @ profiles)) @ profiles.T + 1e-9) / totals
        shares /= shares.sum(axis=1, keepdims=True)
    return likeliest, shares


def _pooled(cells: sparse.csr_array, groups: np.ndarray, n_groups: int) -> np.ndarray:
    columns = of_entries(cells, groups) * cells.shape[1] + cells.indices
    return np.bincount(columns, cells.data, n_groups * cells.shape[1]).reshape(n_groups, -1).astype(np.float32)


def _measures(cells: sparse.csr_array, profiles: np.ndarray, depth: float) -> np.ndarray:
    """For each cell: three misfits, then its log depth and 1."""
    telling = np.argsort(-np.ptp(profiles, axis=0))[:TELLING_GENES]
    depths, seen = depths_of(cells), cells[:, telling].toarray()
    likeliest, shares = mixtures(seen, profiles[:, telling], depth)
    rows, counts = of_entries(cells, np.arange(len(depths))), cells.data

    # The shares of its counts that exceed what its mixture explains, and that it lacks.
    mixed = (depths[:, None] * shares) @ profiles
    high = np.flatnonzero(counts > 2)
    beyond = counts[high] - FOLD_CHANGE * mixed[rows[high], cells.indices[high]] - 2
    excess = np.bincount(rows[high], np.maximum(beyond, 0), len(depths))
    lack = np.maximum(mixed[:, telling] / FOLD_CHANGE - seen - 0.5, 0).sum(axis=1)
    # Many small surprises: the negative binomial deviance of the genes above its likeliest profile.
    means = np.minimum(of_entries(cells, depths) * profiles[of_entries(cells, likeliest), cells.indices], counts)
    deviances = counts * np.log(counts / means) - (counts + 3) * np.log((counts + 3) / (means + 3))
    surprise = np.bincount(rows, np.clip(deviances - 1, 0, 10), len(depths))
    misfits = np.sqrt(excess / depths), np.sqrt(lack / depths), np.log1p(surprise)
    return np.column_stack([*misfits, np.log(depths), np.ones(len(depths))])


def _scores(measures: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.exp(np.clip(measures @ weights / 4, -50, 50))  # positive, as `share_below` needs
