"""Tables: a label column, columns to drop, and features prepared by `TableRecipe`."""

from __future__ import annotations

import io
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile

from zoo.sources import Dataset, DatasetError, Source
from zoo.store import Remote, Store

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

UCI = "https://archive.ics.uci.edu/static/public"
KEEL = "https://sci2s.ugr.es/keel/dataset/data/classification"


@dataclass(kw_only=True)
class Table(Source):
    """A CSV, Excel, ARFF or KEEL file, on disk or at an address, alone or in a zip archive."""

    label: str | None = None
    drop: list[str] = field(default_factory=list)
    url: str = ""
    checksum: str | None = None
    members: list[str] = field(default_factory=list)
    """Patterns for the files of the archive that make up the table, in order."""
    options: dict[str, Any] = field(default_factory=dict)
    """For pandas' reader, such as `sep` or `sheet_name`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.file or self.url):
            raise DatasetError(f"{self.name} needs a file or a url.")

    def remotes(self) -> list[Remote]:
        return [Remote(self.url, self.name, self.checksum)] if self.url else []

    def load(self, store: Store) -> Dataset:
        from zoo.preprocessing.columns import as_categories, find_column

        frame = self.published(store) if self.url and not store.find(self.file) else self.copy(store)
        frame.columns = [str(column).strip() for column in frame.columns]
        frame = frame.drop(columns=[find_column(column, frame.columns) for column in self.drop])
        if self.label is None:
            X, how = encode(frame)
            return self.dataset(X, how=how)
        classes = as_categories(frame.pop(find_column(self.label, frame.columns)))
        labelled = classes.codes >= 0
        X, how = encode(frame[labelled])
        if not labelled.all():
            how += f"; {(~labelled).sum():,} unlabelled rows left out"
        return self.dataset(X, classes.codes[labelled], class_names=classes.categories, how=how)

    def copy(self, store: Store) -> pd.DataFrame:
        return read_table(store.require(self.file), self.members, self.options)

    def published(self, store: Store) -> pd.DataFrame:
        return read_table(store.fetch(*self.remotes()), self.members, self.options)


@dataclass(kw_only=True)
class Classic(Table):
    """A built-in table, whose ready copy is a plain CSV file however it is published."""

    rename: dict[str, str] = field(default_factory=dict)
    """From the publisher's column names to those of the ready copy."""
    omit: list[str] = field(default_factory=list)
    """Columns of the publisher's file that the ready copy does not have."""
    label: str | None = "class"

    def __post_init__(self) -> None:
        self.file = f"tabular/{'paper' if self.paper else 'extra'}/{self.name}.csv.gz"
        super().__post_init__()

    def copy(self, store: Store) -> pd.DataFrame:
        return read_table(store.require(self.file), [], {})

    def published(self, store: Store) -> pd.DataFrame:
        return super().published(store).rename(columns=str).rename(columns=self.rename).drop(columns=self.omit)


@dataclass(kw_only=True)
class Uci(Classic):
    """From the UCI repository: its uniform CSV edition, or else the donor's archive."""

    uci: int
    archive: str = "data.csv"

    def __post_init__(self) -> None:
        self.url = self.url or f"{UCI}/{self.uci}/{self.archive}"
        self.about = self.about or f"{self.name} (UCI {self.uci})"
        super().__post_init__()


@dataclass(kw_only=True)
class Keel(Classic):
    """From the KEEL repository."""

    keel: str = ""

    def __post_init__(self) -> None:
        self.keel = self.keel or self.name
        self.url, self.members = f"{KEEL}/{self.keel}.zip", [f"{self.keel}.dat"]
        self.about = self.about or f"{self.name} (KEEL {self.keel})"
        super().__post_init__()

    def published(self, store: Store) -> pd.DataFrame:
        frame = super().published(store)
        return frame.set_axis([*frame.columns[:-1], "class"], axis="columns")


def encode(frame: pd.DataFrame) -> tuple[np.ndarray, str]:
    """A table's features, and what was done to get them."""
    from zoo.preprocessing.tables import TableRecipe, describe_left_out

    recipe = TableRecipe.fit(frame)
    steps = [f"{len(recipe.numbers):,} numbers standardised, {len(recipe.categories):,} categories one-hot"]
    return recipe.apply(frame), "; ".join(steps + describe_left_out(recipe.roles))


def read_table(path: Path, members: list[str], options: dict[str, Any]) -> pd.DataFrame:
    """Reads a file by its ending, or the members of an archive by theirs."""
    import pandas as pd

    if not members:
        return _parse(path.name, path, options)
    with ZipFile(path) as archive:
        frames = []
        for pattern in members:
            found = [name for name in archive.namelist() if fnmatch(Path(name).name, pattern)]
            found = [name for name in found if not name.startswith("__MACOSX/")]
            if len(found) != 1:
                raise DatasetError(f"{path} should hold one file like {pattern}, but holds {archive.namelist()}.")
            frames.append(_parse(found[0], io.BytesIO(archive.read(found[0])), options))
    return pd.concat(frames, ignore_index=True)


def _parse(name: str, file: Path | io.BytesIO, options: dict[str, Any]) -> pd.DataFrame:
    import pandas as pd

    ending = Path(name).suffix.lower()
    if ending in (".xls", ".xlsx"):
        return pd.read_excel(file, **options)
    if ending in (".arff", ".dat"):
        content = file.read_bytes() if isinstance(file, Path) else file.getvalue()
        return _parse_arff(content.decode("latin-1"))
    return pd.read_csv(file, **{"low_memory": False, "na_values": "?", **options})


def _parse_arff(text: str) -> pd.DataFrame:
    """ARFF and KEEL's dialect of it, whose `@inputs` lines and ranges SciPy's reader refuses."""
    import re

    import pandas as pd

    header, body = re.split(r"(?im)^\s*@data\s*$", text)
    names = [quoted or bare for quoted, bare in re.findall(r"(?im)^\s*@attribute\s+(?:'([^']*)'|([^\s{]+))", header)]
    return pd.read_csv(io.StringIO(body), names=names, na_values=["?", "<null>"], skipinitialspace=True, comment="%")
