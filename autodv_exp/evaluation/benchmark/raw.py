"""From raw tables and counts to clusters: `explore` beside the usual pipelines, by their agreement with labels."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from anndata import AnnData
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from tqdm import tqdm

import zoo
from autodv_exp import peers
from autodv_exp.atlas import explore
from autodv_exp.evaluation.benchmark.differences import OURS
from autodv_exp.evaluation.benchmark.methods import result
from autodv_exp.evaluation.benchmark.quality import GENES
from autodv_exp.prepare.tables import standardised
from zoo.tables import Table, as_classes

TABLES = (
    *("breast_wisconsin", "dermatology", "ecoli", "housevotes", "iris", "palmer_penguins"),
    *("pendigits", "satimage", "segment", "thyroid_cancer_recurrence", "wdbc", "wine"),
)
MOST_ROWS, MOST_CELLS = 1000, 2000
CLEAN, CLUTTERED, CELLS = "Tables", "Tables with unrelated columns", "Cells"


class RawCase(NamedTuple):
    name: str
    kind: str
    data: Any  # a DataFrame, or a matrix of counts
    labels: np.ndarray


def autodv(data: Any) -> np.ndarray:
    return explore(data, device="cpu").table["cluster"].to_numpy()


OF_TABLES: dict[str, Callable[[Any], np.ndarray]] = {  # all but the first get standardised columns
    OURS: autodv,
    f"{OURS}, on standardised columns": autodv,
    "UMAP + HDBSCAN": peers.umap_hdbscan,
    "k-means, by silhouette": peers.k_means,
    "Gaussian mixture, by BIC": peers.gaussian_mixture,
}
OF_CELLS: dict[str, Callable[[Any], np.ndarray]] = {
    OURS: lambda counts: autodv(AnnData(counts)),
    "scanpy": lambda counts: peers.scanpy_leiden(AnnData(counts)),
    "UMAP + HDBSCAN": lambda counts: peers.umap_hdbscan(peers.scanpy_components(AnnData(counts)).obsm["X_pca"]),
}


def cluttered(frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """The table beside random columns of the kinds that most have: two categories, a rare flag and two amounts."""
    rows = len(frame)
    return frame.assign(
        random_pair=rng.choice(["left", "right"], rows),
        random_four=rng.choice(["north", "east", "south", "west"], rows),
        random_flag=(rng.random(rows) < 0.05).astype(int),
        random_normal=rng.normal(size=rows),
        random_skewed=rng.lognormal(size=rows),
    )


def cases(data: Path | None) -> Iterator[RawCase]:
    """Each set draws its own rows, so a case is the same whichever others are at hand."""
    for name in zoo.available(TABLES, data=data):
        source, rng = zoo.source(name), np.random.default_rng(0)
        assert isinstance(source, Table)
        frame = source.read(zoo.Store(data, True))
        frame = frame.iloc[rng.permutation(len(frame))[:MOST_ROWS]].reset_index(drop=True)
        labels = as_classes(frame.pop(source.label)).codes
        yield RawCase(name, CLEAN, frame, labels)
        yield RawCase(name, CLUTTERED, cluttered(frame, rng), labels)
    for name in zoo.available(GENES, data=data):
        cells = zoo.load(name, data=data, download=True, min_share=0)
        rows = np.random.default_rng(0).permutation(cells.X.shape[0])[:MOST_CELLS]
        yield RawCase(name, CELLS, cells.X[rows], np.asarray(cells.labels)[rows])


def run(data: Path | None) -> pd.DataFrame:
    """A row for each case and method."""
    return pd.DataFrame(
        _scored(case, method, cluster)
        for case in tqdm(list(cases(data)), desc="From raw data", disable=None)
        for method, cluster in (OF_CELLS if case.kind == CELLS else OF_TABLES).items()
    )


def _scored(case: RawCase, method: str, cluster: Callable[[Any], np.ndarray]) -> dict[str, Any]:
    """Unassigned rows count as one more cluster."""
    found = result(method, cluster, case.data if method == OURS or case.kind == CELLS else standardised(case.data)[0])
    about = {"case": case.name, "kind": case.kind, "method": method, "classes": len(np.unique(case.labels))}
    scores = {"ami": adjusted_mutual_info_score(case.labels, found), "ari": adjusted_rand_score(case.labels, found)}
    return about | scores | {"clusters": len(np.unique(found[found >= 0]))}


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """Means with their standard errors over the cases. `lead` is a method's AMI less AutoDV's on the same case."""
    ours = runs.ami.where(runs.method == OURS).groupby([runs.case, runs.kind]).transform("max")
    runs = runs.assign(lead=runs.ami - ours)
    groups = runs.groupby(["kind", "method"], sort=False)
    scores = groups[["ami", "ari", "lead"]]
    table = scores.mean().join(scores.sem().add_suffix("_error")).join(groups[["clusters", "classes"]].median())
    won = runs[runs.lead > 0.02].groupby(["kind", "method"]).case.agg(", ".join)
    table = table.assign(wins=won).fillna({"wins": ""})
    return table.loc[runs.kind.unique()]


def tables(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    scores = summary(runs).reset_index()

    def with_error(name: str, sign: str = "") -> list[str]:
        return [f"{mean:{sign}.2f} ± {error:.2f}" for mean, error in scores[[name, f"{name}_error"]].to_numpy()]

    shown = {
        "Data": scores.kind.mask(scores.kind.duplicated(), ""),
        "Method": scores.method,
        "AMI": with_error("ami"),
        "ARI": with_error("ari"),
        "AMI less AutoDV's": np.where(scores.method == OURS, "", with_error("lead", "+")),
        "Clusters, for classes": [f"{found:g} for {true:g}" for found, true in scores[["clusters", "classes"]].values],
        "Beats AutoDV by over 0.02 on": scores.wins,
    }
    return {"raw": pd.DataFrame(shown)}
