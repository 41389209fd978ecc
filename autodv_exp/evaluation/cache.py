"""The results that the studies and the benchmark keep, so that a second run computes only what has changed."""

from collections.abc import Callable, Mapping
from typing import Any
from zipfile import BadZipFile

import numpy as np

from autodv_exp._utils.storage import atomic, cache_folder, digest

CACHE_VERSION = 1
"""Raise it when a measure, a baseline or a peer's settings change, so that kept results are computed again."""


def cached(key: Mapping[str, Any], compute: Callable[[], Mapping[str, Any]]) -> dict[str, np.ndarray]:
    """The arrays that `compute` gives, kept for every later call with an equal key."""
    path = cache_folder() / "studies" / f"{digest([CACHE_VERSION, key])}.npz"
    if not path.exists():
        arrays = compute()
        with atomic(path) as temporary:
            np.savez(temporary, allow_pickle=False, **arrays)
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as file:
            return dict(file)
    except (BadZipFile, EOFError, ValueError) as error:
        raise ValueError(f"{path} is damaged. Delete it, and it is computed again.") from error
