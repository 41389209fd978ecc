"""A table of clusters: for each its size, a name made of its markers, and the evidence in one line."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from autodv_exp.explain.markers import Variables, membership

TERMS = {"genes": 3, "words": 3, "columns": 2}
EVIDENCE = 5


def describe(
    clusters: np.ndarray,
    islands: np.ndarray,
    markers: pd.DataFrame,
    variables: Variables,
    points: np.ndarray,
    labels: pd.Series | None,
    texts: pd.Series | None,
) -> pd.DataFrame:
    """A row for each cluster of one level. `typical` is the number of the row that is nearest to its centre."""
    of_cluster: list[list[Any]] = [[] for _ in islands]
    for marker in markers.itertuples():
        of_cluster[marker.cluster].append(marker)
    terms = [_terms(found, variables) for found in of_cluster]
    table = pd.DataFrame(
        {
            "cluster": np.arange(len(islands)),
            "size": np.bincount(clusters[clusters >= 0], minlength=len(islands)),
            "name": _distinct_names(terms, TERMS[variables.kind]) if len(islands) > 1 else ["all rows"] * len(islands),
            "kind": np.where(islands, "island", "continuum"),
            "evidence": [
                "; ".join(_evidence(marker, variables) for marker in found[:EVIDENCE]) for found in of_cluster
            ],
            "typical": _typical(clusters, points),
        }
    )
    if texts is not None:
        table["example"] = texts.iloc[table["typical"]].to_numpy()
    if labels is not None:
        pairs = pd.DataFrame({"cluster": clusters, "label": labels.to_numpy()}).value_counts().reset_index()
        commonest = pairs.drop_duplicates("cluster").set_index("cluster").reindex(table["cluster"])
        table["label"] = commonest["label"].to_numpy()
        table["label_share"] = (commonest["count"].to_numpy() / table["size"]).round(2)
    return table


def _terms(markers: Sequence[Any], variables: Variables) -> list[str]:
    terms: list[str] = []
    for marker in markers:
        term = marker.feature
        if variables.kind == "columns" and term not in variables.shares:
            term = f"{'high' if marker.effect > 0 else 'low'} {term}"
        if variables.kind != "words" or not any(_same_stem(term, earlier) for earlier in terms):
            terms.append(term)
    return terms


def _same_stem(a: str, b: str) -> bool:
    short, long = sorted((a, b), key=len)
    return len(short) >= 3 and len(long) - len(short) <= 4 and long.startswith(short[: max(3, len(short) - 1)])


def _distinct_names(terms: Sequence[list[str]], length: int) -> list[str]:
    """Each cluster's first terms. Where a larger cluster has the same, a later term is added, or else the number."""
    names, taken = [], set()
    for cluster, own in enumerate(terms):
        choices = [own[:length], *([*own[:length], later] for later in own[length:])]
        if chosen := next((choice for choice in choices if frozenset(choice) not in taken), None):
            taken.add(frozenset(chosen))
            names.append(", ".join(chosen))
        else:
            names.append(f"{', '.join(own[:length])} ({cluster})" if own else f"cluster {cluster}")
    return names


def _evidence(marker: Any, variables: Variables) -> str:
    if variables.kind == "genes":
        return f"{marker.feature} (d = {marker.effect:.1f})"
    if variables.kind == "words" or marker.feature in variables.shares:
        return f"{marker.feature}: {marker.inside:.0%} vs {marker.outside:.0%}"
    places = max(0, 1 - int(np.floor(np.log10(abs(marker.inside - marker.outside)))))
    style = f",.{places}f" if places < 7 and abs(marker.inside) + abs(marker.outside) < 1e12 else ".3g"
    return f"{marker.feature}: {marker.inside:{style}} vs {marker.outside:{style}}"


def _typical(clusters: np.ndarray, points: np.ndarray) -> np.ndarray:
    groups = clusters + 1
    centres = membership(groups, (1 / np.bincount(groups)[groups]).astype(np.float32)) @ points
    offsets = points - centres[groups]
    nearest = pd.Series(np.einsum("ij,ij->i", offsets, offsets)).groupby(clusters).idxmin()
    return nearest.drop(-1, errors="ignore").to_numpy()
