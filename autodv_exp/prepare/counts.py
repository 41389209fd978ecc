"""Cells x genes to principal components."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from autodv_exp.files.data import Data
from autodv_exp.notes import Note, Option, listing, warning
from autodv_exp.prepare.expression import STATES, Expression, Matrix, as_it_comes, by_rows, scale_of, state_of
from autodv_exp.prepare.step import Features, Step


@dataclass(frozen=True)
class CountsPCA(Step):
    """Normalises and logs unless that has been done, keeps the most variable genes, and projects them."""

    state: str  # a key of STATES
    n_genes: int
    kept: np.ndarray
    kept_names: list[str] | None
    mean: np.ndarray
    components: np.ndarray
    total: float | None = None  # of a cell, if the matrix came normalised and shows it
    base: float = math.e  # of its logarithm

    @classmethod
    def fit(cls, data: Data, features: Features) -> Self:
        return cls.of_matrix(features.X, data.matrix_columns, verbose=True)

    def apply(self, data: Data, features: Features) -> Features:
        cells = self.expression(features.X, data.matrix_columns)
        X, done = self.project(cells), self.describe(rescaled=bool(self.total and cells.total))
        notes = [Note("features", done[0].upper() + done[1:])]
        if lacking := (self._columns(cells.matrix, cells.genes) < 0).sum():
            text = f"{lacking:,} of the map's variable genes are not in this file, and count as zero"
            notes.append(warning("features", text))
        cells = replace(cells, variable=self.kept_names or ())
        return features.then(X, notes, expression=cells, components={"X_pca": X})

    @classmethod
    def of_matrix(
        cls,
        matrix: Matrix,
        genes: Sequence[str] | None = None,
        *,
        n_variable: int = 2000,
        n_components: int = 50,
        verbose: bool = False,
    ) -> Self:
        """Learns the steps from a matrix with a row for each cell."""
        from scipy import linalg

        matrix = by_rows(matrix)
        state, (n_cells, n_genes) = state_of(matrix), matrix.shape
        cells = as_it_comes(matrix, None, state)
        sums, squares = np.zeros(n_genes), np.zeros(n_genes)
        for block in cells.blocks(progress="Variable genes" if verbose else None):
            sums += np.bincount(block.indices, block.data, n_genes)
            squares += np.bincount(block.indices, np.square(block.data, dtype=np.float64), n_genes)
        mean = sums / n_cells
        kept = np.sort(np.argsort(mean**2 - squares / n_cells, kind="stable")[:n_variable])
        mean = mean[kept].astype(np.float32)

        scatter = np.zeros((len(kept), len(kept)), np.float32)
        for block in cells.blocks(progress="Principal components" if verbose else None):
            centred = block[:, kept].toarray() - mean
            scatter += centred.T @ centred
        rank = max(1, min(n_components, len(kept), n_cells - 1))
        components = linalg.eigh(scatter, subset_by_index=(len(kept) - rank, len(kept) - 1))[1][:, ::-1]
        components = components * np.sign(components[np.abs(components).argmax(axis=0), np.arange(rank)])
        names = None if genes is None else _distinct(genes)[kept].tolist()
        return cls(state, n_genes, kept, names, mean, np.ascontiguousarray(components), *scale_of(matrix, state))

    def transform(self, matrix: Matrix, genes: Sequence[str] | None = None) -> np.ndarray:
        """The cells' principal components. Genes are matched by name where both sides have names."""
        return self.project(self.expression(matrix, genes))

    def expression(self, matrix: Matrix, genes: Sequence[str] | None = None) -> Expression:
        """A matrix on the scale of the one that was fitted, or an error if it cannot be brought there."""
        matrix, names = by_rows(matrix), None if genes is None else list(genes)
        state = state_of(matrix)
        if state == "logged" and self.state == "normalised" and np.allclose(matrix[:2].sum(axis=1), self.total or 0):
            state = "normalised"  # one or two cells do not show that all have one total
        total, base = scale_of(matrix, state)
        if state in ("counts", "normalised") and self.total:
            if state != self.state or not np.isclose(total or 0, self.total, rtol=0.01):
                return Expression(matrix, names, self.total, self.base)
        elif state != self.state and (state, self.state) != ("normalised", "counts"):
            raise ValueError(
                f"the map was made from a matrix of {_noun(self.state)}, but this holds {_noun(state)}. "
                f"Prepare both alike, or choose the same kind of matrix in both with {Option('part')}"
            )
        elif (
            total and self.total and not (0.5 < total / self.total < 2 and base == self.base)
        ):  # a median varies with the sample
            raise ValueError(
                f"the map was made from cells normalised to {self.total:,.0f} and logged to base {self.base:.3g}, "
                f"but these to {total:,.0f} and base {base:.3g}. Give their raw counts"
            )
        return as_it_comes(matrix, names, self.state)

    def project(self, cells: Expression) -> np.ndarray:
        """The principal components of what `expression` gave."""
        columns = self._columns(cells.matrix, cells.genes)
        found = columns >= 0
        centre = self.mean @ self.components
        return np.vstack([block[:, columns[found]] @ self.components[found] - centre for block in cells.blocks()])

    def describe(self, *, rescaled: bool = False) -> str:
        """What is done to a matrix, which may have been `rescaled` to the fitted one's total."""
        step = (
            f"normalised as the map's cells were, to {self.total:,.0f}, and logged" if rescaled else STATES[self.state]
        )
        genes = f"the {len(self.kept):,} most variable of {self.n_genes:,} genes"
        return f"{step}; {genes}; {self.components.shape[1]} principal components"

    def _columns(self, matrix: Matrix, genes: Sequence[str] | None) -> np.ndarray:
        """Where each kept gene is in a matrix, or -1."""
        if genes is None or self.kept_names is None:
            if matrix.shape[1] != self.n_genes:
                raise ValueError(f"the map was made from {self.n_genes:,} genes, but this has {matrix.shape[1]:,}")
            return self.kept
        columns = _distinct(genes).get_indexer(self.kept_names)
        if (columns < 0).mean() > 0.5:
            lacking = listing(np.array(self.kept_names)[columns < 0], 4)
            raise ValueError(f"most of the genes that the map was made from are missing: {lacking}")
        return columns


def _noun(state: str) -> str:
    return "counts" if state == "counts" else f"{state} values"


def _distinct(genes: Sequence[str]) -> pd.Index:
    """Gene names, with a number after each repeat."""
    names = pd.Series(list(genes), dtype=str)
    repeat = names.groupby(names).cumcount()
    return pd.Index(names.where(repeat == 0, names + "\t" + repeat.astype(str)))
