"""How often `place` predicts the right label, beside scikit-learn's classifier of ten neighbours."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier

from autodv_exp.atlas import explore
from autodv_exp.evaluation.benchmark.differences import with_error
from autodv_exp.evaluation.benchmark.new_groups import BY_DONOR, donors_of, labelled_sets

SETS = ("sklearn_digits", "satimage", "text_banking77", "mouse_bladder", "baron_human_2k")


def run(data: Path | None) -> pd.DataFrame:
    """A row for each placed row."""
    results = []
    for name, X, labels, is_new, batches, options in _splits(data):
        with warnings.catch_warnings(action="ignore"):
            batch = None if batches is None else batches[~is_new]
            atlas = explore(X[~is_new], labels[~is_new], batch=batch, clusters=False, **options)
            placed = atlas.place(X[is_new])
        peer = KNeighborsClassifier(10).fit(atlas._rows.features.X, labels[~is_new])
        predicted = {"ours": placed.table["predicted_label"], "theirs": peer.predict(placed._rows.features.X)}
        right = {method: np.asarray(found == labels[is_new], float) for method, found in predicted.items()}
        results.append(pd.DataFrame({"data": name, **right, "novel": placed.table["novel"].to_numpy(float)}))
    return pd.concat(results)


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    sets = runs.assign(gap=runs["theirs"] - runs["ours"]).groupby("data", sort=False)
    columns: dict[str, Any] = {"Rows": ("ours", "size"), "Right, AutoDV": ("ours", "mean")}
    columns |= {"Right, scikit-learn": ("theirs", "mean"), "Less AutoDV's": ("gap", with_error)}
    return sets.agg(**columns, Novel=("novel", "mean")).rename_axis("Data")


def _splits(data: Path | None) -> Iterator[tuple[str, Any, np.ndarray, np.ndarray, np.ndarray | None, dict[str, Any]]]:
    """A name, the rows, their labels, which are new, any batches, and options for `explore`."""
    for name, X, labels, options in labelled_sets(SETS, data):
        yield name, X, labels, np.arange(len(labels)) % 2 == 1, None, options
    X, types, donors = donors_of(data)
    for how, batches in (("", None), (", with `batch`", donors)):
        for donor in np.unique(donors):
            yield f"{BY_DONOR[0]}, a new donor{how}", X, types, donors == donor, batches, {"kind": "counts"}
