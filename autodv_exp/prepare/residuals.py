"""Counts to principal components in which sequencing depth makes no groups and rare types keep their markers.

docs/cells.md gives the reason for each part.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from autodv_exp._utils.pca import rough_leading_axes
from autodv_exp.files.data import Data
from autodv_exp.metrics.sampling import sample_rows
from autodv_exp.notes import Note, Option
from autodv_exp.prepare.counts import N_COMPONENTS, N_VARIABLE, expression_of, selection
from autodv_exp.prepare.expression import Expression, scale_of, state_of
from autodv_exp.prepare.genes import locate, report_lacking
from autodv_exp.prepare.raw_counts import RawCounts, depths_of, of_entries
from autodv_exp.prepare.step import Features, Step

MOST_CELLS = 50_000  # the step is learned from a sample
THETA = 100  # the inverse overdispersion of Pearson residuals (Lause, Berens and Kobak 2021)
NOISE = 1.5  # a component with up to this many times the variance of the last is taken as all noise
FEWEST_FOR_NOISE = 15  # of fewer components, as a few bulk samples give, the last need not be noise
RICH = 200  # genes detected in a cell. Among far fewer, a single count would set the cell apart
LOG_DEPTHS = np.linspace(-7, 5, 49)  # relative to the median, at which the expected values are tabulated


@dataclass(frozen=True)
class ResidualsPCA(Step):
    """The components of log-normalised counts, less what each cell's depth alone would give."""

    n_genes: int
    names: list[str] | None  # of all genes
    symbols: list[str] | None
    marked: bool  # whether the file chose the genes that are kept
    kept: np.ndarray
    depth: float  # of the median cell, to which all are scaled
    components: np.ndarray
    centres: np.ndarray  # the components of the average cell at each of LOG_DEPTHS
    variances: np.ndarray
    scale: list[float] | None  # the total and base of the logged values that the fitted cells came as

    @classmethod
    def fit(cls, data: Data, features: Features) -> Self:
        return cls.fit_apply(data, features)[0]

    @classmethod
    def fit_apply(cls, data: Data, features: Features) -> tuple[Self, Features]:
        state = state_of(features.X)
        counts, (n_cells, n_genes) = _counts(features, state), features.X.shape
        rows = None if n_cells <= MOST_CELLS else sample_rows(n_cells, MOST_CELLS)
        depths, sums, detected = _totals(counts, rows)
        depth, shares = float(np.median(depths)), sums.astype(float) / depths.sum(dtype=float)

        dispersions = _pearson_variances(counts, rows, depths, shares)
        kept = np.sort(data.variable or np.argsort(-dispersions, kind="stable")[:N_VARIABLE])
        expected = _expected(shares[kept], depth)
        mean, covariance = _moments(counts, rows, kept, expected, depth)
        beyond_sampling = 1 - 1 / np.maximum(dispersions[kept], 1.01)
        weights = (beyond_sampling / np.maximum(covariance.diagonal(), 1e-6)) ** 0.25 * (shares[kept] > 0)
        covariance *= np.outer(weights, weights).astype(np.float32)
        variances, axes = _axes(covariance, min(N_COMPONENTS, len(kept), n_cells - 1), detected)
        components = (axes * weights[:, None]).astype(np.float32)

        total, base = scale_of(counts.matrix, state)
        centres, variances = (expected + mean) @ components, np.maximum(variances, 1e-12)
        genes = n_genes, data.matrix_columns, data.symbols, bool(data.variable)
        step = cls(*genes, kept, depth, components, centres, variances, [total, base] if total else None)
        return step, step._features(data, features, counts, state)

    def apply(self, data: Data, features: Features) -> Features:
        state = state_of(features.X)
        if self.names and self.symbols and data.matrix_columns and not data.symbols:
            known = dict(zip(self.names, self.symbols, strict=True))
            data = replace(data, symbols=[known.get(name, name) for name in data.matrix_columns])
        counts, spellings = _counts(features, state), (data.matrix_columns, data.symbols)
        columns = locate((self.names, self.symbols), spellings, self.n_genes, features.X.shape[1])
        if columns is None or np.array_equal(columns, np.arange(features.X.shape[1])):
            return self._features(data, features, counts, state)
        found = self._features(data, features, replace(counts, columns=columns), state)
        return found.then(found.X, report_lacking(columns[self.kept], self._kept_names))

    @property
    def _kept_names(self) -> list[str]:
        return [names[gene] for gene in self.kept] if (names := self.symbols or self.names) else []

    def _features(self, data: Data, features: Features, counts: RawCounts, state: str) -> Features:
        X = np.vstack([self._project(block) for block in counts.blocks()])
        cells = expression_of(data, state)
        if self.scale and state == "counts" and not data.cells:  # genes are shown on the scale of the fitted cells
            cells = Expression(cells.matrix, cells.genes, self.scale[0], self.scale[1])
        source = f"Counts, recovered from the {state} values" if counts.normalised else "Counts"
        text = f"{source}: normalised to {self.depth:,.0f} a cell, logged, and corrected for depth; "
        text += selection(self.components, self.n_genes, self.marked)
        cells = replace(cells, variable=self._kept_names)
        return features.then(X, [Note("features", text)], expression=cells, counts=counts, components={"X_pca": X})

    def _project(self, block: sparse.csr_array) -> np.ndarray:
        depths = depths_of(block)
        X = _logged(block[:, self.kept], depths, self.depth) @ self.components
        X -= _at(self.centres, depths / self.depth)
        if X.shape[1] < FEWEST_FOR_NOISE:
            return X
        # Shallow cells are noisier. Each cell's noise is measured in its late components, and brought to the average.
        noise = np.minimum(1, NOISE * self.variances[-1] / self.variances)
        own = (X**2 / self.variances * noise).sum(axis=1, keepdims=True) / noise.sum()
        return (X / np.sqrt(1 - noise + noise * own + 1e-6)).astype(np.float32)


