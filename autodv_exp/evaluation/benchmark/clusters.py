"""The clusters of `explore` beside three other ways to cluster with nothing set, by their agreement with labels."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from tqdm import tqdm

from autodv_exp import peers
from autodv_exp.atlas import explore
from autodv_exp.evaluation.benchmark.differences import beside_ours
from autodv_exp.evaluation.benchmark.methods import result


def autodv(X: np.ndarray) -> np.ndarray:
    return explore(X, device="cpu").table["cluster"].to_numpy()


METHODS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "AutoDV": autodv,
    "UMAP + HDBSCAN": peers.umap_hdbscan,
    "Leiden": peers.leiden,
    "EVoC": peers.evoc,
}


def cases(data: Path | None, folder: Path | None) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each case's name, rows and labels: those of a folder's .npz files, or else the quality benchmark's."""
    if folder is None:
        from autodv_exp.evaluation.benchmark import quality

        for number, (dataset, rows) in enumerate(quality.cases(data)):
            yield f"{dataset.domain}_{number}", dataset.X[rows], np.asarray(dataset.labels)[rows]
        return
    if not (paths := sorted(folder.rglob("*.npz"))):
        raise ValueError(f"{folder} holds no .npz file")
    for path in paths:
        with np.load(path) as case:
            if not {"X", "labels"} <= set(case):
                raise ValueError(f"{path} must hold the arrays X and labels")
            yield path.stem, case["X"], case["labels"]


def run(data: Path | None, folder: Path | None = None) -> pd.DataFrame:
    """A row for each case and method. Unassigned rows count as one more cluster."""
    rows = []
    for name, X, labels in tqdm(list(cases(data, folder)), desc="Clusters", disable=None):
        about = {"case": name, "domain": name.partition("_")[0], "rows": len(X), "classes": len(np.unique(labels))}
        for method, cluster in METHODS.items():
            found = result(method, cluster, X.astype(np.float32))
            scores = {"ami": adjusted_mutual_info_score(labels, found), "ari": adjusted_rand_score(labels, found)}
            scores["unassigned"] = (found < 0).mean()
            rows.append(about | {"method": method, "clusters": len(np.unique(found[found >= 0])), **scores})
    return pd.DataFrame(rows)


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    means = runs.groupby("method", sort=False)[["ami", "ari", "clusters", "unassigned"]].mean()
    return means.join(runs.pivot_table("ami", "method", "domain").add_prefix("ami "))


def tables(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    table = beside_ours(runs, {"ami": "AMI", "ari": "ARI"})
    return {"clusters": table.assign(Clusters=[f"{mean:.1f}" for mean in summary(runs)["clusters"]])}
