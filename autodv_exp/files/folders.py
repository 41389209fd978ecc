"""Folders with a file for each row: images, or one .npy vector each. Subfolders are the classes."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd

from autodv_exp._utils.storage import cache_folder
from autodv_exp.files.arrays import load_array
from autodv_exp.files.source import Reading, Source
from autodv_exp.prepare.columns import listing
from autodv_exp.prepare.images import CLIP, encode

IMAGES = {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff"}


def read_folder(folder: Path, reading: Reading) -> Source:
    """The features of a folder's images, or its vectors, whichever it has more of."""
    files = sorted(
        name
        for name in (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
        if not any(part.startswith((".", "__MACOSX")) for part in name.parts)
    )
    images = [name for name in files if name.suffix.lower() in IMAGES]
    vectors = [name for name in files if name.suffix.lower() == ".npy"]
    names = max(images, vectors, key=len)
    if not names:
        raise ValueError("the folder has no images, no .npy vectors and no 10x matrix.mtx")
    paths = [folder / name for name in names]
    if names is images:
        encoder = reading.encoder or CLIP
        stamps = repr([(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in paths])
        cache = cache_folder() / "images" / hashlib.sha256(stamps.encode()).hexdigest()[:16]
        matrix = encode(paths, encoder, download=True, cache=cache)
        notes = [f"{len(paths):,} images, encoded by {encoder} (see --encoder)"]
    else:
        matrix, notes = _stack(paths), [f"{len(paths):,} files, one vector each"]
    if others := sorted(set(files) - set(names)):
        notes.append(f"Left out, other files: {listing(others, 3)}")
    frame = pd.DataFrame({"file": [name.as_posix() for name in names]})
    if len({name.parent for name in names}) > 1:
        frame["class"] = [name.parent.as_posix() if name.parent.name else None for name in names]
    return Source(frame, matrix, "array", identifier="file", notes=notes)


def _stack(paths: list[Path]) -> np.ndarray:
    vectors: list[np.ndarray] = []
    for path in paths:
        try:
            vectors.append(np.squeeze(load_array(path)))
        except ValueError as error:
            raise ValueError(f"{path.name} is not a readable .npy file: {error}") from error
        if vectors[-1].ndim != 1 or vectors[-1].shape != vectors[0].shape or vectors[-1].dtype.kind not in "biuf":
            raise ValueError(
                f"each file must hold one vector of numbers, all of one length, "
                f"but {path.name} has {vectors[-1].dtype} of shape {vectors[-1].shape}"
            )
    return np.stack(vectors)
