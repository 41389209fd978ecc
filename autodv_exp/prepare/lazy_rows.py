"""A matrix whose rows are costly, such as an encoder's features: each is computed when first used, and then kept."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from autodv_exp._utils.storage import atomic
from autodv_exp.prepare.hub import fingerprint

FORMAT_VERSION = 1
CHUNK = 512
"""Rows between two saves to the cache."""


def cache_of(folder: Path | None, model: str) -> Path | None:
    """Where, in the folder for some images or texts, one model's rows are kept."""
    return folder and folder / f"v{FORMAT_VERSION}-{fingerprint(model)}"


class LazyRows:
    """`rows[index]` and `np.asarray(rows)` give float32 arrays, and compute only what is missing from them.

    Args:
        count: The number of rows.
        compute: Gives the rows at some positions.
        cache: A folder for these very rows, so that a later or a killed run finds them.
        batch: The most positions that `compute` is given at once.
        unit: What a row stands for, in the progress bar. Without one there is no bar.
    """

    def __init__(
        self,
        count: int,
        compute: Callable[[np.ndarray], np.ndarray],
        cache: Path | None = None,
        *,
        batch: int = CHUNK,
        unit: str = "",
    ) -> None:
        self.compute, self.cache, self.batch, self.unit = compute, cache, batch, unit
        self.done = np.zeros(count, bool)
        self._values = np.zeros((count, 0), np.float32)
        for path in sorted(cache.glob("[!.]*.np[yz]")) if cache else ():
            with suppress(BadZipFile, EOFError, KeyError, NotImplementedError, OSError, SyntaxError, ValueError):
                self._put(*_read(path))  # the rows of a file that fails its checksum are computed again

    def __len__(self) -> int:
        return len(self.done)

    @property
    def shape(self) -> tuple[int, ...]:
        if not self.done.any():
            self._complete(np.arange(1))
        return self._values.shape

    def __getitem__(self, index: Any) -> np.ndarray:
        self._complete(np.unique(np.arange(len(self))[index[0] if isinstance(index, tuple) else index]))
        return self._values[index]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self[:], dtype, copy=copy)

    def _complete(self, positions: np.ndarray) -> None:
        from tqdm.auto import tqdm

        missing = positions[~self.done[positions]]
        hidden = None if self.unit and len(missing) else True
        with tqdm(
            total=len(missing), desc=f"Encoding {self.unit}s", unit=self.unit, disable=hidden, leave=False
        ) as bar:
            for chunk in _cut(missing, CHUNK):
                for batch in _cut(chunk, self.batch):
                    self._put(batch, self.compute(batch))
                    bar.update(len(batch))
                if self.cache:
                    with atomic(self.cache / f"{hashlib.sha256(chunk.data).hexdigest()[:16]}.npz") as temporary:
                        np.savez(temporary, positions=chunk, values=self._values[chunk])

    def _put(self, positions: np.ndarray, values: np.ndarray) -> None:
        if not self._values.shape[1]:
            self._values = np.zeros((len(self), values.shape[1]), np.float32)
        self._values[positions], self.done[positions] = values, True


def _cut(positions: np.ndarray, size: int) -> list[np.ndarray]:
    return [positions[start : start + size] for start in range(0, len(positions), size)]


def _read(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """An .npz file holds its rows' positions. An .npy file, named START-COUNT, holds consecutive rows."""
    if path.suffix == ".npy":
        values = np.load(path, allow_pickle=False)
        return int(path.stem.partition("-")[0]) + np.arange(len(values)), values
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as stored:
        return stored["positions"], stored["values"]
