"""New rows on a fitted map, and what they change: the clusters' shares, the accuracy, and new groups."""

from dataclasses import replace

import numpy as np
import pandas as pd

from autodv_exp._utils.labels import some_of_each
from autodv_exp.cluster.tree import DEFAULT
from autodv_exp.explain.findings import carry_over, described
from autodv_exp.explain.labelling import Labelling
from autodv_exp.explain.new_groups import FEWEST_ROWS, new_groups
from autodv_exp.explain.significance import RATE, exact_test, q_values
from autodv_exp.explain.transfer import transfer
from autodv_exp.files.data import Data
from autodv_exp.fitted import Placed
from autodv_exp.neighbors.search import search
from autodv_exp.notes import Note
from autodv_exp.plots.colours import as_text
from autodv_exp.prepare.pipeline import Pipeline
from autodv_exp.prepare.step import Features
from autodv_exp.verbs.relabel import renumbered, with_level
from autodv_exp.verbs.rows import MappedRows
from autodv_exp.verbs.together import SAMPLE, fitted_near, sample, together

NEW = "new"  # the kind of a cluster that has no fitted rows
LEAST_CHANGE = 1.25  # a share that moves by less than this factor may only show the bias of the neighbours' vote


def place(base: MappedRows, data: Data, features: Features) -> MappedRows:
    """Places rows that went through the map's own steps."""
    placed, notes = positioned(base, features), features.notes
    rows = replace(base, data=data, prepared=features, placed=placed, neighbours=placed.neighbours, notes=notes)
    return placed_again(replace(rows, searched=None, changes=None, lacking=None), base)


def positioned(base: MappedRows, features: Features) -> Placed:
    """Each row's place, neighbours and novelty, which do not depend on the other new rows."""
    placed = base.map.place(features.X)
    return placed._replace(novelty=features.novelty()) if features.novelty else placed


def placed_again(rows: MappedRows, base: MappedRows) -> MappedRows:
    """Judges placed rows by these fitted ones, whose clusters may have been edited."""
    assert rows.placed is not None
    results = carry_over(base.findings, base.data.labels, base.originals, rows.placed)
    rows = replace(rows, base=base, findings=replace(base.findings, results=results))
    scores = _accuracy(rows)
    if not base.findings.levels:
        return replace(rows, scores=scores)
    labelling = replace(base.labelling, clusters=results[DEFAULT].to_numpy())
    if base.lacking:
        why = f"that needs the fitted rows' {base.lacking}, which the map's file lacks"
        note = Note("new groups", f"New groups are not sought: {why}")
        notes = rows.notes if note in rows.notes else [*rows.notes, note]
        return with_clusters(replace(rows, scores=scores, notes=notes), labelling)
    groups = _new_groups(rows)
    for level in base.findings.levels:
        results.loc[groups >= 0, level] = -1
    clusters = np.where(groups >= 0, max(labelling.names, default=-1) + 1 + groups, labelling.clusters)
    scores["Rows in new groups"] = float((groups >= 0).mean())
    return with_clusters(replace(rows, scores=scores), replace(labelling, clusters=clusters))


def with_clusters(rows: MappedRows, labelling: Labelling) -> MappedRows:
    """Placed rows in these clusters. Each table is the fitted rows', with the sizes and shares before and now."""
    of_fitted = rows.fitted.findings
    table, markers = of_fitted.levels[DEFAULT], of_fitted.markers[of_fitted.markers["level"] == DEFAULT]
    new = Labelling(np.where(np.isin(labelling.clusters, table["cluster"]), -1, labelling.clusters))
    if len(new.numbers):
        table, markers = (
            pd.concat([part for part in both if len(part)] or both[:1], ignore_index=True)
            for both in zip((table, markers), _described(rows, new), strict=True)
        )
    findings = with_level(replace(of_fitted, results=rows.findings.results), DEFAULT, labelling, table, markers)
    levels = {level: _before_and_now(own, findings.results[level]) for level, own in findings.levels.items()}
    return replace(rows, findings=replace(findings, levels=levels))


