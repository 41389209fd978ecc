"""Arrays, alone or several to a file: NumPy, SciPy, safetensors and PyTorch."""

import pickle
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp.files.data import Data
from autodv_exp.files.limits import archive_size, check_memory
from autodv_exp.files.options import InputOptions
from autodv_exp.notes import Note, Option, listing

USUAL_NAMES = ("x", "embeddings", "embedding", "features", "data", "images")


def from_array(array: Any, options: InputOptions) -> Data:
    """One array with a row for each point, or a record array as a table."""
    if array.dtype.names:
        return Data(pd.DataFrame(array))
    if array.ndim < 2 or array.dtype.kind not in "biuf":
        raise ValueError(f"a map needs rows and columns of real numbers, not {array.dtype} of shape {array.shape}")
    if sparse.issparse(array):
        array = sparse.csr_array(array.T if options.transpose else array)
        return Data(pd.DataFrame(index=range(array.shape[0])), array, kind="array")
    if isinstance(array, np.ma.MaskedArray):
        array = np.ma.filled(array.astype(np.result_type(array, np.float32)), np.nan)
    notes = []
    if array.ndim > 2:
        notes.append(Note("matrix", f"Each {' x '.join(map(str, array.shape[1:]))} item is flattened to a row"))
        array = array.reshape(len(array), -1)
    array = np.asarray(array.T if options.transpose else array)
    return Data(pd.DataFrame(index=range(len(array))), array, kind="array", notes=notes)


def from_tensor(tensor: Any) -> Any:
    """A PyTorch tensor as a NumPy array or a SciPy matrix."""
    tensor = tensor.detach().cpu()
    tensor = tensor.float() if tensor.is_floating_point() and tensor.element_size() < 4 else tensor
    if str(tensor.layout) == "torch.strided":
        return tensor.numpy()
    tensor = tensor.to_sparse_coo().coalesce()
    return sparse.coo_array((tensor.values().numpy(), tensor.indices().numpy()), shape=tensor.shape)


def read_npy(path: Path, options: InputOptions) -> Data:
    """An .npy file."""
    return from_array(load_array(path), options)


def load_array(path: Path) -> np.ndarray:
    """The array in an .npy file. Python objects are refused, as loading them can run code."""
    with path.open("rb") as file:
        return np.lib.format.read_array(file, allow_pickle=False)


def read_npz(path: Path, options: InputOptions) -> Data:
    """A SciPy sparse matrix, or named arrays."""
    check_memory(archive_size(path, of_text=False))
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        if {"format", "shape", "data"} <= set(archive):
            return from_array(sparse.load_npz(path), options)
        arrays, skipped = {}, []
        for name in archive:
            try:
                arrays[name] = np.asarray(archive[name])
            except ValueError as error:
                if "allow_pickle" not in str(error):
                    raise
                skipped.append(name)
    data = _from_named(arrays, options)
    if skipped:
        text = f"Left out, arrays of Python objects, which are unsafe to load: {listing(skipped)}"
        data.notes.append(Note("file", text))
    return data


def read_safetensors(path: Path, options: InputOptions) -> Data:
    """Named tensors. Only the types that NumPy lacks, such as bfloat16, need PyTorch."""
    from safetensors import safe_open

    with safe_open(path, "numpy") as file:
        names = list(file.keys())
        lacking = any(file.get_slice(name).get_dtype().startswith(("BF", "F8")) for name in names)
    with safe_open(path, "pt" if lacking else "numpy") as file:
        tensors = {name: file.get_tensor(name) for name in names}
    return _from_named({name: from_tensor(t) for name, t in tensors.items()} if lacking else tensors, options)


def read_torch(path: Path, options: InputOptions) -> Data:
    """What `torch.save` wrote: a tensor, a list of rows, or a dictionary or tuple of tensors and lists."""
    import torch

    def convert(value: Any) -> Any:
        if isinstance(value, list | tuple) and value and all(torch.is_tensor(item) for item in value):
            value = torch.stack(list(value)) if len({item.shape for item in value}) == 1 else None
        return from_tensor(value) if torch.is_tensor(value) else np.asarray(value)

    try:
        saved = torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError:
        raise ValueError("this holds more than tensors and plain values, and is unsafe to load") from None
    if isinstance(saved, tuple):
        saved = {f"item{position + 1}": item for position, item in enumerate(saved)}
    if not isinstance(saved, dict):
        return from_array(convert(saved), options)
    arrays = {str(name): convert(value) for name, value in saved.items()}
    shapes = {array.shape for array in arrays.values()}
    if len(arrays) > 2 and len(shapes) == 1 and len(shapes.pop()) == 1:  # a vector for each name
        data = from_array(np.stack(list(arrays.values())), InputOptions())
        return Data(pd.DataFrame({"name": list(arrays)}), data.matrix, kind="array", identifiers=["name"])
    return _from_named(arrays, options)


def _from_named(arrays: Mapping[str, Any], options: InputOptions) -> Data:
    """One of several arrays; those with a value for each row describe the rows."""
    matrices = [name for name, array in arrays.items() if array.ndim > 1 and array.dtype.kind in "biuf"]
    name = choose("array", matrices, options.part)
    data = from_array(arrays[name], options)
    data.notes.insert(0, Note("matrix", f"Array {name!r}"))
    for other, array in arrays.items():
        if array.shape in ((len(data.frame),), (len(data.frame), 1)) and other not in (name, "class_names"):
            data.frame[other] = np.char.decode(array.ravel()) if array.dtype.kind == "S" else array.ravel()
    if "class_names" in arrays and "labels" in data.frame and data.frame["labels"].dtype.kind in "iu":
        data.frame["labels"] = data.frame["labels"].map(dict(enumerate(arrays["class_names"].astype(str))))
    return data


def choose(what: str, names: Sequence[str], asked: str | None) -> str:
    """The part that was asked for, or the only one, or the only one with a usual name."""
    if not names:
        raise ValueError(f"the file has no {what} to map")
    if asked is not None and asked in names:
        return asked
    wanted = USUAL_NAMES if asked is None else [asked.lower()]
    found = [name for name in names if name.lower() in wanted or (asked is None and len(names) == 1)]
    if len(found) != 1:
        problem = f"there is no {what} {asked!r}" if asked else f"the file has more than one {what}"
        raise ValueError(f"{problem}. Choose with {Option('part')} from: {listing(names, 30)}")
    return found[0]
