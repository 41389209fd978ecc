"""The results of rows as a table, in a file, or in an AnnData."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp._utils.storage import atomic, check_not_input
from autodv_exp.columns.names import with_columns
from autodv_exp.columns.types import ColumnType
from autodv_exp.files.anndata_results import AnnDataResults
from autodv_exp.files.streams import ending
from autodv_exp.files.write import write_table
from autodv_exp.neighbors.distances import neighbour_distances
from autodv_exp.notes import Option
from autodv_exp.verbs.rows import MappedRows

AXES = ("x", "y", "z")


def table_of(rows: MappedRows) -> pd.DataFrame:
    """Identifiers, the label, the coordinates, then the results."""
    data = rows.data
    own = data.frame[[*data.identifiers, *filter(None, [data.label])]]
    own = with_columns(own, {name: data.as_typed(name) for name in own if data.types[name] == ColumnType.DATE})
    own = own.rename(columns={name: f"{name}_input" for name in (*AXES, "reliability")})
    found = rows.findings.results.rename(columns={name: f"{name}_autodv" for name in own})
    table = pd.concat([own, pd.DataFrame(dict(zip(AXES, rows.coordinates.T, strict=False))), found], axis=1)
    return table if data.index is None else table.set_axis(data.index)


def write(rows: MappedRows, path: Path, origin: Path | None) -> None:
    """Writes the table in the format that `path` ends in. An .h5ad is a copy of `origin`, with the results added."""
    check_not_input(path, [origin, *rows.inputs])
    if ending(path) == ".h5ad":
        if not origin or ending(origin) != ".h5ad":
            raise ValueError(
                f"an .h5ad output is a copy of the .h5ad file of these cells: name it with {Option('source')}. "
                "For an AnnData, call annotate"
            )
        import anndata
        import h5py

        with h5py.File(origin) as file:  # the input itself may have been written again since it was read
            if origin != rows.data.path or "encoding-type" in file.attrs:
                _check_cells(rows, anndata.io.read_elem(file["obs"]).index)
        _for_anndata(rows).write_copy(origin, path, rows.data.options.ignore)
    elif ending(path) == ".npy":
        with atomic(path) as temporary, temporary.open("wb") as file:
            np.save(file, rows.coordinates)
    else:
        write_table(path, table_of(rows), rows.data.identifiers)


def annotate(rows: MappedRows, adata: Any, key: str | None) -> None:
    _check_cells(rows, adata.obs_names)
    _for_anndata(rows).add_to(adata, key)


def _check_cells(rows: MappedRows, names: pd.Index) -> None:
    """Results go to cells by their order, so that must be the atlas's."""
    if len(names) != len(rows):
        raise ValueError(f"the atlas has {len(rows):,} rows, and the AnnData {len(names):,}")
    for column in rows.data.identifiers:
        own = pd.Index(rows.data.frame[column].astype(str))
        if own.isin(names).all() and not own.equals(names):
            raise ValueError("the AnnData has the atlas's cells in another order")


def _for_anndata(rows: MappedRows) -> AnnDataResults:
    findings, features, fit = rows.findings, rows.prepared, rows.searched
    graph = distances = None
    if features and fit and (near := fit.neighbours) is not None:
        points = features.X if isinstance(features.X, np.ndarray) else rows.points
        lengths, ends = neighbour_distances(points, near).ravel(), np.arange(len(near) + 1) * near.shape[1]
        graph, distances = fit.graph, sparse.csr_array((lengths, near.ravel(), ends), (len(near), len(near)))
    components = features.components if features else {}
    found = rows.coordinates, findings.results, findings.levels, findings.markers, components, graph, distances
    return AnnDataResults(*found, part=rows.data.options.part, batch=rows.data.batch)