def _accuracy(rows: MappedRows) -> dict[str, float]:
    if rows.data.classes is None or rows.fitted.data.classes is None:
        return {}
    given = as_text(rows.data.classes)
    right = (given == as_text(rows.findings.results["predicted_label"]))[given.notna()]
    known = given.dropna().isin(as_text(rows.fitted.data.classes))
    scores = {"Label accuracy": float(right.mean())} if len(right) else {}
    return scores | ({"Accuracy, known labels": float(right[known].mean())} if 0 < known.sum() < len(known) else {})


def _new_groups(rows: MappedRows) -> np.ndarray:
    """A new group for each row, or -1. They are sought in a sample, and the other rows follow their neighbours."""
    if len(rows) < FEWEST_ROWS:
        return np.full(len(rows), -1)
    new = sample(len(rows))
    fitted = fitted_near(rows, new)
    points = np.concatenate([rows.points[new], rows.fitted.points[fitted]])
    if rows.fitted.data.kind == "counts":
        # The map's components lack the genes of an unseen type, and hold more noise of fitted cells than of new.
        data, features = together(rows, new, fitted)
        points = Pipeline.fit(data)[1].X if features.expression else points
    first = np.sort(np.unique(points, axis=0, return_index=True)[1])  # copies are no evidence of a group
    is_new, share = first < len(new), len(rows.fitted) / (len(rows.fitted) + len(new))
    novel = rows.findings.results["novel"].to_numpy()[new[first[is_new]]]
    may_be_shifted = rows.are_cells or bool(rows.fitted.data.batch)
    groups = new_groups(points[first[~is_new]], points[first[is_new]], novel, share, may_be_shifted)
    if is_new.sum() == len(rows) or groups.max() < 0:
        return groups if len(groups) == len(rows) else np.full(len(rows), -1)
    near, squares = search(rows.points, rows.points[new[first[is_new]]], 5)
    return transfer(groups + 1, near, np.sqrt(squares))[0] - 1


def _described(rows: MappedRows, groups: Labelling) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table and the markers of clusters that have placed rows alone, against all other rows."""
    rows.fitted.require_data("a new cluster")
    new = some_of_each(groups.compact, SAMPLE)
    fitted = fitted_near(rows, new)
    data, features = together(rows, new, fitted)
    clusters = np.r_[groups.compact[new], np.full(len(fitted), len(groups.numbers))]
    clusters[clusters < 0] = len(groups.numbers)  # all others are one more cluster, which a name must exclude
    points = np.concatenate([rows.points[new], rows.fitted.points[fitted]])
    levels, markers = described(data, features, points, {DEFAULT: clusters})
    table, markers = (frame[frame["cluster"] < len(groups.numbers)] for frame in (levels[DEFAULT], markers))
    table = table.assign(size=0, kind=NEW, typical=new[table["typical"]])
    return renumbered(table, markers, dict(enumerate(groups.numbers)))


def _before_and_now(table: pd.DataFrame, clusters: pd.Series) -> pd.DataFrame:
    """Shares are of the rows that are in a cluster, since a few new rows are always novel by chance."""
    before, now = table["size"].to_numpy(), clusters.value_counts().reindex(table["cluster"], fill_value=0).to_numpy()
    old_share, share = before / max(before.sum(), 1), now / max(now.sum(), 1)
    clear = q_values(exact_test(now, now.sum(), before, before.sum())) < RATE
    moved = [before == 0, clear & (share > LEAST_CHANGE * old_share), clear & (old_share > LEAST_CHANGE * share)]
    change = np.select(moved, [NEW, "grew", "shrank"], "")
    found = {"share": share, "fitted_size": before, "fitted_share": old_share, "change": change}
    first = table[["cluster", "size", "name"]].assign(size=now, **found)
    return first.join(table.drop(columns=["cluster", "size", "name"]))
