"""Tables: a label column, columns to drop, and features that are standardised or one-hot."""

from __future__ import annotations

import io
import re
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile

from zoo.errors import DatasetError
from zoo.sources import Dataset, Source
from zoo.store import Remote, Store

if TYPE_CHECKING:
    import pandas as pd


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
        self.drop, self.members = ([value] if isinstance(value, str) else value for value in (self.drop, self.members))
        if not (self.file or self.url):
            raise DatasetError(f"{self.name} needs a file or a url.")

    def remotes(self) -> list[Remote]:
        return [Remote(self.url, self.name, self.checksum)] if self.url else []

    def load(self, store: Store) -> Dataset:
        from autodv_exp.columns.names import find_column
        from autodv_exp.prepare.tables import standardised

        frame = self.read(store)
        if self.label is None:
            X, how = standardised(frame)
            return self.dataset(X, how=how)
        classes = as_classes(frame.pop(find_column(self.label, frame.columns)))
        labelled = classes.codes >= 0
        X, how = standardised(frame[labelled])
        if not labelled.all():
            how += f"; {(~labelled).sum():,} unlabelled rows left out"
        return self.dataset(X, classes.codes[labelled], class_names=classes.categories, how=how)

    def read(self, store: Store) -> pd.DataFrame:
        """The table without the columns to drop."""
        from autodv_exp.columns.names import find_column

        path = store.fetch(*self.remotes()) if self.url and not store.find(self.file) else store.require(self.file)
        frame = read_table(path, self.members, self.options)
        return frame.drop(columns=[find_column(column, frame.columns) for column in self.drop])


def as_classes(column: pd.Series) -> pd.Categorical:
    """A label column as text, spelled as it is published, but with 1.0 as "1"."""
    return column.convert_dtypes().astype("string").str.strip().astype("category").array


def read_table(path: Path, members: list[str], options: dict[str, Any]) -> pd.DataFrame:
    """Reads a file by its ending, or the members of an archive by theirs."""
    import pandas as pd

    frames = []
    if members:
        with ZipFile(path) as archive:
            names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
            for pattern in members:
                found = [name for name in names if fnmatch(Path(name).name.lower(), pattern.lower())]
                if len(found) != 1:
                    raise DatasetError(f"{path} should hold one file like {pattern}, but holds {', '.join(names)}.")
                frames.append(_parse(found[0], io.BytesIO(archive.read(found[0])), options))
    frame = pd.concat(frames, ignore_index=True) if members else _parse(path.name, path, options)
    return frame.rename(columns=lambda column: str(column).strip())


def _parse(name: str, file: Path | io.BytesIO, options: dict[str, Any]) -> pd.DataFrame:
    import pandas as pd

    ending = Path(name).suffix.lower()
    if ending in (".xls", ".xlsx"):
        return pd.read_excel(file, **options)
    if ending in (".arff", ".dat"):
        content = file.read_bytes() if isinstance(file, Path) else file.getvalue()
        return _parse_arff(content.decode("latin-1"))
    separator = "\t" if ".tsv" in name.lower() else ","
    return pd.read_csv(file, **{"sep": separator, "low_memory": False, "na_values": "?", **options})


def _parse_arff(text: str) -> pd.DataFrame:
    """ARFF and KEEL's dialect of it, whose `@inputs` lines and ranges SciPy's reader refuses."""
    import pandas as pd

    header, body = re.split(r"(?im)^\s*@data\s*$", text)
    names = [quoted or bare for quoted, bare in re.findall(r"(?im)^\s*@attribute\s+(?:'([^']*)'|([^\s{]+))", header)]
    rows = io.StringIO(re.sub(r"(?m)^\s*%.*", "", body))
    return pd.read_csv(rows, names=names, na_values=["?", "<null>"], skipinitialspace=True, quotechar="'")
