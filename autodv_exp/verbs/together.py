"""Fitted rows and placed ones as one data set, so that both are measured and described alike."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp.columns.names import matched
from autodv_exp.explain.variables import gene_names
from autodv_exp.files.data import Data
from autodv_exp.prepare.expression import Expression
from autodv_exp.prepare.step import Features
from autodv_exp.verbs.rows import MappedRows

SAMPLE = 5000


def fitted_near(rows: MappedRows, new: np.ndarray) -> np.ndarray:
    """The positions of the fitted rows that are nearest to these placed ones, and of a sample of the others."""
    assert rows.neighbours is not None
    return np.union1d(rows.neighbours[new], sample(len(rows.fitted)))


def sample(count: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(count)[:SAMPLE])


def together(rows: MappedRows, new: np.ndarray, fitted: np.ndarray) -> tuple[Data, Features]:
    """These placed rows, then these fitted ones, with the columns and genes that both have."""
    base, own = rows.fitted, rows.data
    shared = matched(base.data.frame.columns, own.frame.columns)
    frames = own.frame[list(shared.values())].set_axis(list(shared), axis=1), base.data.frame[list(shared)]
    frame = pd.concat([frames[0].iloc[new], frames[1].iloc[fitted]], ignore_index=True)
    data = Data(frame, **vars(base.data.schema))
    data.label, data.text = (name if name in shared else None for name in (data.label, data.text))
    data.batch = None  # a correction would pull an unseen kind onto a related one
    data.types, data.identifiers = {name: base.data.types[name] for name in shared}, []

    X = _stacked(rows.features.X[new], base.features.X[fitted])
    if (of_new := rows.features.expression) and (of_fitted := base.features.expression):
        cells = _shared_genes(of_new, new, of_fitted, fitted)
        if cells.genes:
            data.matrix, data.matrix_columns = cells.matrix, cells.genes
            return data, Features(X, expression=cells)
    if base.data.kind != "texts" and (base.data.matrix is not None or base.data.images):
        data.matrix, data.matrix_columns = X, base.data.matrix_columns if base.data.kind == "array" else None
    return data, Features(X)


def _stacked(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return sparse.vstack([a, b], format="csr") if sparse.issparse(a) or sparse.issparse(b) else np.concatenate([a, b])


def _shared_genes(a: Expression, of_a: np.ndarray, b: Expression, of_b: np.ndarray) -> Expression:
    """The values as they came if both came alike, and else log-normalised."""
    in_a, in_b = ({name: at for at, name in enumerate(gene_names(side))} for side in (a, b))
    genes, total, base = [name for name in in_b if name in in_a], None, None
    if (a.total, a.base) == (b.total, b.base):
        total, base, (a, b) = a.total, a.base, (replace(side, total=None, base=None) for side in (a, b))
    sides = (a.blocks(of_a), [in_a[name] for name in genes]), (b.blocks(of_b), [in_b[name] for name in genes])
    matrix = sparse.vstack([block[:, columns] for blocks, columns in sides for block in blocks], format="csr")
    return Expression(matrix, genes, total, base)
