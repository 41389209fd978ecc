"""AutoDV's Harmony beside harmonypy's, on the same principal components of cells from several donors."""

import warnings
from functools import partial
from pathlib import Path

import pandas as pd

import zoo
from autodv_exp import peers
from autodv_exp.atlas import explore
from autodv_exp.evaluation.benchmark.differences import OURS, beside_ours
from autodv_exp.evaluation.benchmark.methods import result
from autodv_exp.evaluation.benchmark.new_groups import BY_DONOR, donors_of
from autodv_exp.metrics.batches import by_batch


def run(data: Path | None) -> pd.DataFrame:
    """A row for each donor and method."""
    results = []
    for name in zoo.available(BY_DONOR, data=data):
        X, types, donors = donors_of(data, name)
        with warnings.catch_warnings(action="ignore"):
            ours, plain = (explore(X, kind="counts", batch=batch, clusters=False) for batch in (donors, None))
        features = {OURS: ours._rows.features.X, "No correction": plain._rows.features.X}
        features["harmonypy"] = result("harmonypy", partial(peers.harmony, batches=donors), features["No correction"])
        for method, corrected in features.items():
            scores = by_batch(corrected, donors, pd.Series(types))
            results.append(scores.assign(case=[f"{name} {donor}" for donor in scores.index], method=method))
    return pd.concat(results)


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    return beside_ours(runs, {"mixing": "Batch mixing", "agreement": "Label agreement"}).set_index("Method")
