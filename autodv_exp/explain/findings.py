"""All that is found out about the rows of a map: those that it was fitted to, and those placed on it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from autodv_exp.explain import audit
from autodv_exp.explain.clusters import COARSE, DEFAULT, FINE, find_clusters
from autodv_exp.explain.markers import COLUMNS, find_markers
from autodv_exp.explain.names import describe
from autodv_exp.explain.transfer import transfer
from autodv_exp.explain.variables import variables_of
from autodv_exp.files.data import Data
from autodv_exp.fitted import FittedMap
from autodv_exp.prepare.step import Features

STRAY = 4  # an outlier that is this many times farther from its neighbours than they are from theirs fits no cluster


@dataclass(frozen=True)
class Findings:
    """Columns for the rows; for each level from coarse to fine, a table of its clusters; and their markers."""

    results: pd.DataFrame
    levels: dict[str, pd.DataFrame] = field(default_factory=dict)
    markers: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["level", *COLUMNS]))


def examine(data: Data, features: Features, fitted: FittedMap, with_clusters: bool) -> Findings:
    """The clusters, their names, and the audit."""
    points, places, layout = fitted.rows, fitted.places, fitted.layout
    assert places is not None, "only a fresh fit knows its rows' places"
    neighbours = np.zeros((len(points), 0), int) if layout is None else layout.neighbours
    distances = audit.neighbour_distances(points, neighbours)
    flags = audit.audit(places, neighbours, distances, data.classes)
    if not with_clusters:
        return Findings(flags)

    graph = None if layout is None else layout.graph
    found = find_clusters(graph, points, places, audit.outlying(neighbours, distances, STRAY))
    clusters = {level: own.clusters for level, own in found.items()}
    variables = variables_of(data, features, clusters[FINE])
    markers = find_markers(variables, clusters)
    texts, points = data.frame[data.text] if data.text else None, points[places]
    levels = {
        level: describe(*own, markers[markers["level"] == level], variables, points, data.classes, texts)
        for level, own in found.items()
    }
    return Findings(_cluster_columns(clusters, levels).join(flags), levels, markers)


def carry_over(
    fitted: Findings, labels: pd.Series | None, neighbours: np.ndarray, distances: np.ndarray, novel: np.ndarray
) -> pd.DataFrame:
    """For new rows, the label and the clusters of their nearest fitted rows. A novel row is in no cluster."""
    results = pd.DataFrame(index=range(len(neighbours)))
    if labels is not None:
        codes, classes = pd.factorize(labels)
        winner, share = transfer(codes, neighbours, distances)
        results = results.assign(predicted_label=classes.array.take(winner, allow_fill=True), confidence=share.round(2))
    if not fitted.levels:
        return results
    # The default level votes first, and the fine clusters within its winner, so that the levels nest.
    known = {level: fitted.results[level].to_numpy() for level in fitted.levels}
    agreeing = known[DEFAULT][neighbours] == transfer(known[DEFAULT], neighbours, distances)[0][:, None]
    fine = transfer(known[FINE], neighbours, np.where(agreeing, distances, np.inf))[0]
    alike = neighbours[np.arange(len(fine)), (known[FINE][neighbours] == fine[:, None]).argmax(axis=1)]
    clusters = {level: np.where(novel, -1, numbers[alike]) for level, numbers in known.items()}
    return results.join(_cluster_columns(clusters, fitted.levels))


def _cluster_columns(clusters: dict[str, np.ndarray], levels: dict[str, pd.DataFrame]) -> pd.DataFrame:
    names = pd.Categorical.from_codes(clusters[DEFAULT], levels[DEFAULT]["name"].tolist())
    return pd.DataFrame({DEFAULT: clusters[DEFAULT], "cluster_name": names} | {n: clusters[n] for n in (COARSE, FINE)})