def _counts(features: Features, state: str) -> RawCounts:
    counts = None if state == "scaled" else RawCounts.behind(features.X)
    if counts is None and state != "normalised":
        raise ValueError(
            f"the map is made from counts, but this holds {state} values that cannot be turned back into counts. "
            f"Give the raw counts, or choose them with {Option('part')}"
        )
    return counts or RawCounts(features.X)


def _log(counts: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """The log of 1 plus the scaled counts, raised by what the logarithm loses on average to sampling."""
    scaled = counts * factors
    return np.log1p(scaled + factors * scaled / (2 + 2 * scaled))


def _logged(block: sparse.csr_array, depths: np.ndarray, depth: float) -> sparse.csr_array:
    values = _log(block.data, of_entries(block, depth / depths))
    return sparse.csr_array((values, block.indices, block.indptr), block.shape)


def _expected(shares: np.ndarray, depth: float) -> np.ndarray:
    """LOG_DEPTHS x genes: the mean of `_log` over Poisson counts of genes that have these shares of a cell."""
    means, counts = np.geomspace(1e-6, 30, 100)[:, None], np.arange(80)
    chances = np.exp(counts * np.log(means) - means - [math.lgamma(count + 1) for count in counts])
    table = []
    for factor in np.exp(-LOG_DEPTHS):
        bias = chances @ _log(counts, factor) - np.log1p(means[:, 0] * factor)
        own = np.log(np.maximum(shares * depth / factor, 1e-30))
        table.append(np.log1p(shares * depth) + np.interp(own, np.log(means[:, 0]), bias, left=0, right=0))
    return np.array(table, np.float32)


def _at(table: np.ndarray, relative_depths: np.ndarray) -> np.ndarray:
    """The rows of a table over LOG_DEPTHS, interpolated."""
    places = np.interp(np.log(relative_depths), LOG_DEPTHS, np.arange(len(table)))
    return np.maximum(1 - np.abs(places[:, None] - np.arange(len(table))), 0).astype(np.float32) @ table


def _totals(counts: RawCounts, rows: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, float]:
    """The counts of each cell and of each gene, and how many genes the median cell has."""
    found = [(depths_of(block), block.sum(axis=0), np.diff(block.indptr)) for block in counts.blocks(rows)]
    depths, sums, detected = zip(*found, strict=True)
    return np.concatenate(depths), np.sum(sums, axis=0), float(np.median(np.concatenate(detected)))


def _axes(covariance: np.ndarray, most: int, detected: float) -> tuple[np.ndarray, np.ndarray]:
    """The variances and axes. Cells of few genes get fewer, which go by how genes vary together and not alone."""
    own, evened = covariance.diagonal(), covariance.copy()
    np.fill_diagonal(evened, own + max(0, 1 - detected / RICH) * (np.quantile(own, 0.9) - own))
    axes = rough_leading_axes(evened, max(1, min(most, max(FEWEST_FOR_NOISE, int(detected)))))[1]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    variances = ((covariance @ axes) * axes).sum(axis=0)
    return -np.sort(-variances), axes[:, np.argsort(-variances)]


def _pearson_variances(
    counts: RawCounts, rows: np.ndarray | None, depths: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    """Each gene's mean squared Pearson residual, which is about 1 if it varies by sampling alone."""
    means = np.quantile(depths, (np.arange(32) + 0.5) / 32)[:, None] * shares
    variances = (means / (1 + means / THETA)).mean(axis=0)  # were every count zero; the loop mends those that are not
    for block in counts.blocks(rows, "Variable genes"):
        means = of_entries(block, depths_of(block)) * shares.astype(np.float32)[block.indices]
        spread = means + means**2 / THETA
        squares = np.minimum((block.data - means) ** 2 / spread, len(depths)) - means**2 / spread
        variances += np.bincount(block.indices, squares, len(shares)) / len(depths)
    return variances


def _moments(
    counts: RawCounts, rows: np.ndarray | None, kept: np.ndarray, expected: np.ndarray, depth: float
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of the residuals. A shallow cell counts by its depth."""
    sums, products, weight = np.zeros(len(kept), np.float32), np.zeros((len(kept), len(kept)), np.float32), 0.0
    for block in counts.blocks(rows, "Principal components"):
        depths = depths_of(block)
        roots = np.sqrt(np.minimum(depths / depth, 1))
        residuals = _logged(block[:, kept], depths, depth).toarray() - _at(expected, depths / depth)
        residuals *= roots[:, None]
        sums += roots @ residuals
        products += residuals.T @ residuals
        weight += float(roots @ roots)
    return sums / weight, products / weight - np.outer(sums / weight, sums / weight)
