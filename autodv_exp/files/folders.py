"""Folders: 10x counts, Parquet parts, or a file for each row (an image or a vector), with subfolders as classes."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset

from autodv_exp.files.arrays import choose, load_array
from autodv_exp.files.data import Data
from autodv_exp.files.frames import from_arrow, parquet_dataset
from autodv_exp.files.options import InputOptions
from autodv_exp.notes import Note, listing

IMAGES = {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff"}
HIDDEN = [".", "__MACOSX"]


def read_folder(folder: Path, options: InputOptions) -> Data:
    """A 10x matrix at any depth; or else the images, the vectors or the Parquet parts, whichever there are most of."""
    files, parts = _files(folder, HIDDEN), ordered_parts(folder)
    if matrices := _matrices(files):
        return _read_10x(folder, matrices, options.part)
    images, vectors = _images_and_vectors(files)
    names = max(images, vectors, parts, key=len)
    if not names:
        raise ValueError(
            "the folder has no images, no .npy vectors, no .parquet parts and no 10x matrix.mtx. "
            "Join other tables into one file, as with pandas.concat"
        )
    paths, others = [folder / name for name in names], sorted(set(files) - set(names))
    notes = [Note("file", f"Left out, other files: {listing(others, 3)}")] if others else []
    if names is parts:
        data = from_arrow(parquet_dataset(folder, paths).to_table(), options)
        data.notes[:0] = [Note("file", f"{len(parts):,} Parquet parts, in this order: {listing(parts, 3)}"), *notes]
        return data
    matrix = None if names is images else _stack(paths)
    notes[:0] = [] if names is images else [Note("file", f"{len(paths):,} files, one vector each")]
    frame = pd.DataFrame({"file": [name.as_posix() for name in names]})
    if len({name.parent for name in names}) > 1:
        frame["class"] = [name.parent.as_posix() if name.parent.name else None for name in names]
    return Data(
        frame, matrix, kind="array", identifiers=["file"], notes=notes, images=paths if names is images else None
    )


def ordered_parts(folder: Path) -> list[Path]:
    """The Parquet parts, by their paths within the folder. pyarrow leaves out the likes of _temporary."""
    return sorted((name for name in _files(folder) if name.suffix.lower() in (".parquet", ".pq")), key=_natural)


def holds_parts(folder: Path) -> bool:
    """Whether a folder is read as Parquet parts."""
    files = _files(folder, HIDDEN)
    return not _matrices(files) and len(ordered_parts(folder)) > max(map(len, _images_and_vectors(files)))


def _files(folder: Path, hidden: list[str] | None = None) -> list[Path]:
    """All files but those under a name with a `hidden` start, by default pyarrow's. A linked folder counts once."""
    found = pyarrow.dataset.dataset(root := folder.resolve(), pa.schema([]), ignore_prefixes=hidden).files
    paths = sorted(map(Path, found))
    homes = sorted({path.parent for path in paths}, key=lambda home: (home != home.resolve(), len(home.parts), home))
    once = set({home.resolve(): home for home in homes[::-1]}.values())  # under its own name, or its shortest link's
    return [path.relative_to(root) for path in paths if path.parent in once]


def _matrices(files: list[Path]) -> list[Path]:
    return [name for name in files if re.search(r"(matrix|count).*\.mtx(\.\w+)?$", name.name)] or [
        name for name in files if name.name.endswith("matrix.h5")
    ]


def _images_and_vectors(files: list[Path]) -> list[list[Path]]:
    return [[name for name in files if name.suffix.lower() in endings] for endings in (IMAGES, {".npy"})]


def _read_10x(folder: Path, matrices: list[Path], part: str | None) -> Data:
    from autodv_exp.files.tenx import read_samples

    homes = sorted({name.parent.as_posix() for name in matrices})
    home = "." if "." in homes else choose("10x folder", homes, part if len(homes) > 1 else None)
    data = read_samples(
        [folder / name for name in matrices if name.parent == Path(home)], None if part == home else part
    )
    data.notes[:0] = [Note("file", f"The 10x folder {home}")] if home != "." else []
    if home == "." and (inner := [name for name in homes if name != home]):
        data.notes.append(Note("file", f"Left out, the 10x folders inside it: {listing(inner)}"))
    return data


def _natural(path: Path) -> list[str]:
    """A key that puts part-2 before part-10."""
    return [piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"(\d+)", path.as_posix())]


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
