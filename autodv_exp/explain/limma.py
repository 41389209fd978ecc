"""Compares groups of samples by linear models with moderated variances, as limma does (Smyth 2004; Law et al. 2014).

A *unit* is the rows that one sample has in one group. Matrices have a row for each unit and a column for each feature.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import special

MOST_PAIRED = 100  # samples; more are tested as unpaired, which loses power and spares a huge model
FEWEST_TO_MODERATE = 3  # features
MOST_BORROWED = 10  # times its own degrees of freedom. With few samples, all features only seem to vary alike
FEATURES_A_BIN = 100  # in the trend of the variance


@dataclass(frozen=True)
class Design:
    """The group and the sample of each unit, as codes."""

    groups: np.ndarray
    samples: np.ndarray

    def take(self, units: np.ndarray) -> Self:
        return type(self)(self.groups[units], self.samples[units])

    @property
    def is_paired(self) -> bool:
        """Whether most samples have rows in several groups, as a donor's cells before and after a treatment are."""
        units = np.unique(self.samples, return_counts=True)[1]
        return len(units) <= MOST_PAIRED and (units > 1).mean() > 0.5

    @cached_property
    def matrix(self) -> np.ndarray:
        """An indicator of each group and, in a paired design, of each sample."""
        factors = [self.groups, self.samples] if self.is_paired else [self.groups]
        return np.hstack([codes[:, None] == np.unique(codes) for codes in factors]).astype(float)

    @cached_property
    def basis(self) -> np.ndarray:
        """Orthonormal columns that span those of `matrix`."""
        left, sizes, _ = np.linalg.svd(self.matrix, full_matrices=False)
        return left[:, sizes > 1e-8]

    @property
    def df(self) -> int:
        """The degrees of freedom that are left to tell how much samples vary."""
        return len(self.groups) and len(self.groups) - self.basis.shape[1]

    def contrast(self, group: int) -> np.ndarray | None:
        """That group against the mean of the others, as weights of the basis. None if the units cannot tell."""
        present = np.unique(self.groups)
        if group not in present or len(present) < 2 or not self.df:
            return None
        wanted = np.zeros(self.matrix.shape[1])
        wanted[: len(present)] = np.where(present == group, 1, -1 / (len(present) - 1))
        of_units = wanted @ np.linalg.pinv(self.matrix)
        return of_units @ self.basis if np.allclose(of_units @ self.matrix, wanted, atol=1e-6) else None


class LinearFit(NamedTuple):
    """A weighted least-squares fit of each feature."""

    design: Design
    coefficients: np.ndarray  # features x basis
    covariances: np.ndarray  # features x basis x basis, for a variance of 1
    variances: np.ndarray
    df: float

    def test(self, group: int) -> tuple[np.ndarray, np.ndarray]:
        """For each feature, that group's difference from the others and its two-sided p-value; NaN without a test."""
        if (contrast := self.design.contrast(group)) is None:
            return np.full(len(self.variances), np.nan), np.full(len(self.variances), np.nan)
        difference = self.coefficients @ contrast
        error = np.sqrt(self.variances * (self.covariances @ contrast @ contrast))
        return difference, 2 * special.stdtr(self.df, -np.abs(difference) / np.where(error > 1e-12, error, np.nan))


def fit(values: np.ndarray, design: Design, weights: np.ndarray | None = None) -> LinearFit:
    """Fits each column of `values`, each with a variance of its own."""
    weights, basis = np.ones(values.shape) if weights is None else weights, design.basis
    products = (basis[:, :, None] * basis[:, None, :]).reshape(len(basis), -1)
    covariances = np.linalg.inv((weights.T @ products).reshape(-1, basis.shape[1], basis.shape[1]))
    coefficients = np.einsum("fij,fj->fi", covariances, (weights * values).T @ basis)
    squares = (weights * (values - basis @ coefficients.T) ** 2).sum(axis=0)
    return LinearFit(design, coefficients, covariances, squares / max(design.df, 1), design.df)


def moderated(own: LinearFit, levels: np.ndarray | None = None) -> LinearFit:
    """Draws each variance towards that of all features, or of those of a like level, by empirical Bayes.

    Unlike limma's, it never lowers one. A single odd cell, such as a doublet, gives a gene a large variance and a large
    difference at once, and would else make it a finding.
    """
    if len(own.variances) < FEWEST_TO_MODERATE or not own.df or not np.median(own.variances):
        return own
    logs = np.log(np.maximum(own.variances, 1e-5 * np.median(own.variances)))
    logs += np.log(own.df / 2) - special.digamma(own.df / 2)
    trend = np.full(len(logs), logs.mean()) if levels is None else _trend(levels, logs)
    excess = (logs - trend).var(ddof=1) - special.polygamma(1, own.df / 2)
    grid = np.geomspace(0.1, own.df * min(len(logs), MOST_BORROWED), 200)
    prior_df = float(np.interp(-excess, -special.polygamma(1, grid / 2), grid))
    prior = np.exp(trend + special.digamma(prior_df / 2) - np.log(prior_df / 2))
    variances = (prior_df * prior + own.df * own.variances) / (prior_df + own.df)
    return own._replace(variances=np.maximum(variances, own.variances), df=own.df + prior_df)


def fit_counts(counts: np.ndarray, design: Design) -> LinearFit:
    """Fits the log2 of summed counts, each weighted by the precision that its expected count allows, as voom does."""
    libraries = np.maximum(counts.sum(axis=1, keepdims=True), 1)
    # Scaling by the median gene keeps a few very abundant ones from shifting all others.
    expected = libraries * counts.sum(axis=0) / libraries.sum()
    common = expected[0] >= np.median(expected[0])
    libraries = libraries * np.median(((counts + 0.5) / (expected + 0.5))[:, common], axis=1, keepdims=True)
    logs = np.log2(counts + 0.5) - np.log2(libraries)
    plain = fit(logs, design)
    levels = np.log2(counts + 0.5).mean(axis=0)
    order = np.argsort(levels)
    fitted = design.basis @ plain.coefficients.T + np.log2(libraries)
    variances = np.interp(fitted, levels[order], _trend(levels, plain.variances)[order])
    return moderated(fit(logs, design, 1 / np.maximum(variances, 1e-6)), levels)


def _trend(levels: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The values smoothed along the levels, by a line through the means of bins."""
    bins = np.array_split(np.argsort(levels), int(np.clip(len(levels) // FEATURES_A_BIN, 1, 20)))
    return np.interp(levels, [levels[rows].mean() for rows in bins], [values[rows].mean() for rows in bins])
