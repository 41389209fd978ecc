"""Any labelling of the rows, described: each cluster's size, name, evidence, typical row and markers."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp.explain.markers import COLUMNS, MOST_MARKERS, Contrast, Marker, Moments
from autodv_exp.explain.names import Name, choose_name, distinct
from autodv_exp.explain.variables import Variables

EVIDENCE, TYPICAL_ROWS = 5, 3
NEIGHBOURS = 6  # the clusters, by their centres, that a name has to tell its own from
CANDIDATES, AGAINST_ONE = 20, 3  # the variables that a name is chosen from: against all, and a neighbour
OWN_ROWS, OTHER_ROWS = 1000, 300  # on which a name is tried: of its cluster, and of each other side


class Description(NamedTuple):
    levels: dict[str, pd.DataFrame]  # for each labelling, a row for each cluster
    markers: pd.DataFrame


def describe(
    variables: Variables,
    levels: Mapping[str, np.ndarray],
    points: np.ndarray,
    labels: pd.Series | None = None,
    texts: pd.Series | None = None,
) -> Description:
    """Describes each labelling in `levels`. They need not nest.

    A labelling numbers its clusters from 0, and none is empty. A row of -1 is in none, and counts among the others.
    `points` are all rows' coordinates, which decide the typical rows and which clusters are neighbours.
    """
    parts = np.zeros(len(points), np.int64)  # the coarsest groups that every cluster is made of
    for clusters in levels.values():
        parts = pd.factorize(parts * (clusters.max() + 2) + clusters + 1)[0]
    moments, first = Moments(variables, parts), np.unique(parts, return_index=True)[1]
    tables, markers = {}, []
    for level, clusters in levels.items():
        centres, typical = _centres(clusters, points)
        portrayer = _Portrayer(variables, moments, clusters, clusters[first], centres)
        found = [portrayer.portray(cluster) for cluster in range(len(centres))]
        markers += [(level, cluster, *marker) for cluster, own in enumerate(found) for marker in own.markers]
        table = pd.DataFrame(
            {
                "cluster": np.arange(len(found)),
                "size": portrayer.sizes,
                "name": ["all rows"] if len(found) == 1 else distinct([own.name for own in found]),
                "evidence": [own.evidence or _listed(rows) for own, rows in zip(found, typical, strict=True)],
                "typical": np.array([rows[0] for rows in typical], int),
            }
        )
        tables[level] = _with_examples(table, clusters, labels, texts)
    return Description(tables, pd.DataFrame(markers, columns=["level", *COLUMNS]))


class _Portrait(NamedTuple):
    name: Name
    evidence: str
    markers: list[Marker]


class _Portrayer:
    """Finds the markers and names of one labelling's clusters."""

    def __init__(
        self, variables: Variables, moments: Moments, clusters: np.ndarray, of_parts: np.ndarray, centres: np.ndarray
    ) -> None:
        self.variables, self.moments, self.of_parts, self.centres = variables, moments, of_parts, centres
        self.sizes = np.bincount(clusters[clusters >= 0], minlength=len(centres))
        self.total, self.clusters = moments.table.sum(axis=1), clusters[variables.rows]
        # In a random order, weighted by the rows that each stands for, the first of any set are a fair sample of it.
        self.shuffled = np.argsort(np.random.default_rng(0).exponential(1 / variables.weights))
        self.members = _grouped(self.shuffled, self.clusters, len(centres))

    def portray(self, cluster: int) -> _Portrait:
        against_all = self._contrast(cluster)
        columns, strengths = against_all.best(CANDIDATES)
        markers = self._markers(against_all, cluster, columns[:MOST_MARKERS])
        best = list(markers.values())
        if self.variables.kind == "nameless" or not self.variables.names or len(self.centres) == 1:
            return _Portrait(Name("", [], np.zeros(0, bool)), "", best)

        nearest = np.linalg.norm(self.centres - self.centres[cluster], axis=1).argsort(kind="stable")
        neighbours, strength = nearest[nearest != cluster][:NEIGHBOURS], dict(zip(columns, strengths, strict=True))
        sample = self._sample(cluster, neighbours)
        name = choose_name(self.variables, markers, strength, sample)
        if not name.is_perfect:  # try harder, with further markers, and with what differs from each neighbour
            against = [self._contrast(cluster, other).best(AGAINST_ONE)[0] for other in neighbours[~name.told[:-1]]]
            telling = np.concatenate([columns[:AGAINST_ONE], *against])
            markers |= self._markers(against_all, cluster, np.setdiff1d(np.r_[columns, telling], list(markers)))
            name = choose_name(self.variables, markers, strength, sample, ranges=set(telling))
        shown = list(dict.fromkeys([*name.columns, *columns[:EVIDENCE]]))[:EVIDENCE]
        evidence = "; ".join(against_all.evidence(at, markers[at]) for at in shown)
        sampled = evidence and len(self.clusters) < self.variables.weights.sum() - 0.5
        return _Portrait(name, f"{evidence} (from a sample)" if sampled else evidence, best)

    def _markers(self, against_all: Contrast, cluster: int, columns: np.ndarray) -> dict[int, Marker]:
        return dict(zip(columns, against_all.markers(columns, self.members[cluster]), strict=True))

    def _contrast(self, cluster: int, other: int | None = None) -> Contrast:
        own = self.moments.table[:, self.of_parts == cluster].sum(axis=1)
        others = self.total - own if other is None else self.moments.table[:, self.of_parts == other].sum(axis=1)
        return Contrast(self.variables, self.moments.origin, own, others, self.sizes[cluster])

    def _sample(self, cluster: int, neighbours: np.ndarray) -> list[np.ndarray]:
        """Some rows of the cluster, of each neighbour, and of all others."""
        first = self.shuffled[: self.sizes[cluster] + OTHER_ROWS]
        others = [*(self.members[other] for other in neighbours), first[self.clusters[first] != cluster]]
        return [self.members[cluster][:OWN_ROWS], *(rows[:OTHER_ROWS] for rows in others)]


