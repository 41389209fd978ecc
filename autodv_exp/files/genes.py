"""What a file says of its genes: their symbols, which are highly variable, and which features are no genes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from autodv_exp.columns.names import plain
from autodv_exp.files.data import Data
from autodv_exp.notes import Note, listing

SYMBOLS = ("featurename", "genesymbols", "genesymbol", "symbol", "genename", "genenames", "geneshortname")
GENE_TYPES = ("Gene Expression", "GEX")


def with_genes(data: Data, var: pd.DataFrame) -> Data:
    """Cells with what AnnData's `var` says of their matrix's columns."""
    marks = var["highly_variable"].isin([True, "True"]) if "highly_variable" in var else []
    types = next((list(var[name].astype(str)) for name in ("feature_types", "feature_type") if name in var), None)
    data = replace(data, kind="counts", matrix_columns=list(var.index), symbols=symbols_in(var))
    return replace(data, variable=np.flatnonzero(marks).tolist(), feature_types=types)


def symbols_in(var: pd.DataFrame) -> list[str] | None:
    """The genes' symbols, where a column has them. A gene without one keeps its identifier, from the index."""
    columns = {plain(str(name)): name for name in var}
    if not (name := next((columns[usual] for usual in SYMBOLS if usual in columns), None)):
        return None
    symbols = var[name].astype("string").fillna("")
    return [str(own) if symbol in ("", "nan") else symbol for own, symbol in zip(var.index, symbols, strict=True)]


def only_genes(data: Data) -> Data:
    """The cells without antibodies, guides, peaks and the like, unless they have nothing else."""
    data = replace(data, cells=data.cells and only_genes(data.cells))
    types = pd.Index(data.feature_types or [])
    if not 0 < len(genes := np.flatnonzero(types.isin(GENE_TYPES))) < len(types):
        return data
    note = Note("matrix", f"Left out, features that are not genes: {listing(types.delete(genes).unique())}")
    names, symbols = (own and [own[gene] for gene in genes] for own in (data.matrix_columns, data.symbols))
    data = replace(data, matrix=data.matrix[:, genes], matrix_columns=names, symbols=symbols, feature_types=None)
    return replace(data, variable=np.flatnonzero(np.isin(genes, data.variable)).tolist(), notes=[*data.notes, note])
