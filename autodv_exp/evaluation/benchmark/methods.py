"""The methods compared, each as a user would call it: at its defaults, with all cores."""

import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from autodv_exp.estimator import AutoDV

Method = Callable[[np.ndarray], np.ndarray]


def autodv(X: np.ndarray) -> np.ndarray:
    return AutoDV(device="cpu").fit_transform(X)


def umap(X: np.ndarray, **settings: Any) -> np.ndarray:
    from umap import UMAP

    return UMAP(**settings).fit_transform(X)


def pacmap(X: np.ndarray) -> np.ndarray:
    from pacmap import PaCMAP

    return PaCMAP().fit_transform(X)


def tsne(X: np.ndarray) -> np.ndarray:
    from openTSNE import TSNE

    return np.asarray(TSNE(n_jobs=-1).fit(X))


METHODS: dict[str, Method] = {
    "AutoDV": autodv,
    "UMAP": umap,
    "UMAP, new layout": partial(umap, compatibility_layout=False),
    "PaCMAP": pacmap,
    "openTSNE": tsne,
}


def timed(method: Method, X: np.ndarray) -> tuple[np.ndarray, float]:
    X = X.copy()  # some peers write to their input
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        start = time.perf_counter()
        return method(X), time.perf_counter() - start
