"""Where a data set's files come from: a folder that the user names, or else the download cache."""

import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from autodv_exp._utils import storage
from zoo.errors import DatasetNotFoundError


def cache_folder() -> Path:
    """The zoo's part of the package's cache."""
    return storage.cache_folder() / "zoo"


@dataclass(frozen=True)
class Remote:
    """A file at its publisher's address."""

    url: str
    folder: str
    """The folder that keeps it, under the cache or the data folder."""
    checksum: str | None = None
    """As `sha256:...` or `md5:...`."""
    save_as: str = ""

    @property
    def filename(self) -> str:
        return self.save_as or unquote(Path(urlsplit(self.url).path).name)


class Store:
    """Finds files. A data folder is the only place looked in, and nothing is downloaded while one is named."""

    def __init__(self, data: str | Path | None = None, download: bool = False, lazy: bool = False) -> None:
        data = data or os.environ.get("AUTODV_DATA")
        self.data = Path(data).expanduser() if data else None
        if self.data and not self.data.is_dir():
            raise DatasetNotFoundError(f"The data folder {self.data} does not exist. Check DATA or AUTODV_DATA.")
        self.root = self.data or cache_folder()
        self.download, self.lazy = download, lazy
        self.used: dict[Path, None] = {}  # in order, for the message if one of them is damaged

    def find(self, file: str) -> Path | None:
        """The ready copy `file`, if it is there."""
        return path if file and (path := self.root / file).exists() else None

    def require(self, file: str) -> Path:
        """The ready copy `file`, for reading."""
        if path := self.find(file):
            self.used[path] = None
            return path
        raise DatasetNotFoundError(
            f"{self.root / file} is missing, and this set has no download. "
            "Put the file there, or name the folder that holds it with AUTODV_DATA."
        )

    def holds(self, remote: Remote) -> bool:
        return self._path(remote).is_file()

    def fetch(self, remote: Remote) -> Path:
        """The publisher's file, downloaded and checked against its checksum if need be and if allowed."""
        path = self._path(remote)
        self.used[path] = None
        if path.is_file():
            return path
        if self.data:
            raise DatasetNotFoundError(
                f"the data folder has no {path}. Save {remote.url} there, or name no data folder to have it downloaded."
            )
        if not self.download:
            raise DatasetNotFoundError(
                f"{path} has not been downloaded. Pass download=True (or --download), "
                "or name a folder that holds the set with AUTODV_DATA."
            )
        from zoo.download import download

        download(remote.url, path, remote.checksum)
        return path

    def _path(self, remote: Remote) -> Path:
        return self.root / remote.folder / remote.filename
