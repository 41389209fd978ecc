"""Keeps a publisher's single-cell files in parsed form, as parsing their text is slow."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp._utils.storage import atomic
from zoo import gene_files
from zoo.arrays import read_npz
from zoo.store import cache_folder
from zoo.tables import as_classes

FORMAT_VERSION = 2
"""Raise it when a reader's result changes."""


def read(name: str, reader: str, files: list[Path]) -> gene_files.Cells:
    """What the function `reader` of `gene_files` gives. The files are parsed again if any of them has changed."""
    stamps = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    key = hashlib.sha256(repr((reader, stamps)).encode()).hexdigest()[:16]
    path = cache_folder() / "parsed" / f"{name}-v{FORMAT_VERSION}-{key}.npz"
    with suppress(OSError, BadZipFile), read_npz(path) as stored:
        X = sparse.csr_matrix((stored["data"], stored["indices"], stored["indptr"]), tuple(stored["shape"]))
        return X, pd.DataFrame(json.loads(stored["cells"].tobytes()))
    X, cells = getattr(gene_files, reader)(*files)
    columns = {column: as_classes(cells[column]).to_numpy(object, na_value=None).tolist() for column in cells}
    table = np.frombuffer(json.dumps(columns).encode(), np.uint8)
    with suppress(OSError), atomic(path) as temporary:  # a full or read-only cache only costs time
        np.savez(temporary, data=X.data, indices=X.indices, indptr=X.indptr, shape=X.shape, cells=table)
    return X, cells
