"""Single-cell matrices: AnnData, in memory or as .h5ad, and Cell Ranger's .h5 files."""

import warnings
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp.files.arrays import choose
from autodv_exp.files.data import Data
from autodv_exp.files.genes import only_genes, with_genes
from autodv_exp.files.options import InputOptions
from autodv_exp.notes import Note, Option, listing, warning


@dataclass(frozen=True)
class OnDisk:
    """A dense matrix in an HDF5 file, which is open only while rows are read."""

    path: Path
    key: str
    shape: tuple[int, ...]
    mark: tuple[Any, ...]  # shows whether the file still holds this matrix. Its time would not: it may get our results
    columns: np.ndarray | None = None

    @staticmethod
    def mark_of(matrix: Any) -> tuple[Any, ...]:
        """The shape, and the first and the last row."""
        return (matrix.shape, matrix[:1].tobytes(), matrix[-1:].tobytes()) if isinstance(matrix, h5py.Dataset) else ()

    def __getitem__(self, rows: Any) -> Any:
        """Some rows, or with `[:, columns]` those columns of the matrix, still on disk."""
        if isinstance(rows, tuple):
            return replace(self, shape=(self.shape[0], len(rows[1])), columns=rows[1])
        with h5py.File(self.path, "r") as file:
            if self.mark_of(file.get(self.key)) != self.mark:
                raise ValueError(f"the matrix in {self.path} has changed since it was mapped: map it again")
            values = file[self.key][rows]
        return values if self.columns is None else values[..., self.columns]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)


def read_h5ad(path: Path, options: InputOptions) -> Data:
    """Reads only the matrix that is mapped. A dense one stays on disk, to be read in blocks."""
    import anndata

    @cache
    def get(key: str) -> Any:
        if isinstance(file[key], h5py.Dataset) and not key.startswith("obsm/"):
            return OnDisk(path.resolve(), key, file[key].shape, OnDisk.mark_of(file[key]))
        return anndata.io.read_elem(file[key])

    with h5py.File(path, "r") as file:
        if "obs" not in file:
            raise ValueError("this is not an AnnData file")
        if "encoding-type" in file.attrs:
            keys = [f"{group}/{name}" for group in ("obsm", "layers") for name in file.get(group, ())]
            return _from_parts(keys + [key for key in ("X", "raw/X") if key in file], get, options.part)
    with warnings.catch_warnings(action="ignore"):  # before anndata 0.8, whose layouts only its own reader knows
        cells = anndata.read_h5ad(path)
    for name, column in pd.DataFrame(cells.obs).select_dtypes("category").items():
        cells.obs[name] = column.cat.rename_categories(lambda v: v.decode() if isinstance(v, bytes) else v)
    return from_anndata(cells, options)


def from_anndata(cells: Any, options: InputOptions) -> Data:
    """An AnnData object, which is never written to."""
    parts = {"obs": cells.obs, "var": cells.var}
    parts |= {} if cells.raw is None else {"raw/var": cells.raw.var}
    matrices = {f"obsm/{name}": matrix for name, matrix in cells.obsm.items()}
    matrices |= {f"layers/{name}": matrix for name, matrix in cells.layers.items() if name}
    matrices |= {} if cells.X is None else {"X": cells.X}
    matrices |= {} if cells.raw is None else {"raw/X": cells.raw.X}
    return _from_parts(matrices, (parts | matrices).__getitem__, options.part)


