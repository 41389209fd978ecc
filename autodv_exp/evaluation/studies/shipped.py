"""The shipped model as a method of the studies."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import zoo
from autodv_exp._utils.storage import digest
from autodv_exp.layout import network

SHIPPED = "AutoDV"
PACKAGE = Path(__file__).parents[2]
LIBRARIES = ("numba", "numpy", "scikit-learn", "scipy")
SEEN_MARK = "†"


def shipped_map(X: np.ndarray, **settings: Any) -> np.ndarray:
    from autodv_exp import AutoDV

    return AutoDV(**settings).fit_transform(X)


@cache
def shipped_key() -> str:
    """Changes with any code or weights of the package, wherever the fit's parts move, and with its libraries."""
    files = sorted(path for pattern in ("*.py", "*.safetensors") for path in PACKAGE.rglob(pattern))
    return digest([[np.fromfile(path, np.uint8) for path in files], [version(name) for name in LIBRARIES]])


def seen_by_shipped(datasets: Iterable[str]) -> list[str]:
    """The sets that share rows or a study with one that it learned from, or are like its synthetic prior."""
    groups = {zoo.source(name).group for name in set(network.shipped().sources) & set(zoo.names())}
    sources = map(zoo.source, dict.fromkeys(datasets))
    return [source.name for source in sources if source.group in groups or source.domain == "synthetic"]


def describe_shipped(datasets: Iterable[str] = ()) -> list[str]:
    notes = [f"{SHIPPED} is the layout network that this project ships, and not the paper's network."]
    if seen := seen_by_shipped(datasets):
        notes.append(f"{SEEN_MARK} {SHIPPED} was trained on this data, or on data akin to it: {', '.join(seen)}.")
    return notes
