"""Whether rows of a class that the fit never saw are told from ordinary new rows, beside the local outlier factor."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import LocalOutlierFactor

import zoo
from autodv_exp.atlas import explore
from autodv_exp.evaluation.benchmark.differences import beside_ours

SETS: dict[str, dict[str, Any]] = {
    "sklearn_digits": {},
    "baron_human_2k": {"min_share": 0},
    "mouse_bladder": {"min_share": 0},
}
FITTED_SHARE = 0.7
LEAST_ROWS = 30  # a smaller class is never the one left out


def run(data: Path | None) -> pd.DataFrame:
    results = []
    for name, settings in SETS.items():
        source = zoo.load(name, data=data, download=True, **settings)
        X, labels = source.X, np.asarray(source.labels)
        fitted = np.random.default_rng(0).random(len(labels)) < FITTED_SHARE
        classes, sizes = np.unique(labels, return_counts=True)
        for left_out in classes[sizes >= LEAST_ROWS]:
            known, new, unseen = X[fitted & (labels != left_out)], X[~fitted], labels[~fitted] == left_out
            atlas = explore(known, kind="counts" if source.domain == "gene" else "array", clusters=False)
            placed = atlas.place(new)
            # The peer gets the features that the map was made from, since it cannot take counts.
            theirs, features = LocalOutlierFactor(novelty=True).fit(atlas._rows.features.X), placed._rows.features.X
            judged = {
                "AutoDV": (placed.table["novelty"].to_numpy(), placed.table["novel"].to_numpy()),
                "LocalOutlierFactor": (-theirs.score_samples(features), theirs.predict(features) < 0),
            }
            for method, (scores, flagged) in judged.items():
                line = {"data": name, "left out": left_out, "method": method, "AUROC": roc_auc_score(unseen, scores)}
                results.append(
                    line | {"unseen flagged": flagged[unseen].mean(), "others flagged": flagged[~unseen].mean()}
                )
    return pd.DataFrame(results)


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.drop(columns="left out").groupby(["data", "method"], sort=False).mean()


def tables(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    titles = {score: score[0].upper() + score[1:] for score in runs.columns[3:]}
    sets = {name: beside_ours(own, titles, "left out") for name, own in runs.groupby("data", sort=False)}
    return {"novelty": pd.concat(sets, names=["Data"]).reset_index("Data")}
