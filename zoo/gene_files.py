"""Readers of single-cell files as their publishers lay them out. Each gives CSR counts and a table of the cells."""

import tarfile
import warnings
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import h5py
import numpy as np
import pandas as pd
from scipy import io, sparse

from zoo.errors import DatasetError

Cells = tuple[sparse.csr_matrix, pd.DataFrame]
LINES = 1000
"""Of a dense text matrix held at once."""


def h5ad(path: Path) -> Cells:
    import anndata

    cells = anndata.read_h5ad(path)
    return _csr(cells.X), cells.obs


def baron(*donors: Path) -> Cells:
    """A CSV file for each donor, and a row for each cell: its id (human1_...), barcode and type, then the genes."""
    blocks, types = [], []
    for path in donors:
        with pd.read_csv(path, index_col=0, chunksize=LINES) as chunks:
            for chunk in chunks:
                types.append(chunk["assigned_cluster"])
                blocks.append(_csr(chunk.drop(columns=["barcode", "assigned_cluster"]).to_numpy()))
    cells = pd.concat(types).to_frame("cell_type")
    return sparse.vstack(blocks, "csr"), cells.assign(donor=cells.index.str.split("_").str[0])


def campbell(counts: Path, metadata: Path) -> Cells:
    """Genes x cells as text, and a table of the cells whose columns are numbered, as in `7.clust_all`."""
    with pd.read_csv(counts, sep="\t", index_col=0, chunksize=LINES) as chunks:
        blocks = [(_csr(chunk.to_numpy()), chunk.columns) for chunk in chunks]
    cells = pd.read_csv(metadata, sep="\t").rename(columns=lambda name: name.split(".", 1)[-1]).set_index("ID")
    return _csr(sparse.vstack([block for block, _ in blocks]).T), cells.reindex(blocks[0][1])


def pbmc68k(matrices: Path, annotation: Path) -> Cells:
    """10x Genomics' archive of genes x cells, and a table of the types by barcode."""
    with tarfile.open(matrices) as archive:
        members = {Path(member.name).name: member for member in archive}
        barcodes = pd.read_csv(archive.extractfile(members["barcodes.tsv"]), header=None)[0]
        X = _csr(io.mmread(archive.extractfile(members["matrix.mtx"])).T)
    cells = pd.read_csv(annotation, sep="\t", index_col="barcodes").rename(columns={"celltype": "cell_type"})
    return _matched(X, cells.reindex(barcodes))


def pbmc68k_reduced(path: Path) -> Cells:
    """Scanpy's excerpt, whose `raw` has log(1 + x) of 10,000 counts a cell. Each cell's total gives the counts back."""
    import anndata

    with warnings.catch_warnings(action="ignore"):  # of the file's old format
        cells = anndata.read_h5ad(path)
    counts = np.expm1(cells.raw.X.toarray()) * cells.obs[["n_counts"]].to_numpy() / 1e4
    return _csr(counts.round()), cells.obs["bulk_labels"].to_frame("cell_type")


def retina(path: Path) -> Cells:
    """An archive of genes x cells, with the types in the cells' order."""
    with ZipFile(path) as archive:
        members = {Path(name).name: name for name in archive.namelist()}
        with archive.open(members["Gene_Cell.mtx"]) as matrix, archive.open(members["Cell_type.tsv"]) as types:
            return _matched(_csr(io.mmread(matrix).T), pd.read_csv(types, sep="\t", names=["cell_type"]))


def cbmc(counts: Path, names: Path) -> Cells:
    """scGeneFit's MATLAB files: genes x cells, and a name for each cell."""
    types = [name.item() for name in io.loadmat(names)["citeseq_names"].ravel()]
    return _matched(_csr(io.loadmat(counts)["G"].T), pd.DataFrame({"cell_type": types}))


def paul15(path: Path) -> Cells:
    """The file that Scanpy uses: genes x cells, and clusters numbered from 1, here merged by lineage."""
    lineages = np.repeat(
        ["Ery", "MEP", "Mk", "GMP", "DC", "Baso", "Mo", "Neu", "Eos", "Lymph"], [6, 1, 1, 2, 1, 2, 2, 2, 1, 1]
    )
    with h5py.File(path) as file:
        types = lineages[file["cluster.id"][()].ravel().astype(int) - 1]
        return _matched(_csr(file["data.debatched"][()].T), pd.DataFrame({"cell_type": types}))


def scdcc(path: Path) -> Cells:
    """scDCC's benchmark files: cells x genes in X, and numbered types in Y."""
    with h5py.File(path) as file:
        return _matched(_csr(file["X"][()]), pd.DataFrame({"cell_type": file["Y"][()].ravel()}))


def _matched(X: sparse.csr_matrix, cells: pd.DataFrame) -> Cells:
    if X.shape[0] != len(cells):
        raise DatasetError(f"the matrix has {X.shape[0]:,} cells, but {len(cells):,} are listed.")
    return X, cells


def _csr(matrix: Any) -> sparse.csr_matrix:
    return sparse.csr_matrix(matrix, dtype=np.float32)
