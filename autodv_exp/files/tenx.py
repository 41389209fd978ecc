"""Matrix Market files: alone, as a 10x folder, or as GEO publishes them, with each sample in its files' names."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
from scipy import sparse
from scipy.io import mmread

from autodv_exp.files.arrays import choose, from_array
from autodv_exp.files.cells import from_10x, read_h5
from autodv_exp.files.data import Data
from autodv_exp.files.limits import check_memory, text_size
from autodv_exp.files.options import InputOptions
from autodv_exp.files.streams import format_of, open_bytes
from autodv_exp.notes import Note, Option, listing

_ROLE = re.compile(r"((feature_bc_)?matrix|counts?|barcodes|features|genes)+(?![a-z])|\.(mtx|tsv|txt|h5)\b.*")


def read_mtx(path: Path, options: InputOptions) -> Data:
    """One sample's cells if their barcodes lie beside the file, and else an array."""
    if re.search("matrix|count", path.name) and _beside(path, "barcodes"):
        return _read_sample(path)
    data = from_array(_matrix(path), options)
    turn = f"If the points are its columns, as cells are in a 10x matrix, add {Option('transpose', True)}"
    return data if options.transpose else replace(data, notes=[Note("rows", f"The matrix's rows are mapped. {turn}")])


def read_samples(matrices: Sequence[Path], part: str | None) -> Data:
    """The cells of a folder's matrices, or of the one that `part` names. Several get a column `sample`."""
    paths = {_sample_of(path): path for path in matrices}
    for name in [] if part else [name for name in paths if "filtered" in name]:
        paths.pop(name.replace("filtered", "raw"), None)  # which holds the same cells, among empty droplets
    if len(paths) == 1 or part:
        return _read_sample(paths[choose("sample", list(paths), part if len(paths) > 1 else None)])
    samples = {name: _read_sample(path) for name, path in paths.items()}
    first = next(iter(samples.values()))
    if other := next((name for name, one in samples.items() if one.matrix_columns != first.matrix_columns), None):
        raise ValueError(
            f"sample {other} has other genes than the first. Choose with {Option('part')} from: {listing(samples, 30)}"
        )
    frames = [
        pd.DataFrame({"barcode": f"{name}_" + one.frame["barcode"], "sample": name}) for name, one in samples.items()
    ]
    notes = [Note("file", f"{len(samples):,} samples, in the column 'sample': {listing(samples)}", Option("batch"))]
    notes += dict.fromkeys(note for one in samples.values() for note in one.notes)
    matrix = sparse.vstack([one.matrix for one in samples.values()], format="csr")
    return replace(first, frame=pd.concat(frames, ignore_index=True), matrix=matrix, notes=notes)


def _sample_of(path: Path) -> str:
    """A file's name without the words for its role: GSM1 for GSM1_barcodes.tsv.gz and for matrix_GSM1.mtx."""
    return re.sub(r"([_.-])[_.-]+", r"\1", _ROLE.sub("", path.name)).strip("_.-")


def _read_sample(path: Path) -> Data:
    if format_of(path) == ".h5":
        return read_h5(path, InputOptions())
    barcodes, genes = _list(path, "barcodes"), _list(path, "features", "genes")
    return from_10x(sparse.csr_array(_matrix(path).T), barcodes[0], genes[min(1, genes.shape[1] - 1)], genes.get(2))


def _matrix(path: Path) -> sparse.coo_array:
    check_memory(2 * text_size(path))
    with open_bytes(path) as file:
        # SciPy ends the process on a zero byte, on a last line without its end, and on any fault if it can seek.
        blocks = chain(iter(lambda: file.read(2**20).replace(b"\0", b"?"), b""), [b"\n"])
        return mmread(SimpleNamespace(read=lambda _: next(blocks, b"")), spmatrix=False)


def _list(matrix: Path, *roles: str) -> pd.DataFrame:
    if not (path := _beside(matrix, *roles)):
        raise ValueError(f"{matrix.name} needs {'.tsv or '.join(roles)}.tsv beside it, and there is none")
    text_size(path)  # which refuses one that expands beyond reason
    with open_bytes(path) as file:
        return pd.read_csv(file, sep="\t", header=None, dtype=str, na_filter=False)


def _beside(matrix: Path, *roles: str) -> Path | None:
    """The list of the matrix's sample, or else the folder's only one, as samples may share their genes."""
    named = sorted(path for role in roles for path in matrix.parent.glob(f"*{role}*") if path.name[0] != ".")
    lists = {_sample_of(path): path for path in named if format_of(path) in (".tsv", ".txt")}
    return lists.get(_sample_of(matrix)) or (lists.popitem()[1] if len(lists) == 1 else None)
