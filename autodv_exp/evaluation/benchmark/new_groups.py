"""Leaves each class out of a map in turn, places the other rows, and sees whether it comes back as a new group."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import zoo
from autodv_exp.atlas import explore

SETS = ("baron_human_2k", "cbmc", "text_googlenews", "text_agnews", "sklearn_digits")
HELD_OUT = ("mouse_bladder", "worm_neuron", "text_banking77")  # no rule or constant of new groups was chosen on these
BY_DONOR = ("baron_human_2k", "baron_mouse")
MOST_ROWS, FITTED_SHARE = 2500, 0.6
MOST_CLASSES = 10  # that are left out, drawn at random
FEWEST_NEW = 15  # rows that a class must have among the new ones
FEWEST_KNOWN = 3  # a group of a class with fewer fitted rows is really new, and is no invention


def run(data: Path | None) -> pd.DataFrame:
    results = []
    for name, X, labels, is_new, options in _splits(data):
        classes, sizes = np.unique(labels[is_new], return_counts=True)
        eligible = np.random.default_rng(0).permutation(classes[sizes >= FEWEST_NEW])
        for left_out in [*eligible[: MOST_CLASSES // (1 + 2 * ("donor" in name))], -1]:
            fitted = ~is_new & (labels != left_out)
            with warnings.catch_warnings(action="ignore"):
                placed = explore(X[fitted], **options).place(X[is_new])
            new = placed.clusters.query("kind == 'new'")["cluster"]
            groups = [labels[is_new][placed.results["cluster"] == number] for number in new]
            results.append({"data": name, "left out": left_out} | _judged(groups, left_out, labels, fitted, is_new))
    return pd.DataFrame(results)


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    both = pd.concat([runs, runs.assign(data="All")]).groupby("data", sort=False)
    return both[["came back", "invented"]].mean().join(both["came back"].count().rename("classes left out"))


def labelled_sets(names: tuple[str, ...], data: Path | None) -> Iterator[tuple[str, Any, np.ndarray, dict[str, Any]]]:
    """Each set that can be had, shuffled and cut to size: its name, rows, labels, and options for `explore`."""
    for name in zoo.available(names, data=data):
        are_counts = zoo.source(name).domain == "gene"
        settings: dict[str, Any] = {"min_share": 0} if are_counts else {}
        source = zoo.load(name, data=data, download=True, **settings)
        rows = np.random.default_rng(0).permutation(source.X.shape[0])[:MOST_ROWS]
        yield name, source.X[rows], np.asarray(source.labels)[rows], {"kind": "counts"} if are_counts else {}


def donors_of(data: Path | None, name: str = BY_DONOR[0]) -> tuple[Any, np.ndarray, np.ndarray]:
    """The counts, types and donors of pancreas cells."""
    types, donors = (
        zoo.load(name, data=data, download=True, min_share=0, label=label) for label in ("cell_type", "donor")
    )
    return types.X, np.asarray(types.labels), np.asarray(donors.labels)


def _splits(data: Path | None) -> Iterator[tuple[str, Any, np.ndarray, np.ndarray, dict[str, Any]]]:
    for name, X, labels, options in labelled_sets(SETS + HELD_OUT, data):
        is_new = np.arange(len(labels)) >= FITTED_SHARE * len(labels)
        yield name + ", held out" * (name in HELD_OUT), X, labels, is_new, options
    for name in zoo.available(BY_DONOR, data=data):
        X, types, donors = donors_of(data, name)
        for donor in np.unique(donors):
            yield f"{name}, a new donor", X, types, donors == donor, {"kind": "counts"}


def _judged(
    groups: list[np.ndarray], left_out: int, labels: np.ndarray, fitted: np.ndarray, is_new: np.ndarray
) -> dict[str, float]:
    """A class came back if half of its rows are in groups that are mostly of it. A run invents if any other is."""
    found = sum((group == left_out).sum() for group in groups if (group == left_out).mean() > 0.5)
    is_known = np.bincount(labels[fitted], minlength=labels.max() + 1) >= FEWEST_KNOWN
    came_back = np.nan if left_out < 0 else float(found >= (labels[is_new] == left_out).sum() / 2)
    return {"came back": came_back, "invented": float(any(is_known[group].mean() >= 0.5 for group in groups))}
