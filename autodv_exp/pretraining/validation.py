"""The reported scores of layout networks on validation cases."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from autodv_exp.layout.network import LayoutNetwork
from autodv_exp.metrics.clustering import nmi
from autodv_exp.metrics.distances import rank_correlation
from autodv_exp.metrics.gaps import false_clusters, false_gap, true_gap
from autodv_exp.metrics.neighbours import seen_recall
from autodv_exp.pretraining.cases import Case
from autodv_exp.pretraining.prior import OUTLIER

TITLES = {
    "model": "Model",
    "nmi": "NMI",
    "seen": "Seen",
    "rho": "Rho",
    "false_gap": "False gap",
    "true_gap": "True gap",
    "false_clusters": "False clusters",
    "nmi_error": "SE of NMI change",
}
MEASURES = list(TITLES)[1:-1]


def measure(case: Case, Z: np.ndarray) -> dict[str, float]:
    """The scores that apply to the case."""
    if case.kind == "noise":
        return {"false_clusters": false_clusters(Z)}
    if case.kind == "continuum":
        continuum = case.labels == 0
        gaps = [true_gap(Z, continuum, case.labels == island) for island in range(1, case.labels.max() + 1)]
        return {"false_gap": false_gap(Z, continuum, 1500)} | ({"true_gap": float(np.mean(gaps))} if gaps else {})
    inliers = case.labels != OUTLIER
    scores = {"seen": seen_recall(case.X, Z), "rho": rank_correlation(case.X, Z)}
    return scores | {"nmi": nmi(Z[inliers], case.labels[inliers])}


def compare(networks: Mapping[str, LayoutNetwork], cases: Iterable[Case]) -> pd.DataFrame:
    """A row of scores for each case and network."""
    return pd.DataFrame(
        {"case": number, "source": case.source, "model": name, **measure(case, network.embed(case.X, 2).embedding)}
        for number, case in enumerate(cases)
        for name, network in networks.items()
    )


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """Each network's mean scores, and the standard error of its difference in NMI from the first."""
    runs = runs.reindex(columns=["case", "model", *MEASURES])
    means = runs.groupby("model", sort=False)[MEASURES].mean()
    by_case = runs.pivot(index="case", columns="model", values="nmi")
    errors = by_case.sub(by_case[means.index[0]], axis=0).sem()
    return means.assign(nmi_error=errors[means.index[1:]]).dropna(axis=1, how="all")


def titled(summary: pd.DataFrame) -> pd.DataFrame:
    return summary.reset_index().rename(columns=TITLES)
