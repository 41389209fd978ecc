"""Gives rows other clusters, with tables and markers to match."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from autodv_exp.cluster.tree import DEFAULT
from autodv_exp.explain.findings import Findings, cluster_columns, described, judged
from autodv_exp.explain.labelling import GIVEN, Labelling
from autodv_exp.verbs.rows import MappedRows


def relabelled(rows: MappedRows, labelling: Labelling, level: str = DEFAULT) -> MappedRows:
    """Fitted rows with these clusters at one level. They are described again unless only numbers and names change."""
    findings, compact = rows.findings, labelling.compact
    pairs = np.unique(np.c_[findings.results[level], compact], axis=0)
    if len(pairs) == len(set(pairs[:, 0])) == len(set(pairs[:, 1])) and ((pairs < 0).sum(axis=1) != 1).all():
        table, markers = findings.levels[level], findings.markers[findings.markers["level"] == level]
        numbers = {old: labelling.numbers[new] for old, new in pairs if new >= 0}
    else:
        if not rows.is_encoded:
            rows.require_data("describing other clusters")
        rows = replace(rows, prepared=rows.features)
        tables, markers = described(rows.data, rows.features, rows.points, {level: compact})
        table = judged(tables[level], compact, findings.tree, rows.map.embedding, rows.neighbours)
        numbers = dict(enumerate(labelling.numbers))
    return replace(rows, findings=with_level(findings, level, labelling, *renumbered(table, markers, numbers)))


def with_level(
    findings: Findings, level: str, labelling: Labelling, table: pd.DataFrame, markers: pd.DataFrame
) -> Findings:
    """The findings with one level replaced. The labelling's names overrule the table's."""
    table = table.sort_values("cluster", ignore_index=True).drop(columns=GIVEN, errors="ignore")
    taken = set(labelling.names.values())
    table["name"] = [
        labelling.names.get(number) or (f"{name} ({number})" if name in taken else name)
        for number, name in zip(table["cluster"], table["name"], strict=True)
    ]
    if (given := table["cluster"].isin(labelling.given)).any():
        table[GIVEN] = given
    levels = findings.levels | {level: table}
    clusters = {name: findings.results[name].to_numpy() for name in levels} | {level: labelling.clusters}
    own = {name: findings.markers[findings.markers["level"] == name] for name in levels}
    own[level] = markers.sort_values("cluster", kind="stable")
    markers = pd.concat([part for part in own.values() if len(part)] or [markers], ignore_index=True)
    results = findings.results.assign(**cluster_columns(clusters, levels))
    return replace(findings, results=results, levels=levels, markers=markers)


def renumbered(
    table: pd.DataFrame, markers: pd.DataFrame, numbers: Mapping[int, int]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both under other numbers, also in the names that hold one: "cluster 3", and "name (3)"."""
    names = [
        re.sub(rf"(?<=^cluster ){old}$|(?<= \(){old}(?=\)$)", str(numbers[old]), name)
        for old, name in zip(table["cluster"], table["name"], strict=True)
    ]
    table, markers = (frame.assign(cluster=frame["cluster"].map(numbers).astype(int)) for frame in (table, markers))
    return table.assign(name=names), markers
