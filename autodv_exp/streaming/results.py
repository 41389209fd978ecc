"""The folder of results. It is filled under another name, and gets its own only when every part is there."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from autodv_exp._utils.tensor_files import read_tensors, write_tensors
from autodv_exp.atlas import Atlas

KIND, FORMAT_VERSION = "AutoDV run over parts", 1
# pyarrow, Spark and Dask skip names that begin with _ or a dot.
MAP, RECORD = "_sample.map", "_run.safetensors"
TEMPORARY = re.compile(r"\.[0-9a-f]{8}\.(part-\d+\.parquet|_sample\.map|_run\.safetensors)")


@dataclass(frozen=True)
class ResultsFolder:
    path: Path  # absolute, since workers stand elsewhere
    key: str  # a digest of the input and the settings

    @property
    def unfinished(self) -> Path:
        return self.path.with_name(f"{self.path.name}.unfinished")

    @property
    def is_finished(self) -> bool:
        return (self.path / RECORD).exists()

    @property
    def current(self) -> Path:
        return self.path if self.is_finished else self.unfinished

    @property
    def has_begun(self) -> bool:
        return (self.current / RECORD).exists()

    def part(self, number: int) -> Path:
        return self.current / f"part-{number:06}.parquet"

    def check(self) -> None:
        """Refuses a place that holds anything but this very run."""
        if self.path.is_mount() or self.path.is_file():
            raise ValueError(f"the results are a new folder, which {self.path} cannot be. Choose another name")
        for folder in (self.path, self.unfinished):
            if (folder / RECORD).exists():
                if read_tensors(folder / RECORD, KIND, FORMAT_VERSION)[1]["key"] != self.key:
                    raise ValueError(
                        f"{folder} holds the results of other rows or settings. Delete it, or choose another name"
                    )
            elif folder.exists():
                left = [file for file in folder.iterdir() if not TEMPORARY.fullmatch(file.name)]
                if left and left != [self.unfinished / MAP]:
                    raise ValueError(f"{folder} is not empty, and is never overwritten: choose another name")

    def begin(self, atlas: Atlas, positions: np.ndarray) -> None:
        """Keeps the sample's map, and then the record, with the positions of its rows in the table."""
        self.unfinished.mkdir(parents=True, exist_ok=True)
        if self.path.exists():
            shutil.copymode(self.path, self.unfinished)
        atlas.save(self.unfinished / MAP)
        write_tensors(self.unfinished / RECORD, KIND, FORMAT_VERSION, {"fitted": positions}, {"key": self.key})

    def fitted(self) -> np.ndarray:
        return read_tensors(self.current / RECORD, KIND, FORMAT_VERSION)[0]["fitted"]

    def finish(self) -> None:
        """Clears away what killed workers left, and gives the folder its name."""
        for file in self.current.iterdir():
            if TEMPORARY.fullmatch(file.name):
                file.unlink()
        if not self.is_finished:
            if self.path.exists():
                self.path.rmdir()
            self.unfinished.rename(self.path)
