"""The shipped model as a method of the studies."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from autodv_exp.studies.study import digest

SHIPPED = "AutoDV (shipped)"


def shipped_map(X: np.ndarray, **settings: Any) -> np.ndarray:
    from autodv_exp import AutoDV

    return AutoDV(**settings).fit_transform(X)


@cache
def shipped_key() -> str:
    """Changes with the weights and with the code that runs them."""
    package = Path(__file__).parents[1]
    files = sorted([*package.rglob("*.safetensors"), *package.glob("layout/*.py"), *package.glob("estimator.py")])
    return digest([np.fromfile(path, np.uint8) for path in files])


def describe_shipped(datasets: Iterable[str]) -> list[str]:
    return [f"{SHIPPED} is this project's layout network, not the paper's."]
