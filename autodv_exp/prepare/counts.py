"""Normalised, logged or scaled cells x genes to principal components. It is also the zoo's recipe for counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from autodv_exp._utils.pca import EXACT_SIDE, leading_axes
from autodv_exp.files.data import Data
from autodv_exp.metrics.sampling import sample_rows
from autodv_exp.notes import Note, Option
from autodv_exp.prepare.expression import STATES, Expression, Matrix, as_it_comes, by_rows, scale_of, state_of
from autodv_exp.prepare.genes import Names, distinct, locate, report_lacking
from autodv_exp.prepare.step import Features, Step

N_VARIABLE, N_COMPONENTS = 2000, 50
SHARED_COMPONENTS = 30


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
    kept_symbols: list[str] | None = None
    marked: bool = False  # whether the file chose the genes that are kept

    @classmethod
    def fit(cls, data: Data, features: Features) -> Self:
        step = cls.of_matrix(features.X, data.matrix_columns, marked=data.variable, verbose=True)
        return replace(step, kept_symbols=distinct(data.symbols, step.kept))

    def apply(self, data: Data, features: Features) -> Features:
        cells = self.expression(features.X, data.symbols or data.matrix_columns)
        columns, names = (
            self._columns(cells.matrix, data.matrix_columns, data.symbols),
            self.kept_symbols or self.kept_names,
        )
        done = self.describe(rescaled=bool(self.total and cells.total))
        notes = [Note("features", done[0].upper() + done[1:]), *report_lacking(columns, names)]
        X = self._project(cells, columns)
        cells = replace(expression_of(data) if data.cells else cells, variable=names or ())
        return features.then(X, notes, expression=cells, components={"X_pca": X})

    @classmethod
    def of_matrix(
        cls,
        matrix: Matrix,
        genes: Sequence[str] | None = None,
        *,
        marked: Sequence[int] = (),
        n_variable: int = N_VARIABLE,
        n_components: int = N_COMPONENTS,
        verbose: bool = False,
    ) -> Self:
        """Learns the steps from a matrix with a row for each cell. `marked` are the genes to keep, if that is known."""
        matrix = by_rows(matrix)
        state, (n_cells, n_genes) = state_of(matrix), matrix.shape
        cells = as_it_comes(matrix, None, state)
        mean, variances = _variances(cells, "Variable genes" if verbose else None)
        if state == "scaled" and n_genes > n_variable and not marked:
            variances = _shared_variances(cells)
        kept = np.sort(marked or np.argsort(-variances, kind="stable")[:n_variable])
        mean = mean[kept].astype(np.float32)

        scatter = np.zeros((len(kept), len(kept)), np.float32)
        for block in cells.blocks(progress="Principal components" if verbose else None):
            centred = block[:, kept].toarray() - mean
            scatter += centred.T @ centred
        rank = max(1, min(n_components, len(kept), n_cells - 1))
        components = leading_axes(scatter, rank)[1]
        components = components * np.sign(components[np.abs(components).argmax(axis=0), np.arange(rank)])
        learned = kept, distinct(genes, kept), mean, np.ascontiguousarray(components)
        return cls(state, n_genes, *learned, *scale_of(matrix, state), marked=bool(marked))

    def transform(self, matrix: Matrix, genes: Sequence[str] | None = None) -> np.ndarray:
        """The cells' principal components. Genes are matched by name where both sides have names."""
        cells, columns = self.expression(matrix, genes), self._columns(matrix, genes)
        report_lacking(columns, self.kept_names)
        return self._project(cells, columns)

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

    def _project(self, cells: Expression, columns: np.ndarray) -> np.ndarray:
        found = columns >= 0
        centre = self.mean @ self.components
        return np.vstack([block[:, columns[found]] @ self.components[found] - centre for block in cells.blocks()])

    def describe(self, *, rescaled: bool = False) -> str:
        """What is done to a matrix, which may have been `rescaled` to the fitted one's total."""
        step = (
            f"normalised as the map's cells were, to {self.total:,.0f}, and logged" if rescaled else STATES[self.state]
        )
        return f"{step}; {selection(self.components, self.n_genes, self.marked)}"

    def _columns(self, matrix: Matrix, *spellings: Names) -> np.ndarray:
        """Where each kept gene is in a matrix, or -1."""
        columns = locate((self.kept_names, self.kept_symbols), spellings, self.n_genes, matrix.shape[1])
        return self.kept if columns is None else columns


def expression_of(data: Data, state: str | None = None) -> Expression:
    """The genes that describe a data set's cells: those beside its matrix, or else the matrix, of this `state`."""
    cells = data.cells or data
    state = state if state and not data.cells else state_of(cells.matrix)
    return as_it_comes(by_rows(cells.matrix), cells.symbols or cells.matrix_columns, state)


def selection(components: np.ndarray, n_genes: int, marked: bool) -> str:
    """Which genes make how many components, for a note."""
    chosen = "that the file marks as highly variable" if marked else "most variable"
    return f"the {len(components):,} {chosen} of {n_genes:,} genes; {components.shape[1]} principal components"


def _variances(cells: Expression, progress: str | None) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's mean and variance."""
    n_cells, n_genes = cells.matrix.shape
    sums, squares = np.zeros(n_genes), np.zeros(n_genes)
    for block in cells.blocks(progress=progress):
        sums += np.bincount(block.indices, block.data, n_genes)
        squares += np.bincount(block.indices, np.square(block.data, dtype=np.float64), n_genes)
    return sums / n_cells, squares / n_cells - (sums / n_cells) ** 2


def _shared_variances(cells: Expression) -> np.ndarray:
    """Each gene's variance in the leading components of some cells. Scaling leaves all genes one total variance."""
    some = np.vstack([block.toarray() for block in cells.blocks(sample_rows(cells.matrix.shape[0], EXACT_SIDE))])
    some -= some.mean(axis=0)
    variances, over_cells = leading_axes(some @ some.T, SHARED_COMPONENTS)
    return np.square(some.T @ over_cells) @ (1 - variances[-1] / np.maximum(variances, 1e-30))


def _noun(state: str) -> str:
    return "counts" if state == "counts" else f"{state} values"
