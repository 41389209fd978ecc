"""Single-cell matrices: .h5ad files and 10x Matrix Market folders."""

from pathlib import Path

import h5py
import pandas as pd
from anndata.io import read_elem
from scipy import sparse
from scipy.io import mmread

from autodv_exp.files.source import Reading, Source
from autodv_exp.prepare.columns import listing


def read_h5ad(path: Path, reading: Reading) -> Source:
    """X, or the layer, `raw` or `obsm` entry asked for. A dense matrix stays on disk, to be read in blocks."""
    file = h5py.File(path, "r")
    if not isinstance(file.get("obs"), h5py.Group):
        raise ValueError("this is not an AnnData file, or is from before anndata 0.7: read it and write it again")
    parts = {name: f"{group}/{name}" for group in ("obsm", "layers") for name in file.get(group, ())}
    parts |= {name: key for name, key in (("X", "X"), ("raw", "raw/X")) if key in file}
    name = reading.part or "X"
    if name not in parts:
        raise ValueError(f"there is no matrix {name!r}. Choose with --part from: {listing(sorted(parts), 30)}")
    key = parts[name]
    cells = read_elem(file["obs"])
    identifier = next(n for n in (cells.index.name or "cell", "obs_names", "_index") if n not in cells.columns)
    source = Source(cells.rename_axis(identifier).reset_index(), identifier=identifier)
    others = sorted(set(parts) - {name}) if reading.part is None else []
    source.notes.append(f"Matrix {key}" + (f"; --part chooses another: {listing(others)}" if others else ""))
    if key.startswith("obsm/"):
        matrix = read_elem(file[key])
        source.matrix, source.kind = matrix.to_numpy() if isinstance(matrix, pd.DataFrame) else matrix, "array"
    else:
        source.matrix = file[key] if isinstance(file[key], h5py.Dataset) else read_elem(file[key]).tocsr()
        source.kind, source.features = "counts", list(read_elem(file["raw/var" if name == "raw" else "var"]).index)
    return source


def read_10x(folder: Path, reading: Reading) -> Source:
    """The gene counts of a folder with matrix.mtx, barcodes.tsv and features.tsv or genes.tsv, gzipped or not."""
    matrix = sparse.csr_array(mmread(_member(folder, "matrix.mtx"), spmatrix=False).T)
    barcodes, genes = (
        pd.read_csv(_member(folder, *names), sep="\t", header=None, dtype=str, na_filter=False)
        for names in (["barcodes.tsv"], ["features.tsv", "genes.tsv"])
    )
    if matrix.shape != (len(barcodes), len(genes)):
        raise ValueError(
            f"the matrix has {matrix.shape[1]:,} genes x {matrix.shape[0]:,} cells, "
            f"but the lists name {len(genes):,} genes and {len(barcodes):,} cells"
        )
    notes = []
    if genes.shape[1] > 2 and 0 < (is_gene := (genes[2] == "Gene Expression").to_numpy()).sum() < len(genes):
        notes.append(f"Left out, features that are not genes: {listing(genes[2][~is_gene].unique())}")
        matrix, genes = matrix[:, is_gene], genes[is_gene]
    names = genes[min(1, genes.shape[1] - 1)].tolist()
    return Source(pd.DataFrame({"barcode": barcodes[0]}), matrix, "counts", names, "barcode", notes=notes)


def _member(folder: Path, *endings: str) -> Path:
    found = sorted(path for path in folder.glob("[!.]*") if path.name.removesuffix(".gz").endswith(endings))
    if not found:
        raise ValueError(f"a 10x folder needs {' or '.join(endings)}, and this has none")
    if len({path.name.removesuffix(".gz") for path in found}) > 1:
        raise ValueError(f"give each sample a folder of its own: this has {listing(path.name for path in found)}")
    return found[0]
