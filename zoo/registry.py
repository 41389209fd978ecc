"""The names of the zoo: the built-in catalogue, the user's YAML file and sources registered from Python."""

import difflib
import inspect
import logging
import os
import pkgutil
import zlib
from collections.abc import Iterable
from functools import cache
from numbers import Integral
from pathlib import Path
from tarfile import TarError
from typing import Any
from zipfile import BadZipFile

from autodv_exp.prepare.hub import ModelNotFoundError
from zoo.errors import DatasetError, DatasetNotFoundError
from zoo.sources import Dataset, Source
from zoo.store import Store

KINDS = {
    "array": "zoo.arrays:Array",
    "counts": "zoo.genes:Counts",
    "table": "zoo.tables:Table",
}
log = logging.getLogger(__name__)
_registered: dict[str, Source] = {}


def load(
    name: str, *, data: str | Path | None = None, download: bool = False, lazy: bool = False, **settings: Any
) -> Dataset:
    """Loads a data set.

    Args:
        name: One of `names()`.
        data: A local data folder; by default $AUTODV_DATA, or else the download cache.
        download: Whether missing files may be downloaded into the cache.
        lazy: Whether an image is encoded only when its row is first read, as by `X[rows]`.
        **settings: The set's own settings, which `autodv zoo NAME` lists.
    """
    loader = source(name)
    known = settings_of(loader)
    if unknown := sorted(settings.keys() - known.keys()):
        raise DatasetError(f"{name} has no setting {unknown[0]!r}. Its settings: {', '.join(known) or 'none'}.")
    rows = settings.get("rows")
    if rows is not None and not (isinstance(rows, Integral) and int(rows) > 0):
        raise DatasetError(f"{name}: rows must be a whole number above 0, not {rows!r}.")
    store = Store(data, download, lazy)
    try:
        return loader.load(store, **settings)
    except (DatasetNotFoundError, ModelNotFoundError) as error:
        near = [other.name for other in _sources().values() if other.stand_in_for == name and other.at_hand(store)]
        hint = f" Stand-ins at hand, under their own names: {', '.join(near)}." if near else ""
        raise DatasetNotFoundError(f"{name}: {error}{hint}") from error
    except DatasetError as error:
        raise type(error)(f"{name}: {error}") from error
    except (ValueError, TypeError, LookupError, EOFError, OSError, BadZipFile, TarError, zlib.error) as error:
        if isinstance(error, OSError) and error.errno:  # the system's fault, not the file's
            raise
        cause = " ".join(str(error).split()).rstrip(".")
        files = f" Check its settings, and check or delete {', '.join(map(str, store.used))}." if store.used else ""
        raise DatasetError(f"{name} could not be read: {cause}.{files}") from error


def names(domain: str | None = None) -> list[str]:
    """The names of all sets, or of those in one domain, such as image, gene, tabular or text."""
    return [name for name, loader in _sources().items() if domain in (None, loader.domain)]


def source(name: str) -> Source:
    """A set's loader, which tells its `domain`, `group`, `about` and `paper` without reading anything."""
    sources = _sources()
    if name in sources:
        return sources[name]
    close = difflib.get_close_matches(name.lower(), sources)
    hint = f" Did you mean {' or '.join(close)}?" if close else ""
    raise DatasetNotFoundError(f"There is no data set {name!r}.{hint} `autodv zoo` lists them.")


def at_hand(name: str, *, data: str | Path | None = None) -> bool:
    """Whether the set's files are there without a download."""
    return source(name).at_hand(Store(data))


def available(names: Iterable[str], *, data: str | Path | None = None) -> list[str]:
    """Those of the sets that are at hand or can be downloaded. Each of the others gets a line in the log."""
    store, kept = Store(data), []
    for loader in map(source, dict.fromkeys(names)):
        if loader.available(store):
            kept.append(loader.name)
        elif store.data:
            log.warning("Leaving out %s: it is not in the data folder %s.", loader.name, store.data)
        else:
            log.warning(
                "Leaving out %s: it has no download, and needs a data folder with %s.", loader.name, loader.file
            )
    return kept


def register(loader: Source) -> None:
    """Adds a set to this process's zoo."""
    if loader.name in _built_in():
        raise DatasetError(f"{loader.name} is a built-in data set. Choose another name.")
    _registered[loader.name] = loader


def settings_of(loader: Source) -> dict[str, Any]:
    """A set's settings with their defaults."""
    return {p.name: p.default for p in list(inspect.signature(loader.load).parameters.values())[1:]}


def _sources() -> dict[str, Source]:
    own = {}
    if file := os.environ.get("AUTODV_ZOO"):
        path = Path(file).expanduser().resolve()
        own = _read_catalogue(path, _built_in())
        for loader in own.values():
            if loader.name in _built_in():
                raise DatasetError(f"{path}: {loader.name} is a built-in data set. Choose another name.")
            loader.file = loader.file and str(path.parent / Path(loader.file).expanduser())
    return _built_in() | own | _registered


@cache
def _built_in() -> dict[str, Source]:
    files = sorted(Path(__file__).with_name("catalogue").glob("*.yaml"))
    return {name: loader for file in files for name, loader in _read_catalogue(file, {}).items()}


def _read_catalogue(path: Path, others: dict[str, Source]) -> dict[str, Source]:
    """The sets of a YAML file. The key `pixels` names a set above it, or one of the `others`."""
    import yaml

    try:
        with path.open("rb") as stream:
            entries = yaml.safe_load(stream) or {}
    except (OSError, yaml.YAMLError) as error:
        raise DatasetError(f"Cannot read the list of data sets {path}: {' '.join(str(error).split())}") from error
    if not isinstance(entries, dict) or not all(isinstance(entry, dict) for entry in entries.values()):
        raise DatasetError(
            f"{path} must map each set's name to its keys, as in `my_set: {{kind: table, file: a.csv}}`."
        )
    sources: dict[str, Source] = {}
    for name, entry in entries.items():
        if isinstance(pixels := entry.get("pixels"), str) and pixels in (known := others | sources):
            entry = entry | {"pixels": known[pixels]}
        sources[str(name)] = _build(str(name), path, **entry)
    return sources


def _build(name: str, path: Path, /, kind: str = "table", **keys: Any) -> Source:
    try:
        loader_class = pkgutil.resolve_name(KINDS.get(kind, kind))
    except (ImportError, AttributeError, ValueError) as error:
        raise DatasetError(
            f"{path}: the kind of {name} must be {', '.join(KINDS)} or an importable module:Class ({error})."
        ) from error
    if not (isinstance(loader_class, type) and issubclass(loader_class, Source)):
        raise DatasetError(f"{path}: the kind of {name}, {kind}, is not a subclass of zoo.Source.")
    known = sorted(inspect.signature(loader_class).parameters.keys() - {"name"})
    if unknown := [key for key in keys if key not in known]:
        raise DatasetError(f"{path}: {name} has the unknown key {unknown[0]!r}. Its keys: kind, {', '.join(known)}.")
    try:
        return loader_class(name=name, **keys)
    except TypeError as error:
        raise DatasetError(f"{path}: {name}: {error}") from error
