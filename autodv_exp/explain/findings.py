"""All that is found out about the rows of a map: those that it was fitted to, and those placed on it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from autodv_exp.cluster.find import find_tree
from autodv_exp.cluster.kinds import kinds
from autodv_exp.cluster.stability import stability
from autodv_exp.cluster.tree import COARSE, DEFAULT, FINE, Tree
from autodv_exp.explain.audit import audit
from autodv_exp.explain.cell_quality import with_quality
from autodv_exp.explain.describe import Description, describe
from autodv_exp.explain.flags.confidence import confidence, confidence_of_copies
from autodv_exp.explain.flags.originals import Originals, find_originals
from autodv_exp.explain.markers import COLUMNS
from autodv_exp.explain.transfer import transfer
from autodv_exp.explain.variables import variables_of
from autodv_exp.files.data import Data
from autodv_exp.fitted import NOVEL, FittedMap, Placed
from autodv_exp.prepare.step import Features


@dataclass(frozen=True)
class Findings:
    """Columns for the rows; for each level from coarse to fine, a table of its clusters; and their markers."""

    results: pd.DataFrame
    levels: dict[str, pd.DataFrame] = field(default_factory=dict)
    markers: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["level", *COLUMNS]))
    tree: Tree | None = None  # what the levels were cut from


def examine(data: Data, features: Features, fitted: FittedMap, drawn: np.ndarray, with_clusters: bool) -> Findings:
    """The clusters, their names, and the audit. `fitted` has the rows' graph, and `drawn` is the map that is shown."""
    originals = find_originals(fitted, fitted.neighbours)
    flags = audit(originals, data.classes)
    if not with_clusters:
        return Findings(flags)

    tree = find_tree(fitted, originals.places)
    tree = tree.uncut() if features.groupless else tree
    clusters = tree.levels
    levels, markers = described(data, features, fitted.rows[fitted.places], clusters)
    levels = {level: judged(levels[level], clusters[level], tree, drawn, fitted.neighbours) for level in levels}
    return Findings(cluster_columns(clusters, levels).join(flags), levels, markers, tree)


def judged(
    table: pd.DataFrame, clusters: np.ndarray, tree: Tree | None, drawn: np.ndarray, neighbours: np.ndarray | None
) -> pd.DataFrame:
    """The table of a labelling, with each cluster's kind and stability."""
    table = table.assign(stability=stability(tree, clusters, neighbours).round(2) if tree else np.nan)
    table.insert(3, "kind", kinds(tree, clusters, drawn))
    return table


def described(data: Data, features: Features, points: np.ndarray, clusters: dict[str, np.ndarray]) -> Description:
    """The table and the markers of each labelling, found or edited. The finest comes last."""
    variables, texts = (
        variables_of(data, features, [*clusters.values()][-1]),
        data.frame[data.text] if data.text else None,
    )
    levels, markers = describe(variables, clusters, points, data.classes, texts)
    return Description(with_quality(levels, clusters, features.expression), markers)


def carry_over(fitted: Findings, labels: pd.Series | None, originals: Originals, placed: Placed) -> pd.DataFrame:
    """What the fitted rows say of new ones. A novel row is in no cluster, and a near-copy is in its original's."""
    neighbours, distances = placed.neighbours, placed.distances
    repeated = originals.repeated_by(neighbours[:, 0], distances[:, 0])
    novelty = np.where(repeated < 0, placed.novelty, placed.novelty.clip(max=NOVEL))
    results = pd.DataFrame({"novelty": novelty.round(3), "novel": (novel := novelty > NOVEL)})
    if labels is not None:
        codes, classes = pd.factorize(labels)
        votes = transfer(codes, neighbours, distances)
        results["predicted_label"] = classes.array.take(votes.winner, allow_fill=True)
        chances = pd.Series(confidence(originals, codes, votes, novel))
        if len(copies := np.flatnonzero(repeated >= 0)):
            of_copies = confidence_of_copies(
                fitted.results["near_copy_of"], codes, repeated[copies], votes.winner[copies]
            )
            chances.update(pd.Series(of_copies, copies))
        results["confidence"] = chances.round(2)
    if fitted.levels:
        # The default level votes first, and the fine clusters within its winner, so that the levels nest.
        known = {level: fitted.results[level].to_numpy() for level in fitted.levels}
        agreeing = known[DEFAULT][neighbours] == transfer(known[DEFAULT], neighbours, distances).winner[:, None]
        fine = transfer(known[FINE], neighbours, np.where(agreeing, distances, np.inf)).winner
        rank = np.where(repeated < 0, (agreeing & (known[FINE][neighbours] == fine[:, None])).argmax(axis=1), 0)
        alike = neighbours[np.arange(len(rank)), rank]
        clusters = {level: np.where(novel, -1, numbers[alike]) for level, numbers in known.items()}
        results = results.join(cluster_columns(clusters, fitted.levels))
    return results.assign(near_copy_of=pd.arrays.IntegerArray(repeated.astype(np.int64), repeated < 0))


def cluster_columns(clusters: dict[str, np.ndarray], levels: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The rows' cluster at each level, and its name at the default one."""
    places = pd.Index(levels[DEFAULT]["cluster"]).get_indexer(clusters[DEFAULT])
    names = pd.Categorical.from_codes(places, levels[DEFAULT]["name"].tolist())
    return pd.DataFrame({DEFAULT: clusters[DEFAULT], "cluster_name": names} | {n: clusters[n] for n in (COARSE, FINE)})
