"""The shipped model as a method of the studies."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import zoo
from autodv_exp.evaluation.studies.study import digest
from autodv_exp.layout import network

SHIPPED = "AutoDV (shipped)"
SEEN_MARK = "†"


def shipped_map(X: np.ndarray, **settings: Any) -> np.ndarray:
    from autodv_exp import AutoDV

    return AutoDV(**settings).fit_transform(X)


@cache
def shipped_key() -> str:
    """Changes with the weights and with the code that runs them."""
    package = Path(__file__).parents[2]
    files = [network.SHIPPED, package / "estimator.py", *sorted(package.glob("layout/**/*.py"))]
    return digest([np.fromfile(path, np.uint8) for path in files])


def seen_by_shipped(datasets: Iterable[str]) -> list[str]:
    """The sets that share rows or a study with one that it learned from, or are like its synthetic prior."""
    groups = {zoo.source(name).group for name in set(network.shipped().sources) & set(zoo.names())}
    sources = map(zoo.source, dict.fromkeys(datasets))
    return [source.name for source in sources if source.group in groups or source.domain == "synthetic"]


def describe_shipped(datasets: Iterable[str] = ()) -> list[str]:
    notes = [f"{SHIPPED} is this project's layout network, not the paper's."]
    if seen := seen_by_shipped(datasets):
        notes.append(f"{SEEN_MARK} {SHIPPED} was trained on this data, or on data akin to it: {', '.join(seen)}.")
    return notes
