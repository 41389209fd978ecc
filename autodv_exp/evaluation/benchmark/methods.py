"""The methods compared, each as a user would call it: at its defaults, with all cores."""

import time
import warnings
from collections.abc import Callable

import numpy as np

from autodv_exp import peers
from autodv_exp.estimator import AutoDV

Method = Callable[[np.ndarray], np.ndarray]


def autodv(X: np.ndarray) -> np.ndarray:
    return AutoDV(device="cpu").fit_transform(X)


METHODS: dict[str, Method] = {"AutoDV": autodv, **peers.DEFAULTS}


def timed(method: Method, X: np.ndarray) -> tuple[np.ndarray, float]:
    X = X.copy()  # some peers write to their input
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        start = time.perf_counter()
        return method(X), time.perf_counter() - start