def _grouped(order: np.ndarray, clusters: np.ndarray, count: int) -> list[np.ndarray]:
    """Each cluster's rows, in this order."""
    keys = (clusters[order] + 1).astype(np.min_scalar_type(count))  # NumPy sorts small types in linear time
    return np.split(order[np.argsort(keys, kind="stable")], np.bincount(keys, minlength=count + 1).cumsum())[1:-1]


def _centres(clusters: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each cluster's mean, and the rows that are nearest to it."""
    groups, rows = clusters + 1, np.arange(len(clusters))
    centres = sparse.csr_array(((1 / np.bincount(groups)[groups]).astype(np.float32), (groups, rows))) @ points
    offsets = points - centres[groups]
    nearest = _grouped(np.argsort(np.einsum("ij,ij->i", offsets, offsets), kind="stable"), clusters, len(centres) - 1)
    return centres[1:], [rows[:TYPICAL_ROWS] for rows in nearest]


def _listed(rows: np.ndarray) -> str:
    return f"typical rows, counted from 0: {', '.join(map(str, rows))}"


def _with_examples(
    table: pd.DataFrame, clusters: np.ndarray, labels: pd.Series | None, texts: pd.Series | None
) -> pd.DataFrame:
    if texts is not None:
        table["example"] = texts.iloc[table["typical"]].to_numpy()
    if labels is not None:
        pairs = pd.DataFrame({"cluster": clusters, "label": labels.to_numpy()}).value_counts().reset_index()
        commonest = pairs.drop_duplicates("cluster").set_index("cluster").reindex(table["cluster"])
        table["label"] = commonest["label"].to_numpy()
        table["label_share"] = (commonest["count"].to_numpy() / table["size"]).round(2)
    return table
