"""Whether rows of a class that the fit never saw are told from ordinary new rows, beside the local outlier factor."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import LocalOutlierFactor

import zoo
from autodv_exp.estimator import AutoDV

SETS: dict[str, dict[str, Any]] = {"sklearn_digits": {}, "baron_human_2k": {"preprocess": "pca"}}
FITTED_SHARE = 0.7
LEAST_ROWS = 30  # a smaller class is never the one left out


def run(data: Path | None) -> pd.DataFrame:
    results = []
    for name, settings in SETS.items():
        source = zoo.load(name, data=data, download=True, **settings)
        X, labels = source.X, np.asarray(source.labels)
        fitted = np.random.default_rng(0).random(len(X)) < FITTED_SHARE
        classes, sizes = np.unique(labels, return_counts=True)
        for left_out in classes[sizes >= LEAST_ROWS]:
            known, new, unseen = X[fitted & (labels != left_out)], X[~fitted], labels[~fitted] == left_out
            ours, theirs = AutoDV().fit(known).novelty(new), LocalOutlierFactor(novelty=True).fit(known)
            judged = {
                "AutoDV": (ours, ours > AutoDV.NOVEL),
                "LocalOutlierFactor": (-theirs.score_samples(new), theirs.predict(new) < 0),
            }
            for method, (scores, flagged) in judged.items():
                line = {"data": name, "left out": left_out, "method": method, "AUROC": roc_auc_score(unseen, scores)}
                results.append(
                    line | {"unseen flagged": flagged[unseen].mean(), "others flagged": flagged[~unseen].mean()}
                )
    return pd.DataFrame(results)


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.drop(columns="left out").groupby(["data", "method"], sort=False).mean()
