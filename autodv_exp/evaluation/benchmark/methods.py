"""The methods compared, each as a user would call it: at its defaults, with all cores."""

import time
import warnings
from collections.abc import Callable
from functools import cache
from importlib.metadata import distributions
from typing import Any

import numpy as np
from scipy import sparse

from autodv_exp import peers
from autodv_exp.estimator import AutoDV
from autodv_exp.evaluation.benchmark.differences import OURS
from autodv_exp.evaluation.cache import cached

Method = Callable[[np.ndarray], np.ndarray]
LIBRARIES = (
    "bertopic",
    "evoc",
    "harmonypy",
    "igraph",
    "manifolds-rs",
    "openTSNE",
    "pacmap",
    "scanpy",
    "scikit-learn",
    "umap-learn",
)


def autodv(X: np.ndarray) -> np.ndarray:
    return AutoDV(device="cpu").fit_transform(X)


METHODS: dict[str, Method] = {OURS: autodv, **peers.DEFAULTS}


def timed(method: Method, X: np.ndarray) -> tuple[np.ndarray, float]:
    X = X.copy()  # some peers write to their input
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        start = time.perf_counter()
        return method(X), time.perf_counter() - start


def result(name: str, method: Method, X: Any) -> np.ndarray:
    """The method's map or clusters of X. A peer's are kept, until the rows or the peers' releases change."""
    if name.startswith(OURS):
        return timed(method, X)[0]
    rows = [X.shape, X.data, X.indices, X.indptr] if sparse.issparse(X) else X
    return cached({"peer": name, "of": rows, "by": _releases()}, lambda: {"found": timed(method, X)[0]})["found"]


@cache
def _releases() -> dict[str, list[str]]:
    return {name: [found.version for found in distributions(name=name)] for name in LIBRARIES}
