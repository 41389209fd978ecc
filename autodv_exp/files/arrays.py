"""Files whose values have types: NumPy arrays and Parquet tables."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp.files.header import distinct_names
from autodv_exp.files.source import Reading, Source
from autodv_exp.prepare.columns import listing, tidy

USUAL_NAMES = ("x", "embeddings", "embedding", "features", "data", "images")


def read_npy(path: Path, reading: Reading) -> Source:
    """One array with a row for each point, or a record array as a table."""
    array = load_array(path)
    return Source(pd.DataFrame(array)) if array.dtype.names else _from_array(array, reading)


def load_array(path: Path) -> np.ndarray:
    """The array in an .npy file. Python objects are refused, as loading them can run code."""
    with path.open("rb") as file:
        return np.lib.format.read_array(file, allow_pickle=False)


def read_npz(path: Path, reading: Reading) -> Source:
    """A SciPy sparse matrix, or one of several arrays; those with a value for each row describe the rows."""
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        if {"format", "shape", "data"} <= set(archive):
            return _from_array(sparse.load_npz(path), reading)
        arrays, skipped = {}, []
        for name in archive:
            try:
                arrays[name] = archive[name]
            except ValueError as error:
                if "allow_pickle" not in str(error):
                    raise
                skipped.append(name)
    matrices = [name for name, array in arrays.items() if array.ndim > 1 and array.dtype.kind in "biuf"]
    name = choose("array", matrices, reading.part)
    source = _from_array(arrays[name], reading)
    source.notes.insert(0, f"Array {name!r}")
    for other, array in arrays.items():
        if array.shape in ((len(source.frame),), (len(source.frame), 1)) and other not in (name, "class_names"):
            source.frame[other] = array.ravel().astype(str) if array.dtype.kind == "S" else array.ravel()
    if "class_names" in arrays and "labels" in source.frame and source.frame["labels"].dtype.kind in "iu":
        source.frame["labels"] = source.frame["labels"].map(dict(enumerate(arrays["class_names"].astype(str))))
    if skipped:
        source.notes.append(f"Left out, arrays of Python objects, which are unsafe to load: {listing(skipped)}")
    return source


def choose(what: str, names: Sequence[str], asked: str | None) -> str:
    """The part that was asked for, or the only one, or the only one with a usual name."""
    if not names:
        raise ValueError(f"the file has no {what} of numbers with rows and columns")
    if asked is not None and asked in names:
        return asked
    wanted = USUAL_NAMES if asked is None else [asked.lower()]
    found = [name for name in names if name.lower() in wanted or (asked is None and len(names) == 1)]
    if len(found) != 1:
        problem = f"there is no {what} {asked!r}" if asked else f"the file has more than one {what}"
        raise ValueError(f"{problem}. Choose with --part from: {listing(names, 30)}")
    return found[0]


def _from_array(array: np.ndarray, reading: Reading) -> Source:
    if array.ndim < 2 or array.dtype.kind not in "biuf":
        raise ValueError(f"a map needs rows and columns of real numbers, not {array.dtype} of shape {array.shape}")
    notes = []
    if array.ndim > 2:
        notes.append(f"Each {' x '.join(map(str, array.shape[1:]))} item is flattened to a row")
        array = array.reshape(len(array), -1)
    array = array.T if reading.transpose else array
    array = sparse.csr_array(array) if sparse.issparse(array) else array
    return Source(pd.DataFrame(index=range(array.shape[0])), array, "array", notes=notes)


def read_parquet(path: Path, reading: Reading) -> Source:
    """A table; or, where a column holds a vector for each row, those vectors."""
    frame = pd.read_parquet(path)
    index = frame.index.to_frame(index=False).iloc[:, : 0 if isinstance(frame.index, pd.RangeIndex) else None]
    names = [str(name or "") for name in frame.index.names[: index.shape[1]]] + list(map(tidy, frame.columns))
    frame = pd.concat([index, frame.reset_index(drop=True)], axis=1).set_axis(distinct_names(names), axis=1)
    source = Source(frame, identifier=frame.columns[0] if index.shape[1] else None)

    first = {name: frame[name].dropna().iloc[0] for name in frame.select_dtypes(object) if frame[name].notna().any()}
    nested = [name for name, value in first.items() if isinstance(value, np.ndarray | list | dict | bytes)]
    vectors = [name for name in nested if np.asarray(first[name]).dtype.kind == "f"]
    if vectors or reading.part:
        name = choose("column of vectors", vectors, reading.part)
        if frame[name].map(np.shape).nunique() > 1:
            raise ValueError(f"the vectors in column {name!r} are not all there, or not all of one length")
        source.matrix, source.kind = np.stack(frame[name].tolist()), "array"
        source.notes.append(f"The vectors in column {name!r}")
        nested.remove(name)
        del frame[name]
    if nested:
        source.frame = frame.drop(columns=nested)
        source.notes.append(f"Left out, lists and other nested values: {listing(nested)}")
    return source
