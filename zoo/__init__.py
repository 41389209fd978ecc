"""Data sets by name: `zoo.load("iris")` gives rows and labels, `zoo.names()` lists the names."""

from zoo.errors import DatasetError, DatasetNotFoundError
from zoo.registry import at_hand, available, load, names, register, source
from zoo.sources import Dataset, Source
from zoo.store import Remote, Store

__all__ = [
    "Dataset",
    "DatasetError",
    "DatasetNotFoundError",
    "Remote",
    "Source",
    "Store",
    "at_hand",
    "available",
    "load",
    "names",
    "register",
    "source",
]