def _from_parts(keys: Collection[str], get: Callable[[str], Any], asked: str | None) -> Data:
    """X, or the layer, `raw` or `obsm` entry asked for."""
    parts = {"raw" if key == "raw/X" else key.split("/", 1)[-1]: key for key in keys}
    name = asked or "X"
    if name not in parts:
        raise ValueError(
            f"there is no matrix {name!r}. Choose with {Option('part')} from: {listing(sorted(parts), 30)}"
        )
    key, cells = parts[name], get("obs")
    identifier = next(n for n in (cells.index.name or "cell", "obs_names", "_index") if n not in cells.columns)
    data = Data(cells.rename_axis(identifier).reset_index(), identifiers=[identifier])
    others = sorted(set(parts) - {name}) if asked is None else []
    choice = f"; {Option('part')} chooses another: {listing(others)}" if others else ""
    data.notes.append(Note("matrix", f"Matrix {key}{choice}"))
    data = _with_matrix(data, key, get)
    if beside := _genes_beside(key, keys, get):
        data.cells = _with_matrix(Data(data.frame[[]]), beside, get)
        data.notes.append(Note("matrix", f"Markers and the genes that are shown come from {beside}"))
    return data


def _with_matrix(data: Data, key: str, get: Callable[[str], Any]) -> Data:
    matrix = get(key)
    matrix = matrix.to_memory() if hasattr(matrix, "to_memory") else matrix
    data = replace(data, matrix=matrix.tocsr() if sparse.issparse(matrix) else matrix)
    if not key.startswith("obsm/"):
        return with_genes(data, get("raw/var" if key == "raw/X" else "var"))
    return replace(data, matrix=matrix.to_numpy() if isinstance(matrix, pd.DataFrame) else data.matrix, kind="array")


def _genes_beside(key: str, keys: Collection[str], get: Callable[[str], Any]) -> str | None:
    """The matrix that describes the cells, if the mapped one is an embedding, is scaled, or is X cut to fewer genes."""
    own = ("X" if "X" in keys else "raw/X") if key.startswith("obsm/") else key
    if own not in keys:
        return None
    matrix = get(own)
    is_scaled = min(matrix.shape) > 0 and matrix[:100].min() < 0
    if "raw/X" in keys and (is_scaled or (own == "X" and len(get("raw/var")) > matrix.shape[1])):
        own = "raw/X"
    elif is_scaled and "layers/counts" in keys:
        own = "layers/counts"
    return None if own == key else own


def read_h5(path: Path, options: InputOptions) -> Data:
    """Cell Ranger's matrix: one group from version 3 on, and before that a group for each genome."""
    with h5py.File(path, "r") as file:
        names = [name for name, item in file.items() if isinstance(item, h5py.Group) and "barcodes" in item]
        if names:
            group = file[choose("genome", names, options.part)]
            n_genes, n_cells = group["shape"]
            matrix = sparse.csr_array(tuple(group[key][:] for key in ("data", "indices", "indptr")), (n_cells, n_genes))
            matrix.check_format()
            genes = group["features/name" if "features" in group else "gene_names"].asstr("utf-8")[:]
            types = group["features/feature_type"].asstr()[:] if "features" in group else None
            return from_10x(matrix, group["barcodes"].asstr()[:], genes, types)
        if "obs" not in file:
            raise ValueError("this HDF5 file is neither Cell Ranger's matrix nor AnnData")
    return read_h5ad(path, options)


def from_10x(matrix: sparse.csr_array, barcodes: Any, genes: Any, types: Any) -> Data:
    """Cells x genes with the lists that Cell Ranger writes beside them."""
    if matrix.shape != (len(barcodes), len(genes)):
        raise ValueError(
            f"the matrix has {matrix.shape[1]:,} genes x {matrix.shape[0]:,} cells, "
            f"but the lists name {len(genes):,} genes and {len(barcodes):,} cells"
        )
    data = Data(pd.DataFrame({"barcode": barcodes}), matrix, list(genes), kind="counts", identifiers=["barcode"])
    data = only_genes(replace(data, feature_types=None if types is None else list(types)))
    if (empty := (data.matrix.sum(axis=1) < 10).mean()) > 0.5:
        text = f"{empty:.0%} of the barcodes have under 10 counts. Map the filtered matrix, not the raw"
        data.notes.append(warning("rows", text))
    return data
